"""Slabs and a box assembled from common private statistics, at the same ε for replacing a row.

They are given the true number of rows for free, and they promise nothing. Each slab is
(direction, low, high).
"""

import numpy as np
import opendp.prelude as dp

dp.enable_features("contrib", "honest-but-curious", "idealized-numerics")

_CANDIDATES = 4096
_ROUNDS = 3


def opendp_pca(points, bounds, epsilon, rng):
    """OpenDP's PCA with half of ε, then two of its quantiles along the last component."""
    centre, radius = _ball(bounds)
    rows, dimension = points.shape
    pca = dp.sklearn.decomposition.PCA(
        epsilon=epsilon / 2, row_norm=1.0, n_samples=rows, n_features=dimension
    )
    pca.fit((points - centre) / radius)
    direction = pca.components_[-1]
    return direction, *_ends(points @ direction, centre @ direction, radius, epsilon / 2)


def whitening(points, bounds, epsilon, rng):
    """Three rounds of whitening from noisy clipped moments, then quantiles on a narrowed range."""
    centre, radius = _ball(bounds)
    rows, dimension = points.shape
    # Points are centre + frame @ z, with z clipped to the unit ball.
    frame, each = np.eye(dimension) * radius, epsilon / 2 / _ROUNDS
    for _ in range(_ROUNDS):
        z = np.linalg.solve(frame, (points - centre).T).T
        z /= np.maximum(1, np.linalg.norm(z, axis=1))[:, None]
        mean = z.mean(axis=0) + rng.laplace(size=dimension) * 2 * dimension**0.5 / (each / 3 * rows)
        scale = (dimension + 1) / (2 * each / 3 * rows)
        noise = np.triu(rng.laplace(size=(dimension, dimension))) * scale
        moments = z.T @ z / rows + noise + np.triu(noise, 1).T - np.outer(mean, mean)
        variances, axes = np.linalg.eigh(moments)
        spreads = np.sqrt(np.maximum(variances, 0) + scale)
        centre, frame = centre + frame @ mean, frame @ axes * np.minimum(1, 3.5 * spreads)
    axes, lengths, _ = np.linalg.svd(frame)
    direction = axes[:, -1]
    return direction, *_ends(points @ direction, centre @ direction, 3 * lengths[-1], epsilon / 2)


def quantile_box(points, bounds, epsilon, coverage, rng):
    """The lows and highs of an upright box: two private quantiles a column, by the exponential
    mechanism over the gaps between rows, each cutting off an equal part of what may be left out."""
    rows, faces = len(points), 2 * len(bounds)
    cut, ends = rows * (1 - coverage) / faces, []
    for column, (low, high) in zip(points.T, bounds, strict=True):
        edges = np.concatenate([[low], np.sort(column), [high]])
        with np.errstate(divide="ignore"):
            weights = np.log(np.diff(edges))
        errors = abs(np.arange(rows + 1) - np.array([[cut], [rows - cut]]))
        gaps = (weights - errors * epsilon / faces / 2 + rng.gumbel(size=errors.shape)).argmax(1)
        ends.append(np.sort(rng.uniform(edges[gaps], edges[gaps + 1])))
    return np.transpose(ends)


def _ball(bounds):
    low, high = np.array(bounds, float).T
    return (low + high) / 2, float(np.linalg.norm(high - low) / 2)


def _ends(heights, middle, radius, epsilon):
    """Two private quantiles, just deep enough that an empty candidate rarely wins."""
    depth = min(0.25, 4 / epsilon * np.log(_CANDIDATES * 20) / len(heights))
    space = dp.vector_domain(dp.atom_domain(T=float, nan=False), size=len(heights))
    candidates = np.linspace(middle - radius, middle + radius, _CANDIDATES).tolist()

    def quantile(alpha):
        def make(scale):
            terms = (space, dp.symmetric_distance(), dp.max_divergence(), candidates)
            return dp.m.make_private_quantile(*terms, alpha=float(alpha), scale=scale)

        return make(make(1.0).map(2) / (epsilon / 2))(np.ascontiguousarray(heights))

    return sorted((quantile(depth), quantile(1 - depth)))
