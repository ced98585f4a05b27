"""Usage: serve.py MODULE ARGUMENTS

Calls MODULE.prepare with ARGUMENTS, a JSON object, and describes the result on
standard output. Then it answers each line "SETTING SECONDS" of standard input
with the calls a second that the setting made in that time.
"""

import gc
import importlib
import json
import os
import sys

import numpy as np
from safetensors.numpy import load_file

from contest import rate


def load(value):
    """Undoes args.encode in args.go."""
    if "$matrix" in value:
        return np.load(value["$matrix"])
    if "$model" in value:
        return load_file(value["$model"])
    return value


def main(module, arguments):
    # Whatever a library prints must stay out of the replies.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    def reply(value):
        print(json.dumps(value), file=replies, flush=True)

    entry = importlib.import_module(module).prepare(**json.loads(arguments, object_hook=load))
    gc.freeze()  # spares the timed calls a scan of the libraries' own objects
    settings = [{"name": s.name, "threads": s.threads} for s in entry.settings]
    reply({"library": entry.library, "settings": settings, "check": entry.check, "note": entry.note})

    for request in sys.stdin:
        index, seconds = request.split()
        setting = entry.settings[int(index)]
        entry.use_threads(setting.threads)
        reply(rate(setting.call, float(seconds)))


if __name__ == "__main__":
    main(*sys.argv[1:])
