"""Hp and Hd together beside EuroForMix 4.2.4, with the same threads and model; then five contributors.

It needs `Rscript` with the euroformix package installed, and takes about ten minutes.
"""

import json
import os
import statistics
from pathlib import Path

from common import DATA, LIKELTD, Targets, run

import likeltd

FILES = DATA / "euroformix"
THREADS = os.cpu_count()
CASES = [
    (("ESX17_3p.csv", "ESX17_refs.csv", "ESX17_freq.csv"), "ESX17", "ref1", 3, "back,forward", 30),
    (("GF_evid.csv", "GF_refs.csv", "GF_freq.csv"), "GlobalFiler", "K48", 4, "back", 100),
]


def ours(files, kit, queried, contributors, stutter):
    """EuroForMix's defaults are no coancestry, and the table's smallest frequency for an unseen allele."""
    rarest = min(min(row.values()) for row in likeltd.read_population(files[2]).table.values())
    command = [*LIKELTD, "evaluate", "--evidence", files[0], "--references", files[1], "--population", files[2]]
    command += ["--kit", kit, "--queried", queried, "--unknowns", contributors - 1, "--stutter", stutter]
    command += ["--model", "peak-height", "--threshold", 50, "--fst", 0, "--min-frequency", rarest]
    output, whole, memory = run([*command, "--threads", THREADS, "--json", "-"])
    return json.loads(output), whole, memory


def main() -> None:
    targets = Targets()
    for names, kit, queried, contributors, stutter, target in CASES:
        files = [FILES / name for name in names]
        script = Path(__file__).with_suffix(".R")
        output, _, memory = run(["Rscript", script, *files, kit, queried, contributors, "forward" in stutter, THREADS])
        seconds, prosecution, defence = map(float, output.splitlines()[-1].split())
        runs = [ours(files, kit, queried, contributors, stutter) for _ in range(5)]
        result, fit = runs[0][0], statistics.median(result["seconds"] for result, _, _ in runs)
        print(f"{names[0]}, {contributors} contributors, {THREADS} threads\n{output.rsplit(chr(10), 2)[0]}")
        print(f"EuroForMix: {seconds:.1f} s; Hp {prosecution:.3f}, Hd {defence:.3f}, WoE {prosecution - defence:.3f}")
        print(f"Memory: EuroForMix {memory:.0f} MB, likeltd {runs[0][2]:.0f} MB")
        sides = ", ".join(f"{result[side]['log10_likelihood']:.3f}" for side in ("prosecution", "defence"))
        print(f"likeltd: {fit:.3f} s ({runs[0][1]:.2f} s as a process); Hp, Hd {sides}, WoE {result['woe']:.3f}")
        targets.at_least(f"times faster with {contributors} contributors", seconds / fit, target)
    _, whole, memory = ours(files, kit, queried, 5, "back")
    targets.at_most("seconds with 5 contributors and back stutter", whole, 60)
    targets.at_most("MB with 5 contributors and back stutter", memory, 1000)
    _, whole, memory = ours(files, kit, queried, 5, "back,forward")
    print(f"5 contributors, back and forward stutter: {whole:.1f} s, {memory:.0f} MB")
    targets.finish()


if __name__ == "__main__":
    main()
