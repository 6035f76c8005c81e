"""A release by several columns, by period or by range: its keys and its saved form."""

import json
import pickle
from dataclasses import replace
from pathlib import Path

import pytest
import shapely

import dpwidth
from dpwidth.releases import from_dict
from dpwidth.terms.by import checked_grouping
from dpwidth.terms.cuts import Cut
from dpwidth.terms.periods import Period

OLD = dpwidth.load(Path(__file__).parents[1] / "fixtures" / "format2-groups.json")
MONTHS = Period("date", "month", "2024-01", "2024-03", "dmy")


def released(by, groups=None):
    grouping, _ = checked_grouping(by, groups)
    members = tuple(OLD.members[0]._replace(name=name) for name in grouping.names)
    return replace(OLD, by=grouping.by, members=members)


def test_keys_are_the_product_with_the_last_column_fastest():
    found = released(["sex", MONTHS], {"sex": ["f", None]})
    months = ("2024-01", "2024-02", "2024-03")
    assert list(found) == [(sex, month) for sex in ("f", None) for month in months]
    assert (found.by_columns, found.lists) == (("sex", "date"), (("f", None), months))
    assert found.periods == {"date": MONTHS}
    assert ("f", "2024-02") in found
    assert "f" not in found


def test_one_column_has_plain_keys_and_stays_in_the_older_format():
    assert OLD.labels == tuple((name,) for name in OLD)
    assert released("sex", ["f"]).to_dict()["format_version"] == OLD._saved_format == 2
    assert list(released(MONTHS)) == ["2024-01", "2024-02", "2024-03"]


@pytest.mark.parametrize(
    ("by", "groups"),
    [(MONTHS, None), (["a"], {"a": [1]}), (["a", Cut("age", [18]), MONTHS], {"a": [1.5, "x"]})],
)
def test_it_is_saved_and_pickled_whole(by, groups):
    found = released(by, groups)
    assert found.to_dict()["format_version"] == 3
    for copy in (from_dict(json.loads(found.to_json())), pickle.loads(pickle.dumps(found))):
        assert (copy, copy.by, list(copy)) == (found, found.by, list(found))


def test_columns_without_names_get_some_and_leave_no_rows_in_the_release():
    found = released([Period(["2031-07-09"], "year", 2024, 2024), Cut([77], [1]), Cut([77], [2])])
    assert found.by_columns == ("year", "group", "group_2")
    assert [column["column"] for column in found.to_dict()["by"]] == [None] * 3


@pytest.mark.parametrize(
    "edit",
    [
        lambda saved: saved["members"].pop(),
        lambda saved: saved["members"].reverse(),
        lambda saved: saved["by"].pop(),
        lambda saved: saved["by"][1].update(unit="fortnight"),
        lambda saved: saved["by"][1].update(column=[1]),
        lambda saved: saved["members"][0].update(name="f"),
    ],
)
def test_an_edited_file_is_refused(edit):
    saved = released(["sex", MONTHS], {"sex": ["f", "m"]}).to_dict()
    edit(saved)
    with pytest.raises(ValueError, match=r"group|damaged|period"):
        from_dict(saved)


def test_the_districts_of_all_groups_are_saved_once():
    terms = {"by": Cut([1, 3], [2]), "districts": [shapely.box(0, 0, 1, 1)], "seed": 1}
    found = dpwidth.by_group(dpwidth.choropleth, [[0.5, 0.5]] * 2, [(0, 1)] * 2, 1, **terms)
    assert found.to_json().count('"districts"') == 1
    assert from_dict(json.loads(found.to_json())) == found
