"""What the PyTorch peers share. Importing it puts PyTorch on its best footing."""

import torch

from contest import HOPEFUL, THREADS, Entry, Setting, rate

# Threads inherit this from the one that starts them, so it precedes any parallel work.
torch.set_flush_denormal(True)


def compiled(function):
    return torch.compile(function, fullgraph=True, dynamic=False, options={"cpp_wrapper": True})


def affine(bias, x, weight):
    """Returns x·weightᵀ + bias. For one row addmm would first copy all the weights."""
    return torch.addmv(bias, weight, x[0])[None] if len(x) == 1 else torch.addmm(bias, x, weight.T)


def worth_entering(name):
    return HOPEFUL is None or not name.startswith("compiled") or name.split(",")[0] in HOPEFUL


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

    first, *others = (name for name in makers if worth_entering(name))
    settings = [enter(first, threads) for threads in THREADS]
    threads_help = others and len(settings) > 1 and speed(settings[-1]) > 1.25 * speed(settings[0])
    notes = [note] if note else []
    for name in others:
        try:
            settings += [enter(name, threads) for threads in (THREADS[-1:] if threads_help else THREADS)]
        except torch._inductor.exc.InductorError as error:
            if not isinstance(error.inner_exception, KeyError):  # a fault of PyTorch's own, unlike a missing C++ compiler
                raise
            notes.append(f"PyTorch's compiler crashes on the {name}")
    return Entry(f"PyTorch {torch.__version__}", settings, check, "; ".join(notes), torch.set_num_threads)
