"""The distribution of 1 to 6 columns, and all that can be read off it at no further cost."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from dpwidth.geometry.grid import Grid
from dpwidth.releases.base import Release
from dpwidth.releases.heatmap import MOST_SAMPLED, Heatmap
from dpwidth.terms.arrays import Floats, Ints, Ranges
from dpwidth.terms.bounds import MOST_COLUMNS, Domain
from dpwidth.terms.parameters import checked_count
from dpwidth.terms.scale import Log

if TYPE_CHECKING:
    from dpwidth.geometry.mixture import Mixture
    from dpwidth.geometry.relations import Reading

# Figures are read off so many synthetic rows for each person, within these limits; and words off
# the last number.
_ROWS_EACH, _ROWS, _ROWS_FOR_WORDS = 4, (2**14, 2**17), 2**12
# A saved mixture has at most so many components, trees and levels in a tree, and no larger number.
_MOST_COMPONENTS, _MOST_TREES, _DEEPEST, _LARGEST = 1024, 256, 16, 1e30
_MOST_CELLS = 10**7
# A column's bounds need so many steps of the grid, which the longest bounds set.
_LEAST_STEPS = 128
# Noise can make a cluster of up to so many people, over an add-remove ε.
_FAINT = 130


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Distribution(Release):
    """An estimate of the joint law of the columns, from which synthetic rows can be drawn.

    A person counts once, spread evenly over their rows. With probability at least 1 - `beta`,
    `count` is within `count_error` of the number of people with a row within the bounds. How near
    the law is to theirs is measured, not promised.

    All figures are in the columns' own units, with `log` too. They are read off a fixed set of
    synthetic rows, so they cost nothing and are the same each time. A release that is `too_few`
    refuses to give any. The stored fields are as in docs/theory/distribution.md.
    """

    kind = "distribution"
    headline = ("count", "count_error")

    count: int
    count_error: int
    #: The positions of the columns that are whole numbers, if there are any.
    whole: Ints | None = None
    #: The heat map, if the release was made of two columns. It then has no mixture.
    heatmap: Heatmap | None = None
    #: For each component, its weight, its mean and the lower triangle of its root.
    components: Floats | None = None
    #: For each column, 1 or 0 for whether people are piled on its low bound, and on its high one.
    piled: Ints | None = None
    #: Each tree's depth; and, tree after tree, its columns, its thresholds and its factors.
    depths: Ints | None = None
    cut_columns: Ints | None = None
    thresholds: Floats | None = None
    factors: Floats | None = None
    #: Whether the release showed no dependence between the columns, so each is drawn on its own.
    independent: bool = False
    #: Whether it showed no departure from the uniform law within the bounds, which is then drawn.
    uniform: bool = False
    #: For a `marginal`, which of the columns of the mixture or the heat map it has.
    kept: Ints | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        size = self.domain.dimension
        if self.heatmap is None and not self._has_mixture():
            raise ValueError("a distribution needs a heat map, or a whole mixture with its trees")
        made_of = self._made_of
        if not (made_of == size if self.kept is None else _are_places(self.kept, made_of, size)):
            raise ValueError("a distribution needs a column of its law for each pair of bounds")
        if self.heatmap is not None and (
            self.components is not None
            or self.bounds != tuple(self.heatmap.bounds[place] for place in self._kept)
        ):
            raise ValueError("a distribution's heat map needs the same bounds, and no mixture")
        if self.whole is not None:
            if not _are_places(self.whole, size, self.whole.size):
                raise ValueError("a distribution's whole columns must be among its columns")
            _check_whole(self.whole.tolist(), self.domain)

    @property
    def mean(self) -> Floats:
        """Each column's mean."""
        return np.asarray(self._rows.mean(axis=0))

    @property
    def covariance(self) -> Floats:
        """The d × d matrix of covariances. Like `mean`, it misses tails of only a few people."""
        return np.atleast_2d(np.cov(self._rows.T))

    @property
    def correlation(self) -> Floats:
        """The d × d matrix of correlations. A constant column has 0 with every other."""
        offsets = (self._rows - self.mean) / np.ptp(self.bounds, axis=1).clip(1e-300)
        lengths = np.linalg.norm(offsets, axis=0)
        offsets /= np.where(lengths > 0, lengths, 1)
        found = (offsets.T @ offsets).clip(-1, 1)
        np.fill_diagonal(found, 1)
        return np.asarray(found)

    @property
    def looks_like(self) -> str | None:
        """With two columns or more, "needle", "sheet", "clusters" or "cloud"; or None if too few.

        In a sheet some column follows from others, and in a needle all follow from one. In a
        description it is None too where the columns' units are too far apart.
        """
        if self.too_few or (size := self.domain.dimension) == 1 or self.reading.blurred:
            return None
        relations, clusters, constant, *_ = self.reading
        if tied := len(relations) + len(constant):
            return "needle" if tied >= size - 1 else "sheet"
        return "clusters" if len(clusters) > 1 else "cloud"

    def quantile(self, column: str | int, q: Any) -> Any:
        """The value below which a share `q` of the people are, or an array for a list of shares.

        Args:
            column: Its name, or its position from 0.
        """
        places, shares = self._places(column), np.asarray(q)
        if len(places) != 1:
            raise ValueError("column must be one column, by its name or its position")
        if shares.dtype.kind not in "iuf" or not ((shares >= 0) & (shares <= 1)).all():
            raise ValueError("q must be a share from 0 to 1, or a list of them: 0.5 is the median")
        found = np.quantile(self._rows[:, places[0]], shares, method="inverted_cdf")
        return found if shares.ndim else float(found)

    def marginal(self, columns: Log) -> "Distribution":
        """The distribution of some of the columns, by name or position, in the order given.

        Saved, it still holds the law of all the columns.
        """
        places, old = self._places(columns), self.domain
        if places == [*range(old.dimension)]:
            return self
        domain = Domain(
            tuple(old.bounds[place] for place in places),
            old.columns and tuple(old.columns[place] for place in places),
            scale=old.scale and tuple(old.scale[place] for place in places),
            log=tuple(new for new, place in enumerate(places) if place in old.log),
        )
        if any(low >= high for low, high in domain.bounds):
            raise ValueError("these longitudes cross the antimeridian, so use sample() instead")
        whole = np.flatnonzero(np.isin(places, self._whole))
        kept = np.array(self._kept)[places]
        return replace(self, domain=domain, kept=kept, whole=whole if whole.size else None)

    def histogram(self, bins: Any = 20) -> tuple[Floats, list[Floats]]:
        """The estimated people in a grid of cells, and each column's edges.

        Args:
            bins: As for `numpy.histogramdd`: a number for all columns, or a number or a list of
                edges for each. Use `marginal` first for fewer columns.
        """
        each = bins if np.iterable(bins) else [bins] * self.domain.dimension
        if math.prod(np.size(one) if np.ndim(one) else int(one) for one in each) > _MOST_CELLS:
            raise ValueError(f"that is over {_MOST_CELLS:,} cells: take fewer bins, or a marginal")
        counts, edges = np.histogramdd(self._rows, bins)
        return counts * (self.count / len(self._rows)), list(edges)

    def sample(self, n: int | None = None, seed: int | None = None, *, whole: Log = ()) -> Floats:
        """`n` synthetic rows, by default `count`, as an (n, d) array within the bounds.

        They are drawn from the release alone, so they are as private as it is, with a seed too.

        Args:
            whole: Columns to round to whole numbers, besides those that the release was given.
        """
        rounded = {*self._whole, *whole_places(whole, self.domain)}
        n = self.count if n is None else checked_count(n, "n")
        if n > MOST_SAMPLED:
            raise ValueError(f"one call draws at most {MOST_SAMPLED:,} rows, not {n:,}")
        rows = self._drawn(n, None if seed is None else checked_count(seed, "seed"))
        round_whole(rows, rounded, self.bounds)
        return rows

    @cached_property
    def unrounded(self) -> Floats:
        """The fixed synthetic rows before any is made whole, for the package's own use."""
        rows = self._drawn(self._size, 0)
        rows.flags.writeable = False
        return rows

    @cached_property
    def reading(self) -> "Reading":
        """Its relations and clusters, with the bounds as the unit cube, for the package's use."""
        from dpwidth.geometry.relations import read

        low, high = np.transpose(self.domain.box)
        places, unrounded = (
            (np.column_stack(self.domain.projected([*rows[:_ROWS_FOR_WORDS].T])) - low)
            / (high - low)
            for rows in (self._rows, self.unrounded)
        )
        noise = (2 if self.adjacency == "replace" else 1) / self.epsilon / max(self.count, 1)
        return read(places, unrounded, _steps(self.domain), _FAINT * noise)

    @cached_property
    def mixture(self) -> "Mixture":
        """Unless it has a heat map, its law on the unit cube, for the package's own use."""
        from dpwidth.geometry.mixture import Mixture, Tilt

        components, piled, depths, *flat = self._stored
        size = self._made_of
        roots = np.zeros((len(components), size, size))
        roots[:, *np.tril_indices(size)] = components[:, 1 + size :]
        lengths = depths, 2**depths - 1, 2**depths
        parts = (np.split(one, np.cumsum(own)[:-1]) for one, own in zip(flat, lengths, strict=True))
        means, tilts = components[:, 1 : 1 + size], tuple(map(Tilt, *parts))
        simpler = self.independent, self.uniform
        return Mixture(components[:, 0], means, roots, piled > 0, tilts, *simpler)

    def _drawn(self, n: int, seed: int | None) -> Floats:
        if self.too_few:
            raise ValueError(
                "this distribution has too few people, so what is read off it would be noise: "
                "release one of more people or fewer columns, or at a larger epsilon ('dpwidth "
                "plan' says how many it takes)"
            )
        if self.heatmap is not None:
            return np.asarray(self.heatmap.sample(n, seed)[:, self._kept])
        places = self.mixture.draw(n, np.random.default_rng(seed))[:, self._kept]
        (low, high), (least, most) = np.transpose(self.domain.box), np.transpose(self.bounds)
        rows = self.domain.unprojected(low + places * (high - low)).clip(least, most)
        return np.asarray(np.select([places == 0, places == 1], [least, most], rows))

    @cached_property
    def _rows(self) -> Floats:
        return self.sample(self._size, 0) if self._whole else self.unrounded

    @property
    def _size(self) -> int:
        return min(max(_ROWS_EACH * self.count, _ROWS[0]), _ROWS[1])

    @property
    def _whole(self) -> list[int]:
        return [] if self.whole is None else self.whole.tolist()

    @property
    def _kept(self) -> list[int]:
        return [*range(self.domain.dimension)] if self.kept is None else self.kept.tolist()

    @property
    def _made_of(self) -> int:
        return 2 if self.heatmap is not None or self.piled is None else len(self.piled)

    @property
    def _stored(self) -> tuple[Any, ...]:
        trees = self.depths, self.cut_columns, self.thresholds, self.factors
        return self.components, self.piled, *trees

    @property
    def _format_version(self) -> int:
        return 3

    def _has_mixture(self) -> bool:
        if any(each is None or not each.size for each in self._stored):
            return False
        components, piled, depths, columns, thresholds, factors = self._stored
        size = len(piled)
        return bool(
            size <= MOST_COLUMNS
            and piled.shape == (size, 2)
            and np.isin(piled, (0, 1)).all()
            and components.shape[1:] == (1 + size + size * (size + 1) // 2,)
            and len(components) <= _MOST_COMPONENTS
            and depths.ndim == 1
            and len(depths) <= _MOST_TREES
            and 0 < depths.min() <= depths.max() <= _DEEPEST
            and columns.shape == (depths.sum(),)
            and 0 <= columns.min() <= columns.max() < size
            and factors.shape == ((2**depths).sum(),)
            and thresholds.shape == (len(factors) - len(depths),)
            and min(components[:, 0].min(), factors.min()) > 0
            and max(abs(each).max() for each in (components, thresholds, factors)) < _LARGEST
        )

    def _places(self, columns: Any) -> list[int]:
        """The positions of the user's columns, in their order."""
        given = [*columns] if np.iterable(columns) and not isinstance(columns, str) else [columns]
        places = [_place(one, self.domain, "columns") for one in given]
        if not places or len(set(places)) < len(places):
            raise ValueError("columns must name at least one column, and none twice")
        return places


def stored(mixture: "Mixture") -> dict[str, Any]:
    """The fields of a `Distribution` that hold this mixture."""
    triangles = mixture.roots[:, *np.tril_indices(mixture.means.shape[1])]
    columns, thresholds, factors = map(np.concatenate, zip(*mixture.tilts, strict=True))
    return {
        "components": np.column_stack([mixture.weights, mixture.means, triangles]),
        "piled": mixture.piled.astype(np.int64),
        "depths": np.array([len(tilt.columns) for tilt in mixture.tilts]),
        "cut_columns": columns,
        "thresholds": thresholds,
        "factors": factors,
        "independent": bool(mixture.independent),
        "uniform": bool(mixture.uniform),
    }


def is_resolved(domain: Domain) -> bool:
    """Whether one grid for all columns, as a description has, is fine enough for a distribution."""
    return bool(_steps(domain).max() <= 1 / _LEAST_STEPS)


def whole_places(whole: Any, domain: Domain) -> tuple[int, ...]:
    """The positions of the user's `whole` columns, or a ValueError that says what to give."""
    if whole is None:
        return ()
    given = whole if np.iterable(whole) and not isinstance(whole, str) else [whole]
    places = sorted({_place(one, domain, "whole") for one in given})
    _check_whole(places, domain)
    return tuple(places)


def round_whole(rows: Floats, places: Iterable[int], bounds: Ranges) -> None:
    """Move the values in these columns to the nearest whole number within their bounds."""
    for place in places:
        low, high = bounds[place]
        # Adding 0 makes -0 plain.
        rows[:, place] = np.rint(rows[:, place]).clip(np.ceil(low), np.floor(high)) + 0.0


def _steps(domain: Domain) -> Floats:
    """A step of the grid, as a part of each column's bounds."""
    sides = np.ptp(domain.box, axis=1)
    return np.asarray(1 / (sides / sides.max() * Grid.steps).clip(1))


def _place(column: Any, domain: Domain, keyword: str) -> int:
    names = domain.columns or ()
    if isinstance(column, str) and column in names:
        return names.index(column)
    is_number = isinstance(column, int | np.integer) and not isinstance(column, bool)
    if is_number and 0 <= column < domain.dimension:
        return int(column)
    known = ", ".join(map(repr, names or range(domain.dimension)))
    raise ValueError(f"{keyword} must be among the columns of bounds, {known}; not {column!r:.40}")


def _check_whole(places: list[int], domain: Domain) -> None:
    if places and domain.on_earth:
        raise ValueError("with lonlat or crs the columns are a place on a map: leave whole out")
    for place in places:
        low, high = domain.bounds[place]
        if math.ceil(low) > high:
            name = domain.columns[place] if domain.columns else place
            raise ValueError(f"column {name!r} has no whole number from {low:g} to {high:g}")


def _are_places(places: Ints, size: int, count: int) -> bool:
    """Whether these are so many different positions among so many columns."""
    return places.shape == (count,) and len({*places.tolist()} & {*range(size)}) == count > 0
