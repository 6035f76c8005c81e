"""Where to split a cell, and which way its drift should move."""

import math

from dpwidth.native import kernel
from dpwidth.search.slab.bases import AXES, SIDES
from dpwidth.search.slab.scene import Cell, Scene, Scratch

# How many candidates on each side vote.
_VOTERS = 24
# A candidate whose bound is within this share of the slab's span has little to gain from a cut.
_CALM = 2.0**-8


@kernel
def vote(scene: Scene, work: Scratch, cell: Cell, width: float) -> None:
    """Judge a cell just examined at this width. The rows of `work.votes` get what each side costs
    the candidates' bounds, the drift's step, the sides' curvatures, and a bound's usual slack.

    Each person has one vote, so that a far outlier cannot dictate the cut. The drift moves
    toward the candidates' median slopes.
    """
    votes, slopes, pull, voters = work.votes, scene.slopes[cell.face], 0.0, 0
    _curvatures(scene, work, cell, width)
    votes[:2], calm = 0.0, 1 + _CALM * width * scene.reach
    for side in range(2):
        for place in range(0, cell.kept[side], 1 + cell.kept[side] // _VOTERS):
            row, total = work.order[side, place], calm
            for j in range(SIDES):
                total += work.half[j] * abs(slopes[row, j] - work.tilt[side, j]) + votes[2, j]
            people = scene.counts[scene.person[row]]
            share = people / total
            pull, voters = pull + share, voters + people
            for j in range(SIDES):
                slope = slopes[row, j] - work.tilt[side, j]
                votes[0, j] += (work.half[j] * abs(slope) + votes[2, j]) * share
                votes[1, j] += slope * share
    for j in range(SIDES):
        votes[0, j] = (votes[0, j] if pull > 0 else votes[2, j]) / max(
            cell.high[j] - cell.low[j], 1
        )
        votes[1, j] = votes[1, j] / pull if pull > 0 else 0.0
    votes[3, 0] = voters / pull - calm + 1 if pull > 0 else 0.0


@kernel
def fine_for(scene: Scene, work: Scratch, unit: float) -> float:
    """After so many splits of the cell last voted on, its slack is about one such bucket."""
    return (len(scene.slopes) - 1) * math.log2(work.votes[3, 0] / unit + 2.0**-9)


@kernel
def costliest(work: Scratch, cell: Cell) -> int:
    """The side to cut, by the last vote's cost for each unit of a side's length."""
    cut, most = -1, -1.0
    for j in range(SIDES):
        cost = work.votes[0, j] * (cell.high[j] - cell.low[j])
        if cell.low[j] < cell.high[j] and cost > most:
            cut, most = j, cost
    return cut


@kernel
def _curvatures(scene: Scene, work: Scratch, cell: Cell, width: float) -> None:
    """Set `work.votes[2]` to about what each side costs the bound on ‖x‖."""
    square = 0.0
    for axis in range(AXES):
        square += float(work.middle[axis]) ** 2
    for j in range(SIDES):
        length = 0.0
        for axis in range(AXES):
            length += float(scene.vectors[cell.face, j, axis]) ** 2
        stride = work.half[j] * math.sqrt(length)
        work.votes[2, j] = width / 4 * stride * min(stride / math.sqrt(square), 1.0)
