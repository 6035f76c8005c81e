"""One thread's workspace. A leading axis of 2 is the side: 0 the top, 1 the bottom."""

from typing import Any, NamedTuple

import numpy as np

from dpwidth.native.bundles import by_reference
from dpwidth.search.slab.bases import AXES, SIDES
from dpwidth.search.slab.problem import MOST_PACKS, ROOM, UNRANKED, Problem, Records, record
from dpwidth.terms.arrays import Floats, Ints

#: The buckets of a folded tally.
FOLD = 1024

#: The terms that all rows' bounds over a cell share.
FRAME = record(
    middle=(np.int64, AXES),
    half=(np.float64, SIDES),
    # A row's slopes count from drift + lean at the top, and from drift - lean at the bottom.
    drift=(np.float64, SIDES),
    lean=(np.float64, SIDES),
    width=np.float64,
    # What the width takes from every bound, and how much of that is for floats.
    lift=np.float64,
    rounding=np.float64,
    # At most how many offsets of one direction hold any one row.
    span=np.float64,
)
Frame = Any

#: The steering's verdict on a cell. Nothing that decides reads it unchecked.
VOTE = record(
    # What a unit of each side's length costs the rows' bounds, and its share in the bound on ‖x‖.
    costs=(np.float64, SIDES),
    curvatures=(np.float64, SIDES),
    # Where the drift should move, and how loose a row's bound usually is.
    step=(np.float64, SIDES),
    slack=np.float64,
)
Vote = Any


@by_reference
class Scratch(NamedTuple):
    #: Row numbers; a cell's descendants only permute its candidates, or list some of them anew.
    order: Ints
    #: Each candidate's lower bound over the cell, how high it is likely to get, and its person.
    keys: Floats
    uppers: Floats
    owners: Ints
    #: The most extreme people: how many, their bounds in falling order, who they are, and each
    #: person's place in that list.
    found: Ints
    best: Floats
    who: Ints
    rank: Ints
    #: How many people each person stands for, and how many all those before each place do.
    counts: Ints
    before: Ints
    #: How many at the head of each list are outside every slab that still matters.
    sure: Ints
    #: Stretches of offsets, how many people are surely out in each, and how many on each side.
    lengths: Floats
    levels: Ints
    beyond: Ints
    #: The sort's pending partitions; its buckets' counts, each key's bucket and owner; the keys.
    ends: Ints
    deal: Ints
    spare: Floats
    #: One frame: that of the cell last bounded.
    frames: Records
    #: The fewest counted people out at any offset, by the last bound on a weight.
    least: Ints
    #: After narrowing, the bound that a side's candidates had to reach.
    floors: Floats
    #: One direction's folded tally.
    folded: Ints
    #: A vote for each pack, and one more.
    votes: Records
    #: How many cells this thread has split.
    splits: Ints

    @classmethod
    def of(cls, problem: Problem) -> "Scratch":
        size = len(problem.person) + 1
        order = np.empty((2, ROOM * size + 32 * MOST_PACKS), np.int64)
        order[:, :size] = np.arange(size)
        return cls(
            order=order,
            keys=np.empty(size),
            uppers=np.empty((2, size)),
            owners=np.empty(size, np.int64),
            found=np.zeros(2, np.int64),
            best=np.empty((2, size)),
            who=np.empty((2, size), np.int64),
            rank=np.full((2, size), UNRANKED),
            counts=problem.counts,
            before=np.zeros((2, size), np.int64),
            sure=np.zeros(2, np.int64),
            lengths=np.empty(2 * size),
            levels=np.empty(2 * size, np.int64),
            beyond=np.empty((2, 2 * size), np.int64),
            ends=np.empty(size + 1, np.int64),
            deal=np.empty((3, size), np.int64),
            spare=np.empty(size),
            frames=np.zeros(1, FRAME),
            least=np.zeros(1, np.int64),
            floors=np.zeros(2),
            folded=np.zeros(FOLD, np.int64),
            votes=np.zeros(MOST_PACKS + 1, VOTE),
            splits=np.zeros(1, np.int64),
        )
