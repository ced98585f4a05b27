"""Exact nearest neighbours in faiss, SciPy and NumPy.

As a script, it is the peer of our two commands:

    neighbours.py ROWS.npy QUERIES.npy K OUTPUT.csv
"""

import subprocess
import sys
from functools import partial
from itertools import product
from time import perf_counter

import faiss
import numpy as np

from contest import CORES, THREADS, Entry, Setting, checksum

# The queries and rows in one of faiss's products. The first pair is its default.
FAISS_BLOCKS = [(4096, 1024), (1024, 4096), (1024, 256)]
TREE_LEAVES = [8, 16, 32, 64]
TREE_COLUMNS = 32  # past which a k-d tree visits every leaf


def flat_index(rows):
    index = faiss.IndexFlatL2(rows.shape[1])
    index.add(rows)
    return index


def in_blocks(search):
    """Yields a name, a thread count and a function, for each way to run a search of faiss's."""

    def blocked(blocks, queries):
        faiss.cvar.distance_compute_blas_query_bs, faiss.cvar.distance_compute_blas_database_bs = blocks
        return search(queries)

    for blocks, threads in product(FAISS_BLOCKS, THREADS):
        yield f"faiss IndexFlatL2, blocks of {blocks[0]}×{blocks[1]}", threads, partial(blocked, blocks)


def batch_searches(rows, k):
    """Yields a name, a thread count and a function from queries to distances."""
    index = flat_index(rows)
    yield from in_blocks(lambda queries: np.sqrt(index.search(queries, k)[0]))
    if rows.shape[1] > TREE_COLUMNS:
        return

    from scipy.spatial import cKDTree

    def walk(tree, threads, queries):
        return tree.query(queries, k, workers=threads)[0]

    for leaf, balanced in product(TREE_LEAVES, [False, True]):
        tree = cKDTree(rows, leaf, balanced_tree=balanced)
        for threads in THREADS:
            yield f"SciPy cKDTree, leaves of {leaf}{', balanced' * balanced}", threads, partial(walk, tree, threads)


def few_searches(rows, k, batch):
    """Is batch_searches for queries that come one or a few at a time."""
    index, half_norms = flat_index(rows), np.einsum("ij,ij->i", rows, rows) / 2
    scores = np.empty((batch, len(rows)), np.float32)

    def flat(queries):
        return np.sqrt(index.search(queries, k)[0])

    def by_product(queries):
        np.subtract(half_norms, np.dot(queries, rows.T, out=scores), out=scores)
        scores.partition(k)
        return np.sqrt(2 * np.sort(scores[:, :k]) + np.square(queries).sum(1, keepdims=True))

    def each(search, queries):
        return [search(part) for part in queries.reshape(-1, batch, rows.shape[1])][-1]

    if rows.shape[1] <= TREE_COLUMNS:
        from scipy.spatial import cKDTree

        tree = cKDTree(rows)
        yield "SciPy cKDTree", 1, partial(each, lambda queries: tree.query(queries, k)[0])
    for threads in THREADS:
        yield "faiss IndexFlatL2", threads, partial(each, flat)
        yield "NumPy product", threads, partial(each, by_product)


def finalists(searches, queries, use_threads, count):
    """Returns each library's fastest few searches, since some would take minutes over a full round."""

    def seconds(search, queries):
        _, threads, call = search
        use_threads(threads)
        start = perf_counter()
        call(queries)
        return perf_counter() - start

    def by_library(timed):
        libraries = {}
        for time, search in sorted(timed, key=lambda pair: pair[0]):
            libraries.setdefault(search[0].split()[0], []).append((time, search))
        return libraries.values()

    def near(timed, factor):
        """Keeps those near their own library's best, unless that is far from the best of all."""
        least = min(time for time, _ in timed)
        return [pair for ranked in by_library(timed) for pair in ranked if pair[0] < min(factor * ranked[0][0], 6 * least)]

    timed = [(seconds(search, queries[:128]), search) for search in searches]
    least = min(time for time, _ in timed)
    # A short trial is too rough to judge by, and leaves threads no time to repay their start.
    hopeful = near(timed, 1.5 if least > 0.02 else 6)
    trial = queries[: max(1024, int(128 * 0.03 / least))]
    timed = [(seconds(search, trial), search) for _, search in hopeful]
    timed = [(min(time, seconds(search, trial)) if time < 0.25 else time, search) for time, search in timed]
    return [search for ranked in by_library(near(timed, 1.25)) for _, search in ranked[:count]]


def prepare(work, rows, queries, k=None, batch=None, radius=None, output=None, quick=False):
    import scipy
    from threadpoolctl import ThreadpoolController

    library = f"faiss {faiss.__version__}, SciPy {scipy.__version__}, NumPy {np.__version__}"
    if work == "commands":
        call = partial(subprocess.run, [sys.executable, "-B", __file__, rows, queries, str(k), output], check=True)
        call()
        distances = np.loadtxt(output, delimiter=",", skiprows=1)[:, 3]
        return Entry(library, [Setting("one script around faiss IndexFlatL2", CORES, call)], checksum(distances))

    pools, check = ThreadpoolController(), checksum

    def use_threads(count):
        pools.limit(limits=count)

    if work == "few":
        searches = list(few_searches(rows, k, batch))
    elif work == "within":
        index, check = flat_index(rows), len
        searches = finalists(in_blocks(lambda q: index.range_search(q, radius**2)[1]), queries, use_threads, 2)
    else:
        searches = finalists(batch_searches(rows, k), queries, use_threads, 1 if quick else 2)
    use_threads(CORES)
    settings = [Setting(name, threads, partial(call, queries)) for name, threads, call in searches]
    return Entry(library, settings, check(settings[0].call()), use_threads=use_threads)


def main(rows, queries, k, output):
    squares, ids = flat_index(np.load(rows, mmap_mode="r")).search(np.load(queries), int(k))
    columns = [c.ravel().tolist() for c in (*np.indices(ids.shape), ids, np.sqrt(squares))]
    with open(output, "w") as file:
        file.write("query,rank,row,distance\n")
        file.writelines(f"{query},{rank},{row},{distance:.9g}\n" for query, rank, row, distance in zip(*columns))


if __name__ == "__main__":
    main(*sys.argv[1:])
