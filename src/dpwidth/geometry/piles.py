"""Cases that were rounded or snapped are at too few places. This is the doubt that it casts on each
zone's people. See docs/theory/hotspots.md."""

import math
from typing import NamedTuple

import numpy as np

from dpwidth.geometry.population import Population
from dpwidth.geometry.zones import Zones
from dpwidth.terms.arrays import Floats, Ints

# A count of places differs from another if by so many scales of noise, and standard deviations.
_SCALES, _DEVIATIONS = 4, 2
# If piles have r times a zone's people, its doubt is r for large ones, of which it gets all or
# none. For small ones it is this times r, when their lattice is parallel to its cuts.
_MISPLACED = 1 / 3
# The lattice's origin is not known, so a place takes its largest pile under these shifts, in steps.
_SHIFTS = (0, 0), (0, 0.5), (0.5, 0), (0.5, 0.5)
# Polygons become about so many points.
_SCATTERED = 100_000
# The finest lattice has 2 to this power of steps across the people, and is bisected so often.
_FINEST, _BISECTIONS = 20, 8


class Occupancy(NamedTuple):
    """About so many cases occupy `seen` of the slots of a hash table, with Laplace noise."""

    cases: int
    #: A bound on the error of `cases`.
    error: int
    seen: float
    slots: int
    scale: float

    def expected(self, shares: Floats) -> float:
        """The slots that they would occupy if they fell on places with these shares."""
        return self.filled(-np.expm1(-self.cases * shares).sum())

    def filled(self, places: float) -> float:
        return -self.slots * math.expm1(-places / self.slots)

    def beside(self, filled: float) -> int:
        """-1 or 1 if `seen` is clearly less or more than this expected value, and else 0."""
        margin = math.hypot(_SCALES * self.scale, self.error * filled / max(self.cases, 1))
        margin += _DEVIATIONS * math.sqrt(min(filled, abs(self.cases - filled)))
        return int(np.sign(self.seen - filled)) * (abs(self.seen - filled) > margin)


class Doubts(NamedTuple):
    """For each zone, variances of its true people over their square."""

    #: If the cases were snapped to sites with equal people, and what a square lattice would add.
    even: Floats
    lattice: Floats


def doubts(population: Population, zones: Zones, occupancy: Occupancy) -> Doubts:
    """For zones that are made of that population's points or polygons.

    There are none if the cases may each be at a place of their own, at the population's own points,
    or at one place in each polygon.
    """
    none = Doubts(*np.zeros((2, len(zones.people))))
    shares = population.people / population.people.sum()
    if occupancy.beside(occupancy.filled(occupancy.cases)) >= 0:
        return none
    own = _totals(_cells(_in_unit_square(population.places), _FINEST), shares)
    side = occupancy.beside(occupancy.expected(own))
    # Points that stand for areas have a doubt already, which serves for cases that are finer. But
    # as many places as a raster has may be its cells' corners.
    are_rough, is_raster = zones.doubts.any(), population.areas is None and not zones.doubts.any()
    if (are_rough and side >= 0) or (side == 0 and not is_raster):
        return none
    fewest = occupancy._replace(seen=max(occupancy.seen - occupancy.scale, 1))
    joined, alone = _on_a_lattice(population, fewest)
    even = _of_piles(_even(fewest) - alone * are_rough, shares, zones)
    lattice = _of_piles(joined - alone * (are_rough or side > 0), shares, zones)
    return Doubts(even, np.maximum(lattice - even, 0))


def _of_piles(piles: Floats, shares: Floats, zones: Zones) -> Floats:
    """Each zone's doubt, if each point or polygon is in a pile with such a share of the people."""
    piles = shares * piles.clip(0)
    sizes = np.array([piles[own].sum() / shares[own].sum() ** 2 for own in zones.members])
    return np.asarray(sizes * (_MISPLACED + sizes).clip(max=1))


def _even(occupancy: Occupancy) -> float:
    """The share of the people at each site, if all have as many, as postal districts nearly do."""
    sites = np.geomspace(1, 2**40, 400)
    filled = [occupancy.filled(each) for each in -sites * np.expm1(-occupancy.cases / sites)]
    return float(1 / sites[np.searchsorted(filled[:-1], occupancy.seen)])


def _on_a_lattice(population: Population, occupancy: Occupancy) -> tuple[Floats, Floats]:
    """The share of the people who could be at each point or polygon's place, on a square lattice
    that leaves the cases so many places; and the share who are there anyway."""
    places, people = population.scattered(_SCATTERED)
    shares = people / people.sum()
    if population.areas is not None:
        places = np.vstack([places, population.places])
        shares = np.append(shares, np.zeros(len(population.people)))
    places = _in_unit_square(places)

    def piled(power: float, shift: tuple[float, float] = (0, 0)) -> Floats:
        cells = _cells(places + np.c_[[*shift]] / 2**power, power)
        return _totals(cells, shares)[cells[-len(population.people) :]]

    coarse, fine = 0.0, float(_FINEST)
    for _ in range(_BISECTIONS):
        middle = (coarse + fine) / 2
        totals = _totals(_cells(places, middle), shares)
        is_coarse = occupancy.expected(totals) < occupancy.seen
        coarse, fine = (middle, fine) if is_coarse else (coarse, middle)
    return np.max([piled(coarse, shift) for shift in _SHIFTS], axis=0), piled(_FINEST)


def _in_unit_square(places: Floats) -> Floats:
    """As two columns."""
    axes = places.T.copy()
    return np.asarray((axes - axes.min(axis=1, keepdims=True)) / np.ptp(axes, axis=1).max())


def _cells(places: Floats, power: float) -> Ints:
    """Numbers from 0 for the squares of side 2^-`power` that hold these places."""
    (x, y), side = (places * 2**power).astype(np.int64), int(2**power) + 2
    keys = x * side + y
    # Sorting is slow, and is only needed to keep the numbers small.
    return keys if side**2 <= 4 * len(keys) else np.unique(keys, return_inverse=True)[1]


def _totals(cells: Ints, shares: Floats) -> Floats:
    return np.asarray(np.bincount(cells, shares), np.float64)
