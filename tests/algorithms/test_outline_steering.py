"""Only an outline's private steps look at the rows.

With their outcomes fixed it asks the same of them and gives the same release, whatever the rows
are. The β that its promises rest on add up to the release's.
"""

from fractions import Fraction

import numpy as np
import pytest

import dpwidth
from dpwidth.algorithms import outline, reshaping, rounds
from dpwidth.algorithms.count import Count
from dpwidth.algorithms.peeling import Sweeps
from dpwidth.algorithms.sampling import Sampling
from dpwidth.core.randomness import Randomness
from dpwidth.geometry import candidates

from support.spying import patch_by_name

ROWS = np.random.default_rng(0).uniform(-1, 1, (900, 2))


def transcript(rows, by_person, people, coverage):
    """What each private step was told, and then the release."""
    told, betas, really_draw = [], [], Sampling.draw

    def promising(outcome):
        def step(parameters):
            told.append(parameters)
            betas.append(parameters.beta)
            return outcome

        return step

    def choosing(surpluses, parameters, prior):
        told.append((len(surpluses), parameters, prior.tobytes()))
        return len(surpluses) // 2 + 30

    def draw(self, points):
        told.append(self)
        # How many draws a sample takes is secret too, so it has a source of its own.
        return really_draw(self, points, Randomness(0))

    def stops(self, paths):
        told.append((self, [(direction, lines.tolist()) for direction, lines in paths]))
        return [int(lines[30]) for _, lines in paths]

    with pytest.MonkeyPatch.context() as patch:
        patch_by_name(patch, outline, "noisy_count", promising(Count(people, 20)))
        patch_by_name(patch, outline, "certify_outside", promising(55))
        patch_by_name(patch, outline, "certify_share", promising(0.5))
        patch_by_name(patch, rounds, "choose_ample", choosing)
        patch_by_name(patch, reshaping, "calibrate", choosing)
        patch_by_name(patch, Sampling, "draw", draw)
        patch_by_name(patch, Sweeps, "stops", stops)
        for name in ("_SEARCHED", "_REFINED"):
            patch.setattr(candidates, name, 50)
        patch.setattr(rounds, "_MOST_SEARCHES", 2)
        patch.setattr(rounds, "_MOST_REFINEMENTS", 2)
        person = np.arange(len(rows)) % 70 if by_person else None
        found = dpwidth.outline(rows, [(-1, 1)] * 2, 1, coverage=coverage, person=person, seed=1)
    assert sum(betas) == Fraction(1, 1000)
    return told, found.to_dict()


@pytest.mark.parametrize(
    ("by_person", "people", "coverage"),
    [(False, 500, 0.9), (True, 500, None), (True, 10**4, 0.9), (False, 10**6, None)],
)
def test_with_the_private_outcomes_fixed_the_rows_change_nothing(by_person, people, coverage):
    tables = ROWS[:0], ROWS[:90] / 99, ROWS
    first, *others = (transcript(rows, by_person, people, coverage) for rows in tables)
    assert others == [first] * len(others)


def test_a_schedule_taken_from_the_samples_size_is_caught(monkeypatch):
    def leaky(sample, people, **rest):
        return rounds.Rounds(sample, people + sample.rows, **rest)

    patch_by_name(monkeypatch, outline, "Rounds", leaky)
    assert transcript(ROWS, False, 500, 0.9) != transcript(ROWS[:90], False, 500, 0.9)
