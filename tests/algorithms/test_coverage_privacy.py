"""The exact privacy loss of calibration, certificates and the secret sample.

Each is run on every small data set with a source that notes the law it is asked for. Laws are
summed, not sampled, so there is no false alarm.
"""

import itertools
import math
from collections import Counter
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from scipy.special import log_softmax

from dpwidth.algorithms import calibration, certificate, covering_box, covering_slab, sampling
from dpwidth.algorithms.count import Count, rough_count, too_few
from dpwidth.core.randomness import Randomness
from dpwidth.geometry.bands import Band, outside_any
from dpwidth.points.passes import shares
from dpwidth.points.passes.extremes import every_row
from dpwidth.terms.parameters import Parameters
from dpwidth.terms.ratios import ratio_for, scale_for

from support import twins
from support.laws import exp_below
from support.worlds import World

LINE = World((1, 4, 1), people=2)
MIDDLE = Band((1,), -1, 0)
OUTSIDE = partial(outside_any, [MIDDLE])
BOTH = pytest.mark.parametrize("adjacency", ["replace", "add-remove"])


class Noting(Randomness):
    """Chooses these indices and gives this noise, and notes each law that it is asked for."""

    def __init__(self, *choices, noise=0):
        self.choices, self.noise, self.laws = iter(choices), noise, []

    def choose(self, penalties, scale):
        self.laws.append(tuple(log_softmax(-penalties / scale)))
        return next(self.choices, 0)

    def laplace(self, ratio):
        self.laws.append(ratio)
        return self.noise

    def laplaces(self, count, scale):
        self.laws.append(scale)
        return np.full(count, self.noise)


def choice_losses(step, adjacency, *choices):
    """For each choice that `step` makes, the largest change in a log-probability."""
    laws = {}
    for data in LINE.data_sets():
        source = Noting(*choices)
        step(LINE.points(data), source)
        laws[data] = source.laws
    return [
        max(
            abs(np.subtract(a, b)).max()
            for a, b in LINE.neighbours(dict(zip(laws, each, strict=True)), adjacency)
        )
        for each in zip(*laws.values(), strict=True)
    ]


def halve_noise(monkeypatch, module):
    monkeypatch.setattr(module, "scale_for", lambda loss, shift: scale_for(2 * loss, shift))
    monkeypatch.setattr(module, "ratio_for", lambda loss: ratio_for(2 * loss), raising=False)


def worst_choice(choose, adjacency, coverage):
    """The loss of `choose` over three shapes, for every way that whole people can lie in them."""
    parameters = Parameters.checked(1, coverage=coverage, adjacency=adjacency)
    nested = choose is calibration.calibrate
    people = [p for p in itertools.product((0, 1), repeat=3) if not nested or p == tuple(sorted(p))]
    worst = 0
    for size in (0, 3, 12):
        for crowd, prior in itertools.product(people, (None, np.array([0.0, 4, 9]))):

            def law(*others, crowd=crowd, size=size, prior=prior):
                held = shares.UNITS * sum(map(np.array, others), size * np.array(crowd))
                everyone, source = shares.UNITS * (size + len(others)), Noting()
                surpluses = calibration.surplus(held, everyone, parameters.coverage)
                choose(surpluses, parameters, source, prior)
                return np.array(source.laws[0])

            joined = [law(person) for person in people]
            others = [law()] if adjacency == "add-remove" else [law(), *joined]
            worst = max(worst, *(abs(a - b).max() for a in joined for b in others))
    return worst


@BOTH
@pytest.mark.parametrize("coverage", [0.5, 0.95])
@pytest.mark.parametrize("choose", [calibration.calibrate, calibration.choose_ample])
def test_a_choice_among_shapes_spends_at_most_epsilon(choose, coverage, adjacency):
    assert 0.2 < worst_choice(choose, adjacency, coverage) <= 1 + 1e-12


