"""What the report says. test_browser.py tests how it behaves."""

import hashlib
import html
import importlib.util
import math
import re
from dataclasses import replace
from pathlib import Path

import pytest

import dpwidth
from dpwidth.present import report
from dpwidth.present.report.meaning import Meaning

from support.written import box_at, grouped, releases


@pytest.fixture(autouse=True)
def no_drawing(monkeypatch):
    monkeypatch.setattr(report, "_picture", lambda *_: "AAAA")


def text(page):
    body = re.sub(r"<style>.*?</style>", "", page, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


def said(release, **options):
    return text(report.page(release, **options))


@pytest.mark.parametrize("kind", releases(2))
def test_every_kind_has_its_findings_promises_terms_and_approval(kind, tmp_path):
    release = releases(2)[kind]
    words = said(release)
    for line in release.summary().splitlines():
        if line.startswith(("Found: ", "  ")):
            assert line.removeprefix("Found:").strip(" -;.").lower() in words.lower()
    assert "ε = 0.7 for each person" in words
    assert "a: -5 to 5" in words
    assert f"dpwidth {dpwidth.__version__}" in words
    assert hasattr(dpwidth, re.search(r"What was released dpwidth (\w+)", words)[1])
    release.save(tmp_path / "a.json")
    assert hashlib.sha256((tmp_path / "a.json").read_bytes()).hexdigest() in words
    assert "NOT PRIVATE" not in words
    assert "All releases together" not in words


@pytest.mark.parametrize("epsilon", [0.001, 0.1, 0.7, 1, 3, 20])
def test_figures_are_close_and_never_rounded_in_the_releases_favour(epsilon):
    meaning, factor = Meaning(epsilon, "replace"), math.exp(epsilon)
    assert factor <= float(meaning.factor.replace(",", "")) <= factor + (factor - 1) / 10
    for before, after in meaning.beliefs:
        odds = factor * float(before[:-1]) / (100 - float(before[:-1]))
        assert 0 <= float(after[:-1]) - 100 * odds / (1 + odds) < 0.1


def test_each_adjacency_and_unit_is_explained_as_what_it_is():
    plain = said(releases(2, epsilon=1.0)["box"])
    assert "one person is added, removed or replaced" in plain
    assert "2.8 times" in plain
    assert "50% 73.2% This" in plain
    other = said(releases(2, epsilon=1.0, adjacency="add-remove", by_person=False)["box"])
    assert "one row is added or removed." in other
    assert "ε is 2 and the factor is 7.4" in other
    assert "50% 73.2% 88.1%" in other
    assert "Someone with ten rows" in other


@pytest.mark.parametrize(("epsilon", "warning"), [(5.0, "weak"), (1e6, "next to no")])
def test_a_large_epsilon_is_called_what_it_is(epsilon, warning):
    assert f"is {warning} protection" in said(releases(2, epsilon=epsilon)["box"])
    assert " protection." not in said(releases(2)["box"]).split("What was found")[0]


def test_a_seeded_report_claims_nothing_and_cannot_be_signed():
    words = said(releases(2, seeded=True)["box"])
    assert words.startswith("NOT PRIVATE")
    assert "Signature" not in words
    assert "contains no one" not in words


def test_too_few_people_gives_no_finding():
    release = releases(2, too_few=True)["box"]
    for words in (said(release), text(release._repr_html_())):
        assert "Too few people." in words
        assert "box of" not in words


def test_scale_coverage_and_projection_are_stated():
    words = said(releases(2, units=(2, 0.5), coverage=0.95, min_coverage=0.9321)["box"])
    for part in ("coverage 0.95", "scale a: 2 b: 0.5", "at least 93.2%", "in units of 2 in a"):
        assert part in words
    assert "EPSG:3035" in said(box_at(12, 42, [(0, 30), (30, 50)], crs="EPSG:3035"))


def test_groups_each_have_a_row_and_the_whole_has_one_epsilon():
    words = said(grouped(["x", "y"], releases(2)["box"], few=["y"]))
    assert "x about 900 people (±20) A box of" in words
    assert "y about 900 people (±20) Too few" in words
    assert set(re.findall(r"ε = ([\d.]*\d)", words)) == {"0.7"}


def test_a_total_for_add_remove_also_bounds_what_is_learnt_of_a_value():
    budget = dpwidth.Budget(1, adjacency="add-remove")
    with budget.charge(1, "slab", adjacency="add-remove"):
        pass
    words = said(releases(2)["box"], budget=budget)
    assert "73.2% sure of presence, and 88.1% sure of a place or value" in words
    assert "only if every one of those releases protected this same unit" in words


def test_the_total_is_stated_if_asked_and_nothing_is_charged():
    budget = dpwidth.Budget(3)
    with budget.charge(2, "slab"):
        pass
    words = said(releases(2)["box"], budget=budget)
    assert "ε = 2 in all , of a limit of 3" in words
    assert budget.spent == 2
    assert "ε = 0 in all" in said(releases(2)["box"], budget=dpwidth.Budget(1))
    with pytest.raises(TypeError, match="budget must be"):
        report.page(releases(2)["box"], budget="study.ledger")


@pytest.mark.parametrize(
    ("name", "total", "about"),
    [
        ("format1-rows", "1.5 in all , of a limit of 10. For one row", "ten rows"),
        ("format1-ids", "1.5 in all , of a limit of 10. For one person", "unit is one id"),
        ("format1-mixed", "3.5 in all , of a limit of 10. For one row", "for one row only"),
        ("format2-mixed", "3.5 in all , of a limit of 10. For one row", "charges of 0.5"),
        ("format1-unknown", "1.5 in all", "No unit was recorded for charges of 1.5"),
    ],
)
def test_the_total_is_for_the_budgets_unit_whatever_the_releases_is(name, total, about):
    ledger = dpwidth.Ledger(Path(__file__).parents[1] / "fixtures" / f"{name}.ledger")
    for by_person in (True, False):
        words = said(releases(2, by_person=by_person)["box"], budget=ledger)
        section = words.partition("All releases together")[2].partition("What is not covered")[0]
        assert total in section
        assert about in section


def test_the_id_column_the_filters_columns_and_the_version_are_shown_as_text():
    box = releases(2, person="<b>", where=("ward", "<i>"), version="0.1.9")["box"]
    for part in ("the same “<b>”", "where ward <i>", "made the release dpwidth 0.1.9"):
        assert part in said(box)
    assert "where none" in said(replace(box, where=()))
    assert "where not recorded" in said(releases(2)["box"])


def test_a_notebook_gets_a_fragment_that_escapes(monkeypatch):
    release = replace(grouped(["<i>"], releases(2, names=["<b>", "$x$"])["slab"]), seeded=True)
    shown = release._repr_html_()
    assert "<img" in shown
    assert "NOT PRIVATE" in shown
    assert "&lt;b&gt;" in shown
    assert not re.search("<(b|i|html|body)>", shown)
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    assert "<img" not in release._repr_html_()
