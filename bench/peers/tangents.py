"""Batched subspace iteration, in PyTorch, for the leading right singular vectors
of a two-layer sigmoid encoder's Jacobian J = S₂W₂S₁W₁.

It iterates with JJᵀ, in which W₁W₁ᵀ is the same for every row: three products
a step in place of four. The error of a set of vectors is the root mean square
sine of their angles to the subspace that a full float64 SVD gives.
"""

import contextlib
import itertools
import math

import torch
import torch.nn.functional as F

from contest import checksum
from pytorch import compiled, entry

CHECKED_ROWS = 8
OVERSAMPLING = (5, 9, 17, 25, 33, 49, 65, 81, 113)
MOST_STEPS = 100
FINALISTS = 2  # the plans with the fewest products are all timed


class Encoder:
    def __init__(self, model, dtype):
        self.w1, self.b1, self.w2, self.b2 = (
            torch.tensor(model[f"encoder.{layer}.{part}"], dtype=dtype) for layer in (0, 1) for part in ("weight", "bias")
        )
        self.gram = self.w1 @ self.w1.T

    def slopes(self, x):
        h1 = torch.sigmoid(F.linear(x, self.w1, self.b1))
        h2 = torch.sigmoid(F.linear(h1, self.w2, self.b2))
        return (h1 * (1 - h1))[:, None], (h2 * (1 - h2))[:, None]

    def pull(self, u, s1, s2):
        """Returns uJ, for n×width×units vectors u."""
        return ((u * s2) @ self.w2).mul_(s1) @ self.w1

    def multiply(self, u, s1, s2):
        """Returns uJJᵀ."""
        return F.linear((((u * s2) @ self.w2).mul_(s1) @ self.gram).mul_(s1), self.w2).mul_(s2)


def orthonormal(u):
    """Cholesky QR, which is mostly products and so faster than torch.linalg.qr."""
    factor = torch.linalg.cholesky(u @ u.mT)
    return torch.linalg.solve_triangular(factor, torch.eye(u.shape[1]), upper=False) @ u


def subspaces(multiply, start, slopes):
    u = start.expand(len(slopes[0]), -1, -1).contiguous()
    while True:
        u = orthonormal(multiply(u, *slopes))
        yield u


def ritz(encoder, u, slopes, count):
    """Returns the best vectors that the subspace u holds, and their singular values."""
    v = encoder.pull(u, *slopes)
    squares, rotation = torch.linalg.eigh(v @ v.mT)
    values = squares[:, -count:].flip(-1).sqrt()
    return (rotation[..., -count:].flip(-1) / values[:, None]).mT @ v, values


def true_tangents(model, x, count):
    encoder = Encoder(model, torch.float64)
    jacobians = encoder.pull(torch.eye(len(encoder.w2), dtype=torch.float64), *encoder.slopes(x.double()))
    return torch.linalg.svd(jacobians, full_matrices=False).Vh[:, :count]


def error(vectors, truth):
    vectors = vectors.double()
    return float((vectors - vectors @ truth.mT @ truth).square().sum(-1).mean().sqrt())


def products(start, steps):
    return len(start) * (steps + 1)


def cheapest_plans(encoder, x, truth, goal):
    """Returns the finalists, each a start, the fewest steps from it that reach the goal, and their error."""
    slopes, count, plans = encoder.slopes(x), truth.shape[1], []
    # Wide subspaces need few steps, so they soon set a budget for the narrow ones.
    for extra in reversed(OVERSAMPLING):
        start = torch.randn(count + extra, len(encoder.w2))
        budget = products(*plans[-1][:2]) if len(plans) == FINALISTS else math.inf
        # A subspace can be too wide for Cholesky QR.
        with contextlib.suppress(torch.linalg.LinAlgError):
            for steps, u in zip(range(1, MOST_STEPS), subspaces(encoder.multiply, start, slopes)):
                if products(start, steps) >= budget:
                    break
                if (reached := error(ritz(encoder, u, slopes, count)[0], truth)) <= goal:
                    plans = sorted([*plans, (start, steps, reached)], key=lambda plan: products(*plan[:2]))[:FINALISTS]
                    break
    return plans


def prepare(model, x, ours, use_compiler):
    torch.manual_seed(0)
    encoder, x = Encoder(model, torch.float32), torch.tensor(x)
    ours = torch.tensor(ours).unflatten(0, (len(x), -1))
    count = ours.shape[1]
    truth = true_tangents(model, x[:CHECKED_ROWS], count)
    goal = error(ours[:CHECKED_ROWS], truth)

    def solver(multiply, start, steps):
        def solve():
            slopes = encoder.slopes(x)
            u = next(itertools.islice(subspaces(multiply, start, slopes), steps - 1, None))
            return ritz(encoder, u, slopes, count)

        return solve

    plans = cheapest_plans(encoder, x[:CHECKED_ROWS], truth, goal)
    if not plans:
        raise RuntimeError(f"subspace iteration cannot reach an error of {goal:.1e}")
    modes = {"eager": encoder.multiply} | ({"compiled": compiled(encoder.multiply)} if use_compiler else {})
    makers = {
        f"{mode}, {len(start)} vectors × {steps} steps (error {reached:.1e})": lambda plan=(multiply, start, steps): solver(*plan)
        for start, steps, reached in plans
        for mode, multiply in modes.items()
    }
    _, values = solver(encoder.multiply, *plans[0][:2])()
    return entry(makers, checksum(values), f"our error {goal:.1e}")
