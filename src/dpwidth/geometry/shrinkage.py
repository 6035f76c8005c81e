"""From a table of noisy counts, groups by districts, to estimates that are never negative.

It is empirical Bayes. Each cell gets a guess from the table's margins. How far cells stray from
their guesses is learnt from the table itself, so a table with no such pattern keeps its counts. The
estimate is the posterior median, which has the least absolute error.
"""

import numpy as np

from dpwidth.terms.arrays import Floats

# The truth is sought in bins with these edges, in scales of noise from the count: up to 9.
_EDGES = np.sinh(np.linspace(-2.9, 2.9, 26))
# Kinds of cell. In the first, a count's root strays from its guess's by a Poisson law's 1/2 and by
# these shares of that root. The others ignore the guess, and hold about so many scales of noise.
_STRAYS, _SIZES = np.array([0.02, 0.1, 0.3, 1]), np.array([1e-3, 1, 10, 1e3])
# A logistic law, written with tanh, has a scale of this many standard deviations.
_LOGISTIC = 1.1
# To weigh the other groups of a district, each is taken to stray by this share of its size.
_USUAL_STRAY = 0.3
# Cells whose guesses lie between the same two of these, in scales of noise, learn together.
_STRATA = np.array([0.1, 0.5, 2])
# How common each kind is, is learnt in so many steps, with so many cells' worth of doubt for each.
_STEPS, _UNSEEN = 30, 0.5
# So many cells are worked on at once.
_BATCH = 2**12
_TINY = 1e-100


def shrunk(noisy: Floats, noise: float, population: Floats | None = None) -> Floats:
    """Estimates for counts of shape (groups, districts), with Laplace noise of this scale."""
    cells = np.array([np.maximum(noisy, 0), *_guesses(noisy, noise, population)]).reshape(3, -1)
    batches = [slice(start, start + _BATCH) for start in range(0, noisy.size, _BATCH)]
    evidence = np.hstack([_joint(cells[:, batch], noise).sum(axis=2) for batch in batches])
    common, strata = np.empty_like(evidence), _STRATA.searchsorted(cells[1] / noise)
    for stratum in np.unique(strata):
        common[:, strata == stratum] = _learnt(evidence[:, strata == stratum])[:, None]
    found = np.empty(noisy.size)
    for batch in batches:
        chances = np.einsum("kc,kcb->cb", common[:, batch], _joint(cells[:, batch], noise))
        found[batch] = _median(chances, _edges(cells[0, batch], noise))
    return found.reshape(noisy.shape)


def _guesses(noisy: Floats, noise: float, population: Floats | None) -> tuple[Floats, Floats]:
    """Each group's share of a district's size, as the other groups show it; and its variance.

    With a population it is the district's share of that. With one group and no population it is the
    mean district, since districts are often drawn to be alike in size.
    """
    if population is not None or len(noisy) == 1:
        sizes = np.ones(noisy.shape[1]) if population is None else population
        shares, totals = sizes / sizes.sum(), np.maximum(noisy.sum(axis=1, keepdims=True), 0)
        variance = 2 * noise**2 * len(shares) * shares**2 + _TINY
        return totals * shares, np.broadcast_to(variance, noisy.shape)
    totals = np.maximum(noisy.sum(axis=1, keepdims=True), noise * np.sqrt(noisy.shape[1]))
    shares = totals / totals.sum()
    rough = shares * np.maximum(noisy.sum(axis=0), 0)
    weights = shares / (2 * noise**2 + rough + (_USUAL_STRAY * rough) ** 2)
    precision, others = (each.sum(axis=0) - each for each in (weights * shares, weights * noisy))
    precision = np.maximum(precision, _TINY)
    return shares * np.maximum(others / precision, 0), shares**2 / precision


def _edges(counts: Floats, noise: float) -> Floats:
    return np.asarray(np.maximum(counts[:, None] + noise * _EDGES, 0))


def _joint(cells: Floats, noise: float) -> Floats:
    """For each kind, cell and bin: the chance of that bin, times the likelihood of the count."""
    counts, guess, doubt = cells
    edges = _edges(counts, noise)
    of_guess = doubt / (4 * guess + 2 * np.sqrt(doubt))
    spread = _LOGISTIC * np.sqrt(1 / 4 + _STRAYS[:, None] ** 2 * guess + of_guess)
    near = 0.5 + 0.5 * np.tanh((np.sqrt(edges) - np.sqrt(guess)[:, None]) / spread[..., None])
    # A negative root stands for nobody, and falls in the bin that starts at 0.
    below = np.concatenate([near * (edges > 0), edges / (edges + noise * _SIZES[:, None, None])])
    middles = (edges[:, 1:] + edges[:, :-1]) / np.where(edges[:, :-1] > 0, 2, 4)
    return np.asarray(np.diff(below) * np.exp(-abs(middles - counts[:, None]) / noise))


def _learnt(evidence: Floats) -> Floats:
    """How common each kind is, by expectation-maximisation."""
    common = np.full(len(evidence), 1 / len(evidence))
    for _ in range(_STEPS):
        common = common * (evidence @ (1 / (common @ evidence + _TINY))) + _UNSEEN
        common /= common.sum()
    return common


def _median(chances: Floats, edges: Floats) -> Floats:
    """Within the bin that starts at 0, most of the chance is at that end."""
    held = np.cumsum(chances, axis=1)
    half, cells = held[:, -1] / 2, np.arange(len(held))
    place = (held < half[:, None]).sum(axis=1)
    low, high = edges[cells, place], edges[cells, place + 1]
    part = 1 - (held[cells, place] - half) / (chances[cells, place] + _TINY)
    return np.asarray(np.where(low == 0, high * part**4, low + (high - low) * part))
