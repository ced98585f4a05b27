"""The peer of a pangolin command: a script with only NumPy to import.

    command.py QUERY MODEL DATA.npy OUTPUT.npy
"""

import subprocess
import sys
from functools import partial

import numpy as np
from safetensors.numpy import load_file


def sigmoid_layer(x, weight, bias):
    z = x @ weight
    np.subtract(-bias, z, out=z)
    np.exp(z, out=z)
    z += 1
    return np.reciprocal(z, out=z)


def encode(model, x):
    return sigmoid_layer(x, model["encoder.0.weight"].T, model["encoder.0.bias"])


def reconstruct(model, x):
    return sigmoid_layer(encode(model, x), model["encoder.0.weight"], model["decoder.0.bias"])


def density(model, x):
    means, variance = model["means"], float(model["sigmas"][0]) ** 2
    half_norms = np.einsum("ij,ij->i", means, means) / (2 * variance)
    terms = (x / variance) @ means.T
    terms -= half_norms
    greatest = terms.max(1)
    terms -= greatest[:, None]
    sums = np.exp(np.maximum(terms, -80, out=terms), out=terms).mean(1)
    return np.log(sums) + greatest - np.square(x).sum(1) / (2 * variance) - x.shape[1] * np.log(2 * np.pi * variance) / 2


def main(query, model, data, output):
    model = {name.removeprefix("estimator/"): tensor for name, tensor in load_file(model).items()}
    ask, x = {"encode": encode, "reconstruct": reconstruct, "density": density}[query], np.load(data, mmap_mode="r")
    np.save(output, np.concatenate([ask(model, x[lo : lo + 1024]) for lo in range(0, len(x), 1024)]))


def prepare(arguments):
    from contest import CORES, Entry, Setting, checksum

    call = partial(subprocess.run, [sys.executable, "-B", __file__, *arguments], check=True)
    call()
    return Entry(f"NumPy {np.__version__}", [Setting("script", CORES, call)], checksum(np.load(arguments[-1])))


if __name__ == "__main__":
    main(*sys.argv[1:])
