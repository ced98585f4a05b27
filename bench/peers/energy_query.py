"""Queries of an energy E = (s/σ)²(½‖u‖² − φ(u)), with u = (x − mean)/s, in PyTorch. Derivatives are written out."""

import torch
import torch.nn.functional as F

from contest import checksum, total_variance
from pytorch import compiled, entry


class Energy:
    def __init__(self, model, spread, sigma):
        depth = sum(name.endswith(".weight") for name in model)
        *self.hidden, self.output = ([torch.tensor(model[f"potential.{i}.{part}"]) for part in ("weight", "bias")] for i in range(depth))
        self.mean, self.spread, self.sigma = torch.tensor(model["mean"]), spread, sigma

    def forward(self, x):
        """Returns u, each layer's sums, and E."""
        h = u = (x - self.mean) / self.spread
        sums = []
        for layer in self.hidden:
            sums.append(F.linear(h, *layer))
            h = F.softplus(sums[-1])
        return u, sums, (self.spread / self.sigma) ** 2 * (u.square().sum(1) / 2 - F.linear(h, *self.output)[:, 0])

    def sums(self, x):
        """Is forward without the last layer's outputs, which no derivative needs."""
        u = (x - self.mean) / self.spread
        sums = [F.linear(u, *self.hidden[0])]
        for layer in self.hidden[1:]:
            sums.append(F.linear(F.softplus(sums[-1]), *layer))
        return u, sums

    def backward(self, u, sums):
        field = self.output[0]
        for (weight, _), z in zip(self.hidden[::-1], sums[::-1]):
            field = (field * torch.sigmoid(z)) @ weight
        return self.spread / self.sigma**2 * (u - field)

    def energy(self, x):
        return self.forward(x)[2]

    def gradient(self, x):
        return self.backward(*self.sums(x))

    def spectrum(self, x):
        """∇²φ is the sum over layers of T·diag(g·s(1 − s))·Tᵀ, where T holds the sums' derivatives and g the outputs' gradient."""
        slopes = [torch.sigmoid(z) for z in self.sums(x)[1]]
        bends, field = [], self.output[0]
        for (weight, _), s in zip(self.hidden[::-1], slopes[::-1]):
            bends.insert(0, field * s * (1 - s))
            field = (field * s) @ weight
        hessian, t = torch.eye(x.shape[1]), self.hidden[0][0].T
        for i, bend in enumerate(bends):
            if i:
                t = F.linear(t * slopes[i - 1][:, None], self.hidden[i][0])
            hessian = hessian - (t * bend[:, None]) @ t.mT
        return torch.linalg.eigh(hessian / self.sigma**2).eigenvalues

    def state(self, x):
        u, sums, energy = self.forward(x)
        return x, energy[:, None], self.backward(u, sums)

    def move(self, x, energy, gradient, h):
        """Takes one step of Metropolis-adjusted Langevin sampling, and returns the new state and its probability."""
        noise = torch.randn_like(x)
        proposal = y, y_energy, y_gradient = self.state(x - h * gradient + (2 * h).sqrt() * noise)
        t = energy - y_energy + (noise.square() / 2 - (x - y + h * y_gradient).square() / (4 * h)).sum(1, keepdim=True)
        probability = t.clamp_max(0).exp()
        accepted = torch.rand_like(t) < probability
        return [torch.where(accepted, new, old) for new, old in zip(proposal, (x, energy, gradient))], probability


def prepare(query, model, x, batch, spread, sigma, use_compiler, moves=0):
    torch.set_grad_enabled(False)
    torch.manual_seed(0)
    network, x = Energy(model, spread, sigma), torch.tensor(x)
    batches = x.split(batch)

    def asker(ask):
        return lambda: [ask(rows) for rows in batches][-1]

    def walker(move):
        def walk():
            state, h = network.state(x), torch.full((len(x), 1), sigma**2 / x.shape[1] ** (1 / 3))
            for i in range(moves):
                state, probability = move(*state, h)
                if i < moves // 2:
                    h = h * torch.exp(0.3 * (probability - 0.574))
            return state[0]

        return walk

    make, function, check = (walker, network.move, total_variance) if query == "sample" else (asker, getattr(network, query), checksum)
    makers = {"eager": lambda: make(function)}
    if use_compiler and query != "spectrum":  # whose time is LAPACK's
        makers["compiled"] = lambda: make(compiled(function))
    return entry(makers, check(make(function)()))
