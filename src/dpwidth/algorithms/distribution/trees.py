"""Trees of cuts that share a cloud of weighted places about equally among their cells."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from dpwidth.geometry.mixture import Tilt
from dpwidth.terms.arrays import Floats, Ints

# So far, a column's bins are spaced as a cosine is, which makes them finer in the tails.
_TO_THE_TAILS = 0.6
# A local axis is chosen with odds of its variance to this power: long ones to follow curves and
# part clusters, and last a short one, to measure a thickness.
_LONG, _SHORT = 1.5, -0.7
# That last axis is cut at its median, and each half at this share from its outer end.
_OUTER = 0.35
# A column's last bin is long if it is so many times its distance from the middle. It is then cut
# into so many.
_LONG_TAIL, _TAIL_BINS = 3, 16
# A step of the grid shows in so many decimals.
_GRID_DECIMALS = 9

#: For each column of whole numbers, what moves thresholds to the nearest places between two.
Between = Mapping[int, Callable[[Floats], Floats]]


class Cloud(NamedTuple):
    """Places in the unit cube, with weights that sum to 1."""

    places: Floats
    weights: Floats
    #: For each column, a few steps of the grid. Places that are nearer may be the same.
    blur: Floats
    #: The decimals to which a threshold is rounded, so that it is short when saved.
    decimals: int
    between: Between

    def standardised(self) -> tuple[Floats, Floats]:
        """Each column's mean and standard deviation."""
        mean = self.weights @ self.places
        return mean, np.sqrt(self.weights @ (self.places - mean) ** 2) + self.blur


def of_column(cloud: Cloud, column: int, depth: int) -> Tilt:
    """A histogram of one column, whose first and last bins are its bounds themselves."""
    bins = 2**depth
    even = np.linspace(0, 1, bins - 1)[1:-1]
    shares = even + _TO_THE_TAILS * ((1 - np.cos(np.pi * even)) / 2 - even)
    order = np.argsort(cloud.places[:, column])
    inner = np.interp(shares, np.cumsum(cloud.weights[order]), cloud.places[order, column])
    return _with_edges(cloud, column, np.concatenate([[0], inner, [1]]))


def of_tail(cloud: Cloud, tree: Tilt, side: int) -> Tilt | None:
    """A histogram of the bin next to a column's low bound, or for `side` 1 its high one, if that
    bin is long. Half its bins grow with the distance, since the bound may be far too loose."""
    column, edges = int(tree.columns[0]), np.sort(tree.thresholds)
    edge, sign = edges[-2 if side else 1], 2 * side - 1
    spread, length = abs(edge - np.median(edges)) + cloud.blur[column], abs(side - edge)
    if length < _LONG_TAIL * spread:
        return None
    growing = np.geomspace(spread / 2, length, _TAIL_BINS // 2, endpoint=False)
    even = np.linspace(0, length, _TAIL_BINS // 2 - 1)
    return _with_edges(cloud, column, np.sort(edge + sign * np.append(growing, even)))


def _with_edges(cloud: Cloud, column: int, wanted: Floats) -> Tilt:
    """They rise, and are one fewer than a power of 2."""
    edges, bins, depth = (
        _thresholds(cloud, column, wanted),
        len(wanted) + 1,
        len(wanted).bit_length(),
    )
    levels = [edges[(bins >> level + 1) - 1 :: bins >> level] for level in range(depth)]
    return Tilt(np.full(depth, column), np.concatenate(levels), np.ones(bins))


def of_columns(cloud: Cloud, columns: Ints, depth: int) -> Tilt:
    """Each cell is halved across each of these columns in turn."""
    columns, nodes, levels = np.resize(columns, depth), np.zeros(len(cloud.places), np.int64), []
    for level, column in enumerate(columns.tolist()):
        heights = cloud.places[:, column]
        medians = _quantiles(heights, cloud.weights, nodes, np.full(2**level, 0.5))
        levels.append(_thresholds(cloud, column, medians))
        nodes = 2 * nodes + (heights > levels[-1][nodes])
    return Tilt(columns, np.concatenate(levels), np.ones(2**depth))


def of_local_axes(cloud: Cloud, depth: int, source: "np.random.Generator") -> Floats:
    """Each cell is cut across one of its own principal axes, with the columns standardised."""
    mean, spread = cloud.standardised()
    places, nodes = (cloud.places - mean) / spread, np.zeros(len(cloud.places), np.int64)
    levels: list[Floats] = []
    for level in range(depth):
        if level < depth - 1:
            variances, axes = np.linalg.eigh(_covariances(places, cloud.weights, nodes, 2**level))
            odds = np.log(variances.clip(1e-18)) * (_SHORT if level == depth - 2 else _LONG)
            chosen = (odds + source.gumbel(size=odds.shape)).argmax(axis=1)
            normals, shares = axes[np.arange(2**level), :, chosen], np.full(2**level, 0.5)
        else:
            normals, shares = normals.repeat(2, axis=0), np.resize([_OUTER, 1 - _OUTER], 2**level)
        heights, forms = np.einsum("ij,ij->i", places, normals[nodes]), normals / spread
        # Rounding must not put tied rows on another side than the places that stand for them.
        offsets = _quantiles(heights, cloud.weights, nodes, shares) + abs(forms) @ cloud.blur
        levels.append(np.column_stack([forms, -offsets - forms @ mean]))
        nodes = 2 * nodes + (heights > offsets[nodes])
    return np.vstack(levels)


def covering(size: int, each: int, count: int, source: "np.random.Generator") -> Iterator[Ints]:
    """So many sets of `each` columns, which have every pair together about equally often."""
    sets = np.array(list(itertools.combinations(source.permutation(size), each)))
    together = np.zeros((size, size))
    for _ in range(count):
        sets = source.permutation(sets)
        met = together[sets[:, :, None], sets[:, None]]
        chosen = sets[(met**2 + 3 * np.triu(met, 1)).sum(axis=(1, 2)).argmin()]
        together[np.ix_(chosen, chosen)] += 1
        yield source.permutation(chosen)


def _thresholds(cloud: Cloud, column: int, wanted: Floats) -> Floats:
    """None is on a bound, where people may be piled, and none parts those of one whole number."""
    decimals = cloud.decimals
    if column in cloud.between:
        wanted, decimals = cloud.between[column](wanted), _GRID_DECIMALS
    blur = min(float(f"{cloud.blur[column]:.0e}"), 0.5)
    return np.asarray(wanted.round(decimals).clip(blur, 1 - blur))


def _quantiles(heights: Floats, weights: Floats, nodes: Ints, shares: Floats) -> Floats:
    """For each node, the height at which its own places reach its share."""
    order = np.argsort(heights)
    order = order[np.argsort(nodes[order].astype(np.uint16), kind="stable")]
    totals = np.bincount(nodes, weights, len(shares))
    wanted = np.cumsum(totals) - totals * (1 - shares)
    return np.asarray(heights[order[np.cumsum(weights[order])[:-1].searchsorted(wanted)]])


def _covariances(places: Floats, weights: Floats, nodes: Ints, count: int) -> Floats:
    """Each node's, in its lower triangle."""
    totals, size = np.bincount(nodes, weights, count), places.shape[1]
    weights = weights / np.where(totals > 0, totals, 1)[nodes]
    offsets = [each - np.bincount(nodes, weights * each, count)[nodes] for each in places.T]
    found = np.zeros((count, size, size))
    for i, j in zip(*np.tril_indices(size), strict=True):
        found[:, i, j] = np.bincount(nodes, weights * offsets[i] * offsets[j], count)
    return found
