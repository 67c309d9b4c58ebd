"""Time and memory of a whole evaluation on 23 loci and 3 replicates, and the kernel's multiply-add rate.

Arguments: the numbers of unprofiled contributors under the defence hypothesis (default: 2 to 6).
"""

import statistics
import sys

import numpy as np
from common import Targets, run, seconds
from simulated import simulated_case
from threadpoolctl import threadpool_limits

import likeltd
from likeltd._core import TARGET
from likeltd.models.discrete.model import DiscreteModel

SECONDS = {3: 0.5, 5: 3, 6: 30}
SEEDS = range(700, 705)


def fit(unprofiled: int, seed: int) -> None:
    case = simulated_case(seed, unprofiled)
    sides = (likeltd.prosecution_hypothesis, likeltd.defence_hypothesis)
    print(likeltd.evaluate(*(side(case, unprofiled - 1, dropin=True) for side in sides)).seconds)


def peak_rate() -> float:
    """Multiply-adds a second in a large matrix product on one core: the most that this CPU delivers."""
    matrix = np.ones((3000, 3000))
    other = matrix.copy()
    with threadpool_limits(1):
        return len(matrix) ** 3 / seconds(lambda: matrix @ other)


def kernel(unprofiled: int) -> tuple[float, float]:
    """Seconds for the value and gradient on one core, and the genotype sum's multiply-adds a second."""
    hypothesis = likeltd.defence_hypothesis(simulated_case(SEEDS[0], unprofiled), unprofiled - 1, dropin=True)
    model = DiscreteModel(hypothesis, likeltd.Parameters(1, 0.002, 0.5, dropin_constant=0.1))
    likelihood, vector, gradient = model.likelihood(), model.complete_vector(), np.empty(model.size)
    time = seconds(lambda: likelihood.evaluate(vector, gradient), 51)
    return time, 3 * 6**unprofiled * sum(len(ladder.alleles) for ladder in model.ladders) / time


def main(counts: list[int]) -> None:
    targets = Targets()
    peak = float(run([sys.executable, __file__, "peak"])[0])
    print(f"{TARGET} kernels; peak {peak / 1e9:.0f} billion multiply-adds a second on one core")
    for count in counts:
        runs = [run([sys.executable, __file__, "fit", count, seed]) for seed in SEEDS[: 5 if count < 7 else 1]]
        times, memory = [float(output) for output, _, _ in runs], max(megabytes for _, _, megabytes in runs)
        time, rate = kernel(count)
        print(
            f"{count} unprofiled: median {statistics.median(times):.2f} s, slowest {max(times):.2f} s, "
            f"{memory:.0f} MB; kernel {time * 1e3:.3f} ms, {rate / peak:.0%} of peak"
        )
        if count in SECONDS:
            targets.at_most(f"seconds with {count}, slowest case", max(times), SECONDS[count])
            targets.at_most(f"MB with {count}", memory, 500)
    targets.finish()


if __name__ == "__main__":
    if sys.argv[1:2] == ["fit"]:
        fit(*map(int, sys.argv[2:]))
    elif sys.argv[1:2] == ["peak"]:
        print(peak_rate())
    else:
        main(list(map(int, sys.argv[1:])) or [2, 3, 4, 5, 6])
