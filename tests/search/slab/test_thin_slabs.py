"""A slab far thinner than a cell's slack: the bound rests on each person's span of offsets."""

from fractions import Fraction

import numpy as np
import pytest

from dpwidth.search.slab import Search

from support import twins
from support.interpreting import interpret

RATIO = Fraction(1, 2)


def heaviest_share(people, cap, width, rounds):
    """Of all directions, the largest weight over its cell's bound, for ties at three points."""
    grid = twins.small_grid(2, 128, 30)
    rows = np.repeat([[0, 0], [60, 20], [-30, 50]], [9, 8, 7], axis=0)
    person = np.arange(len(rows)) // 2 if people else None
    envelope = Search(twins.on_grid(grid, rows, person)).envelope(width, RATIO, cap)
    for _ in range(rounds):
        envelope.refine()
    cells = np.repeat(np.arange(len(envelope.sizes)), envelope.sizes[:, 0])
    places = np.concatenate([np.arange(size) for [size] in envelope.sizes])[:, None]
    return max(
        (float(RATIO) ** np.minimum(twins.outs(grid, rows, person, x, width)[1], cap)).sum()
        / float(envelope.bound(cells[trial]))
        for trial, x in envelope.hopeful(cells, places, np.zeros(len(cells)))
    )


@pytest.mark.parametrize("people", [False, True])
@pytest.mark.parametrize("cap", [5, 17, 40])
@pytest.mark.parametrize("width", [Fraction(1, 64), Fraction(1)], ids=str)
def test_no_direction_outweighs_its_bound(people, cap, width):
    for rounds in (0, 2, 4, 9):
        assert heaviest_share(people, cap, width, rounds) <= 1


def test_a_whole_face_is_bounded_by_a_few_spans():
    """Counting each of its thousands of offsets in full would give a far smaller share."""
    assert heaviest_share(False, 40, Fraction(1, 64), 0) > 2**-10


@pytest.mark.parametrize(
    "fault",
    [
        ("as_many", "holding + offsets * weights.powers[far - out]", "holding"),
        ("as_many", "holding + offsets", "offsets"),
        ("as_many", "work.frames[0].span * ", ""),
        ("_by_ranking", "work.least[0]", "work.least[0] + 2"),
    ],
    ids=str,
)
def test_a_fault_in_the_bound_is_caught(fault, monkeypatch):
    interpret(monkeypatch, fault)
    with pytest.raises(AssertionError):
        [test_no_direction_outweighs_its_bound(False, cap, Fraction(1)) for cap in (17, 40)]
