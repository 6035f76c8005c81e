"""JSON whose records lie under a key, or whose values are nested."""

import json

import pytest

from dpwidth.readers.files import Reading

RECORDS = [{"x": 1, "y": 2.5}, {"X": "3", "y": None}, None]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "whole",
    [
        {"data": RECORDS},
        {"count": 3, "errors": [], "links": [{"rel": "next"}], "result": {"records": RECORDS}},
    ],
)
def test_records_under_one_key_are_the_rows(whole, indent, save, rows):
    path = save(json.dumps(whole, indent=indent), "a.json")
    assert rows(path) == [[1, 2.5], [3, None], [None, None]]


def test_an_empty_list_has_no_rows_and_a_lone_record_is_one(save, rows):
    assert rows(save('{"count": 0, "data": []}', "a.json")) == []
    assert rows(save('{"x": 1, "y": 2, "tags": [{"a": 1}]}', "a.json")) == [[1, 2]]


@pytest.mark.parametrize(
    ("whole", "message"),
    [
        ({"a": RECORDS, "b": {"c": RECORDS}}, "both under 'a' and under 'b.c'"),
        ({"x": 1, "y": 2, "near": RECORDS}, "both at its top and under 'near'"),
        ({"data": [{"at": {"x": 1}, "n": 2}]}, "no column 'x', only 'at', 'n', 'at.x'"),
    ],
)
def test_what_is_unclear_is_refused(whole, message, save, refusal):
    assert message in refusal(save(json.dumps(whole), "a.json"))


def test_a_last_comma_that_hides_the_records_is_named(save, refusal):
    assert "not strict JSON in line 2" in refusal(save('{"data": [\n{"x": 1, "y": 2},]}', "a.json"))


def test_a_dotted_name_is_a_key_or_else_a_path_in_each_record(save, rows):
    records = [
        {"at": {"lat": 1, "pair": [2, 3]}},
        {"AT": {"Lat": 4}, "at.pair": [5, 6]},
        {"at.lat": 7, "at": {"lat": 0, "pair": {"1": 8}}},
        {"at": "nowhere"},
    ]
    expected = [[1, 3], [4, 6], [7, 8], [None, None]]
    for whole in (records, {"hits": records}):
        assert rows(save(json.dumps(whole), "a.json"), ["at.lat", "at.pair.1"]) == expected


def test_one_key_named_file_does_not_take_the_others_ids(save):
    path = save('{"x": 1}\n{"x": 2, "file": "a"}', "a.jsonl")
    with pytest.raises(ValueError, match="give the key to all, or to none"):
        list(Reading(str(path), ["x"], "file").batches())
