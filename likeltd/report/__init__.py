"""Plots, and reports as self-contained HTML pages."""
