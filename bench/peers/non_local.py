"""Non-local Manifold Parzen in PyTorch, with the network, units and schedule of parzen/nonlocal.go.

Nothing is compiled: the compiler has no code for the factorisations, and its step is slower.
"""

import math
from functools import partial
from types import SimpleNamespace

import torch
import torch.nn.functional as F

from pytorch import entry

WEIGHT_DECAY, JITTER_SHARE, INITIAL_SPREAD, COOL_DOWN_SHARE = 0.03, 0.5, 0.3, 0.3


def predict(parameters, inputs):
    """Returns each row's shift μ, its matrix F and its s."""
    w1, w2, b1, b2 = parameters
    cols = inputs.shape[1]
    output = F.linear(torch.tanh(F.linear(inputs, w1, b1)), w2, b2)
    shift, f, s = output.split([cols, output.shape[1] - cols - 1, 1], 1)
    return shift, f.unflatten(1, (-1, cols)), s[:, 0]


def objective(parameters, inputs, offsets, floor):
    """Is the neighbours' mean negative log-likelihood, by Woodbury's identity."""
    shift, f, s = predict(parameters, inputs)
    (dim, cols), noise, z = f.shape[1:], floor + s.exp(), offsets - shift[:, None]
    factor = torch.linalg.cholesky_ex(f @ f.mT + noise[:, None, None] * torch.eye(dim)).L
    along = torch.linalg.solve_triangular(factor, f @ z.mT, upper=False)
    squares = (z.square().sum((1, 2)) - along.square().sum((1, 2))) / (z.shape[1] * noise)
    return ((squares + (cols - dim) * noise.log()) / 2 + factor.diagonal(0, 1, 2).log().sum(1)).mean()


def fit(x, c):
    """Returns each row's mean, directions and spreads."""
    torch.manual_seed(0)
    (count, cols), norms = x.shape, x.square().sum(1)
    nearest = [torch.addmm(norms, part, x.T, alpha=-2).topk(c.k + 1, largest=False) for part in x.split(1024)]
    neighbours = torch.cat([n.indices[:, 1:] for n in nearest])
    unit = max(math.sqrt((torch.cat([n.values[:, 1:] for n in nearest]).mean() + norms.mean()) / cols), c.sigma)
    inputs = x - x.mean(0)
    size = float(inputs.square().mean().sqrt())
    inputs, scaled, floor, jitter = inputs / size, x / unit, torch.tensor((c.sigma / unit) ** 2), JITTER_SHARE * min(1, unit / size)

    def uniform(limit, *shape):
        return torch.empty(shape).uniform_(-limit, limit).requires_grad_()

    outputs = (1 + c.dim) * cols + 1
    weights = [uniform(math.sqrt(3 / cols), c.hidden, cols), uniform(INITIAL_SPREAD * math.sqrt(3 / c.hidden), outputs, c.hidden)]
    biases = [uniform(1, c.hidden), uniform(0, outputs)]
    optimiser = torch.optim.Adam([{"params": weights, "weight_decay": WEIGHT_DECAY}, {"params": biases}], c.rate, fused=True)
    batches = [rows for _ in range(c.epochs) for rows in torch.randperm(count).tensor_split(math.ceil(count / c.batch))]
    for step, rows in enumerate(batches):
        for group in optimiser.param_groups:
            group["lr"] = c.rate * min(1, (1 - step / len(batches)) / COOL_DOWN_SHARE)
        noisy = inputs[rows].add_(torch.randn(len(rows), cols), alpha=jitter)
        optimiser.zero_grad()
        objective(weights + biases, noisy, scaled[neighbours[rows]].sub_(scaled[rows, None]), floor).backward()
        optimiser.step()
    with torch.no_grad():
        shift, f, _ = predict(weights + biases, inputs)
        values, vectors = torch.linalg.eigh(f @ f.mT)
        return x + unit * shift, (vectors * values[:, None].rsqrt()).mT @ f, unit * values.sqrt()


def prepare(rows, config):
    train = partial(fit, torch.tensor(rows), SimpleNamespace(**config))
    return entry({"eager": lambda: train}, float(train()[2].square().sum(1).mean()))
