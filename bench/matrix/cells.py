"""What the matrix measures: layouts, operations, types, sizes and data, and the target of each cell."""

import itertools
import math
import os
from typing import NamedTuple

import numpy as np

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
ALL_THREADS = len(os.sched_getaffinity(0))

# NumPy has no bfloat16, so its bits are held as uint16.
TYPES = {"float": np.float32, "double": np.float64, "bfloat16": np.uint16, "complex": np.complex64}
OPERATIONS = {"p=1": 1, "p=2": 2, "p=inf": math.inf, "p=3": 3, "p=2.5": 2.5, "sum": 0, "iamax": 0, "a-b": 2}
# The baseline has neither, so they race the peers.
STATISTICS = ("var", "logsumexp")

NOT_PEERS = ("Sluice", "plain read", "baseline")


def sides(count, rank):
    """Extents that are as near to a cube as powers of two allow, with about that product."""
    inner = [1 << (count.bit_length() - 1 + k) // rank for k in range(1, rank)]
    return [count // math.prod(inner), *inner]


def shaped(buffer, extents):
    return buffer[: math.prod(extents)].reshape(extents)


def interior(buffer, count, rank):
    return shaped(buffer, [side + 2 for side in sides(count, rank)])[(slice(1, -1),) * rank]


# Each makes a view of about n elements of a buffer, and names the axis to reduce, if not all.
LAYOUTS = {
    "dense": lambda b, n: (b[:n], None),
    "misaligned": lambda b, n: (b[1 : n + 1], None),
    "block": lambda b, n: (interior(b, n, 2), None),
    "3-D block": lambda b, n: (interior(b, n, 3), None),
    "transposed": lambda b, n: (shaped(b, sides(n, 2)).T, None),
    "reversed": lambda b, n: (b[:n][::-1], None),
    "stride 2": lambda b, n: (b[: 2 * n : 2], None),
    "stride 3": lambda b, n: (b[: 3 * n : 3], None),
    "stride 16": lambda b, n: (b[: 16 * n : 16], None),
    "3 of 4": lambda b, n: (shaped(b, [n // 3, 4])[:, :3], None),
    "permuted": lambda b, n: (shaped(b, sides(n, 4)).transpose(2, 0, 3, 1), None),
    "square, axis 0": lambda b, n: (shaped(b, sides(n, 2)), 0),
    "square, axis 1": lambda b, n: (shaped(b, sides(n, 2)), 1),
    "N x 3, axis 0": lambda b, n: (shaped(b, [n // 3, 3]), 0),
    "N x 3, axis 1": lambda b, n: (shaped(b, [n // 3, 3]), 1),
    "3 x N, axis 0": lambda b, n: (shaped(b, [3, n // 3]), 0),
    "3 x N, axis 1": lambda b, n: (shaped(b, [3, n // 3]), 1),
}


class Cell(NamedTuple):
    size: int  # the bytes of the view's own elements
    layout: str = "dense"
    operation: str = "p=2"
    type: str = "float"
    data: str = "random"  # or "zeros", or "huge", whose squares overflow
    threads: int = 1

    @property
    def count(self):
        return self.size // np.dtype(TYPES[self.type]).itemsize

    @property
    def buffer_count(self):
        if self.layout.startswith("stride"):
            return self.count * int(self.layout.split()[1])
        return self.count * 3 // 2 + 4096

    @property
    def name(self):
        unit, factor = next(pair for pair in [("GiB", GIB), ("MiB", MIB), ("KiB", KIB), ("B", 1)] if self.size >= pair[1])
        extras = [self.data] * (self.data != "random") + ["all threads"] * (self.threads > 1)
        return ", ".join([f"{self.size / factor:.4g} {unit}", self.type, self.layout, self.operation, *extras])

    def targets(self):
        """Sluice's speed must be `ratio` times that of the contender `against`."""
        if self.operation in STATISTICS:
            by_hand = [(0.9, "by hand")] if self == Cell(256 * MIB, operation="var") else []
            return [(1, "NumPy"), (1, "PyTorch"), *by_hand]
        if self == Cell(64):
            return [(0.5, "OpenBLAS")]
        return [(0.75, "baseline")] if self.size >= 256 * KIB else []

    @property
    def races_scripts(self):
        """Whether NumPy and PyTorch take part. At the limit of memory only a plain read is a match."""
        return self.operation in STATISTICS or (self.size < 256 * MIB and self.data == "random")


# The least geometric mean of Sluice's speed over the baseline's, for each set of sizes.
MEANS = [("256 KiB and up", 0.95, lambda size: size >= 256 * KIB), ("4 KiB", 0.8, lambda size: size == 4 * KIB)]


def product(sizes, layouts=("dense",), operations=("p=2",), types=("float",), data=("random",), threads=(1,)):
    return [Cell(*each) for each in itertools.product(sizes, layouts, operations, types, data, threads)]


AT_THE_LIMIT = product(
    [256 * MIB], ["dense", "block", "transposed", "reversed"], ["p=1", "p=2", "p=inf", "sum", "iamax"], ["float", "double"]
)


def chosen(everything):
    """The default subset, or the whole matrix, in the order that makes the fewest buffers."""
    cells = [Cell(64), Cell(GIB), *product([256 * KIB, 256 * MIB], data=["zeros", "huge"])]
    cells += [cell._replace(threads=threads) for cell in AT_THE_LIMIT for threads in (1, ALL_THREADS)]
    cells += product([4 * KIB, 256 * KIB], LAYOUTS, OPERATIONS)
    cells += product([256 * KIB], ["dense", "block", "stride 2"], OPERATIONS, TYPES)
    cells += product([256 * KIB, 256 * MIB], ["dense", "square, axis 0", "square, axis 1"], STATISTICS)
    if everything:
        cells += product([4 * KIB, 256 * KIB, 16 * MIB, 256 * MIB], LAYOUTS, OPERATIONS, TYPES)
        cells += [Cell(16 * np.dtype(kind).itemsize, "dense", each, name) for name, kind in TYPES.items() for each in OPERATIONS]
    return sorted(set(cells), key=lambda cell: (cell.size, cell.type, cell.data, cell))
