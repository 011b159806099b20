"""Prints the tables of docs/performance.md from run.py's results, and draws its chart.

Usage: report.py RESULTS.json CHART.svg
"""

import json
import statistics
import sys

import matplotlib
from matplotlib.figure import Figure

from cells import KIB, LAYOUTS, MIB, NOT_PEERS, OPERATIONS, STATISTICS


def find(records, size, layout="dense", operation="p=2", **others):
    wanted = dict(size=size, layout=layout, operation=operation, type="float", data="random", threads=1) | others
    return next((each for each in records if wanted.items() <= each.items()), None)


def speed(record, name="Sluice"):
    return record["contenders"][name]["speed"]


def best_peer(record):
    return max(each["speed"] for name, each in record["contenders"].items() if each["right"] and name not in NOT_PEERS)


def is_met(record):
    return all(each["ratio"] >= each["target"] for each in record["targets"])


def entry(record, against):
    """Sluice's speed and its ratio to another, in bold if the cell misses a target."""
    figure = format(speed(record), ".0f" if speed(record) >= 10 else ".2g")
    text = f"{figure} ({speed(record) / against(record):.2f}x)"
    return text if is_met(record) else f"**{text}**"


def table(title, columns, rows):
    print(f"\n{title}\n")
    for row in [["", *columns], ["---"] * (len(columns) + 1), *rows]:
        print("| " + " | ".join(row) + " |")


def print_tables(records):
    def against_peers(size, rows):
        return [[label, *(entry(find(records, size, operation=each, **row), best_peer) for each in OPERATIONS)] for label, row in rows]

    layouts = [(layout, {"layout": layout}) for layout in LAYOUTS]
    types = [(f"{kind}, {layout}", {"layout": layout, "type": kind}) for kind in ("double", "bfloat16", "complex") for layout in ("dense", "block", "stride 2")]
    table("256 KiB, against the fastest peer", OPERATIONS, against_peers(256 * KIB, layouts + types))

    def summary(label, chosen, against):
        ratios = [speed(each) / against(each) for each in chosen]
        return [label, str(len(ratios)), *(f"{figure:.2f}x" for figure in (statistics.geometric_mean(ratios), min(ratios), max(ratios)))]

    def sized(low, high):
        return [each for each in records if low <= each["size"] <= high and each["operation"] not in STATISTICS]

    def racing(chosen):
        return [each for each in chosen if each["data"] == "random"]

    rows = [
        summary("4 KiB, against the fastest peer", sized(4 * KIB, 4 * KIB), best_peer),
        summary("256 KiB, against the fastest peer", racing(sized(256 * KIB, 256 * KIB)), best_peer),
        summary("256 MiB, against a plain read", sized(256 * MIB, 256 * MIB), lambda each: speed(each, "plain read")),
        summary("4 KiB, against the baseline", sized(4 * KIB, 4 * KIB), lambda each: speed(each, "baseline")),
        summary("256 KiB and up, against the baseline", sized(256 * KIB, 1024 * MIB), lambda each: speed(each, "baseline")),
    ]
    table("Over all layouts and operations", ["Cells", "Geometric mean", "Lowest", "Highest"], rows)

    others = ["NumPy", "PyTorch", "by hand"]
    rows = [
        [each["name"], *(format(speed(each, name), ".2g") if name in each["contenders"] else "" for name in ["Sluice", *others])]
        for each in records
        if each["operation"] in STATISTICS
    ]
    table("var and logsumexp", ["Sluice", *others], rows)

    rows = [
        [each["name"], f"{goal['target']:.3g}x {goal['against']}", f"{goal['ratio']:.2f}x"]
        for each in records
        for goal in each["targets"]
        if goal["ratio"] < goal["target"]
    ]
    table("Targets that were missed", ["Target", "Measured"], rows)


def draw(records, path):
    cells = [find(records, 256 * KIB, layout) for layout in LAYOUTS]
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "sluice", "font.size": 9})
    figure = Figure(figsize=(7, 5.5), layout="constrained")
    axes = figure.subplots()
    for shift, name, value, colour in (-0.2, "Sluice", speed, "#1f6fb2"), (0.2, "fastest peer", best_peer, "#b0b0b0"):
        axes.barh([k + shift for k in range(len(cells))], [value(each) for each in cells], 0.4, label=name, color=colour)
    axes.set_yticks(range(len(cells)), list(LAYOUTS))
    axes.invert_yaxis()
    axes.set(xlabel="GB/s of the view's own elements", title="2-norm of 256 KiB of float, one thread")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="center right", frameon=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        results = json.load(file)
    print_tables(results)
    draw(results, sys.argv[2])
