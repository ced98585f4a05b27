"""OpenBLAS's SGEMM. NumPy passes it transposed operands without copying them."""

from functools import partial

import numpy as np
from threadpoolctl import ThreadpoolController

from contest import THREADS, Entry, Setting, checksum


def aligned(array):
    """Copies an array to the start of a cache line, where Go puts large slices."""
    buffer = np.empty(array.nbytes + 64, np.uint8)
    start = -buffer.ctypes.data % 64
    copy = buffer[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[:] = array
    return copy


def prepare(form, a, b):
    a, b = (m.T if letter == "t" else m for letter, m in zip(form, map(aligned, (a, b))))
    c = aligned(a @ b)
    pools = ThreadpoolController()
    blas = pools.select(internal_api="openblas").info()[0]
    multiply = partial(np.matmul, a, b, c)
    return Entry(
        library=f"OpenBLAS {blas['version']}",
        settings=[Setting(f"{blas['architecture']} kernels", threads, multiply) for threads in THREADS],
        check=checksum(c),
        use_threads=lambda threads: pools.limit(limits=threads),
    )
