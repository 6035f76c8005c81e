"""Where to split a cell, and which way its drift should move."""

import math

import numpy as np

from dpwidth.native import kernel
from dpwidth.search.slab.bases import AXES, SIDES
from dpwidth.search.slab.problem import Cell, Problem
from dpwidth.search.slab.scratch import Frame, Vote
from dpwidth.terms.arrays import Ints

# How many candidates on each side vote.
_VOTERS = 24
# A candidate whose bound is within this share of the slab's span has little to gain from a cut.
_CALM = 2.0**-8
# A crowd is this share of the voters, within this share of the slack of one of so many of them.
_CROWD, _CLOSE, _LEADERS = 0.45, 1 / 8, 6
# Among fewer candidates it takes longer to look for one than to bound a cell.
_CROWDED_FROM = 128


@kernel
def hold_vote(problem: Problem, frame: Frame, cell: Cell, order: Ints, vote: Vote) -> None:
    """Let some of each side's candidates judge the framed cell.

    Each person has one vote, so that a far outlier cannot dictate the cut. The drift moves
    toward the candidates' median slopes.
    """
    slopes, pull, voters = problem.slopes[cell.face], 0.0, 0
    _curvatures(problem, frame, cell, vote)
    calm = floor = 1 + _CALM * frame.width * problem.reach
    for j in range(SIDES):
        vote.costs[j] = vote.step[j] = 0.0
        floor += vote.curvatures[j]
    for side in range(2):
        size, sign = cell.kept[side], 1.0 - 2.0 * side
        for place in range(0, size, 1 + size // _VOTERS):
            row, total = np.uint64(order[side, cell.first + place]), floor
            for j in range(SIDES):
                total += frame.half[j] * abs(slopes[row, j] - frame.drift[j] - sign * frame.lean[j])
            people = problem.counts[problem.person[row]]
            share = people / total
            pull, voters = pull + share, voters + people
            for j in range(SIDES):
                slope = slopes[row, j] - frame.drift[j] - sign * frame.lean[j]
                vote.costs[j] += abs(slope) * share
                vote.step[j] += slope * share
    mean = 1 / pull if pull > 0 else 0.0
    for j in range(SIDES):
        cost = frame.half[j] * vote.costs[j] * mean + vote.curvatures[j]
        vote.costs[j], vote.step[j] = cost / max(cell.high[j] - cell.low[j], 1), vote.step[j] * mean
    vote.slack = max(voters * mean - calm + 1, 0.0)
    if cell.deepest > problem.people // 3 and min(cell.kept[0], cell.kept[1]) >= _CROWDED_FROM:
        _join_a_crowd(problem, frame, cell, order, vote)


@kernel
def _join_a_crowd(problem: Problem, frame: Frame, cell: Cell, order: Ints, vote: Vote) -> None:
    """Move the drift to a tight crowd of about half the voters, if there is one.

    Where either of two clusters may be left out, their median lies between them, and leaves both
    bounds loose. From one cluster its own slabs are ruled out, and its people are then settled.
    """
    slopes, rows, size = problem.slopes[cell.face], order[0, cell.first :], cell.kept[0]
    for leading in range(0, size, 1 + size // _LEADERS):
        leader, near, voters = np.uint64(rows[leading]), 0, 0
        for place in range(0, size, 1 + size // (2 * _VOTERS)):
            row, apart = np.uint64(rows[place]), 0.0
            for j in range(SIDES):
                apart += frame.half[j] * abs(slopes[row, j] - slopes[leader, j])
            people = problem.counts[problem.person[row]]
            near, voters = near + people * (apart < _CLOSE * vote.slack), voters + people
        if near >= _CROWD * voters:
            for j in range(SIDES):
                vote.step[j] = slopes[leader, j] - frame.drift[j]
            return


@kernel
def fine_for(problem: Problem, vote: Vote, unit: float) -> float:
    """After so many splits of the cell voted on, its slack is about one such bucket."""
    return (len(problem.faces) - 1) * math.log2(vote.slack / unit + 2.0**-9)


@kernel
def costliest(vote: Vote, cell: Cell) -> int:
    """The side to cut, of the cell voted on or a part of it."""
    cut, most = -1, -1.0
    for j in range(SIDES):
        cost = vote.costs[j] * (cell.high[j] - cell.low[j])
        if cell.low[j] < cell.high[j] and cost > most:
            cut, most = j, cost
    return cut


@kernel
def _curvatures(problem: Problem, frame: Frame, cell: Cell, vote: Vote) -> None:
    square = 0.0
    for axis in range(AXES):
        square += float(frame.middle[axis]) ** 2
    for j in range(SIDES):
        stride = frame.half[j] * math.sqrt(problem.faces[cell.face].products[j, j])
        vote.curvatures[j] = frame.width / 4 * stride * min(stride / math.sqrt(square), 1.0)
