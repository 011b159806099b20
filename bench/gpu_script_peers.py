"""Times PyTorch and CuPy on the layouts of bench_gpu_norm, and judges Sluice against every peer.

Usage: gpu_script_peers.py RESULTS.json DEVICE, where the first is that program's --benchmark_out.
DEVICE is cuda, or cpu to try this script with NumPy in CuPy's place. It exits with 2 on a missed target.
"""

import json
import re
import statistics
import sys
import time

import torch

path, device = sys.argv[1:]
if device == "cuda":
    import cupy as xp
else:
    import numpy as xp

GIB = 1 << 30


def seconds_of(call):
    """Both libraries use the default stream."""
    if device != "cuda":
        start = time.perf_counter()
        call()
        return time.perf_counter() - start
    before, after = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    before.record()
    call()
    after.record()
    after.synchronize()
    return before.elapsed_time(after) * 1e-3


def median_of(call):
    call()
    first = seconds_of(call)
    return first if first > 0.1 else statistics.median(seconds_of(call) for _ in range(15))


def peers_on(extents, strides, offset, axis):
    """The seconds of each peer whose answer is right. They get the view in the order of memory."""
    offset += sum((n - 1) * step for n, step in zip(extents, strides) if step < 0)
    loops = sorted(((abs(step), n) for n, step in zip(extents, strides) if n > 1), reverse=True)
    strides, extents = zip(*loops)
    buffer = torch.rand(offset + sum((n - 1) * step for step, n in loops) + 1, device=device)
    x = buffer.as_strided(extents, strides, offset)
    axis = None if axis < 0 else axis
    if x.is_contiguous() and axis is None:
        x = x.view(-1)
    same = xp.from_dlpack(x)
    expected = torch.linalg.vector_norm(x, 2, axis, dtype=torch.float64)
    calls = {"PyTorch": lambda: torch.linalg.vector_norm(x, 2, axis),
             "CuPy": lambda: xp.asarray(xp.linalg.norm(same, axis=axis))}
    return {name: median_of(call) for name, call in calls.items()
            if torch.allclose(torch.from_dlpack(call()).double(), expected, rtol=1e-3)}


races = {}
with open(path) as file:
    for run in json.load(file)["benchmarks"]:
        if run.get("label") and run.get("aggregate_name") == "median":
            race, contender = run["name"].split("/")[:2]
            races.setdefault((race, run["label"]), {})[contender] = run["real_time"] * 1e-9

status = 0 if races else 1
for (race, label), times in races.items():
    numbers = [int(word) for word in re.findall(r"-?\d+", label)]
    offset, axis, line_bytes = numbers[8:]
    ours, limit = times.pop("Sluice"), times.pop("line limit") * line_bytes / GIB
    times |= peers_on(numbers[:4], numbers[4:8], offset, axis)
    best = min(times.values())
    target = 2 if limit / best < 0.4 else 0.95
    status = status if best / ours >= target else 2
    print(f"{race:26}{limit / ours:5.0%} of the line limit;",
          ", ".join(f"{seconds / ours:.2f}x {name}" for name, seconds in times.items()) + ";",
          f"target {target}x: {'met' if best / ours >= target else 'MISSED'}")
sys.exit(status)
