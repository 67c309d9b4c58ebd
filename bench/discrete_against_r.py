"""The Hammer case (K1 and one unknown) beside R likeLTD 6.3.0, each at its best thread count.

It needs `Rscript` with the likeLTD package installed, and takes five to ten minutes.
"""

import json
import os
from pathlib import Path
from statistics import median

from common import DATA, LIKELTD, Targets, run

HAMMER = DATA / "likeltd-r" / "hammer"
FILES = HAMMER / "hammer-CSP.csv", HAMMER / "hammer-reference-K1.csv"


def ours(threads: int) -> tuple[float, float, float, float]:
    """Fitting time, whole-process time, WoE and memory, from fresh processes."""
    command = [*LIKELTD, "evaluate", "--evidence", FILES[0], "--references", FILES[1], "--unknowns", 1]
    command += ["--population", DATA / "likeltd-r" / "Identifiler-db.txt.gz", "--group", "EA1"]
    command += ["--threads", threads, "--json", "-"]
    outputs, walls, memories = zip(*(run(command) for _ in range(9)), strict=True)
    results = list(map(json.loads, outputs))
    return median(result["seconds"] for result in results), median(walls), results[0]["woe"], max(memories)


def main() -> None:
    cores = os.cpu_count() or 1
    output, r_whole, r_memory = run(["Rscript", Path(__file__).with_suffix(".R"), *FILES, cores])
    r_threads, probing, r_fit, r_woe = map(float, output.splitlines()[-1].split())
    r_whole -= probing
    (fit, whole, woe, memory), threads = min((ours(threads), threads) for threads in range(1, cores + 1))
    print(f"R, {r_threads:.0f} threads: fit {r_fit:.0f} s, process {r_whole:.0f} s, {r_memory:.0f} MB, WoE {r_woe:.3f}")
    print(f"likeltd, {threads} threads: fit {fit:.4f} s, process {whole:.3f} s, {memory:.0f} MB, WoE {woe:.3f}")
    targets = Targets()
    targets.at_least("times faster, fit", r_fit / fit, 5000)
    targets.at_least("times faster, whole process", r_whole / whole, 500)
    targets.finish()


if __name__ == "__main__":
    main()
