"""From a file or from rows to a first answer. The libraries are already imported."""

import math
from functools import partial

import faiss
import numpy as np
import scipy
from safetensors.numpy import load_file
from scipy.spatial import cKDTree

from contest import CORES, Entry, Setting, checksum
from neighbours import TREE_COLUMNS, flat_index

LIBRARIES = f"faiss {faiss.__version__}, SciPy {scipy.__version__}, NumPy {np.__version__}"
HELD_OUT, MOST_K = 1000, 32


def entered(calls, check=checksum, libraries=LIBRARIES):
    settings = [Setting(name, CORES, call) for name, call in calls.items()]
    return Entry(libraries, settings, check(settings[0].call()))


def load_autoencoder(path, query):
    import query as onnx_peer

    def by_numpy():
        model = load_file(path)
        return 1 / (1 + np.exp(-(model["encoder.0.weight"] @ query[0] + model["encoder.0.bias"])))

    graph, width = onnx_peer.autoencoder(load_file(path), "encode")
    with open(path + ".onnx", "wb") as file:
        file.write(graph.serialise(query.shape, (1, width)))
    calls = {
        "safetensors and NumPy": by_numpy,
        "ONNX Runtime": lambda: onnx_peer.open_session(path + ".onnx", 1).run(None, {"x": query}),
    }
    return entered(calls, libraries=f"NumPy {np.__version__}, {onnx_peer.LIBRARY}")


def load_index(path, rows, query, k):
    faiss.write_index(flat_index(rows), path)
    return entered({"faiss read_index": lambda: np.sqrt(faiss.read_index(path).search(query, k)[0])})


def build(rows, query, k):
    """Enters the kind of index that searches such rows fastest."""
    if rows.shape[1] > TREE_COLUMNS:
        return entered({"faiss IndexFlatL2": lambda: np.sqrt(flat_index(rows).search(query, k)[0])})

    def tree(compact):
        return cKDTree(rows, 32, compact_nodes=compact, balanced_tree=False).query(query, k)[0]

    return entered({"SciPy cKDTree, compact": partial(tree, True), "SciPy cKDTree, loose": partial(tree, False)})


def choose_sigma(rows):
    """Descends in steps of 2^¼ on the likelihood of held-out rows, whose distances it finds once."""
    import torch

    from pytorch import entry

    x = torch.from_numpy(rows)

    def choose():
        held, rest = x[torch.randperm(len(x))].split([HELD_OUT, len(x) - HELD_OUT])
        squares = torch.addmm(rest.square().sum(1), held, rest.T, alpha=-2)
        least = squares.amin(1)
        gaps, least = squares.sub_(least[:, None]).split(32), least + held.square().sum(1)

        def loss(sigma):
            sums = torch.cat([(part * (-0.5 / sigma**2)).clamp_min_(-80).exp_().sum(1) for part in gaps])
            return float((least / (2 * sigma**2) - sums.log()).mean()) + x.shape[1] * math.log(sigma)

        sigma = math.sqrt(least.mean() / x.shape[1])  # the best if only the nearest row counted, and so the least
        best = loss(sigma)
        while (wider := loss(sigma * 2**0.25)) < best:
            sigma, best = sigma * 2**0.25, wider
        return sigma

    torch.manual_seed(0)
    return entry({"eager": lambda: choose}, choose())


def choose_k(rows, labels):
    labels = np.array(labels)
    classes = np.eye(labels.max() + 1, dtype=np.float32)

    def choose():
        votes = classes[labels[flat_index(rows).search(rows, MOST_K + 1)[1][:, 1:]]]
        ties = (MOST_K - votes.argmax(1, keepdims=True)).astype(np.float32) / (2 * MOST_K)  # go to the class with the nearest row
        return 1 + int(((votes.cumsum(1) + ties * votes.any(1, keepdims=True)).argmax(2) != labels[:, None]).sum(0).argmin())

    return entered({"faiss IndexFlatL2 and NumPy": choose}, float)


def prepare(work, **arguments):
    return {"load-autoencoder": load_autoencoder, "load-index": load_index, "build": build, "sigma": choose_sigma, "k": choose_k}[work](**arguments)
