"""How long to try an envelope, and how far to refine it. Masses are log2.

`total` is the envelope's mass. All directions weigh about `most` at the most, and those around the
best one about `likely`.
"""

import math
from typing import NamedTuple

import numpy as np

from dpwidth.native import kernel
from dpwidth.search.slab.packs import Pack
from dpwidth.search.steering.shape import Spread
from dpwidth.terms.arrays import Floats

# How many times a cell may be split in one round, for being heavier than all directions can be.
_CREDIT = 3
# A batch takes about 500 bytes a trial.
_LARGEST_BATCH = 2**19


# A part is packed anew after the first number of splits if the second are left, and after the third
# in any case.
_SPLITS_A_PACK, _SPLITS_LEFT, _MOST_SPLITS_A_PACK = 6, 3, 9


class Refinement(NamedTuple):
    """Cells above `bold` are split down to `target`, and `credit` times on the way to `bold`."""

    target: float
    bold: float
    #: Below this mass a bound need not be tight.
    negligible: float
    credit: int


@kernel
def worth_packing(pack: Pack, members: int, volume: float, shortfall: float) -> bool:
    """Whether an undecided part, or a group of so many, would repay a pack of its own."""
    splits, gained = pack.volume - volume, pack.shortfall - shortfall
    # At the pace since its pack was made.
    lasting = shortfall * splits >= _SPLITS_LEFT * gained
    lasting = 2 * members >= 2**_SPLITS_LEFT if members > 1 else lasting
    return bool(splits >= (_SPLITS_A_PACK if lasting else _MOST_SPLITS_A_PACK))


def batch(total: float, most: float, spent: int, rows: int, folded: bool) -> int:
    """A number of trials that takes a part of the work, `spent` rows, that refining took."""
    trials = 16 + min(spent // (600 + rows // 2 if folded else 2 + 2 * rows), _LARGEST_BATCH)
    # While hardly any can be accepted, a few trials are only to find heavier directions.
    return trials if total - most < max(10, math.log2(trials) + 2) else 8


def peak(shape: Spread, width: float, reach: int) -> float:
    """log2 of about how many directions around the best one hold the same people."""
    return float(np.log2(reach * np.minimum(width / shape.spreads[:-1], 2)).sum())


def refinement(
    masses: Floats, total: float, most: float, likely: float, log_ratio: float
) -> Refinement:
    # Lighter than the heaviest cells by a factor that about doubles the number of cells.
    order = np.sort(masses)[::-1]
    target = min(order[0] - 1, total - math.log2(2 * len(order) + 8))
    target = max(target, order[min(len(order) // 4 + 16, len(order) - 1)] - 2)
    # A cell that outweighs all directions together must be split sooner or later.
    bold = min(target, max(most, order[len(order) // 2]))
    # A bound that is cut off must stay below the targets of the next few rounds.
    return Refinement(target, bold, min(target, likely) - 3 + 30 * log_ratio, _CREDIT)
