"""Fitting a mixture to noisy histograms, by Monte Carlo EM. It reads no rows.

Places are drawn from each component, and raked towards the histograms as far as their noise
allows. Each component then takes the weight, mean and covariance of its own places.
See docs/theory/distribution.md.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from dpwidth.algorithms.distribution.histogram import Histogram
from dpwidth.algorithms.distribution.trees import Between, Cloud
from dpwidth.geometry.cuts import cells_of
from dpwidth.geometry.mixture import MOST_TILT, Mixture, confined
from dpwidth.terms.arrays import Floats, Ints

# The places drawn from each component in a step; and in all, for the last factors.
_PLACES, _LAST_PLACES = 192, 2**16
# At first a quarter of the components are wide, from and to so many spreads, with this weight.
_WIDE, _WIDE_WEIGHT = (1.5, 12), 0.1
# A histogram is followed until its squared error is this share of its noise's; and one cell,
# until its own is the second number of times its noise's.
_FOLLOWED, _STANDS_OUT = 0.6, 10
# The least and the greatest factor of one raking.
_FACTORS = 0.03, 30
# The components take this power of the columns' own factors. The rest stays in the tilts, since to
# follow every spike of two columns would take the product of their numbers of components.
_UPTAKE = 0.3
# But no more than this factor stays, or the components could drift from the people.
_LEFT = 3
# Places beyond the bounds are unseen, and keep their weight while those within have this share.
_WITHIN = 0.7
# A component is given up if it has under this share of the mean weight, and of a cell's noise.
_SLIGHT, _UNSEEN = 0.15, 0.25
# The halves of a component that is split are so many of its spreads to either side.
_APART = 0.6
# A component's spread counts as at most so many times the usual one, or as small a part of it.
_VAGUEST = 8
# So many places of each kind are tried. If the people missing at one are so many standard errors,
# a component is put around it and all that are within the last number of it.
_SCOUTS, _MISSED, _ALIKE = 2048, 4.5, 0.7
# Of those, it leaves out any that is over so many times as far from the mean as the nearest.
_NEAR = 4
# In each column that has people beyond the mixture's reach, this share of one kind go there.
_MOVED = 0.8
# That component has at least this part of the whole spread, and at most this weight.
_SCOUT_SPREAD, _MOST_FOUND = 0.2, 0.2
# The mixture's own people in a cell are in doubt by this share.
_DOUBT = 0.1
# The columns are taken for independent if that misfits by fewer standard errors than this, and no
# correlation is greater than the second number.
_MISFIT, _UNCORRELATED = 2.5, 0.15
_LAST_RAKINGS = 4


class Fit:
    """A mixture on the unit cube, and the histograms that it is to follow."""

    def __init__(
        self,
        people: float,
        normal: tuple[Floats, Floats],
        components: int,
        step: Floats,
        source: "np.random.Generator",
    ) -> None:
        """It starts near a `normal` law with this mean and root, but with heavier tails."""
        self._people, self._step, self._source, self._size = people, step, source, len(step)
        self._histograms: list[Histogram] = []
        self._piled = np.zeros((self._size, 2), np.bool_)
        core = components * 3 // 8 * 2
        wide = np.geomspace(*_WIDE, components - core)
        # The core's variance is half between its components and half within them.
        spreads = np.append(np.full(core, 0.95 * math.sqrt(0.5)), 0.8 * wide)
        far = source.standard_normal((len(wide), self._size)) * wide[:, None] / 2
        near = self._standard(1, core)[0] * math.sqrt(0.5)
        centre, root = normal
        self._means = np.vstack([centre + near @ root.T, (centre + far @ root.T).clip(0, 1)])
        self._roots = spreads[:, None, None] * root
        tails = _WIDE_WEIGHT * wide**-3 / (wide**-3).sum()
        self._weights = np.append(np.full(core, (1 - _WIDE_WEIGHT) / core), tails)

    def add(self, histogram: Histogram, of_bounds: int | None = None) -> None:
        """Its first and last cells may be the bounds of a column."""
        self._histograms.append(histogram)
        if of_bounds is not None:
            self._piled[of_bounds] = histogram.piles()

    def cloud(self, between: Between, vagueness: float = 0) -> Cloud:
        """The mixture, raked. A component counts for more by this power of its spread, so that
        more cells go where people are not yet placed closely."""
        _, places, inside, weights = self._placed()
        places, weights = places[inside], weights[inside]
        weights *= self._raking(places, weights, self._histograms)
        weights *= (self._spreads() ** vagueness).repeat(_PLACES)[inside]
        finest = np.maximum(np.linalg.norm(self._roots, axis=2), self._step).min()
        decimals = int(_decimals(finest))
        return Cloud(places, weights / weights.sum(), 4 * self._step, decimals, between)

    def settle(self, steps: int) -> None:
        """Follow a new histogram, and move components to where they are needed."""
        for turn in range(steps):
            self._improve(1)
            if turn % 2 == 0:
                self._recycle()
            elif turn < steps - 1:
                self._scout()

    def finished(self, steps: int) -> Mixture:
        """The mixture, rounded, with a tilt for each histogram whose cuts are across columns."""
        for turn in range(steps):
            # Shorter steps at the end average out the chance in the places.
            self._improve(1 if 2 * turn < steps else 0.4)
        mixture = self._rounded()
        places, weights, _ = mixture.proposals(_LAST_PLACES, self._source)
        upright = [each for each in self._histograms if each.tilt is not None]
        cells = [cells_of(each.cuts, places) for each in upright]
        factors, product = [np.ones(len(each.noisy)) for each in upright], np.ones(len(places))
        for histogram, own, total in [*zip(upright, cells, factors, strict=True)] * _LAST_RAKINGS:
            found = self._factors(histogram, own, weights * np.minimum(product, MOST_TILT))
            found = (total * found).clip(_FACTORS[0], MOST_TILT) / total
            total *= found
            product *= found[own]
        weights *= np.minimum(product, MOST_TILT)
        tilts = tuple(
            each.tilt._replace(factors=_three_digits(total))
            for each, total in zip(upright, factors, strict=True)
            if each.tilt is not None
        )
        independent = self._size > 1 and self._is_independent(places, weights)
        even = self._source.random((_LAST_PLACES, self._size))
        single = [each for each in self._histograms if each.is_of_one_column]
        uniform = all(self._explains(even, some) for some in (single, self._histograms))
        return replace(mixture, tilts=tilts, independent=independent, uniform=independent & uniform)

    def _spreads(self) -> Floats:
        """The geometric mean of each component's spreads, as a multiple of the usual one."""
        logs = np.linalg.slogdet(self._roots)[1].clip(-700) / self._size
        return np.asarray(np.exp(logs - self._weights @ logs).clip(1 / _VAGUEST, _VAGUEST))

    def _improve(self, length: float) -> None:
        """One step of EM, or a part of one."""
        standard, places, inside, weights = self._placed()
        order = [self._histograms[i] for i in self._source.permutation(len(self._histograms))]
        single = [each for each in order if each.is_of_one_column]
        joint = [each for each in order if not each.is_of_one_column]
        places, before = places[inside], weights[inside]
        own = self._raking(places, before, single, times=2 if joint else 1)
        left = (own ** (1 - _UPTAKE)).clip(1 / _LEFT, _LEFT) if joint else 1
        after = before * self._raking(places, before * own, joint) * own / left
        weights[inside] += length * (after * before.sum() / after.sum() - before)
        weights[~inside] *= min(1, math.sqrt(before.sum() / _WITHIN))

        weights = weights.reshape(-1, _PLACES)
        totals = weights.sum(axis=1)
        weights /= totals[:, None]
        # A component whose weight is on a few places keeps more of what it was.
        kept = (self._size / (1 / (weights**2).sum(axis=1) + self._size))[:, None]
        weighted = standard * (weights * (1 - kept) + kept / _PLACES)[..., None]
        mean = weighted.sum(axis=1)[..., None]
        self._means += (self._roots @ mean)[..., 0]
        self._roots = self._roots @ np.linalg.cholesky(weighted.mT @ standard - mean * mean.mT)
        self._weights = np.maximum(totals / totals.sum(), 1e-12)

    def _recycle(self) -> None:
        """Give up the components that hold next to nobody, and split the heaviest instead."""
        weights, means, roots = self._weights, self._means, self._roots
        noise = math.sqrt(min(each.variance for each in self._histograms))
        least = min(_UNSEEN * noise / self._people, _SLIGHT / len(weights))
        variances = weights @ ((roots**2).sum(axis=2) + (means - weights @ means) ** 2)
        for light in np.flatnonzero(weights < least):
            heavy = (weights * self._spreads()).argmax()
            axis = self._source.standard_normal(self._size) / np.sqrt(variances) @ roots[heavy]
            axis /= np.linalg.norm(axis)
            shift, both = roots[heavy] @ axis, [light, heavy]
            means[both] = means[heavy] + np.outer([_APART, -_APART], shift)
            roots[both] = roots[heavy] - (1 - math.sqrt(1 - _APART**2)) * np.outer(shift, axis)
            weights[both] = weights[heavy] / 2
        weights /= weights.sum()

    def _scout(self) -> None:
        """EM cannot find people where the mixture has no places, so look for them elsewhere."""
        (places, weights), source = self._drawn(), self._source
        mean = weights @ places
        offsets = (places - mean) * np.sqrt(weights)[:, None]
        root = _triangular(np.vstack([offsets, np.diag(self._step)]).T)
        # Some are in the mixture's own shape, some mix its columns, some are far out in a few, some
        # are on a bound of one, and some are where each column lacks people.
        around = mean + source.standard_normal((_SCOUTS, self._size)) @ root.T * _WIDE[0]
        far = source.standard_cauchy((2 * _SCOUTS, self._size)) * np.linalg.norm(root, axis=1)
        mixed, odd, told = np.split(self._shuffled(places, weights, 3 * _SCOUTS), 3)
        columns = source.integers(self._size, size=_SCOUTS)
        odd[np.arange(_SCOUTS), columns] = source.choice([-0.1, 1.1], _SCOUTS)
        for each in self._histograms:
            if each.tilt and each.is_of_one_column and len(bins := each.unreached(places)):
                moved = np.flatnonzero(source.random(_SCOUTS) < _MOVED)
                low, high = source.choice(bins, len(moved)).T
                told[moved, each.tilt.columns[0]] = source.uniform(low, high)
        scouts = np.vstack([around, mixed, mean + far, odd, told])
        scouts, inside = confined(scouts, self._piled)
        missing, precision = np.zeros((2, len(scouts)))
        for cuts, noisy, variance, _ in self._histograms:
            people = np.bincount(cells_of(cuts, places), weights, len(noisy)) * self._people
            own, cells = 1 / (variance + (_DOUBT * people) ** 2), cells_of(cuts, scouts)
            missing += ((noisy - people) * own)[cells]
            precision += own[cells]
        errors = inside * missing / np.sqrt(precision)
        if errors[best := errors.argmax()] > _MISSED:
            light, alike = self._weights.argmin(), scouts[errors > errors[best] - _ALIKE]
            # A last cell reaches to the bounds, however loose, and its people are likelier near.
            away = np.linalg.norm((alike - mean) / np.linalg.norm(root, axis=1), axis=1)
            alike = alike[away <= _NEAR * away.min()]
            self._means[light] = np.median(alike, axis=0)
            spreads = np.median(abs(alike - self._means[light]), axis=0) / 0.6745
            self._roots[light] = _triangular(np.hstack([np.diag(spreads), _SCOUT_SPREAD * root]))
            self._weights[light] = min(missing[best] / precision[best] / self._people, _MOST_FOUND)
            self._weights /= self._weights.sum()

    def _is_independent(self, places: Floats, weights: Floats) -> bool:
        """Whether the histograms show nothing but the columns' own laws. The mixture would then
        have followed only noise."""
        weights = weights / weights.sum()
        # Quartiles, since a few far places would set a correlation of the values.
        ends = np.quantile(places, [0.25, 0.75], axis=0, weights=weights, method="inverted_cdf")
        covariance = np.cov(places.clip(*ends).T, aweights=weights, ddof=0)
        spreads = np.sqrt(covariance.diagonal())
        if (abs(np.triu(covariance, 1)) > _UNCORRELATED * np.outer(spreads, spreads)).any():
            return False
        joint = [each for each in self._histograms if not each.is_of_one_column]
        return self._explains(self._shuffled(places, weights, _LAST_PLACES), joint)

    def _explains(self, places: Floats, histograms: Sequence[Histogram]) -> bool:
        """Whether people drawn from these equal places could well have given the histograms."""
        errors, each_place = list[float](), self._people / len(places)
        for cuts, noisy, variance, _ in histograms:
            people = np.bincount(cells_of(cuts, places), None, len(noisy)) * each_place
            # The people fall by chance, and so do these places.
            errors += [*(noisy - people) ** 2 / (variance + people * (1 + each_place))]
        # The square of standardised Laplace noise has a variance of 5.
        return sum(errors) < len(errors) + _MISFIT * math.sqrt(5 * len(errors))

    def _raking(
        self, places: Floats, weights: Floats, histograms: Sequence[Histogram], times: int = 1
    ) -> Floats:
        """A factor for each place, which takes the weights towards each histogram in turn."""
        factors = np.ones(len(places))
        for each, cells in [(each, cells_of(each.cuts, places)) for each in histograms] * times:
            factors *= self._factors(each, cells, weights * factors)[cells]
        return factors

    def _factors(self, histogram: Histogram, cells: Ints, weights: Floats) -> Floats:
        """For each cell, an empirical Bayes estimate of its people, over those that it has."""
        size, weights = len(histogram.noisy), weights * (self._people / weights.sum())
        people = np.bincount(cells, weights, size) + 1e-9
        noise = histogram.variance + np.bincount(cells, weights**2, size) / 2
        errors = histogram.noisy - people
        signal = max(0, errors @ errors - _FOLLOWED * noise.sum()) * people / self._people
        signal += np.maximum(errors**2 - _STANDS_OUT * noise, 0)
        wanted = np.maximum(people + signal / (signal + noise) * errors, _FACTORS[0] * people)
        factors = np.minimum(wanted / people, _FACTORS[1])
        # People whom a cell has too few places for go to the nearest in the tree. Else a component
        # just beside a tie would be lost, and the tie's people with it.
        for nodes in size >> np.arange(1, size.bit_length() - 1):
            has, wants = (
                each.reshape(nodes, -1).sum(axis=1) for each in (people * factors, wanted)
            )
            factors = np.minimum(factors * (wants / has).repeat(size // nodes), _FACTORS[1])
        return np.asarray(factors)

    def _standard(self, sets: int, count: int) -> Floats:
        """Sets of normal vectors, each with exactly 0 for mean and the identity for covariance. So
        a component that is not raked does not drift."""
        half = self._source.standard_normal((min(sets, 8), count // 2, self._size))
        half = np.linalg.qr(half)[0] * math.sqrt(count / 2)
        turns = np.linalg.qr(self._source.standard_normal((sets, self._size, self._size)))[0]
        half = half[np.arange(sets) % len(half)] @ turns
        return np.concatenate([half, -half], axis=1)

    def _placed(self) -> tuple[Floats, Floats, NDArray[np.bool_], Floats]:
        """Each component's standard vectors; their places, which of those count, and weights."""
        standard = self._standard(len(self._weights), _PLACES)
        places = (self._means[:, None] + standard @ self._roots.mT).reshape(-1, self._size)
        return standard, *confined(places, self._piled), (self._weights / _PLACES).repeat(_PLACES)

    def _drawn(self) -> tuple[Floats, Floats]:
        _, places, inside, weights = self._placed()
        return places[inside], weights[inside] / weights[inside].sum()

    def _shuffled(self, places: Floats, weights: Floats, count: int) -> Floats:
        """Places with each column drawn on its own."""
        drawn = places.repeat(self._source.multinomial(count, weights), axis=0)
        return self._source.permuted(drawn, axis=0)

    def _rounded(self) -> Mixture:
        """With triangular roots, and to a hundredth of each component's least spread."""
        roots = _triangular(self._roots)
        least = np.maximum(np.linalg.svd(roots, compute_uv=False)[:, -1], self._step.min())
        scales = 10.0 ** _decimals(least)[:, None]
        means = np.rint(self._means * scales) / scales
        roots = np.rint(roots * scales[..., None]) / scales[..., None]
        return Mixture(_three_digits(self._weights), means, roots, self._piled)


def _triangular(roots: Floats) -> Floats:
    """Lower triangular roots of the same covariances. To form those would lose a thin axis."""
    return np.asarray(np.linalg.qr(roots.mT, "r")).mT


def _decimals(length: Floats) -> Ints:
    return np.asarray(2 - np.floor(np.log10(length)), np.int64)


def _three_digits(values: Floats) -> Floats:
    return np.array([float(f"{value:.3g}") for value in values])
