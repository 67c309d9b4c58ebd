"""Genotype priors: the sampling adjustment, coancestry, relatives and linkage."""
