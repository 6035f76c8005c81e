"""All small data sets and their neighbours, and what the slab's stages do on them."""

import itertools
from functools import cache
from typing import NamedTuple

import pytest

from dpwidth.algorithms import stages, width

from support import twins
from support.laws import Scripted
from support.spying import patch_by_name


class World(NamedTuple):
    """Every data set of up to `people` people, who each have one or two of the grid's points."""

    size: tuple[int, int, int]
    people: int

    def data_sets(self):
        half = self.size[1] // 2
        spots = list(itertools.product(range(-half, half + 1), repeat=self.size[0]))
        persons = [*itertools.combinations(spots, 1), *itertools.combinations(spots, 2)]
        for count in range(self.people + 1):
            yield from itertools.combinations_with_replacement(persons, count)

    def points(self, data):
        ids = [number for number, rows in enumerate(data) for _ in rows]
        return twins.on_grid(twins.small_grid(*self.size), list(itertools.chain(*data)), ids)

    def neighbours(self, values, adjacency="replace"):
        """The distinct ordered pairs of values at data sets that are one person apart.

        A data set and all that add one person to it are neighbours of one another: those pairs
        are the additions, the removals and the replacements.
        """
        groups = {}
        for data, value in values.items():
            for i in range(len(data)):
                rest = data[:i] + data[i + 1 :]
                groups.setdefault(rest, {values[rest]}).add(value)
        if adjacency == "add-remove":
            return {
                pair
                for rest, group in groups.items()
                for value in group - {values[rest]}
                for pair in ((values[rest], value), (value, values[rest]))
            }
        return {pair for group in groups.values() for pair in itertools.permutations(group, 2)}


def stage_one(widths, parameters):
    """The threshold and the noise ratios that `choose_rung` uses."""
    source, asked = Scripted(), []
    width.choose_rung(lambda _, allowed: asked.extend(allowed), widths, parameters, source)
    [level] = set(asked)
    return level, source.ratios


def recipe(points, parameters, rung):
    """What `find_slab` hands to stage 1, and to stage 2 if stage 1 picks this rung."""
    seen = []

    def choose_rung(first_fit, widths, parameters):
        seen.append((first_fit, widths, parameters))
        return rung

    def choose_position(width, ratio, cap):
        seen.append((width, ratio, cap))
        return (), 0

    with pytest.MonkeyPatch.context() as patch:
        patch_by_name(patch, stages, "choose_rung", choose_rung)
        patch_by_name(patch, stages, "choose_position", choose_position)
        stages.find_slab(points, parameters, Scripted())
    return seen


def score_of(first_fit, width):
    return next(allowed for allowed in itertools.count() if first_fit([width], [allowed]) == 0)


def position_odds(world, scores, ratio, adjacency="replace"):
    """The largest factor by which a slab's probability moves between neighbours."""
    total = cache(lambda outs: sum(outs.count(out) * ratio**out for out in set(outs)))
    pairs = world.neighbours(scores, adjacency)
    falls = {(a, b): max(map(int.__sub__, b, a)) for a, b in pairs}
    assert max(falls.values()) == 1
    return max(ratio**-fall * total(b) / total(a) for (a, b), fall in falls.items())


def position_scores(search, grid, width, cap):
    runs = [run for x in twins.lattice(grid) for run in search.offsets(x, width, cap)]
    return tuple(run.out for run in runs for _ in range(run.length))
