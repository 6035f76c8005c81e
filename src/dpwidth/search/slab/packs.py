"""What tallies work on: packs of a cell's rows in single precision, each within the one before."""

from typing import Any, NamedTuple

import numpy as np

from dpwidth.native.bundles import by_reference
from dpwidth.search.slab.bases import SIDES
from dpwidth.search.slab.problem import MOST_PACKS, ROOM, Problem, Records, record

#: A tally's buckets. In place of one, NOBODY stands for a height that no row reaches.
BUCKETS = 128
NOBODY = BUCKETS + 1
#: The rows of a block.
LANES = 16

#: Rows side by side, in units of a bucket.
BLOCK = record(
    # Their slopes less the drift, and their heights above the base at the cell's middle.
    slopes=(np.float32, (SIDES, LANES)),
    heights=(np.float32, LANES),
    people=(np.int32, LANES),
    # In the part last tallied: their bounds, how loose those are, and where they were counted.
    bounds=(np.float32, LANES),
    slacks=(np.float32, LANES),
    buckets=(np.int32, LANES),
    rows=(np.int64, LANES),
)

#: What a cell was packed with.
PACK = record(
    # The cell's middle t, and its frame's terms.
    origin=(np.int64, SIDES),
    drift=(np.float64, SIDES),
    width=np.float64,
    lift=np.float64,
    # Where each side's buckets start, and their length.
    bases=(np.float64, 2),
    unit=np.float64,
    # Each side's blocks: where they start, where those with the likeliest rows end, and all end.
    starts=(np.int64, 2),
    likely=(np.int64, 2),
    ends=(np.int64, 2),
    # log2 of its size, and of the size at which a part needs finer buckets.
    volume=np.float64,
    coarse=np.float64,
    # How far the cell was from being decided.
    shortfall=np.float64,
)
Pack = Any

TALLY = record(
    # What the bounds of one side's rows are made of.
    steps=(np.float32, SIDES),
    halves=(np.float32, SIDES),
    leans=(np.float32, SIDES),
    lowered=np.float32,
    # How many people reach each bucket. The places after NOBODY are spare.
    counts=(np.int32, (2, NOBODY + 1 + 2 * LANES)),
    # How far the bases rose for a thinner slab, and how many buckets then lie between them.
    rise=np.float64,
    apart=np.float64,
    # Whoever reaches this bucket is outside every slab that still matters.
    sure=(np.int64, 2),
)
Tally = Any


@by_reference
class Packs(NamedTuple):
    """One thread's packs, and their blocks end to end."""

    packs: Records
    blocks: Records
    #: One tally: that of the part last tallied.
    tallies: Records

    @classmethod
    def of(cls, problem: Problem) -> "Packs":
        size = len(problem.person)
        return cls(
            np.zeros(MOST_PACKS, PACK),
            np.empty(2 * ROOM * size // LANES + 4 * MOST_PACKS, BLOCK),
            np.zeros(1, TALLY),
        )
