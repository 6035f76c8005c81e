"""One value in several spellings: no opt-out fails, and no group or person splits, in silence."""

import dask.dataframe as dd
import duckdb
import pandas as pd
import pytest

import dpwidth
from dpwidth.readers.containers import take_in
from dpwidth.readers.files import Reading
from dpwidth.readers.frames import read_ids
from dpwidth.readers.listing import Listing, placed
from dpwidth.readers.where import Condition
from dpwidth.terms.bounds import Domain
from dpwidth.terms.grouping import Grouping


@pytest.fixture(params=["csv", "parquet", "jsonl"])
def saved(request, tmp_path):
    def saved(cells):
        path, table = tmp_path / f"a.{request.param}", pd.DataFrame({"k": cells})
        table.insert(0, "x", range(len(cells)))
        if request.param == "jsonl":
            table.to_json(path, orient="records", lines=True)
        else:
            getattr(table, f"to_{request.param}")(path, index=False)
        return str(path)

    return saved


def kept(path, *conditions, person="row"):
    reading = Reading(path, ["x"], person, where=[*map(Condition.parsed, conditions)])
    return [x for batch in reading.batches() for x in batch.columns[0].tolist()]


def groups(path, names, *, told=True, where=()):
    listing = Listing(Grouping(("k",), (tuple(names),)), in_file=True)
    conditions, values = [*map(Condition.parsed, where)], listing.values if told else {}
    reading = Reading(path, ["x"], "row", where=conditions, labels=["k"], groups=values)
    found = [place for b in placed(reading.batches(), listing) for place in b.group.tolist()]
    listing.refuse_misreading()
    return found


def test_an_unwanted_number_is_left_out_in_every_spelling(saved):
    path = saved(["0.5", "0.50", ".5", "1", "99.0", "99"])
    assert kept(path, "k!=0.5", "k!=99") == kept(path, "k!=0.500", "k!=099") == [3]
    assert kept(path, "k=0.50") == [1]


def test_one_exact_cell_does_not_let_others_escape_by_their_case(saved):
    path = saved(["no", "No", "yes"])
    with pytest.raises(ValueError, match=r"leaves out 'no'.*some have 'No'"):
        kept(path, "k!=no")
    assert kept(path, "k!=no", "k!=No") == kept(path, "k!=no", "k=yes") == [2]
    assert kept(path, "k!=no", person="k") == [1, 2]


def test_one_exact_cell_does_not_let_a_respelled_group_be_dropped(saved):
    path = saved(["7", "7.0", "1.1", "1.10"])
    with pytest.raises(ValueError, match=r"'7' is also written another way.*'7.0'"):
        groups(path, ["7"])
    assert groups(path, ["7", "7.0", "1.1"]) == [0, 1, 2, -1]


@pytest.mark.parametrize("more", [0, 300])
def test_telling_the_reader_the_groups_changes_no_row(saved, more):
    cells = ["a", " a", "b", "it's", "Zoe\u0308", "Zoë", "NA", "", None, "1.10", "1.1", "g299", "A"]
    names = ["a", "it's", "Zoë", "NA", "", "1.10", *(f"g{i}" for i in range(more))]
    right = [0, 0, -1, 1, 2, 2, 3, 4, 4, 5, -1, 305 if more else -1, -1]
    path = saved(cells)
    assert groups(path, names) == groups(path, names, told=False) == right
    assert groups(path, names, where=["k!=b"]) == right[:2] + right[3:]
    with pytest.raises(ValueError, match="some have 'b'"):
        groups(path, [*names, "B"])


def test_fractions_that_are_stored_as_numbers(tmp_path):
    rows = "SELECT range AS x, ([0.5, 1.25, NULL, 2])[1 + range % 4]::FLOAT AS k FROM range(8)"
    duckdb.sql(rows).write_parquet(path := str(tmp_path / "a.parquet"))
    assert kept(path, "k!=0.5", "k!=") == [1, 3, 5, 7]


@pytest.mark.parametrize("kind", [object, "str"])
def test_dotted_codes_are_ids_unless_a_loader_could_make_other_people_of_them(kind):
    def people(ids):
        return pd.factorize(read_ids(None, pd.Series(ids, dtype=kind), len(ids)).keys)[0].tolist()

    assert people(["1.234", "250.001", "E11.9", "1.234", "7,1", "12"]) == [0, 1, 2, 0, 3, 4]
    assert people(["1.234.567", "1.234.568", "10.100.100.100", "7"]) == [0, 1, 2, 3]
    for pair in (
        ["1.234.567", "1234567"],
        ["1.234", "1234"],
        ["1.234", "1234.0"],
        ["7,1", "7.1"],
        ["1.230", "1.23"],
    ):
        with pytest.raises(ValueError, match="could split a person"):
            people(["a", *pair])


def test_on_dask_another_partition_could_hold_the_other_spelling():
    table = pd.DataFrame({"x": 0.5, "who": ["1.234", "1234"]})
    with pytest.raises(ValueError, match="could split a person"):
        dpwidth.width(dd.from_pandas(table, npartitions=2), {"x": (0, 1)}, 1, person="who")


def test_a_filter_by_a_column_that_dask_cast_is_refused(tmp_path):
    def rows(frame):
        return take_in(frame, Domain.checked({"x": (0, 1)}), "row").points.rows

    (tmp_path / "a.csv").write_text("x,consent\n0,True\n0,False\n")
    (tmp_path / "b.csv").write_text("x,consent\n1,False\n1,False\n1,unknown\n")
    frame = dd.read_csv(tmp_path / "*.csv")
    assert rows(frame) == 5
    for chosen in (frame[frame.consent], frame[~frame.consent]):
        with pytest.raises(ValueError, match="filtered by 'consent'"):
            rows(chosen)
    stated = dd.read_csv(tmp_path / "*.csv", dtype={"consent": "boolean"}, na_values="unknown")
    assert rows(stated[stated.consent]) == 1
