"""Loads a data file: a table as a DataFrame, and anything else as rows of float32."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from contest import THREADS, Entry, Setting, checksum


def table(path, rows):
    import pandas as pd

    return f"pandas {pd.__version__}", [
        Setting("read_csv", 1, lambda: pd.read_csv(path, nrows=rows)),
        Setting("read_csv as float32", 1, lambda: pd.read_csv(path, nrows=rows, dtype=np.float32, na_filter=False)),
    ]


def array(path):
    def vectors():
        values = np.fromfile(path, np.float32)
        return values.reshape(-1, 1 + values[:1].view(np.int32)[0])[:, 1:]

    name, load = {
        ".npy": ("load", lambda: np.load(path)),
        ".npz": ("load", lambda: np.load(path)["X"]),
        ".fvecs": ("fromfile", vectors),
    }[os.path.splitext(path)[1]]
    return f"NumPy {np.__version__}", [Setting(name, 1, lambda: np.ascontiguousarray(load(), np.float32))]


def folder(path):
    import PIL.Image

    def load(each):
        paths = [os.path.join(path, name) for name in sorted(os.listdir(path))]
        width, height = PIL.Image.open(paths[0]).size
        x = np.empty((len(paths), height, width, 3), np.float32)

        def decode(i):
            x[i] = np.asarray(PIL.Image.open(paths[i]))

        list(each(decode, range(len(paths))))
        return x

    maps = {threads: ThreadPoolExecutor(threads).map if threads > 1 else map for threads in THREADS}
    return f"Pillow {PIL.__version__}", [Setting("open", threads, lambda each=each: load(each)) for threads, each in maps.items()]


def prepare(path, rows, checked_rows):
    library, settings = folder(path) if os.path.isdir(path) else table(path, rows) if path.endswith(".csv") else array(path)
    return Entry(library, settings, checksum(settings[0].call()[:checked_rows]))
