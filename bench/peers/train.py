"""A step of Adam on a tied sigmoid auto-encoder, in PyTorch.

The penalties take the shortcuts that internal/nn takes for one layer: the norms
of J = diag(s)·W come from the slopes s and the norms of W's rows, and JJᵀJ − J
is probed with one vector of random signs a row.
"""

import itertools
from functools import partial
from types import SimpleNamespace

import torch
import torch.nn.functional as F

from pytorch import compiled, entry


def objective(c, parameters, x):
    w, hidden_bias, output_bias = parameters

    def encode(rows):
        return torch.sigmoid(F.linear(rows, w, hidden_bias))

    h = encode(x * (torch.rand_like(x) >= c.noise_level) if c.noise_level > 0 else x)
    loss = F.binary_cross_entropy_with_logits(torch.addmm(output_bias, h, w), x, reduction="sum")
    if c.contraction > 0 or c.rank > 0:
        s, unit_norms = slope(h), (w * w).sum(1)
        squared_norms = (s * s) @ unit_norms
    if c.contraction > 0:
        loss = loss + c.contraction * squared_norms.sum()
    if c.smoothness > 0:
        change = s - slope(encode(torch.add(x, torch.randn_like(x), alpha=c.smoothness_noise)))
        loss = loss + c.smoothness * ((change * change) @ unit_norms).sum()
    if c.rank > 0:
        loss = loss + c.rank * (squared_norms - c.dim).square().sum()
    if c.isometry > 0:
        a = s * F.linear((torch.rand_like(x) - 0.5).sign(), w)
        loss = loss + c.isometry * F.mse_loss(s * F.linear((s * a) @ w, w), a, reduction="sum")
    return loss / len(x)


def slope(h):
    return torch.addcmul(h, h, h, value=-1)


def fused_adam(loss, parameters, c):
    """Returns a step as it is usually written."""
    optimiser = torch.optim.Adam([p.requires_grad_() for p in parameters], c.rate, (c.momentum, 0.999), fused=True)

    def step(x):
        optimiser.zero_grad()
        loss(parameters, x).backward()
        optimiser.step()

    return step


def compiled_adam(loss, parameters, c):
    """Returns a step compiled whole, which spares a small model most of Python's overhead."""
    means, squares = ([torch.zeros_like(p) for p in parameters] for _ in range(2))
    steps = torch.zeros(())

    @compiled
    def step(x):
        gradients, value = torch.func.grad_and_value(loss)(parameters, x)
        steps.add_(1)
        rate, correction = c.rate / (1 - c.momentum**steps), (1 - 0.999**steps).rsqrt()
        for p, gradient, mean, square in zip(parameters, gradients, means, squares):
            mean.lerp_(gradient, 1 - c.momentum)
            square.lerp_(gradient * gradient, 0.001)
            p.sub_(rate * mean / (square.sqrt() * correction + 1e-8))
        return value

    return step


def autocast(loss):
    """Returns the loss with bf16 products of float32 weights, which is what our bf16 means."""

    def mixed(parameters, x):
        with torch.autocast("cpu", torch.bfloat16):
            return loss(parameters, x)

    return mixed


def with_bf16_products(step):
    """Returns a step on float32 tensors, whose products oneDNN may round to bf16."""

    def rounded():
        torch.set_float32_matmul_precision("medium")
        step()
        torch.set_float32_matmul_precision("highest")

    return rounded


def prepare(model, config, x, use_compiler, any_precision):
    c = SimpleNamespace(**config)
    weights = [model[name] for name in ("encoder.0.weight", "encoder.0.bias", "decoder.0.bias")]
    return ways_to_train(partial(objective, c), weights, c, x, use_compiler, any_precision)


def ways_to_train(loss, weights, c, x, use_compiler, any_precision):
    def parameters(dtype=torch.float32):
        return [torch.tensor(w, dtype=dtype) for w in weights]

    def trainer(adam, loss, dtype=torch.float32):
        step, stream = adam(loss, parameters(dtype), c), itertools.cycle(torch.tensor(x, dtype=dtype).split(c.batch))
        return lambda: step(next(stream))

    precisions = {"": (loss, torch.float32)}
    makers = {"eager": lambda: trainer(fused_adam, loss)}
    if any_precision:
        # Wholly bf16 keeps the weights and Adam's sums in bf16 too, and so learns less exactly than we do.
        precisions = {" with autocast": (autocast(loss), torch.float32), " wholly in bf16": (loss, torch.bfloat16)}
        makers["eager with bf16 products"] = lambda: with_bf16_products(trainer(fused_adam, loss))
    for name, (way, dtype) in precisions.items():
        makers["eager" + name] = partial(trainer, fused_adam, way, dtype)
        if use_compiler:
            makers["compiled loss" + name] = partial(trainer, fused_adam, compiled(way), dtype)
            makers["compiled step" + name] = partial(trainer, compiled_adam, way, dtype)
    return entry(makers, check=float(loss(parameters(), torch.tensor(x))))
