"""The data of a cell, its right answer, and each contender's call on it.

A contender is a function of a number of calls, which returns the seconds of one and the last answer.
"""

import ctypes
import functools
import math
import time

import numpy as np

from cells import OPERATIONS, STATISTICS, TYPES

try:
    import torch
except ImportError:
    torch = None


class Job(ctypes.Structure):
    """As in job.hpp."""

    _fields_ = [
        *[(name, ctypes.c_int64) for name in ("type", "what")],
        ("p", ctypes.c_double),
        *[(name, ctypes.c_void_p) for name in ("x", "y")],
        ("rank", ctypes.c_int64),
        *[(name, ctypes.c_int64 * 4) for name in ("extents", "strides")],
        ("axis", ctypes.c_int64),
        ("out", ctypes.c_void_p),
        *[(name, ctypes.c_int64) for name in ("threads", "calls")],
        ("answer", ctypes.c_double * 2),
    ]


def on_a_page(count, kind):
    """Zeros that start on a page. Eigen is several times slower along an axis if its output is misaligned."""
    size = count * np.dtype(kind).itemsize
    room = np.zeros(size + 4096, np.uint8)
    return room[-room.ctypes.data % 4096 :][:size].view(kind)


@functools.lru_cache(maxsize=2)
def buffer_of(type_name, data, count, seed):
    """Random elements are in [-1, 3), so that a sum is far from zero."""
    buffer = on_a_page(count, TYPES[type_name])
    real = np.float64 if type_name == "double" else np.float32
    parts = np.empty(count, real) if type_name == "bfloat16" else buffer.view(real)
    np.random.default_rng(seed).random(out=parts, dtype=real)
    parts -= real(0.25)
    parts *= real(4 * {"random": 1, "zeros": 0, "huge": 1e30}[data])
    if type_name == "bfloat16":
        buffer[:] = parts.view(np.uint32) >> 16
    return buffer


def values_of(x):
    return (x.astype(np.uint32) << 16).view(np.float32) if x.dtype == np.uint16 else x


def sizes_of(x):
    """What iamax compares."""
    return np.abs(x.real) + np.abs(x.imag) if np.iscomplexobj(x) else np.abs(x)


def pairwise_sum(x, axis):
    """NumPy adds pairwise only along an axis that is contiguous."""
    return x.sum() if axis is None else np.ascontiguousarray(np.moveaxis(x, axis, -1)).sum(-1)


def in_memory_order(x):
    """The same elements as three loops, each forwards, the last fastest, and merged where they can be."""
    x = x[tuple(slice(None, None, -1 if stride < 0 else 1) for stride in x.strides)]
    x = x.transpose(np.argsort(x.strides)[::-1])
    x = x.reshape(-1) if x.flags.c_contiguous else x
    return x[(None,) * (3 - x.ndim)]


def timed(call):
    def run(calls):
        start = time.perf_counter()
        for _ in range(calls):
            answer = call()
        return (time.perf_counter() - start) / calls, answer

    return run


