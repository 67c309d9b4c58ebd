"""How large an input may be. Each limit is well above real casework."""

from likeltd.errors import LimitError

UNPROFILED = 8
UNPROFILED_BY_WINDOW = {1: 8, 2: 6, 3: 5, 4: 4}
"""In the peak-height model, by how many neighbouring alleles stutter ties together."""
CONTRIBUTORS = 24
QUERIED = 8
LOCI = 500
ALLELES = 1000
REPLICATES = 64
THREADS = 4096
ANNEALING_STEPS = 10**7
BINS = 150_000_000
CASES = 10**6
SIMULATED_STAINS = 10_000
REFITS = 10**6
HITS = 10_000
DATABASE_GENOTYPES = 2**16 - 1
DATABASE_CELLS = 10**9
SKIPPED_ROWS = 10**5
FILE_BYTES = 256 * 2**20
TABLE_BYTES = 2 * 2**30


def check(count: float, limit: int, what: str) -> None:
    if count > limit:
        raise LimitError(f"Too many {what}: {count:,.0f}, and the limit is {limit:,}.")
