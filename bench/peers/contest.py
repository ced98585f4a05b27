"""What a peer's prepare function hands to serve.py."""

import os
from dataclasses import dataclass
from time import perf_counter
from typing import Callable

import numpy as np

_AVAILABLE = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
CORES = int(os.environ.get("BENCH_CORES", _AVAILABLE))

# A peer runs on one thread and on every core, and is credited with the faster.
THREADS = sorted({1, CORES})

# The only compiled kinds of setting that this line need enter, or None for all; see family.go.
HOPEFUL = None


@dataclass
class Setting:
    """One way to do the work."""

    name: str
    threads: int
    call: Callable[[], object]


@dataclass
class Entry:
    """A peer, ready to be timed."""

    library: str
    settings: list[Setting]
    check: float  # a figure computed from the output, which ours must match
    note: str = ""
    use_threads: Callable[[int], object] = lambda threads: None  # called before each turn


def rate(call, seconds):
    """Times as repeating in rounds.go does."""
    start = perf_counter()
    call()
    if (elapsed := perf_counter() - start) >= seconds:
        return 1 / elapsed
    calls, start = 0, perf_counter()
    while True:
        run = calls // 8 + 1
        for _ in range(run):
            call()
        calls += run
        if (elapsed := perf_counter() - start) >= seconds:
            return calls / elapsed


def checksum(output):
    """Matches checksum in data.go."""
    values = np.asarray(output, np.float64).ravel()
    return float(np.square(values) @ (1 + np.arange(values.size) % 7))


def total_variance(rows):
    """Matches totalVariance in data.go."""
    return float(np.asarray(rows, np.float64).var(0).sum())
