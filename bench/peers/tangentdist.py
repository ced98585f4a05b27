"""Two-sided tangent k-NN in batched PyTorch.

Every row's orthonormal tangents are computed beforehand and kept, whatever
memory that takes. A pair then costs one gather, its share of a batched
product, and an elimination that is vectorised across the pairs.
"""

import torch
import torch.nn.functional as F

from contest import CORES, checksum
from pytorch import entry

RANK_QUERIES = 1  # in one gather; more were slower, since their charts overflow the cache


def taps(sigma):
    """Matches gaussianTaps in package tangentdist."""
    radius = max(1, round(3 * sigma))
    i = torch.arange(-radius, radius + 1.0)
    bell = torch.exp(-i * i / (2 * sigma * sigma))
    return bell / bell.sum(), i * bell / (i * i * bell).sum()


def band(weights, side):
    """Returns the matrix that applies a filter along a line, on the black background that the digits have."""
    return F.conv1d(torch.eye(side)[:, None], weights[None, None], padding="same")[:, 0]


def image_charts(side, blur, sigma):
    """Returns a function that gives each smoothed image's seven orthonormal tangents and then the image: n×8×D."""
    soften, smooth, slope = (band(weights, side) for weights in (taps(blur)[0], *taps(sigma)))
    u = torch.arange(side) - (side - 1) / 2
    v = u[:, None]

    def charts(x):
        out = torch.empty(len(x), 8, side * side)
        for images, dst in zip(x.split(128), out.split(128)):
            images = soften.T @ images.view(-1, side, side) @ soften
            ix, iy = smooth.T @ images @ slope, slope.T @ images @ smooth
            t = torch.stack([ix, iy, v * ix - u * iy, u * ix + v * iy, u * ix - v * iy, v * ix + u * iy, ix * ix + iy * iy], 1).flatten(2)
            dst[:, :7] = torch.linalg.inv(torch.linalg.cholesky(t @ t.mT)) @ t
            dst[:, 7] = images.flatten(1)
        return out

    return charts


def local_charts(x, neighbours, dim):
    """Returns the leading directions from each point to its neighbours, and then the point."""
    z = neighbours.sub_(x[:, None])
    values, vectors = torch.linalg.eigh(z @ z.mT)
    return torch.cat([(vectors[:, :, -dim:] * values[:, None, -dim:].rsqrt()).mT @ z, x[:, None]], 1)


def eliminate(dots, of_row, of_query, mu):
    """Returns squared distances, given the products of each pair's charts and each chart's with its point."""
    dots, of_row, of_query = dots.permute(2, 3, 0, 1).contiguous(), of_row.permute(2, 0, 1), of_query.T[..., None]
    d = len(dots) - 1
    bz, az = dots[:d, d] - of_row[:d], of_query[:d] - dots[d, :d]
    g = torch.cat([dots[:d, :d], az[None]])
    system = (g[:, None] * g[None]).sum(2) / -mu
    system[d, :d] += bz
    system[:d, d] += bz
    system[d, d] += of_query[d] - 2 * dots[d, d] + of_row[d]
    for _ in range(d):
        system = system[1:, 1:] - system[1:, :1] * (system[:1, 1:] / (system[0, 0] + mu))
    return system[0, 0]


def prepare(rows, queries, batch, source, planes, penalty, shortlist, k):
    torch.set_num_threads(CORES)
    rows, queries = torch.from_numpy(rows), torch.from_numpy(queries)
    if source == "image":
        charts = image_charts(**planes)
        stored = charts(rows)
    else:
        dim, neighbors = planes["dim"], planes["neighbors"]
        stored = local_charts(rows, rows[torch.cdist(rows, rows).topk(neighbors + 1, largest=False).indices[:, 1:]], dim)
    points, of_rows, height = stored[:, -1].contiguous(), (stored @ stored[:, -1, :, None])[..., 0], stored.shape[1]
    half_norms, scores = of_rows[:, -1] / 2, torch.empty(batch, len(rows))
    gathered = torch.empty(RANK_QUERIES * shortlist, *stored.shape[1:])

    def nearest(x, ordered):
        if len(x) == 1:  # for which addmm would first copy all the points
            torch.addmv(half_norms, points, x[0], alpha=-1, out=scores[0])
        else:
            torch.addmm(half_norms, x, points.T, alpha=-1, out=scores)
        return scores.topk(shortlist, largest=False, sorted=ordered).indices

    def search(x):
        if source == "image":
            own = charts(x)
            lists = nearest(own[:, -1], False)
        else:
            lists = nearest(x, True)
            own = local_charts(x, points[lists[:, :neighbors]], dim)
        dots = torch.empty(len(x), shortlist * height, height)
        for ids, chart, dst in zip(lists.split(RANK_QUERIES), own.split(RANK_QUERIES), dots.split(RANK_QUERIES)):
            theirs = torch.index_select(stored, 0, ids.flatten(), out=gathered[: ids.numel()])
            torch.bmm(theirs.view(len(ids), shortlist * height, -1), chart.mT, out=dst)
        squares = eliminate(dots.view(len(x), shortlist, height, height), of_rows[lists], (own @ own[:, -1, :, None])[..., 0], 1 + penalty)
        best = squares.topk(k, largest=False)
        return best.values.sqrt(), lists.gather(1, best.indices)

    def search_all():
        return [search(x) for x in queries.split(batch)][-1][0]

    return entry({"stored tangents": lambda: search_all}, checksum(search_all()))
