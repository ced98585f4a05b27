"""Usage: serve.py [preload]

Forks a peer for each connection to the listening socket that it inherits as file 3, until
standard input closes. A peer reads a line of JSON that names a module and its arguments, calls
that module's prepare, and describes the result. Then it answers each line "SETTING SECONDS"
with the calls a second that the setting made in that time.
"""

import gc
import importlib
import json
import os
import select
import signal
import socket
import sys
import traceback
from functools import cache

# None of these starts a thread, which a fork would lose.
SLOW_IMPORTS = ["torch._dynamo", "torch._inductor.compile_fx", "torch._inductor.codegen.cpp_wrapper_cpu", "sklearn.mixture", "sklearn.neighbors"]


@cache
def preload():
    for name in SLOW_IMPORTS:
        importlib.import_module(name)
    from torch._inductor import codecache, cpu_vec_isa

    cpu_vec_isa.pick_vec_isa()
    codecache.torch_key()
    gc.freeze()


def load(value):
    """Undoes args.encode in args.go."""
    import numpy as np
    from safetensors.numpy import load_file

    if "$matrix" in value:
        return np.load(value["$matrix"])
    if "$model" in value:
        return load_file(value["$model"])
    return value


def serve(connection):
    import contest

    def reply(value):
        connection.sendall((json.dumps(value) + "\n").encode())

    requests = connection.makefile()
    request = json.loads(requests.readline(), object_hook=load)
    contest.HOPEFUL = request["hopeful"]
    entry = importlib.import_module(request["module"]).prepare(**request["arguments"])
    gc.freeze()  # spares the timed calls a scan of the libraries' own objects
    settings = [{"name": s.name, "threads": s.threads} for s in entry.settings]
    reply({"process": os.getpid(), "library": entry.library, "settings": settings, "check": entry.check, "note": entry.note})

    for line in requests:
        index, seconds = line.split()
        setting = entry.settings[int(index)]
        entry.use_threads(setting.threads)
        reply(contest.rate(setting.call, float(seconds)))


def fork_peer(connection):
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the system reaps the peers
    if os.fork() == 0:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        try:
            serve(connection)
        except BaseException:
            traceback.print_exc()
        os._exit(0)


def main(preloading=False):
    listener = socket.socket(fileno=3)
    while sys.stdin not in select.select([sys.stdin, listener], [], [])[0]:
        with listener.accept()[0] as connection:
            if preloading:
                preload()
            fork_peer(connection)
    os.killpg(os.getpid(), signal.SIGKILL)  # its own group, which may hold a stopped peer


if __name__ == "__main__":
    main(*sys.argv[1:])
