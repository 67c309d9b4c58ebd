"""Hypotheses, and the likelihood of the evidence under one."""
