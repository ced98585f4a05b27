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


def batch_searches(rows, k):
    """Yields a name, a thread count and a function from queries to distances."""
    index = flat_index(rows)

    def flat(blocks, queries):
        faiss.cvar.distance_compute_blas_query_bs, faiss.cvar.distance_compute_blas_database_bs = blocks
        return np.sqrt(index.search(queries, k)[0])

    for blocks, threads in product(FAISS_BLOCKS, THREADS):
        yield f"IndexFlatL2 in blocks of {blocks[0]}×{blocks[1]}", threads, partial(flat, blocks)
    if rows.shape[1] > TREE_COLUMNS:
        return

    from scipy.spatial import cKDTree

    def walk(tree, threads, queries):
        return tree.query(queries, k, workers=threads)[0]

    for leaf, balanced in product(TREE_LEAVES, [False, True]):
        tree = cKDTree(rows, leaf, balanced_tree=balanced)
        for threads in THREADS:
            yield f"cKDTree with leaves of {leaf}{', balanced' * balanced}", threads, partial(walk, tree, threads)


def single_searches(rows, k):
    """Is batch_searches for queries that come one at a time."""
    index, half_norms = flat_index(rows), np.einsum("ij,ij->i", rows, rows) / 2
    scores = np.empty(len(rows), np.float32)

    def flat(query):
        return index.search(query[None], k)[0][0]

    def matrix_vector(query):
        np.subtract(half_norms, np.dot(rows, query, out=scores), out=scores)
        return 2 * np.sort(scores[np.argpartition(scores, k)[:k]]) + query @ query

    def each(squares, queries):
        return np.sqrt([squares(query) for query in queries])

    for threads in THREADS:
        yield "IndexFlatL2", threads, partial(each, flat)
        yield "NumPy matrix-vector", threads, partial(each, matrix_vector)


def finalists(searches, queries, use_threads, count):
    """Returns each library's fastest few searches, since some would take minutes over a full round."""

    def seconds(search, queries, repeats):
        _, threads, call = search
        use_threads(threads)
        times = []
        for _ in range(repeats):
            start = perf_counter()
            call(queries)
            times.append(perf_counter() - start)
        return min(times)

    timed = [(seconds(search, queries[:256], 1), search) for search in searches]
    least = min(time for time, _ in timed)
    hopeful = [search for time, search in timed if time < 6 * least]
    trial = queries[: max(1024, int(256 * 0.05 / least))]
    libraries = {}
    for search in sorted(hopeful, key=lambda search: seconds(search, trial, 2)):
        libraries.setdefault(search[0].split()[0], []).append(search)
    return [search for ranked in libraries.values() for search in ranked[:count]]


def prepare(work, rows, queries, k, output=None, quick=False):
    import scipy
    from threadpoolctl import ThreadpoolController

    library = f"faiss {faiss.__version__}, SciPy {scipy.__version__}, NumPy {np.__version__}"
    if work == "commands":
        call = partial(subprocess.run, [sys.executable, "-B", __file__, rows, queries, str(k), output], check=True)
        call()
        distances = np.loadtxt(output, delimiter=",", skiprows=1)[:, 3]
        return Entry(library, [Setting("one script around IndexFlatL2", CORES, call)], checksum(distances))

    pools = ThreadpoolController()

    def use_threads(count):
        pools.limit(limits=count)

    if work == "single":
        searches = list(single_searches(rows, k))
    else:
        searches = finalists(batch_searches(rows, k), queries, use_threads, 1 if quick else 2)
    use_threads(CORES)
    settings = [Setting(name, threads, partial(call, queries)) for name, threads, call in searches]
    return Entry(library, settings, checksum(settings[0].call()), use_threads=use_threads)


def main(rows, queries, k, output):
    squares, ids = flat_index(np.load(rows, mmap_mode="r")).search(np.load(queries), int(k))
    columns = [c.ravel().tolist() for c in (*np.indices(ids.shape), ids, np.sqrt(squares))]
    with open(output, "w") as file:
        file.write("query,rank,row,distance\n")
        file.writelines(f"{query},{rank},{row},{distance:.9g}\n" for query, rank, row, distance in zip(*columns))


if __name__ == "__main__":
    main(*sys.argv[1:])
