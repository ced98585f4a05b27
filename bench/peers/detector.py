"""A k-NN anomaly detector in scikit-learn: the mean distance to the nearest standardised rows.

Scaling is plain NumPy, and scikit-learn's checks of its input are off.
"""

from functools import partial

import numpy as np
import sklearn
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import ThreadpoolController

from contest import THREADS, Entry, Setting, checksum


def fit(x, k, algorithm):
    """Returns a function that scores rows, and the index behind it."""
    mean, deviation = x.mean(0), x.std(0)
    index = NearestNeighbors(n_neighbors=k, algorithm=algorithm).fit((x - mean) / deviation)
    return lambda rows: index.kneighbors((rows - mean) / deviation)[0].mean(1), index


def threshold(x, k):
    """Fits, and returns the score that 1% of new rows should pass, by leaving each row out."""
    scores = np.sort(fit(x, k, "brute")[1].kneighbors()[0].mean(1))
    return float(scores[-int(0.01 * (len(x) + 1))])


def score_each(score, batches):
    for rows in batches:
        score(rows)


def prepare(x, k, queries=None, batch=None):
    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
    if queries is None:
        calls, check = {"brute": partial(threshold, x, k)}, threshold(x, k)
    else:
        # With this many columns a tree is slow, but it spares one row the set-up of the brute search.
        scorers = {name: fit(x, k, name)[0] for name in ["brute"] + ["kd_tree", "ball_tree"] * (batch == 1)}
        batches = np.split(queries, len(queries) // batch)
        calls = {name: partial(score_each, score, batches) for name, score in scorers.items()}
        check = checksum(scorers["brute"](queries))
    settings = [Setting(name, threads, call) for name, call in calls.items() for threads in THREADS]
    pools = ThreadpoolController()
    return Entry(f"scikit-learn {sklearn.__version__}", settings, check, use_threads=lambda count: pools.limit(limits=count))
