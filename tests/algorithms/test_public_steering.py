"""Only the private steps look at the rows.

With their outcomes fixed, a slab or box asks the same of them and gives the same release, whatever
the rows are. The β that they are given add up to no more than the release's.
"""

from fractions import Fraction

import numpy as np
import pytest

import dpwidth
from dpwidth.algorithms import box, covering, covering_box, covering_slab, sides, slab, thinning
from dpwidth.algorithms.count import Count
from dpwidth.algorithms.peeling import Sweeps
from dpwidth.algorithms.sampling import Sampling
from dpwidth.algorithms.slab.stages import GridSlab
from dpwidth.core.randomness import Randomness
from dpwidth.points.store import Points

from support.spying import patch_by_name

ROWS = np.random.default_rng(0).uniform(-1, 1, (40_000, 3))
TABLES = [(ROWS[:0], None), (ROWS[:300] / 99, None), (ROWS, None), (ROWS, np.arange(40_000) % 7)]


def public(value):
    """What a step is told, apart from the rows and the source of noise."""
    if isinstance(value, Points):
        return value.grid
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, list | tuple):
        return [public(part) for part in value]
    if hasattr(value, "func"):
        return public(value.args)
    return None if isinstance(value, Randomness) else value


def transcript(call, table, people, keywords):
    """Each private step with what it was told, and then the release."""
    told = []

    def fix(patch, owner, name, outcome):
        def step(**terms):
            shown = {key: len(x) if key == "surpluses" else public(x) for key, x in terms.items()}
            told.append((name, shown))
            return outcome(**terms) if callable(outcome) else outcome

        patch_by_name(patch, owner, name, step)

    def found(points, **_):
        reach = points.grid.reach
        return GridSlab((reach, 9, -7)[: points.grid.dimension], -(2**55), Fraction(2**24), 77)

    outcomes = {
        "noisy_count": Count(people, 20),
        "rough_count": people,
        "find_slab": found,
        "calibrate": lambda surpluses, **_: len(surpluses) // 2,
        "choose_ample": lambda surpluses, **_: len(surpluses) // 2,
        "certify_outside": 55,
        "certify_share": 0.5,
        "safe_mean": covering_slab.safe_mean,
    }
    with pytest.MonkeyPatch.context() as patch:
        for module in (box, covering, covering_box, covering_slab, sides, slab, thinning):
            for name in outcomes.keys() & vars(module).keys():
                fix(patch, module, name, outcomes[name])
        for name in ("draw", "draw_whole"):
            fix(patch, Sampling, name, getattr(Sampling, name))
        fix(patch, Sweeps, "stops", lambda paths, **_: [int(lines[20]) for _, lines in paths])
        release = call(table[0], [(-1, 1)] * 3, 1, person=table[1], seed=1, **keywords)
    return told, release.to_dict() | {"by_person": None}


@pytest.mark.parametrize(
    ("people", "keywords"),
    [(0, {}), (0, {"outliers": 5000}), *((n, {"coverage": 0.9}) for n in (50, 500, 10**5))],
)
@pytest.mark.parametrize("call", [dpwidth.slab, dpwidth.box])
def test_with_the_private_outcomes_fixed_the_rows_change_nothing(call, people, keywords):
    first, *others = (transcript(call, table, people, keywords) for table in TABLES)
    assert others == [first] * len(others)
    # A box at a coverage takes no claim from its slabs.
    told, unclaimed = first[0], "find_slab" if people and call is dpwidth.box else None
    claims = [
        terms["parameters"].beta
        for name, terms in told
        if "parameters" in terms and name != unclaimed
    ]
    claims += [terms["chance"] for name, terms in told if name == "safe_mean"]
    assert Fraction(1, 2000) < sum(claims) <= Fraction(1, 1000)


@pytest.mark.parametrize("call", [dpwidth.slab, dpwidth.box])
def test_a_threshold_taken_from_the_samples_size_is_caught(call, monkeypatch):
    def draw(self, points, randomness, original=Sampling.draw):
        sample = original(self, points, randomness)
        monkeypatch.setattr(covering, "_PEOPLE_NEEDED", sample.rows)
        return sample

    monkeypatch.setattr(Sampling, "draw", draw)
    with pytest.raises(AssertionError):
        test_with_the_private_outcomes_fixed_the_rows_change_nothing(call, 50, {"coverage": 0.9})
