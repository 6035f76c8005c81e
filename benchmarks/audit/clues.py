"""What the observer reads off a release. They know both tables, but not which one was used.

Each reader gives a list of clues. A poor clue weakens the audit, but cannot make it unsound.
"""

from fractions import Fraction
from functools import partial

import numpy as np
import shapely

from benchmarks.audit import pairs
from benchmarks.audit.game import Clue
from dpwidth.algorithms.slab.covering import safe_mean

_NOTHING = Clue(0, 0, 0)


def sign(seen):
    """A clue that is only there or not."""
    return Clue(seen, 0, 1)


def certificate(shape, pair):
    return Clue(shape.max_outside, *(table.outside(shape) for table in pair.tables), padded=True)


def count(people, pair):
    return Clue(people, *(table.people for table in pair.tables))


def holds(shape, pair):
    """Whether the shape holds the person where table 1 has them."""
    return sign(shape.contains(pair.rows[1]).all())


def width(release, pair):
    """Whether the search passed over the thinnest rung."""
    return [sign(getattr(release, release.headline[0]) > release.resolution)]


def ledge(release, pair):
    """Where the search stopped, if not at the ledge's length."""
    rungs = release.width / pairs.LEDGE
    return [sign(rungs < 0.9), sign(2 < rungs <= 8), sign(rungs > 8)]


def slab(release, pair):
    return [*width(release, pair), holds(release, pair), certificate(release, pair)]


def fattening(release, pair):
    """In one column, its box is a slab."""
    found = release.box
    wide = sign(found.widths[0] / found.growth > found.resolution)
    return [wide, holds(found, pair), certificate(found, pair)]


def box(release, pair):
    """For each side, whether its search passed over the first rung that holds the rectangle."""
    wide = release.widths / release.growth > (1 + release.gamma) * pairs.SIDES
    return [*map(sign, wide), certificate(release, pair)]


def certificates(release, pair):
    """Both certificates of a shape at a coverage, in people, and which way the shape went."""
    people = pair.tables[0].people
    surpluses = (table.held(release) - release.coverage * table.people for table in pair.tables)
    lacking = (release.min_coverage - release.coverage) * people
    return [holds(release, pair), certificate(release, pair), Clue(lacking, *surpluses, True)]


def tails(release, pair):
    """How many people too many lie beyond each limit of an interval or a band, on either table."""
    surpluses = []
    for points, _ in pair.tables:
        is_band = release.kind == "band"
        low, high = release.edges(points) if is_band else (release.low, release.high)
        beyond = np.array([(points[:, -1] < low).sum(), (points[:, -1] > high).sum()])
        surpluses.append(beyond - (1 - release.coverage) / 2 * len(points))
    return [*(Clue(0, *own) for own in np.transpose(surpluses)), certificate(release, pair)]


def radius(release, pair):
    """How many people too many an ellipsoid holds, on either table."""
    surpluses = (table.held(release) - release.coverage * table.people for table in pair.tables)
    return [Clue(0, *surpluses, padded=True), certificate(release, pair)]


def straggler(release, pair):
    """Also whether the slab could reach the sentinel, and then whether the proposal could too.

    `factor` tells how far the proposal was grown, and `slack` gives the count away.
    """
    reaches = release.width > pairs.SENTINEL
    proposal = release.width * (1 + release.gamma) / release.factor
    wide = sign(proposal > pairs.SENTINEL) if reaches else _NOTHING
    most = safe_mean(0, Fraction(release.beta) / 10) / (1 - release.coverage - release.slack)
    counted = count(most, pair)._replace(padded=True)
    return [*certificates(release, pair)[1:], sign(reaches), wide, counted]


def peeling(release, pair):
    """The box's middle, which is halfway between the places where peeling stopped."""
    middle = ((release.low + release.high) / 2 @ release.axes)[0]
    return [Clue(2 * middle / pairs.SPACING, 0, 1, padded=True), certificate(release, pair)]


def outline(release, pair):
    """Which way the polygon went, unless the count was so low that it is all of the bounds."""
    if release.contains([[-1, -1], [-1, 1], [1, -1], [1, 1]]).all():
        return [_NOTHING] * 3
    left = sign(not release.contains(pair.rows[0]).all())
    return [holds(release, pair), left, certificate(release, pair)]


def heatmap(release, pair):
    """The last count of the cell that the person is in, on either table, in scales of its noise."""
    cells = shapely.polygons(release.corners)
    found = [count(release.people.sum(), pair)]
    for spot in (rows[0] for rows in pair.rows if len(rows)):
        cell = np.flatnonzero(shapely.intersects_xy(cells, *spot))[-1]
        truths = (
            t.weights[shapely.intersects_xy(cells[cell], t.points)].sum() for t in pair.tables
        )
        found.append(Clue(*np.array([release.noisy[cell], *truths]) / release.noise[cell]))
    return found


def choropleth(release, pair):
    """The raw count of each district, in scales of its noise."""
    truths = (
        [table.weights[shapely.intersects_xy(own, table.points)].sum() for own in pairs.HALVES]
        for table in pair.tables
    )
    return [Clue(*own) for own in np.transpose([release.noisy, *truths]) / release.noise]


def hotspots(release, pair):
    """The noisy count of the cluster around each outbreak, and that of everyone."""
    found = [_NOTHING] * len(pairs.OUTBREAKS)
    for cluster in release.clusters:
        inside = partial(shapely.intersects_xy, cluster.geometry)
        for place in np.flatnonzero(inside(pairs.OUTBREAKS)):
            found[place] = Clue(cluster.observed, *(inside(t.points).sum() for t in pair.tables))
    return [*found, count(release.count, pair)]


def distribution(release, pair):
    """The share of its synthetic rows above 0, over the tables' difference; and its count."""
    if release.too_few:
        return [_NOTHING] * 2
    tables = release.sample(8192, seed=0), *(table.points for table in pair.tables)
    shares = np.array([np.mean(rows > 0) for rows in tables])
    return [Clue(*shares / np.ptp(shares[1:]), padded=True), count(release.count, pair)]


def region(release, pair):
    return [*heatmap(release.heatmap, pair), certificate(release, pair)]


def description(release, pair):
    """Of so few people, its box, outline and diameter are those of the bounds."""
    return [*region(release.region, pair), count(release.count, pair)]
