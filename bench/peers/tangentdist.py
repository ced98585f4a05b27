"""Two-sided tangent k-NN on images in batched PyTorch.

Every row's orthonormal tangents are computed beforehand and kept, in seven
times the rows' memory. A pair then costs one gather, its share of a batched
product, and an elimination that is vectorised across the pairs.
"""

import torch
import torch.nn.functional as F

import pytorch  # for its settings
from contest import CORES, Entry, Setting, checksum

SCAN_QUERIES = 1000  # in one product with all the rows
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


def charts(x, side, blur, sigma):
    """Returns each smoothed image's seven orthonormal tangents and then the image: n×8×D."""
    soften, smooth, slope = (band(weights, side) for weights in (taps(blur)[0], *taps(sigma)))
    u = torch.arange(side) - (side - 1) / 2
    v = u[:, None]
    out = torch.empty(len(x), 8, side * side)
    for images, dst in zip(x.split(128), out.split(128)):
        images = soften.T @ images.view(-1, side, side) @ soften
        ix, iy = smooth.T @ images @ slope, slope.T @ images @ smooth
        t = torch.stack([ix, iy, v * ix - u * iy, u * ix + v * iy, u * ix - v * iy, v * ix + u * iy, ix * ix + iy * iy], 1).flatten(2)
        dst[:, :7] = torch.linalg.inv(torch.linalg.cholesky(t @ t.mT)) @ t
        dst[:, 7] = images.flatten(1)
    return out


def eliminate(dots, of_row, of_query, mu):
    """Returns squared distances, given the 8×8 products of each pair's charts and each chart's with its image."""
    dots, of_row, of_query = dots.permute(2, 3, 0, 1).contiguous(), of_row.permute(2, 0, 1), of_query.T[..., None]
    bz, az = dots[:7, 7] - of_row[:7], of_query[:7] - dots[7, :7]
    g = torch.cat([dots[:7, :7], az[None]])
    system = (g[:, None] * g[None]).sum(2) / -mu
    system[7, :7] += bz
    system[:7, 7] += bz
    system[7, 7] += of_query[7] - 2 * dots[7, 7] + of_row[7]
    for _ in range(7):
        system = system[1:, 1:] - system[1:, :1] * (system[:1, 1:] / (system[0, 0] + mu))
    return system[0, 0]


def prepare(rows, queries, side, blur, sigma, penalty, shortlist, k):
    torch.set_num_threads(CORES)
    queries = torch.from_numpy(queries)
    stored = charts(torch.from_numpy(rows), side, blur, sigma)
    images, of_rows = stored[:, 7].contiguous(), (stored @ stored[:, 7, :, None])[..., 0]
    half_norms, scores = of_rows[:, 7] / 2, torch.empty(SCAN_QUERIES, len(rows))
    gathered = torch.empty(RANK_QUERIES * shortlist, 8, side * side)

    def search():
        found = []
        for x in queries.split(SCAN_QUERIES):
            own = charts(x, side, blur, sigma)
            torch.addmm(half_norms, own[:, 7], images.T, alpha=-1, out=scores[: len(x)])
            lists = scores[: len(x)].topk(shortlist, largest=False, sorted=False).indices
            dots = torch.empty(len(x), shortlist * 8, 8)
            for ids, chart, dst in zip(lists.split(RANK_QUERIES), own.split(RANK_QUERIES), dots.split(RANK_QUERIES)):
                theirs = torch.index_select(stored, 0, ids.flatten(), out=gathered[: ids.numel()])
                torch.bmm(theirs.view(len(ids), shortlist * 8, -1), chart.mT, out=dst)
            squares = eliminate(dots.view(len(x), shortlist, 8, 8), of_rows[lists], (own @ own[:, 7, :, None])[..., 0], 1 + penalty)
            nearest = squares.topk(k, largest=False)
            found.append((nearest.values.sqrt(), lists.gather(1, nearest.indices)))
        return found

    distances = torch.cat([values for values, _ in search()])
    return Entry(f"PyTorch {torch.__version__}", [Setting("stored tangents", CORES, search)], checksum(distances))
