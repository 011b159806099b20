"""Times PyTorch's _foreach_norm on the list that a benchmark gave to total_norm.

Usage: torch_lists.py RACES.jsonl RACE DEVICE, where the first is the benchmark's --races_out and gets a line,
RACE is how the race's name starts, and DEVICE is PyTorch's. Each time is from the call to the total
on the host.
"""

import importlib.util
import json
import re
import statistics
import sys
import time

if not importlib.util.find_spec("torch"):
    print("SKIPPED: PyTorch is not installed")
    sys.exit(77)
import torch

path, race, device = sys.argv[1:]
with open(path) as file:
    results = [json.loads(line) for line in file]
pattern = re.escape(race) + r", total_norm of 1,000 arrays, width (\d+)"
found, ours = next(
    (found, run["seconds"]["Sluice"]) for run in results if (found := re.fullmatch(pattern, run["name"]))
)
width = int(found[1])

# As transformer_sizes in list_race.hpp.
layer = [1, 1, 3 * width, 3, width, 1, 1, 1, 4 * width, 4, 4 * width, 1]
sizes = [rows * width for rows in [50257, 1024, 1, 1] + 83 * layer]
tensors = [torch.rand(size, device=device) * 2 - 1 for size in sizes]


def timed():
    start = time.perf_counter()
    torch.linalg.vector_norm(torch.stack(torch._foreach_norm(tensors))).item()
    return time.perf_counter() - start


timed()
theirs = statistics.median(timed() for _ in range(31))
with open(path, "a") as file:
    print(json.dumps({"name": found[0], "seconds": {"PyTorch": theirs}}), file=file)
print(f"{race}, total norm of {len(sizes)} arrays")
for name, seconds in ("Sluice", ours), (f"PyTorch {torch.__version__}", theirs):
    print(f"  {name:22}{seconds * 1e6:12.3f} us{4 * sum(sizes) / seconds / 1e9:9.1f} GB/s   Sluice is {seconds / ours:6.2f}x")
