"""The papers' equations written out literally and slowly, to test the fast routes against."""

import numpy as np
from scipy.spatial.distance import cdist, pdist

DB = 10 * np.sqrt(2) / np.log(10)


def dense_gb(training, source, *, rx_db, tau, ry_db):
    """2016 section 3 with every matrix dense: the converted voiced frames of `source`."""

    def context(features, frame):
        around = np.clip(np.arange(frame - tau, frame + tau + 1), 0, len(features) - 1)
        return features.mcep[around].ravel()

    x, x_phone, y, y_phone = [], [], [], []
    phones = [(pair, segment) for pair in training.pairs for segment in pair.segments]
    for number, (pair, (a, b, c, d)) in enumerate(phones):
        ours = [frame for frame in range(a, b) if pair.source.f0_hz[frame] > 0]
        theirs = [frame for frame in range(c, d) if pair.target.f0_hz[frame] > 0]
        if ours and theirs:
            x += [context(pair.source, frame) for frame in ours]
            y += [pair.target.mcep[frame] for frame in theirs]
            x_phone += [number] * len(ours)
            y_phone += [number] * len(theirs)
    x, y = np.array(x), np.array(y)

    discrete = np.equal.outer(x_phone, y_phone).astype(float)  # eq. 14
    discrete /= discrete.sum(axis=0)  # eq. 15
    evidence = np.exp(-(np.maximum(DB * cdist(y, y) / ry_db, 1) ** 2) / 2)  # eqs. 17 and 18
    evidence /= evidence.sum(axis=0)  # eq. 16

    observed = [context(source, frame) for frame in np.flatnonzero(source.f0_hz)]
    mean_squared_mcd = DB**2 * cdist(observed, x, "sqeuclidean") / (2 * tau + 1)
    likelihoods = np.exp(-mean_squared_mcd / (2 * rx_db**2)) @ discrete
    likelihoods /= likelihoods.sum(axis=1, keepdims=True)  # eq. 20

    weights = np.full(len(y), 1 / len(y))  # eq. 13
    output = []
    for likelihood in likelihoods:
        prior = evidence @ weights  # eq. 10
        weights = prior * likelihood / (prior @ likelihood)  # eq. 11
        output.append(weights @ y)  # eq. 22
    return np.array(output)


def median_mcd_db(frames):
    return DB * np.median(pdist(frames))


def textbook_dtw_cost(x, y):
    """The least total cost, by filling in the whole table cell by cell."""
    cost = cdist(x, y)
    total = np.full((len(x) + 1, len(y) + 1), np.inf)
    total[0, 0] = 0
    for i, j in np.ndindex(cost.shape):
        total[i + 1, j + 1] = cost[i, j] + min(total[i, j], total[i, j + 1], total[i + 1, j])
    return total[-1, -1]
