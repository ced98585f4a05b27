"""Writes three networks as PyTorch saves them, and what it computes with them."""

import torch
from safetensors.torch import save_file
from torch import nn

torch.manual_seed(0)
mean = torch.tensor([0, 50, -3, 1000, 1.8e9], dtype=torch.float64)
std = torch.tensor([1, 10, 0.01, 200, 60], dtype=torch.float64)
z = torch.randn(4, 5)


class Lopsided(nn.Module):
    """Its decoder does not mirror its encoder, and it standardises its input."""

    def __init__(self):
        super().__init__()
        self.encoder = nn.Sequential(nn.Linear(5, 7), nn.ReLU(), nn.Dropout(), nn.Linear(7, 4), nn.Tanh(), nn.Linear(4, 2))
        self.decoder = nn.Sequential(nn.Linear(2, 9, bias=False), nn.Softplus(), nn.Linear(9, 5))
        self.register_buffer("mean", mean)
        self.register_buffer("std", std)


def chain(widths):
    return nn.Sequential(*(m for a, b in zip(widths, widths[1:]) for m in (nn.Linear(a, b), nn.Tanh())))


lopsided = Lopsided().eval()
deep = chain([5, 4, 4, 3, 4, 4, 5]).bfloat16()  # its last layer is "10", which sorts before "2"
bare = nn.Sequential(nn.Linear(5, 6), nn.Sigmoid(), nn.Linear(6, 3)).half()
for name, net in ("lopsided", lopsided), ("deep", deep), ("bare", bare):
    for parameter in net.parameters():
        parameter.data *= 3  # so that rows differ all the way through
    save_file(net.state_dict(), name + ".safetensors")
deep, bare = deep.float(), bare.float()

with torch.no_grad():
    save_file(
        {
            "lopsided.rows": z * std + mean,
            "lopsided.codes": lopsided.encoder(z),
            "lopsided.reconstructions": lopsided.decoder(lopsided.encoder(z)) * std + mean,
            "deep.rows": z.clone(),
            "deep.codes": deep[:6](z),
            "deep.reconstructions": deep(z),
            "bare.rows": z.clone(),
            "bare.codes": bare(z),
        },
        "expected.safetensors",
    )
