"""Simulation, and studies that run many evaluations."""