@pytest.mark.parametrize(
    ("choose", "adjacency"),
    [
        (calibration.calibrate, "replace"),
        (calibration.choose_ample, "replace"),
        (calibration.choose_ample, "add-remove"),
    ],
)
def test_halved_noise_in_a_choice_is_caught(choose, adjacency, monkeypatch):
    halve_noise(monkeypatch, calibration)
    assert worst_choice(choose, adjacency, 0.5) > 1.01


def interval_losses(adjacency):
    each = Parameters.checked(1, coverage=0.5, adjacency=adjacency)

    def step(points, source):
        covering_slab._interval(points, MIDDLE, Count(2, 0), each, each, source)

    return choice_losses(step, adjacency, 750)


@BOTH
def test_the_length_and_the_place_of_an_interval_each_spend_their_epsilon(adjacency, monkeypatch):
    length, place = interval_losses(adjacency)
    assert 0 < length <= 1 + 1e-12
    assert 0.5 < place <= 1 + 1e-12
    halve_noise(monkeypatch, calibration)
    assert interval_losses(adjacency)[1] > 1.01


def size_loss():
    parameters = Parameters.checked(1, coverage=0.5)
    [loss] = choice_losses(
        lambda points, source: covering_box._sized(points, [MIDDLE], parameters, source), "replace"
    )
    return loss


def test_the_size_of_a_box_spends_at_most_epsilon():
    assert 0.2 < size_loss() <= 1 + 1e-12


def test_counting_rows_in_place_of_people_is_caught(monkeypatch):
    def by_rows(points, bin_of, bins):
        return 3 * shares.UNITS * np.bincount(bin_of(points.blocks[0]), minlength=bins)

    monkeypatch.setattr(covering_box, "units_by_bin", by_rows)
    assert size_loss() > 1.01


def outside_odds():
    parameters, values, ratios = Parameters.checked(1), {}, set()
    for data in LINE.data_sets():
        source = Noting()
        values[data] = certificate.certify_outside(LINE.points(data), OUTSIDE, parameters, source)
        ratios.update(source.laws)
        out = sum(any(not -1 <= x <= 0 for (x,) in rows) for rows in data)
        assert values[data] == out + certificate.margin(parameters)
    [ratio] = ratios
    return ratio ** -max(a - b for a, b in LINE.neighbours(values))


def share_loss():
    """With noise that is far below 0, the released share shows the surplus itself."""
    parameters, values, scales = Parameters.checked(1, coverage=0.95), {}, set()
    for data in LINE.data_sets():
        source = Noting(noise=-9 * shares.UNITS)
        share = certificate.certify_share(
            LINE.points(data), OUTSIDE, Count(1000, 0), parameters, source
        )
        values[data] = round(share * 1000 * shares.UNITS)
        scales.update(source.laws)
    [scale] = scales
    return Fraction(max(a - b for a, b in LINE.neighbours(values)), scale)


def test_the_certificates_spend_epsilon_and_more_with_half_the_noise(monkeypatch):
    assert 2.7 < outside_odds() <= exp_below(1)
    assert share_loss() == 1
    halve_noise(monkeypatch, certificate)
    assert outside_odds() > 3
    assert share_loss() == 2


def test_too_few_is_a_threshold_on_a_count_with_all_its_noise():
    parameters = Parameters.checked(0.03)
    for data, noise in itertools.product(LINE.data_sets(), (4, 5)):
        source = Noting(noise=noise)
        people = rough_count(LINE.points(data), parameters, source)
        assert people == len(data) + noise
        assert too_few(people, 3, 0) == (people <= 6)
        assert 1.03 < 1 / source.laws[0] <= exp_below(parameters.epsilon)


@pytest.mark.parametrize(("epsilon", "beta"), [(0.1, 0.0005), (0.15, 0.0005), (2, 0.2)])
def test_a_certificate_adds_the_least_margin_that_holds(epsilon, beta):
    parameters = Parameters.checked(epsilon, beta=beta)
    ratio, margin = ratio_for(parameters.epsilon), certificate.margin(parameters)
    tail = ratio ** (margin + 1) / (1 + ratio)
    assert tail <= parameters.beta < tail / ratio


