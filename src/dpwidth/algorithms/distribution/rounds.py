"""A whitening, and then rounds of histograms, each in cells that the fit so far fills equally."""

import math
from fractions import Fraction

import numpy as np

from dpwidth.algorithms import reference
from dpwidth.algorithms.allowance import Allowance
from dpwidth.algorithms.distribution import trees
from dpwidth.algorithms.distribution.fitting import Fit
from dpwidth.algorithms.distribution.histogram import Histogram
from dpwidth.algorithms.whitening import round_worth, thinned, whitening_so_far
from dpwidth.core import PrivateTable, menu
from dpwidth.geometry.mixture import Mixture, Tilt
from dpwidth.terms.arrays import Floats

# The whitening's worth for each entry of its matrix and besides, and its least and greatest share.
_ENTRY, _BESIDES, _WHITENING = 70, 200, (0.04, 0.25)
# While the rows stay flat it goes on, for up to this share more, in at most so many rounds.
_FURTHER, _MOST_FURTHER = 0.35, 12
# The worth of each column's own histogram, and the least and greatest share of them all.
_COLUMN, _COLUMNS = 90, (0.08, 0.22)
# A column that seems to have one value is counted again, with this worth or this part of the rest.
_FOR_RARE, _MOST_FOR_RARE = 300, Fraction(1, 8)
# Likewise for a crowded tail, which is counted in bins of its own.
_FOR_TAIL, _MOST_FOR_TAIL = 200, Fraction(1, 16)
# The histograms of all pairs have this share, if each then has this worth.
_PAIRS, _PAIR = Fraction(9, 20), 500
# There are so many components for the root of the whole worth, within these limits.
_COMPONENTS, _FEWEST, _MOST = 0.8, 24, 128
# A histogram of worth w has about this many times w to this power of cells. A tree has more than
# a last histogram of a pair, since a cell's noise is shared among the trees that cross it.
_COLUMN_CELLS, _TREE_CELLS, _PAIR_CELLS, _POWER = 0.33, 1.3, 0.46, 0.7
# Cells go to a component by its weight times a power of its spread: with too few people for the
# pairs, where a small cluster is easily left blurred, and with more. The first histograms look far
# out, by twice that power.
_VAGUENESS = 1, 0.3
# The steps of EM after each histogram, and at the end.
_STEPS, _LAST_STEPS = 4, 10
# No noise is taken to be less than that of this ε.
_EXACT = Fraction(10**3)


def fitted_mixture(
    table: PrivateTable, people: int, epsilon: Fraction, between: trees.Between
) -> Mixture:
    """The law of the rows, with the grid's box as the unit cube.

    It spends all of this add-remove ε, and at most twice that for replacing.
    """
    size, source, allowance = table.grid.dimension, table.public, Allowance(epsilon, people)
    # In steps. A column may be narrower than one, beside a far wider column.
    sides = np.maximum(2.0 * np.array(table.grid.halves), 1)
    centre, root = _fattened(table, people, allowance)
    normal = centre / sides + 0.5, root / sides[:, None]
    components = min(max(int(_COMPONENTS * math.sqrt(allowance.worth(epsilon))), _FEWEST), _MOST)
    fit = Fit(allowance.people, normal, components, 1 / sides, source)

    def depth(each: Fraction, cells: float, least: int = 3) -> int:
        wanted = round(math.log2(cells * allowance.worth(each) ** _POWER))
        return min(max(wanted, least), 9 if size < 5 else 8)

    def counted(tree: Tilt | Floats, each: Fraction) -> Histogram:
        cuts, tilt = (tree.cuts(size), tree) if isinstance(tree, Tilt) else (tree, None)
        forms = np.column_stack([cuts[:, :-1] / sides, cuts[:, -1] + cuts[:, :-1].sum(axis=1) / 2])
        noisy = table.histogram(each, menu.Tree(forms))
        return Histogram(cuts, noisy, 2 / float(min(each, _EXACT)) ** 2, tilt)

    pairs, rounds = max(math.comb(size, 2), 1), size + 2 if size > 1 else 1
    has_pairs = size == 1 or allowance.worth(epsilon * _PAIRS / pairs) >= _PAIR
    vagueness = _VAGUENESS[has_pairs]
    cloud = fit.cloud(between, 2 * vagueness)
    each = allowance.take(allowance.priced(_COLUMN * size, *_COLUMNS)) / size
    for column in range(size):
        tree = trees.of_column(cloud, column, depth(each, _COLUMN_CELLS, least=4))
        found = counted(tree, each)
        if found.shows_one_cell(allowance.people) and allowance.worth(each) < _FOR_RARE:
            closer = allowance.take(allowance.priced(_FOR_RARE, 0, 1), most=_MOST_FOR_RARE)
            found = found.joined(counted(tree, closer))
        fit.add(found, of_bounds=column)
        for side in found.crowded_tails(allowance.people):
            if (tail := trees.of_tail(cloud, tree, side)) is not None:
                further = allowance.take(allowance.priced(_FOR_TAIL, 0, 1), most=_MOST_FOR_TAIL)
                fit.add(counted(tail, further))
    fit.settle(_STEPS)

    for_pairs = allowance.take(epsilon * _PAIRS, most=Fraction(3, 5)) if has_pairs else None
    each = allowance.rest() / rounds
    levels = depth(each, _TREE_CELLS)
    sets = trees.covering(size, min(size, (levels + 1) // 2), math.ceil(rounds / 2), source)
    for _ in range(rounds):
        if (columns := next(sets, None)) is not None:
            fit.add(counted(trees.of_columns(fit.cloud(between, vagueness), columns, levels), each))
        else:
            fit.add(
                counted(trees.of_local_axes(fit.cloud(between, vagueness), levels, source), each)
            )
        fit.settle(_STEPS)

    if for_pairs is not None:
        cloud, each = fit.cloud(between), for_pairs / pairs
        for columns in trees.covering(size, min(size, 2), pairs, source):
            fit.add(counted(trees.of_columns(cloud, columns, depth(each, _PAIR_CELLS)), each))
    return fit.finished(_LAST_STEPS)


def _fattened(table: PrivateTable, people: int, allowance: Allowance) -> tuple[Floats, Floats]:
    """The centre and the root of a whitening, in steps.

    Each of its rounds thins an axis a few times, so flat rows get more rounds.
    """
    size = table.grid.dimension
    first = allowance.take(allowance.priced(_ENTRY * size**2 + _BESIDES, *_WHITENING))
    frame, is_flat = whitening_so_far(*reference.sampled(table, people, first))
    each = allowance.priced(round_worth(size), _WHITENING[0] / 4, 1)
    rounds = min(int(allowance.priced(0, _FURTHER, 1) / each), _MOST_FURTHER)
    # With too few people for two rounds, noise alone would make the rows seem flat.
    for _ in range(rounds if rounds > 1 else 0):
        if is_flat:
            frame, is_flat = thinned(*reference.sampled(table, people, allowance.take(each)), frame)
    return frame.centre, np.asarray(np.linalg.inv(frame.matrix), np.float64)
