"""Match-strength distributions (Perlin 2018), error rates and database search.

The rest of likeltd runs without this package.
"""
