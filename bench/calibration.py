"""Are the ratios calibrated on stains simulated from each model? The stains are weak, so that the WoEs overlap.

Arguments: how many donors, and as many non-donors, to weigh at the true parameters [4000] and by fitting [1000].
"""

import sys
from dataclasses import replace

import numpy as np
from common import Targets

import likeltd

KIT = likeltd.read_kit("SGMPlus")
POPULATION = likeltd.synthetic_population(KIT, np.random.default_rng(0))
CALLS = likeltd.Parameters(degradation=0.002, dropout=0.8, dropin_constant=0.1)
PEAKS = likeltd.PeakParameters([0.15, 0.85], 200, 0.5, 0.8, back_stutter=0.07, dropin_probability=0.05)


def woe(model: str, is_donor: bool, fitted: bool, rng: np.random.Generator) -> float:
    """Of the minor donor in a new two-person stain, or of a stranger."""
    minor, major, stranger = (likeltd.simulate_person(name, POPULATION, list(KIT.loci), rng) for name in "QUQ")
    if model == "discrete":
        values = replace(CALLS, contribution={"Q": 1, "U": 1.5})
        evidence = likeltd.simulate_calls([minor, major], POPULATION, KIT, values, rng)
        truth, exact = replace(CALLS, contribution={"U1": 1.5}), {}
    else:
        samples = likeltd.simulate_peaks([minor, major], POPULATION, KIT, PEAKS, 50, rng)
        evidence, truth, exact = likeltd.call_alleles(samples, likeltd.Calling(50)), PEAKS, {"pooling": False}
    case = likeltd.Case(evidence, [minor if is_donor else stranger], POPULATION, queried="Q", kit=KIT)
    options = {"model": model, "dropin": True} | ({} if fitted else {"fst": 0, "adj": 0, **exact})
    sides = likeltd.prosecution_hypothesis(case, 1, **options), likeltd.defence_hypothesis(case, 1, **options)
    return likeltd.evaluate(*sides, parameters=None if fitted else (truth, truth), threads=1).woe


def main(at_truth: int = 4000, by_fitting: int = 1000) -> None:
    targets = Targets()
    for model in ("discrete", "peak-height"):
        for fitted, count in ((False, at_truth), (True, by_fitting))[: 1 + bool(by_fitting)]:
            rng = np.random.default_rng(1)
            donors, others = ([woe(model, truth, fitted, rng) for _ in range(count)] for truth in (True, False))
            found = likeltd.calibration(donors, others)
            print(
                f"{model}, {'fitted' if fitted else 'true parameters'}: "
                f"slope {found.slope:.3f} ± {found.slope_error:.3f}, "
                f"intercept {found.intercept:.3f} ± {found.intercept_error:.3f}, "
                f"Cllr {found.cllr:.3f} (least {found.least_cllr:.3f}), "
                f"non-donors over 1 ban {np.mean(np.array(others) > 1):.1%}"
            )
            if not fitted:
                targets.at_most("standard errors from a slope of 1", abs(found.slope - 1) / found.slope_error, 3)
                targets.at_most("standard errors from 0 bans", abs(found.intercept) / found.intercept_error, 3)
    targets.finish()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