class Problem:
    def __init__(self, cell, layout):
        self.cell, self.p = cell, OPERATIONS.get(cell.operation, 0)
        view = lambda seed: layout(buffer_of(cell.type, cell.data, cell.buffer_count, seed), cell.count)
        self.x, self.axis = view(1)
        self.y = view(2)[0] if cell.operation == "a-b" else self.x
        self.bytes = self.x.nbytes * (2 if cell.operation == "a-b" else 1)
        self.ordered = [in_memory_order(each) if self.axis is None else each for each in (self.x, self.y)]
        self.expected, self.scale = self._reference()

    def _reference(self):
        """The answer in double, and what its error is relative to. For iamax, the largest size."""
        x, y = map(values_of, self.ordered)
        wide = np.complex128 if np.iscomplexobj(x) else np.float64
        if self.cell.operation == "iamax":
            return sizes_of(x).max(self.axis), 0
        if self.cell.operation == "sum":
            return pairwise_sum(x.astype(wide), self.axis), np.abs(x).sum(self.axis, np.float64)
        if self.cell.operation == "var":
            variance = x.var(self.axis, np.float64)
            return variance, 4 * variance  # its bound is 128 eps
        if self.cell.operation == "logsumexp":
            return (np.log(pairwise_sum(np.exp(x.astype(wide)), self.axis)),) * 2
        terms = np.abs((x - y if self.cell.operation == "a-b" else x).astype(wide))
        if self.p == math.inf:
            return (terms.max(self.axis),) * 2
        terms **= self.p
        return (pairwise_sum(terms, self.axis) ** (1 / self.p),) * 2

    def is_right(self, name, answer):
        """Sluice is held to its contract, and a peer to 0.1%, or 1% in bfloat16."""
        if self.cell.operation == "iamax":
            return self._is_largest(name, np.asarray(answer).real.astype(np.int64))
        epsilon = np.finfo(np.float64 if self.cell.type == "double" else np.float32).eps
        bound = 32 * epsilon if name == "Sluice" else 1e-2 if self.cell.type == "bfloat16" else 1e-3
        return bool(np.all(np.abs(answer - self.expected) <= bound * self.scale))

    def _is_largest(self, name, found):
        x = self.x if name in ("Sluice", "baseline") else self.ordered[0]
        if self.axis is not None:
            picked = np.take_along_axis(x, np.expand_dims(found, self.axis), self.axis).squeeze(self.axis)
        else:
            picked = x[np.unravel_index(found.reshape(1), x.shape)]
        return bool(np.all(sizes_of(values_of(picked)) == self.expected))

    def _compiled(self, routine, x, y):
        real = np.float64 if self.cell.type == "double" else np.float32
        result = {"iamax": np.int64, "sum": np.complex64 if self.cell.type == "complex" else real}
        out = on_a_page(1 if self.axis is None else x.shape[1 - self.axis], result.get(self.cell.operation, real))
        job = Job(
            list(TYPES).index(self.cell.type),
            {"sum": 1, "iamax": 2, "a-b": 3, "var": 4, "logsumexp": 5}.get(self.cell.operation, 0),
            self.p,
            x.ctypes.data,
            y.ctypes.data,
            x.ndim,
            x.shape,
            tuple(stride // x.itemsize for stride in x.strides),
            -1 if self.axis is None else self.axis,
            out.ctypes.data,
            self.cell.threads,
        )
        routine.restype = ctypes.c_double

        def run(calls):
            job.calls = calls
            return routine(ctypes.byref(job)), complex(*job.answer) if self.axis is None else out

        return run

    def _plain_read(self, library):
        def span(x):
            low, high = np.lib.array_utils.byte_bounds(x)
            return np.ctypeslib.as_array(ctypes.cast(low, ctypes.POINTER(ctypes.c_uint8)), [high - low])

        x, y = (span(each)[:, None] for each in (self.x, self.y))
        return self._compiled(library.time_plain_read, x, y)

    def _numpy(self):
        x, y = self.ordered
        if self.axis is None and x.shape[:2] == (1, 1):
            x, y = x[0, 0], y[0, 0]
        norm = lambda z: np.linalg.vector_norm(z, axis=self.axis, ord=self.p)
        calls = {"sum": lambda: x.sum(self.axis), "iamax": lambda: sizes_of(x).argmax(self.axis), "a-b": lambda: norm(x - y)}
        calls["var"] = lambda: x.var(self.axis)
        calls["logsumexp"] = lambda: (top := x.max(self.axis, keepdims=True)).squeeze() + np.log(np.exp(x - top).sum(self.axis))
        return timed(calls.get(self.cell.operation, lambda: norm(x)))

    def _torch(self):
        x, y = (torch.from_numpy(each) for each in self.ordered)
        if self.cell.type == "bfloat16":
            x, y = x.view(torch.bfloat16), y.view(torch.bfloat16)
        torch.set_num_threads(self.cell.threads)
        norm = lambda z: torch.linalg.vector_norm(z, self.p, self.axis)
        sizes = lambda: x.real.abs() + x.imag.abs() if x.is_complex() else x.abs()
        calls = {"sum": lambda: x.sum(self.axis), "iamax": lambda: sizes().argmax(self.axis), "a-b": lambda: norm(x - y)}
        calls["var"] = lambda: x.var(self.axis, correction=0)
        calls["logsumexp"] = lambda: x.logsumexp(tuple(range(x.ndim)) if self.axis is None else self.axis)
        run = timed(calls.get(self.cell.operation, lambda: norm(x)))

        def as_numpy(count):
            seconds, answer = run(count)
            return seconds, (answer.float() if answer.dtype == torch.bfloat16 else answer).numpy()

        return as_numpy

    def contenders(self, library, baseline, with_scripts):
        everyone = {"Sluice": self._compiled(library.time_sluice, self.x, self.y), "plain read": self._plain_read(library)}
        if self.cell.operation in STATISTICS:
            everyone["by hand"] = self._compiled(library.time_by_hand, *self.ordered)
        else:
            everyone["Eigen"] = self._compiled(library.time_eigen, *self.ordered)
            everyone["OpenBLAS"] = self._compiled(library.time_openblas, *self.ordered)
            everyone["baseline"] = self._compiled(baseline.time_sluice, self.x, self.y)
        if with_scripts and self.cell.type != "bfloat16":
            everyone["NumPy"] = self._numpy()
        if with_scripts and torch is not None:
            everyone["PyTorch"] = self._torch()
        return everyone
