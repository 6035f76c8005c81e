"""Kulldorff's Poisson scan, on counts that have Laplace noise. See docs/theory/hotspots.md."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np

from dpwidth.terms.arrays import Floats, Ints

#: A cluster is reported if its p-value is at most this.
LEVEL = 0.05
#: The null is drawn so often, so the least p-value is 0.001.
DRAWS = 999
# A window has at most this share of the population, and a run at most this share of the periods.
_LARGEST = 0.5
# Each size of window or run is about this many times the last.
_GROWTH = 1.3
# About so many windows are scored at once, over all runs and some draws.
_BATCH = 2**17
# The median size of a standard normal. That of K differences passes 1 + _CLEAR/√K times it in about
# one table of a hundred.
_MEDIAN_SIZE, _CLEAR = 0.6745, 4
# Misplaced people are crowded into a few zones, so a median understates their variance this much.
_TAILS = 2
_TINY = 1e-12


class Found(NamedTuple):
    """Some zones, in the periods from `first` to `last`."""

    zones: Ints
    first: int
    last: int
    observed: float
    expected: float
    relative_risk: float
    p_value: float


class Noise(NamedTuple):
    """Laplace noise of this scale, which is discrete if it is `whole`."""

    scale: float
    whole: bool

    @property
    def variance(self) -> float:
        ratio = np.exp(-1 / self.scale)
        return float(
            2 * ratio / np.expm1(-1 / self.scale) ** 2 if self.whole else 2 * self.scale**2
        )

    def drawn(self, shape: tuple[int, ...], source: Any) -> Floats:
        draws = source.exponential(self.scale, (2, *shape))
        return np.asarray(np.subtract(*(np.floor(draws) if self.whole else draws)))


def scanned(
    counts: Floats,
    noise: Noise,
    centres: Floats,
    people: Floats,
    doubts: Floats,
    source: Any,
    feared: Floats | None = None,
) -> list[Found]:
    """The significant clusters that share no zone, the most likely first.

    Args:
        counts: Noisy cases, of shape (periods, zones).
        doubts: The variance of each zone's true people, over their square.
        source: A NumPy generator, for the draws of the null.
        feared: Further doubts, of which only so much is kept as the counts could bear out.
    """
    shares, gaps = (
        np.maximum(people / people.sum(), _TINY),
        np.hypot(*(centres[:, None] - centres).T),
    )
    ranks = gaps.argsort(axis=1, kind="stable").argsort(axis=1)
    steps = _Steps.of(counts, noise, shares, ranks)
    if feared is not None and feared.any():
        doubts = doubts + feared * steps.borne_out(feared)
    doubts = np.maximum(doubts, steps.roughness)
    scan = _Scan(counts, noise.variance, shares, doubts, ranks)
    if not len(scan.windows):
        return []
    [scores] = scan.scores(counts[None])
    highest, top = np.empty(0), scores.max()
    for drawn in _null(counts, shares, doubts, noise, max(1, _BATCH // scores.size), source):
        highest = np.append(highest, scan.scores(drawn).max(axis=(1, 2)))
        # No later draw could bring the p-value back down.
        if _p_value(top, highest) > LEVEL:
            return []
    found = []
    while (p_value := _p_value(scores.max(), highest)) <= LEVEL:
        run, window = np.unravel_index(scores.argmax(), scores.shape)
        found.append(scan.described(counts, int(run), int(window), p_value))
        scores[:, scan.windows @ scan.windows[window] > 0] = 0
    return found


def _p_value(score: float, highest: Floats) -> float:
    return (1 + int(np.count_nonzero(highest >= score))) / (1 + DRAWS)


class _Steps(NamedTuple):
    """How each zone's risk differs from its nearest neighbour's, and that step's chance variance.

    They differ by more where cases and people were placed unalike. A cluster moves few of them.
    """

    nearest: Ints
    sizes: Floats
    chance: Floats

    @classmethod
    def of(cls, counts: Floats, noise: Noise, shares: Floats, ranks: Ints) -> Self:
        cases = counts.sum(axis=0)
        expected, nearest = max(cases.sum(), 1) * shares, (ranks == 1).argmax(axis=1)
        risks = cases / expected
        variances = (np.maximum(cases, expected) + len(counts) * noise.variance) / expected**2
        return cls(nearest, abs(risks - risks[nearest]), variances + variances[nearest])

    @property
    def roughness(self) -> float:
        """The doubt about every zone that they show."""
        spread = np.median(self.sizes / np.sqrt(self.chance)) / _MEDIAN_SIZE
        if spread < 1 + _CLEAR / np.sqrt(len(self.sizes)):
            return 0
        return float(_TAILS * (spread**2 - 1) * np.median(self.chance) / 2)

    def borne_out(self, doubts: Floats) -> float:
        """The largest share of these doubts, up to all, that they leave plausible."""
        due = doubts + doubts[self.nearest]
        weights = due / (due @ due)
        shown = max(float(weights @ (self.sizes**2 - self.chance)), 0)
        error = _CLEAR * np.linalg.norm(weights * (self.chance + shown * due))
        return float(min(_TAILS * shown + error, 1))


def _null(
    counts: Floats, shares: Floats, doubts: Floats, noise: Noise, batch: int, source: Any
) -> Iterator[Floats]:
    """Tables in which each period's cases fall by the population alone, with fresh noise."""
    totals = np.maximum(counts.sum(axis=1).round(), 0).astype(np.int64)
    for start in range(0, DRAWS, batch):
        size = min(batch, DRAWS - start), 1, len(shares)
        true = shares * source.gamma(1 / (doubts + _TINY), doubts + _TINY, size) + _TINY
        cases = source.multinomial(totals, true / true.sum(axis=2, keepdims=True))
        yield cases + noise.drawn(cases.shape, source)


