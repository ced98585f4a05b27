"""What the PyTorch peers share. Importing it puts PyTorch on its best footing."""

import torch

from contest import THREADS, Entry, Setting

# Threads inherit this from the one that starts them, so it precedes any parallel work.
torch.set_flush_denormal(True)


def compiled(function):
    return torch.compile(function, fullgraph=True, dynamic=False, options={"cpp_wrapper": True})


def entry(makers, check, note=""):
    """Enters each named way of making a call, at each thread count."""
    settings = []
    for threads in THREADS:
        torch.set_num_threads(threads)
        for name, make in makers.items():
            call = make()
            call()  # the compiler runs now, and builds the thread count into its code
            settings.append(Setting(name, threads, call))
    return Entry(f"PyTorch {torch.__version__}", settings, check, note, torch.set_num_threads)
