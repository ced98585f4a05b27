"""What the PyTorch peers share. Importing it puts PyTorch on its best footing."""

import torch

from contest import OUTRUN, THREADS, Entry, Setting, rate

# Threads inherit this from the one that starts them, so it precedes any parallel work.
torch.set_flush_denormal(True)


def compiled(function):
    return torch.compile(function, fullgraph=True, dynamic=False, options={"cpp_wrapper": True})


def entry(makers, check, note=""):
    """Enters each named way of making a call, at each thread count.

    Compiling takes longer than timing does. So if the first way is clearly faster
    on every core than on one, the others are entered on every core alone.
    """

    def enter(name, threads):
        torch.set_num_threads(threads)
        call = makers[name]()
        call()  # the compiler runs now, and builds the thread count into its code
        return Setting(name, threads, call)

    def speed(setting):
        torch.set_num_threads(setting.threads)
        return rate(setting.call, 0.05)

    first, *others = (name for name in makers if name.split(",")[0] not in OUTRUN)
    settings = [enter(first, threads) for threads in THREADS]
    threads_help = others and len(settings) > 1 and speed(settings[-1]) > 1.25 * speed(settings[0])
    settings += [enter(name, threads) for name in others for threads in (THREADS[-1:] if threads_help else THREADS)]
    return Entry(f"PyTorch {torch.__version__}", settings, check, note, torch.set_num_threads)
