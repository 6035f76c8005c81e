"""The evidence has teeth: with each of these faults planted, a test of it fails."""

import pytest
from evidence import test_privacy_loss as loss
from evidence import test_randomness as randomness
from evidence import test_sampler as sampler
from evidence import test_search as search
from evidence.settings import ordinary, starved

from dpwidth.mechanisms import position, width
from dpwidth.privacy.randomness import Randomness
from dpwidth.privacy.ratios import ratio_for
from dpwidth.search import Envelope
from dpwidth.search.score import Profile
from dpwidth.search.working import WorkingSet

PLANE = (2, 32, 16)


def fails():
    return pytest.raises(AssertionError)


def test_halved_noise_in_stage_one(monkeypatch):
    monkeypatch.setattr(width, "ratio_for", lambda spent: ratio_for(2 * spent))
    with fails():
        loss.test_stage_one_is_private_for_all_scores_of_sensitivity_one(1, 0.3)


def test_halved_noise_in_stage_two(monkeypatch):
    monkeypatch.setattr(position, "ratio_for", lambda spent: ratio_for(2 * spent))
    with fails():
        loss.test_stage_two_is_private_when_the_cap_binds(1, 2)


def test_a_truncated_geometric_draw(monkeypatch):
    draw = Randomness.geometric
    monkeypatch.setattr(Randomness, "geometric", lambda self, ratio: min(draw(self, ratio), 10_000))
    with fails():
        randomness.test_geometric_has_no_upper_limit()


def test_a_person_counted_on_both_sides(monkeypatch):
    runs = Profile.runs

    def twice(self, *terms):
        return runs(self._replace(bottoms=[(h, ~person) for h, person in self.bottoms]), *terms)

    monkeypatch.setattr(Profile, "runs", twice)
    with fails():
        search.test_offsets_equal_brute_force(PLANE, ordinary, monkeypatch)
    with fails():
        loss.test_stage_two_is_private_when_the_cap_binds(1, 2)


def test_an_envelope_that_is_too_low(monkeypatch):
    bounded = Envelope._bounded

    def lowered(*given):
        leaves = bounded(*given)
        leaves["bound"] -= 1 / 4
        return leaves

    monkeypatch.setattr(Envelope, "_bounded", lowered)
    with fails():
        sampler.test_an_envelope_holds_every_direction_once_under_its_bound(
            PLANE, ordinary, monkeypatch
        )


def test_a_skipped_full_pass(monkeypatch):
    monkeypatch.setattr(WorkingSet, "exact", WorkingSet.profile)
    with fails():
        search.test_fits_equals_brute_force(PLANE, starved, monkeypatch)
    with fails():
        sampler.test_sampled_slabs_follow_the_listed_distribution(2, starved, monkeypatch)
