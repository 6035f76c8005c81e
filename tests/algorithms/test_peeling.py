"""The pass behind a sweep against its slow twin, what a sweep removes, and the count's error."""

from fractions import Fraction

import numpy as np
import pytest

from dpwidth.algorithms.count import noisy_count
from dpwidth.algorithms.peeling import Sweeps
from dpwidth.core.randomness import Randomness
from dpwidth.geometry.grid import Grid
from dpwidth.points.passes.front import Front
from dpwidth.points.store import Block, MemoryPoints
from dpwidth.terms.parameters import Parameters
from dpwidth.terms.ratios import ratio_for

HALF = 2**14
GRID = Grid(((-1.0, 1.0),) * 2, steps=2 * HALF)


def stored(rows, person=None, blocks=1):
    cuts = np.array_split(np.arange(len(rows)), blocks)
    parts = [Block(rows[c].T.astype(np.int32), None if person is None else person[c]) for c in cuts]
    return MemoryPoints.of(GRID, parts)


@pytest.mark.parametrize("by_person", [False, True])
@pytest.mark.parametrize("seed", range(20))
def test_the_front_equals_its_slow_twin(seed, by_person):
    random = np.random.default_rng(seed)
    size, depth = int(random.choice([0, 5, 600])), int(random.integers(1, 40))
    rows = random.integers(-8, 9, (size, 2)) * (HALF // 8)
    person = random.integers(0, 150, size) if by_person else np.arange(size)
    removed, lines = random.choice(150, 10, replace=False), 4 * HALF * np.arange(8, -1, -1) // 8

    expected, seen = [], set(removed)
    for line in lines[1:]:
        expected.append(set(person[rows @ [3, -1] > line]) - seen)
        seen |= expected[-1]
        if len(seen) - len(removed) >= depth:
            break
    points = stored(rows, person if by_person else None, blocks=1 + seed % 3)
    front = Front(points, (3, -1), lines, removed, depth)
    assert front.counts == [len(step) for step in expected]
    for step, count in enumerate(front.counts):
        assert sorted(front.people(step, np.arange(count))) == sorted(
            set().union(*expected[: step + 1])
        )
        assert (
            len(front.people(step, np.arange(count // 2))) == sum(front.counts[:step]) + count // 2
        )


def test_a_sweep_takes_only_a_little_of_a_town():
    """A sweep removes 1.5 margins in the mean, and under 3 nearly always: false alarms are under
    1 in 10^6."""
    sweeps, town = Sweeps.of(Fraction(1, 2), 20_000), 20_000
    randomness = Randomness(0)

    def removed():
        threshold = sweeps.margin + randomness.geometric(sweeps.ratio)
        return len(sweeps._stop([town], threshold, randomness)[1])

    assert sweeps.margin / 2 < np.mean([removed() for _ in range(100)]) < 3 * sweeps.margin


def test_the_count_error_is_the_least_that_holds():
    parameters, ratio = Parameters.checked(0.05), ratio_for(Fraction(1, 20))
    error = noisy_count(stored(np.zeros((9, 2))), parameters, Randomness(0)).error
    tail = 2 * ratio ** (error + 1) / (1 + ratio)
    assert tail <= parameters.beta < tail / ratio
