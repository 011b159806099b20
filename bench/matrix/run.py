"""Runs Sluice, an earlier Sluice, its peers and a plain read on every cell of the matrix, in turns on the same data.

It exits with 1 if Sluice gave a wrong answer, and with 2 if it missed a target.
"""

import argparse
import ctypes
import json
import math
import os
import random
import re
import statistics
import sys

# NumPy's own OpenBLAS reads this when it is loaded. The cells for all threads compare with a plain read.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

import cells
import contenders

SAMPLE_SECONDS = 0.002


def rough_seconds(run, first):
    """Of one call. The first may have started a library, and reading the clock can outlast a short one."""
    if first > 0.1:
        return first
    seconds = min(first, run(1)[0])
    return seconds if seconds > SAMPLE_SECONDS else min(run(math.ceil(SAMPLE_SECONDS / 8 / seconds))[0] for _ in range(2))


def measure(cell, library, baseline, rounds):
    """Each contender's speed in GB/s, from its median time, and whether its answer is right."""
    problem = contenders.Problem(cell, cells.LAYOUTS[cell.layout])
    runners, times, right = problem.contenders(library, baseline, cell.races_scripts), {}, {}
    for name, run in runners.items():
        seconds, answer = run(1)
        if seconds >= 0:
            right[name] = name == "plain read" or problem.is_right(name, answer)
            times[name] = [rough_seconds(run, seconds)]
    calls = {name: max(1, round(SAMPLE_SECONDS / first)) for name, (first,) in times.items()}
    fastest = min((first for name, (first,) in times.items() if right[name] and name not in cells.NOT_PEERS), default=0)
    # A peer that is long and far behind the best is not timed again.
    racing = [name for name, (first,) in times.items() if name in cells.NOT_PEERS or first < max(0.02, 3 * fastest)]
    for _ in range(rounds):
        for name in random.sample(racing, len(racing)):
            times[name].append(runners[name](calls[name])[0])
    return {
        name: {"speed": problem.bytes / statistics.median(each[1:] or each) / 1e9, "right": right[name]}
        for name, each in times.items()
    }


def verdicts(cell, own):
    for ratio, against in cell.targets():
        if against in own:
            yield {"target": ratio, "against": against, "ratio": own["Sluice"]["speed"] / own[against]["speed"]}


def print_means(results):
    """Returns whether each met its target."""
    compared = {cell: own for cell, own in results.items() if "baseline" in own}
    met = True
    for label, target, has in cells.MEANS:
        chosen = [own for cell, own in compared.items() if has(cell.size)]
        if not chosen:
            continue
        ratios = [own["Sluice"]["speed"] / own["baseline"]["speed"] for own in chosen]
        mean = statistics.geometric_mean(ratios)
        met = met and mean >= target
        print(f"{label}: {mean:.2f}x the baseline over {len(ratios)} cells (lowest {min(ratios):.2f}x), target {target}: {'met' if mean >= target else 'MISSED'}")
        peers = [[each["speed"] for name, each in own.items() if each["right"] and name not in cells.NOT_PEERS] for own in chosen]
        leads = [own["Sluice"]["speed"] / max(speeds) for own, speeds in zip(chosen, peers) if speeds]
        if leads:
            print(f"{label}: {statistics.geometric_mean(leads):.2f}x the fastest peer that is right, over {len(leads)} cells")
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the compiled contenders")
    parser.add_argument("baseline", help="the same, built from the commit to compare with")
    parser.add_argument("--all", action="store_true", help="the whole matrix, which takes hours")
    parser.add_argument("--only", default="", metavar="REGEX", help="the cells whose names match")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--out", metavar="FILE", help="writes the results as JSON, for report.py")
    options = parser.parse_args()
    library, baseline = ctypes.CDLL(options.library), ctypes.CDLL(options.baseline)
    random.seed(1)
    np.seterr(over="ignore", invalid="ignore")
    if contenders.torch is None:
        print("PyTorch is not installed, so it is not measured")

    results = {}
    for cell in cells.chosen(options.all):
        if re.search(options.only, cell.name):
            results[cell] = measure(cell, library, baseline, options.rounds)

    records, status = [], 0
    for cell, own in results.items():
        judged = list(verdicts(cell, own))
        records.append({"name": cell.name, **cell._asdict(), "contenders": own, "targets": judged})
        speeds = "  ".join(f"{name} {each['speed']:.3g}{'' if each['right'] else ' (wrong)'}" for name, each in own.items())
        print(f"{cell.name:48}{speeds}")
        for each in judged:
            met = each["ratio"] >= each["target"]
            print(f"{'':8}{each['ratio']:.2f}x {each['against']}, target {each['target']:.3g}: {'met' if met else 'MISSED'}")
            status = status or (0 if met else 2)
        status = status if own["Sluice"]["right"] else 1
    status = status if print_means(results) else status or 2
    if options.out:
        with open(options.out, "w") as file:
            json.dump(records, file, indent=1)
    return status


if __name__ == "__main__":
    sys.exit(main())
