"""Steps of Adam on an energy, in PyTorch.

The network's gradient in its input is written out, so that a step needs only one
pass of autograd and can be compiled whole. The points at which it is taken share
their products wherever they do not depend on each other.
"""

from functools import partial
from types import SimpleNamespace

import torch
import torch.nn.functional as F

from pytorch import compiled, entry
from train import compiled_adam, fused_adam


def field(parameters, u):
    """Returns ∇φ at the rows u."""
    *hidden, gradient = parameters
    weights, slopes = hidden[::2], []
    for weight, bias in zip(weights, hidden[1::2]):
        z = F.linear(u, weight, bias)
        slopes.append(torch.sigmoid(z))
        if len(slopes) < len(weights):
            u = F.softplus(z)
    for weight, slope in zip(weights[::-1], slopes[::-1]):
        gradient = (gradient * slope) @ weight
    return gradient


def objective(c, sigma, parameters, u):
    noisy = torch.add(u, torch.randn_like(u), alpha=sigma)
    if c.method == "denoising":
        return F.mse_loss(field(parameters, noisy), u, reduction="sum") / (sigma**2 * len(u))
    step = min(0.01, sigma / 20)
    signs = (torch.rand(2, *u.shape) - 0.5).sign()
    fields = field(parameters, torch.cat([noisy, (noisy + step * signs).flatten(0, 1)])).view(3, *u.shape)
    products = (fields[1:] - fields[0]) / step
    twice = (field(parameters, noisy + step * products[0]) - fields[0]) / step
    excess = (signs * products).sum(2) - c.dim
    loss = F.mse_loss(fields[0], u, reduction="sum") / sigma**2
    loss = loss + c.rank * (excess[0] * excess[1]).sum() + c.projection * F.mse_loss(twice, products[0], reduction="sum")
    return loss / len(u)


def prepare(model, config, rate, x, use_compiler):
    c = SimpleNamespace(**config | {"rate": rate, "momentum": 0.9})
    centred = torch.tensor(x - model["mean"])
    spread = float(centred.square().mean().sqrt())
    u, loss = centred / spread, partial(objective, c, c.sigma / spread)
    batches = u.split(c.batch)

    def parameters():
        # The output's bias has no part in the loss.
        names = [f"potential.{i}.{part}" for i in range(len(c.hidden) + 1) for part in ("weight", "bias")]
        return [torch.tensor(model[name]) for name in names[:-1]]

    def trainer(adam, loss):
        step = adam(loss, parameters(), c)

        def one_pass():
            for batch in batches:
                step(batch)

        return one_pass

    makers = {"eager": lambda: trainer(fused_adam, loss)}
    if use_compiler:
        makers["compiled loss"] = lambda: trainer(fused_adam, compiled(loss))
        makers["compiled step"] = lambda: trainer(compiled_adam, loss)
    return entry(makers, check=float(loss(parameters(), u)))
