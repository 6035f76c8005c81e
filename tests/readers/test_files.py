"""--where, further columns, and people who are known by their file or folder."""

import numpy as np
import pandas as pd
import pytest

from dpwidth.readers.files import Reading
from dpwidth.readers.tables import ReadOptions
from dpwidth.readers.where import Condition

FRAME = pd.DataFrame(
    {
        "x": [0.0, 1.0, 2.0, 99.0],
        "visible": [True, False, True, True],
        "code": [1.0, 99.0, None, 7.0],
        "kind": ["fox", "Fox", " owl ", "a=b"],
    }
)
WRITERS = {
    "csv": FRAME.to_csv,
    "parquet": FRAME.to_parquet,
    "jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "xlsx": FRAME.to_excel,
    "npy": lambda path: np.save(path, FRAME.to_records(column_dtypes={"kind": "U8"})),
}
KEPT = {
    ("visible=true",): [0, 2, 99],
    ("code!=99",): [0, 2, 99],
    ("code=",): [2],
    ("KIND=fox", "KIND=owl"): [0, 2],
    ("kind!=a=b", "visible!=FALSE", "code!="): [0],
    ("x!=99",): [0, 1, 2],
}


def xs(reading):
    return [x for batch in reading.batches() for x in batch.columns[0].tolist()]


def saved(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)


def people(source, person, **options):
    """Each person's values of x, by their key."""
    found = {}
    for batch in Reading(str(source), ["x"], person, ReadOptions(**options)).batches():
        assert not batch.ids.missing.any()
        for key, x in zip(batch.ids.keys.tolist(), batch.columns[0].tolist(), strict=True):
            found.setdefault(key, []).append(x)
    return found


@pytest.mark.parametrize("suffix", WRITERS)
def test_where_keeps_the_same_rows_in_every_format(tmp_path, suffix):
    WRITERS[suffix](path := tmp_path / f"t.{suffix}")
    for texts, kept in KEPT.items():
        assert (
            xs(Reading(str(path), ["x"], "row", where=[*map(Condition.parsed, texts)])) == kept
        ), texts


def test_labels_stay_with_their_rows(tmp_path):
    FRAME.to_csv(path := tmp_path / "t.csv")
    where = [Condition.parsed("visible=true")]
    [batch] = Reading(str(path), ["x"], "code", where=where, labels=["kind"]).batches()
    [kinds] = batch.labels
    assert kinds.texts.tolist() == ["fox", " owl ", "a=b"]
    assert batch.ids.missing.tolist() == [False, True, False]


@pytest.mark.parametrize("text", ["visible", "=1", "x>=1", "x<1", "x==1"])
def test_other_comparisons_are_refused(text):
    with pytest.raises(ValueError, match="COLUMN=VALUE or COLUMN!=VALUE"):
        Condition.parsed(text)


@pytest.mark.parametrize(("text", "cause"), [("x!=NA", "give a number"), ("kin=a", "mean 'kind'")])
def test_a_condition_that_cannot_be_judged_is_refused(tmp_path, text, cause):
    FRAME.to_csv(path := tmp_path / "t.csv")
    with pytest.raises(ValueError, match=cause):
        xs(Reading(str(path), ["x"], "row", where=[Condition.parsed(text)]))


def test_each_file_is_a_person_whatever_the_others_are(tmp_path):
    saved(tmp_path, {"a/7.csv": "x\n1\n2\n", "b/7.csv": "x\n3\n", "b/007.jsonl": '{"x": 4}'})
    before = people(tmp_path / "*/*", "file")
    assert sorted(before.values()) == [[1, 2], [3], [4]]
    saved(tmp_path, {"a/0.csv": "n;x\na;5\n", "a/1.csv": "x\n"})
    pd.DataFrame({"x": [6]}).to_parquet(tmp_path / "a/2.parquet")
    after = people(tmp_path / "*/*", "file")
    assert {key: after.pop(key) for key in before} == before
    assert sorted(after.values()) == [[5], [6]]


def test_a_person_is_the_first_folder_that_the_glob_leaves_open(tmp_path):
    names = ["ann/2023/a.csv", "ann/2024/a.csv", "bob/a.csv", "bob/b.csv"]
    saved(tmp_path, {name: f"x\n{x}\n" for x, name in enumerate(names)})
    assert [*people(tmp_path / "**/*.csv", "folder").values()] == [[0, 1], [2, 3]]
    with pytest.raises(ValueError, match="in no person's folder"):
        people(tmp_path / "bob/*.csv", "folder")


def test_a_column_of_that_name_comes_first_but_only_if_all_have_it(tmp_path):
    saved(tmp_path, {"a.csv": "x,File\n1,p\n2,q\n", "b.csv": "file,x\np,3\n"})
    assert [*people(tmp_path / "*.csv", "file").values()] == [[1, 3], [2]]
    saved(tmp_path, {"c.csv": "x\n4\n"})
    with pytest.raises(ValueError, match="some have none"):
        people(tmp_path / "*.csv", "file")


def test_a_column_that_is_refused_does_not_fall_back_on_files(tmp_path):
    saved(tmp_path, {"a.csv": "x,file,file\n1,p,q\n"})
    with pytest.raises(ValueError, match="share the name"):
        people(tmp_path / "*.csv", "file")


def test_an_unnamed_column_is_not_taken_for_the_file(tmp_path):
    saved(tmp_path, {"a.csv": "1,10\n2,20\n"})
    with pytest.raises(ValueError, match="--column x=NUMBER"):
        people(tmp_path / "*.csv", "file", header=False)
    assert [*people(tmp_path / "*.csv", "file", header=False, positions={"x": 1}).values()] == [
        [1, 2]
    ]


def test_geometries_take_no_point(tmp_path):
    saved(tmp_path, {"a.geojson": '{"type": "FeatureCollection", "features": []}'})
    options = ReadOptions(globe=((0.0, 9.0), (0.0, 9.0)), point="geometry")
    with pytest.raises(ValueError, match="need no --point"):
        xs(Reading(str(tmp_path / "a.geojson"), ["lon", "lat"], options=options))
