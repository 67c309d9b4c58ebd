"""Maximising the likelihoods, and the weight of evidence that results."""
