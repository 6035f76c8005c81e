"""The audit tells a leak from a private release, and a broken promise from a kept one."""

import importlib
import pickle
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import dpwidth
from dpwidth.algorithms import width
from dpwidth.core.queries import above_threshold
from dpwidth.terms.ratios import ratio_for

with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(Path(__file__).parents[2])
    accuracy, game, pairs, privacy, promises, rounds = (
        importlib.import_module(f"benchmarks.audit.{name}")
        for name in ("accuracy", "game", "pairs", "privacy", "promises", "rounds")
    )


def loss_of_a_count(spent, runs, seed=0, margin=0):
    """A count of 7 or 8 people with Laplace noise, beside a number that tells nothing."""
    rng = np.random.default_rng(seed)
    coins = rng.integers(2, size=runs)
    counts = 7 + coins + margin + rng.laplace(scale=1 / spent, size=runs)
    clues = [[[game.Clue(x, 7, 8, margin > 0), game.Clue(rng.random(), 0, 1)]] for x in counts]
    return game.play(coins, clues).loss


@pytest.mark.parametrize("margin", [0, 30])
@pytest.mark.parametrize("spent", [1, 2])
def test_the_game_finds_most_of_a_counts_loss_and_no_more(spent, margin):
    assert 0.75 * spent < loss_of_a_count(spent, 4000, margin=margin) <= spent


def test_a_private_count_is_seldom_refuted():
    """At a true rate of 1 in 100, over 5 of 100 has a chance under 1 in 1,000."""
    assert sum(loss_of_a_count(1, 200, seed) > 1 for seed in range(100)) <= 5


def test_the_rule_learns_nothing_from_the_runs_that_score_it():
    """With a clue for each run, a rule fitted to all of them would guess them all."""
    coins = np.random.default_rng(0).integers(2, size=100)
    clues = [[[game.Clue(seen, 0, 1) for seen in (1 + own) / 2]] for own in np.eye(100)]
    assert game.play(coins, clues).loss == 0


def test_a_width_passes_and_with_a_quarter_of_its_noise_is_refuted(monkeypatch):
    [line] = [replace(x, runs=150) for x in privacy.LINES if x.name == "width, add-remove"]
    assert list(line.faults(line.counts(0))) == []
    for module in (above_threshold, width):
        monkeypatch.setattr(module, "ratio_for", lambda loss: ratio_for(4 * loss))
    assert "refuted" in next(line.faults(line.counts(0)))


def test_a_line_that_guesses_by_chance_fails():
    counts = Counter({"claim right": 55, "control right": 55})
    counts.update({"claim guesses": 100, "control guesses": 100})
    assert list(privacy.LINES[0].faults(counts)) == ["no loss is seen", "the control is missed"]


POINTS = np.random.default_rng(0).uniform(size=(2000, 2)) * [1, 0.1]


@pytest.mark.parametrize(
    ("call", "keywords", "lie", "promise"),
    [
        (dpwidth.width, {}, {"width": 0.11}, promises.SIZE),
        (dpwidth.diameter, {}, {"diameter": 0.5}, promises.OUTSIDE),
        (dpwidth.slab, {"coverage": 0.9}, {"max_outside": 0}, promises.OUTSIDE),
        (dpwidth.box, {"coverage": 0.5}, {"coverage": 0.9, "min_coverage": 0.6}, promises.SHARE),
        (dpwidth.heatmap, {}, {"count": 2100}, promises.COUNT),
    ],
)
def test_a_false_promise_is_found_and_no_true_one_is_blamed(call, keywords, lie, promise):
    found, truth = call(POINTS, [(0, 1)] * 2, 1, seed=1, **keywords), pairs.Table(POINTS)

    def broken(release):
        checked = promises.broken(release, promises.Truth(truth), np.random.default_rng(0))
        return [each for each in promises.PROMISES if checked.get(each)]

    assert (broken(found), broken(replace(found, **lie))) == ([], [promise])


def test_the_best_interval_holds_whole_people():
    table = pairs.Table(np.array([[0], [1], [0.5], [3], [3], [9]]), np.array([0, 0, 1, 2, 3, 3]))
    outside = [promises.Truth(table).fewest_outside(length) for length in (0, 1, 3, 8.9, 9)]
    assert outside == [3, 2, 1, 1, 0]


@pytest.mark.parametrize(("broke", "refuted"), [(0, False), (110, False), (140, True)])
def test_accuracy_is_refuted_only_by_clearly_more_failures_than_beta(broke, refuted):
    counts = Counter({accuracy.ANY: 1000, f"broken {accuracy.ANY}": broke})
    assert bool(list(accuracy.LINES[0].faults(counts))) == refuted


def test_kept_rounds_are_added_up_and_not_run_again(tmp_path):
    line, kept = privacy.LINES[0], tmp_path / "kept.jsonl"
    kept.write_text("".join(f'["{line.name}", {n}, {{"runs": {10**n}}}]\n' for n in range(3)))
    assert rounds.totals([line], 2, keep=kept) == {line: {"runs": 11}}


def test_every_line_can_be_sent_to_another_process():
    lines = [*privacy.LINES, *accuracy.LINES]
    assert [each.name for each in pickle.loads(pickle.dumps(lines))] == [x.name for x in lines]