class _Scan:
    """The cylinders: each zone with its nearest others, over each run of periods."""

    def __init__(
        self, counts: Floats, variance: float, shares: Floats, doubts: Floats, ranks: Ints
    ) -> None:
        periods = len(counts)
        windows = np.concatenate([ranks < size for size in _sizes(len(shares))])
        # Each once. As bytes, they are compared quickly.
        packed = {each.tobytes(): at for at, each in enumerate(np.packbits(windows, axis=1))}
        windows = windows[list(packed.values())]
        self.shares, self.windows = shares, windows[windows @ shares <= _LARGEST].astype(np.float32)
        #: The first period of each run, and the one after its last.
        self.runs = np.array(sorted(_runs(periods))).T
        self._held = (self.windows @ shares).astype(np.float32)
        # Variance beyond a Poisson law's counts as so many more cases.
        totals, doubts = np.maximum(counts.sum(axis=1), 0), doubts * shares**2
        cells = np.diff(self.runs, axis=0).T * self.windows.sum(axis=1)
        unsure = self._over_runs(totals[None, :, None])[0] ** 2 * (self.windows @ doubts)
        self._padding = (variance * cells + unsure).astype(np.float32)
        self._all_padding = float(variance * counts.size + totals.sum() ** 2 * doubts.sum())

    def scores(self, counts: Floats) -> Any:
        """For tables (draws, periods, zones), the log likelihood ratios (draws, runs, windows)."""
        totals = counts.sum(axis=2, keepdims=True)
        # The excess is small where counts are large, so single floats keep it well.
        excess = self._over_runs(counts - totals * self.shares)
        excess = (excess.reshape(-1, excess.shape[2]) @ self.windows.T).reshape(
            *excess.shape[:2], -1
        )
        totals = np.maximum(totals, 0)
        inside = self._over_runs(totals) * self._held + self._padding + np.float32(1e-6)
        whole = totals.sum(axis=1, keepdims=True).astype(np.float32) + self._all_padding
        outside = np.maximum(whole - inside, np.float32(1e-6))
        excess = excess.clip(0, outside * np.float32(1 - 1e-6))
        gained, lost = np.log1p(excess / inside), np.log1p(-excess / outside)
        return (inside + excess) * gained + (outside - excess) * lost

    def described(self, counts: Floats, run: int, window: int, p_value: float) -> Found:
        zones, (first, end) = np.flatnonzero(self.windows[window]), self.runs[:, run].tolist()
        share = float(self.shares[zones].sum())
        # Noise could leave either side with no case.
        observed = max(float(counts[first:end, zones].sum()), 0.5)
        rest = max(float(counts[first:end].sum()) - observed, 0.5)
        risk = (observed / share) / (rest / (1 - share))
        return Found(zones, first, end - 1, observed, share * (observed + rest), risk, p_value)

    def _over_runs(self, values: Floats) -> Any:
        before = np.concatenate([np.zeros_like(values[:, :1]), values.cumsum(axis=1)], axis=1)
        return (before[:, self.runs[1]] - before[:, self.runs[0]]).astype(np.float32)


def _sizes(most: int) -> list[int]:
    return sorted({round(_GROWTH**step) for step in range(int(np.log(most) / np.log(_GROWTH)) + 1)})


def _runs(periods: int) -> set[tuple[int, int]]:
    """Long runs start at fewer places, but one always ends with the last period."""
    runs = {(0, periods)}
    for size in _sizes(max(1, int(_LARGEST * periods))):
        starts = range(periods - size, -1, -max(1, size // 4))
        runs |= {(start, start + size) for start in (*starts, 0)}
    return runs
