"""Parzen windows and Manifold Parzen in PyTorch, and Gaussian mixtures in scikit-learn."""

import math
import warnings
from functools import partial
from itertools import product
from time import perf_counter

import numpy as np
import sklearn
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KernelDensity
from threadpoolctl import ThreadpoolController

import pytorch
from contest import CORES, THREADS, Entry, Setting, checksum, rate

# The queries, and the rows of the left factor, in one product.
BLOCKS = list(product([64, 256, 1024], [1024, 4096, 16384]))
FINALISTS = 2


def round_terms(q, centres, constants):
    return torch.logsumexp(pytorch.affine(constants, q, centres), 1)


def flat_terms(q, centres, constants, directions, offsets):
    along = pytorch.affine(offsets, q, directions).square_().view(len(q), -1, len(centres)).sum(1)
    if len(q) == 1:
        return torch.logsumexp(along.add_(pytorch.affine(constants, q, centres)), 1)
    return torch.logsumexp(along.add_(constants).addmm_(q, centres.T), 1)


def scorer(model, queries):
    """Returns a function from a block shape to a call that scores the queries."""
    means, spreads = torch.from_numpy(model["means"]), torch.from_numpy(model["spreads"])
    (count, cols), dim, variance = means.shape, spreads.shape[1], float(model["sigmas"][0]) ** 2
    origin = means.mean(0)
    x, queries = means - origin, torch.from_numpy(queries)
    constants = -(x.square().sum(1) / variance + torch.log1p(spreads.square() / variance).sum(1)) / 2
    shared = math.log(count) + cols * math.log(2 * math.pi * variance) / 2
    gains = (1 / variance - 1 / (variance + spreads.square())) / 2
    directions = torch.from_numpy(model["directions"]).view(count, dim, cols) * gains.sqrt()[:, :, None]
    offsets = -torch.einsum("ijk,ik->ij", directions, x)

    def make(block, compile=False):
        height, width = block[0], block[1] // (1 + dim)
        parts = []
        for lo in range(0, count, width):
            s = slice(lo, lo + width)
            flat = (directions[s].transpose(0, 1).reshape(-1, cols), offsets[s].T.reshape(-1)) if dim else ()
            parts.append((x[s] / variance, constants[s], *flat))
        plain = flat_terms if dim else round_terms
        whole = pytorch.compiled(plain) if compile else plain

        def score(q):
            q = q - origin
            # Ragged blocks are few, and each would take a compilation of its own.
            sums = [(whole if len(q) == height and len(p[0]) == width else plain)(q, *p) for p in parts]
            return torch.logsumexp(torch.stack(sums), 0) - q.square().sum(1) / (2 * variance) - shared

        return lambda rows=len(queries): torch.cat([score(q) for q in queries[:rows].split(height)])

    return make


def kernel_density_note(model, queries):
    estimator = KernelDensity(bandwidth=float(model["sigmas"][0]), rtol=1e-3).fit(model["means"])
    start = perf_counter()
    estimator.score_samples(queries[:16])
    return f"scikit-learn {sklearn.__version__} scores {16 / (perf_counter() - start):.3g} rows/s"


def score(model, queries, quick):
    torch.set_num_threads(CORES)
    make = scorer(model, queries)
    blocks = sorted(BLOCKS, key=lambda block: -rate(partial(make(block), 1024), 0.03))[: 1 if quick else FINALISTS]
    makers = {f"eager, blocks of {b[0]}×{b[1]}": partial(make, b) for b in blocks}
    if not quick:
        makers |= {f"compiled, blocks of {b[0]}×{b[1]}": partial(make, b, True) for b in blocks}
    note = "" if model["spreads"].size else kernel_density_note(model, queries)
    return pytorch.entry(makers, checksum(make(blocks[0])()), note)


def few(model, queries, batch):
    make = scorer(model, queries)
    widths = {"eager, whole": 1 << 30, "eager, in blocks": BLOCKS[-1][1]}
    return pytorch.entry({name: partial(make, (batch, width)) for name, width in widths.items()}, checksum(make((batch, 1 << 30))()[-batch:]))


def manifold(rows, k, dim):
    x = torch.from_numpy(rows)

    def by_gram(z):
        values, vectors = torch.linalg.eigh(z @ z.mT)
        s = values[:, -dim:].flip(1).clamp_min(1e-12).sqrt()
        return s, (vectors[:, :, -dim:].flip(2) / s[:, None]).mT @ z

    def by_svd(z):
        u, s, _ = torch.linalg.svd(z.mT, full_matrices=False)
        return s[:, :dim], u[:, :, :dim].mT

    def fit(factorise, height):
        half_norms = x.square().sum(1) / 2
        spreads, directions = torch.empty(len(x), dim), torch.empty(len(x), dim, x.shape[1])
        for lo in range(0, len(x), height):
            s = slice(lo, lo + height)
            nearest = torch.addmm(half_norms, x[s], x.T, alpha=-1).topk(k + 1, largest=False).indices[:, 1:]
            spreads[s], directions[s] = factorise(x[nearest].sub_(x[s, None]))
        return spreads / math.sqrt(k)

    ways = {"eigh, blocks of 256": (by_gram, 256), "eigh, blocks of 1024": (by_gram, 1024), "svd, blocks of 256": (by_svd, 256)}
    return pytorch.entry({name: partial(partial, fit, *way) for name, way in ways.items()}, checksum(fit(by_gram, 256)))


def precisions_of(model):
    count, cols = model["means"].shape
    factors = model["directions"].reshape(count, -1, cols).astype(np.float64) * model["spreads"][:, :, None]
    precisions = np.linalg.inv(factors.transpose(0, 2, 1) @ factors + model["sigmas"][:, None, None] ** 2 * np.eye(cols))
    return (precisions + precisions.transpose(0, 2, 1)) / 2


def mixture_entry(call, check):
    pools = ThreadpoolController()
    settings = [Setting("GaussianMixture in float32", threads, call) for threads in THREADS]
    return Entry(f"scikit-learn {sklearn.__version__}", settings, check, use_threads=lambda count: pools.limit(limits=count))


def score_mixture(model, queries):
    mixture = GaussianMixture(len(model["means"]))
    mixture.weights_, mixture.means_ = (model["weights"] / model["weights"].sum()).astype(np.float32), model["means"]
    mixture.precisions_cholesky_ = np.linalg.cholesky(precisions_of(model)).astype(np.float32)
    return mixture_entry(partial(mixture.score_samples, queries), checksum(mixture.score_samples(queries)))


def mixture(rows, queries, start, sigma, passes):
    warnings.simplefilter("ignore", ConvergenceWarning)
    count, precisions = len(start["means"]), precisions_of(start)

    def fit(x):
        return GaussianMixture(
            count,
            tol=0,
            max_iter=passes,
            reg_covar=sigma**2,
            init_params="random_from_data",
            weights_init=start["weights"] / start["weights"].sum(),
            means_init=start["means"].astype(x.dtype),
            precisions_init=precisions.astype(x.dtype),
        ).fit(x)

    return mixture_entry(partial(fit, rows), checksum(fit(rows).score_samples(queries)))


def prepare(work, **arguments):
    torch.set_grad_enabled(False)
    return {"score": score, "few": few, "manifold": manifold, "score-mixture": score_mixture, "mixture": mixture}[work](**arguments)
