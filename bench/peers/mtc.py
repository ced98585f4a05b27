"""A step of fine-tuning by package mtc's default recipe, in PyTorch.

As in ours, the adversary's pass computes no gradient of the weights. The peer is spared
what we do besides: gathering a batch, and reading its tangents from main memory.
"""

from functools import partial
from types import SimpleNamespace

import torch
import torch.nn.functional as F

from train import ways_to_train


def forward(parameters, x):
    outputs = []
    for w, bias in zip(parameters[:-2:2], parameters[1:-2:2]):
        x = F.linear(x, w, bias).relu()
        outputs.append(x)
    return F.linear(x, *parameters[-2:]), outputs


def worst_direction(parameters, x, labels):
    logits, outputs = forward(parameters, x)
    g = logits.scatter(1, labels, -torch.inf).softmax(1).scatter(1, labels, -1.0).to(logits.dtype)
    for w, h in zip(parameters[-2:0:-2], outputs[::-1]):
        g = torch.ops.aten.threshold_backward(g @ w, h, 0)
    return F.normalize(g @ parameters[0], dim=1)


def objective(c, labels, tangents, parameters, x):
    direction = worst_direction([p.detach() for p in parameters], x, labels[:, None])
    along = tangents[x.dtype]
    coefficients = torch.randn(len(x), 1, c.dim, dtype=x.dtype)
    moved = torch.baddbmm(x[:, None], coefficients, along, alpha=c.tangent_step / c.dim**0.5)[:, 0]
    return F.cross_entropy(forward(parameters, moved.add(direction, alpha=c.adversarial_step))[0], labels)


def prepare(model, config, x, labels, tangents, use_compiler, any_precision):
    c = SimpleNamespace(momentum=0.9, **config)
    tangents = torch.tensor(tangents).view(len(x), c.dim, -1)
    loss = partial(objective, c, torch.tensor(labels), {torch.float32: tangents, torch.bfloat16: tangents.bfloat16()})
    weights = [model[f"layers.{i}.{part}"] for i in range(len(c.hidden) + 1) for part in ("weight", "bias")]
    return ways_to_train(loss, weights, c, x, use_compiler, any_precision)
