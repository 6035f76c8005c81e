"""Slow, obvious twins of the search, on grids small enough to list every slab."""

import itertools
from collections import Counter
from fractions import Fraction

import numpy as np

from dpwidth.geometry.grid import Grid
from dpwidth.points.store import Block, MemoryPoints

KINDS = ("scattered", "sheet", "needle", "corners", "copies", "one", "none")


def small_grid(dimension, steps, reach):
    """A grid whose coordinates run from -steps/2 to steps/2."""
    return Grid(((-1.0, 1.0),) * dimension, steps, reach)


def on_grid(grid, rows, person=None, blocks=1):
    """`Points` with these grid coordinates."""
    rows = np.array(rows, np.int32).reshape(-1, grid.dimension)
    ids = None if person is None else np.array(person, np.int64)
    cuts = np.array_split(np.arange(len(rows)), blocks)
    parts = [Block(rows[cut].T.copy(), None if ids is None else ids[cut]) for cut in cuts]
    return MemoryPoints.of(grid, parts)


def awkward_rows(kind, grid, count, rng):
    """Rows of one of KINDS. A small grid makes ties and duplicates common in all of them."""
    half, shape = grid.steps // 2, (count, grid.dimension)
    rows = rng.integers(-half, half + 1, shape)
    line = rng.normal(size=grid.dimension)
    line /= np.linalg.norm(line)
    if kind == "sheet":
        rows = rows - np.outer(rows @ line, line)
    elif kind == "needle":
        rows = np.outer(rows[:, 0], line)
    elif kind == "corners":
        rows = rng.choice([-half, half], shape)
    elif kind == "copies":
        rows = rows[rng.integers(0, 3, count)]
    elif kind in ("one", "none"):
        rows = rows[: kind == "one"]
    return np.clip(np.rint(rows), -half, half).astype(np.int64)


def lattice(grid):
    """Every direction, once for each face that it lies on."""
    free = range(-grid.reach, grid.reach + 1)
    return [
        (*rest[:face], grid.reach, *rest[face:])
        for face in range(grid.dimension)
        for rest in itertools.product(free, repeat=grid.dimension - 1)
    ]


def plain(grid):
    """The directions whose entries are all 0 or ±reach, the first that is not 0 being positive."""
    corners = itertools.product((-grid.reach, 0, grid.reach), repeat=grid.dimension)
    return [x for x in corners if next(filter(None, x), 0) > 0]


def outs(grid, rows, person, direction, width):
    """A direction's offsets, and how many people have a row outside the slab at each."""
    limit = width**2 * sum(x * x for x in direction)
    length = int(float(limit) ** 0.5) + 1
    while length**2 > limit:
        length -= 1
    radius = sum(map(abs, direction)) * (grid.steps // 2)
    offsets = np.arange(-radius - length, radius + 1)
    heights = np.array(rows, np.int64).reshape(-1, grid.dimension) @ direction
    outside = (heights < offsets[:, None]) | (heights > offsets[:, None] + length)
    if person is None:
        return offsets, outside.sum(axis=1)
    belongs = np.array(person)[:, None] == np.unique(person)
    return offsets, (outside @ belongs).sum(axis=1)


def least_out(grid, rows, person, width):
    """out(w): the fewest people outside any slab of this width."""
    return min(int(outs(grid, rows, person, x, width)[1].min()) for x in lattice(grid))


def weight(scores, ratio, cap):
    """The sum of ratio**min(out, cap) over a direction's offsets."""
    counts = np.bincount(np.minimum(scores, cap)).tolist()
    return sum(count * ratio**out for out, count in enumerate(counts) if count)


def position_law(grid, rows, person, width, ratio, cap, copies=0):
    """The probability of each (direction, offset) in stage 2, by definition."""
    weights = Counter()
    for x, times in Counter(lattice(grid) + plain(grid) * copies).items():
        offsets, scores = outs(grid, rows, person, x, width)
        for offset, out in zip(offsets.tolist(), scores.tolist(), strict=True):
            weights[x, offset] = times * ratio ** min(out, cap)
    total = sum(weights.values(), Fraction())
    return {slab: value / total for slab, value in weights.items()}
