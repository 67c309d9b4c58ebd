"""The definition of what likeltd computes, in plain Python, written to be read beside the papers.

Nothing here is fast, and nothing shares a trick with the compiled kernels: genotypes are listed one by one.
"""
