"""Queries of a tied sigmoid auto-encoder, in PyTorch. Nearly all their time is in products, so nothing is compiled."""

from functools import partial

import torch

from contest import checksum, total_variance
from pytorch import entry

WALKS = [256, 4096]  # that advance together


class AutoEncoder:
    def __init__(self, model):
        self.w, self.b, self.c = (torch.tensor(model[name]) for name in ("encoder.0.weight", "encoder.0.bias", "decoder.0.bias"))

    def encode(self, x):
        return torch.addmm(self.b, x, self.w.T).sigmoid_()

    def decode(self, h):
        return torch.addmm(self.c, h, self.w).sigmoid_()

    def reconstruct(self, x):
        return self.decode(self.encode(x))

    def move(self, x, lengths):
        """Returns g(f(x) + σJJᵀε), where σJᵀε has the lengths given."""
        h = self.encode(x)
        slopes = torch.addcmul(h, h, h, value=-1)
        direction = torch.randn_like(h).mul_(slopes) @ self.w
        direction.mul_(lengths / direction.norm(dim=1, keepdim=True))
        return self.decode(h.addcmul_(direction @ self.w.T, slopes))


def forward(network, query, x, batch):
    ask, batches = getattr(network, query), torch.tensor(x).split(batch)

    def ask_all():
        for rows in batches:
            output = ask(rows)
        return output

    return entry({"eager": lambda: ask_all}, checksum(ask_all()))


def sample(network, model, count, moves, step):
    means, sizes, radii = (torch.tensor(model[f"landmark.{part}"]) for part in ("means", "sizes", "radii"))

    def walk(picked):
        x = means[picked]
        for _ in range(moves):
            x = network.move(x, (step * radii[picked] * (0.5 + torch.rand(len(x))))[:, None])
        return network.reconstruct(x)

    def draw(walks):
        return torch.cat([walk(picked) for picked in torch.multinomial(sizes, count, replacement=True).split(walks)])

    torch.manual_seed(0)
    return entry({f"eager, {walks} walks at once": partial(partial, draw, walks) for walks in WALKS}, total_variance(draw(WALKS[0])))


def prepare(query, model, **arguments):
    torch.set_grad_enabled(False)
    network = AutoEncoder(model)
    return sample(network, model, **arguments) if query == "sample" else forward(network, query, **arguments)