def test_a_share_is_overstated_only_by_noise_beyond_beta():
    """Two people, of whom one is inside. The count is exact."""
    parameters, data = Parameters.checked(20, beta=0.01, coverage=0.9), (((0,),), ((2,),))

    def share(noise):
        source = Noting(noise=noise)
        found = certificate.certify_share(
            LINE.points(data), OUTSIDE, Count(2, 0), parameters, source
        )
        return found, source.laws[0]

    scale = share(0)[1]
    rare = math.ceil(scale * math.log(1 / (2 * 0.01)))
    assert 0.49 < share(rare)[0] <= 0.5 + 1e-5


class Drawing(Randomness):
    """Draws the people at these places, and these rows of theirs."""

    def __init__(self, places, rows):
        self.places, self.rows, self.asked = places, rows, None

    def heads(self, count, chance):
        self.asked = count, chance
        return np.array(self.places, np.int64)

    def below_each(self, bounds):
        self.sizes = bounds.tolist()
        return np.array(self.rows, np.int64)


def sample_law(plan, data):
    """The chance of each sample, as a sorted tuple of its rows."""
    law, points = Counter(), LINE.points(data)
    for heads in itertools.product((False, True), repeat=len(data)):
        places = np.flatnonzero(heads).tolist()
        chance = math.prod(plan.chance if head else 1 - plan.chance for head in heads)
        for rows in itertools.product(*(range(len(data[place])) for place in places)):
            source = Drawing(places, rows)
            sample = plan.draw(points, source)
            assert (source.asked, sample.by_person) == ((len(data), plan.chance), False)
            drawn = tuple(sorted(every_row(sample).points.ravel().tolist()))
            law[drawn] += chance / math.prod(source.sizes)
    assert law.total() == 1
    return law


def test_a_whole_sample_has_all_the_rows_of_those_drawn_and_no_others():
    person = np.random.default_rng(0).integers(0, 9, 40)
    points = twins.on_grid(twins.small_grid(1, 80, 1), range(40), person, blocks=3)
    plan, source = sampling.Sampling(Fraction(1, 3), Fraction(1)), Drawing([0, 4, 8], None)
    kept = every_row(plan.draw_whole(points, source))
    drawn = np.array(list(dict.fromkeys(person)))[[0, 4, 8]]
    assert source.asked == (9, plan.chance)
    assert kept.points.ravel().tolist() == np.flatnonzero(np.isin(person, drawn)).tolist()
    assert np.array_equal(kept.person, person[kept.points.ravel()])


def sampled_loss():
    """The loss of the most telling step on a sample: whether it holds a given point."""
    plan = sampling.Sampling.of(1, 5, Fraction(1, 2))
    low, high = 1 / (1 + math.exp(plan.epsilon)), 1 / (1 + math.exp(-plan.epsilon))
    yes = {
        data: sum(p * (high if 2 in rows else low) for rows, p in sample_law(plan, data).items())
        for data in LINE.data_sets()
    }
    return max(math.log(max(a / b, (1 - a) / (1 - b))) for a, b in LINE.neighbours(yes))


def test_a_sample_brings_the_loss_down_to_its_cost():
    assert 0.499 < sampled_loss() <= 0.5


def test_halved_noise_on_a_sample_is_caught(monkeypatch):
    amplified = sampling.amplified
    monkeypatch.setattr(sampling, "amplified", lambda *terms: 2 * amplified(*terms))
    assert sampled_loss() > 0.6


@pytest.mark.parametrize("cost", [Fraction(1, 1000), Fraction(1, 3), Fraction(5)])
@pytest.mark.parametrize("chance", [Fraction(1), Fraction(1, 2), Fraction(1, 2**32)])
def test_amplification_is_never_overstated(cost, chance):
    true = math.log1p(math.expm1(cost) / chance)
    assert true - 1e-8 < sampling.amplified(cost, chance) <= true * (1 + 1e-15)
