"""A cell's number and a person's key, which depend on that cell alone."""

import pytest

NUMBERS = {
    " +1e3 ": 1000,
    "0.1": 0.1,
    "1,5": 1.5,
    "0,125": 0.125,
    "1234,567": 1234.567,
    "−2.5": -2.5,
    "(2.5)": -2.5,
    "2.5-": -2.5,
    "１２.５": 12.5,
    "1,234.5": 1234.5,
    "1.234,5": 1234.5,
    "1,234,567": 1234567,
    "12,34,567.5": 1234567.5,
    "1\u202f234,5": 1234.5,
    "1'234.5": 1234.5,
    "-$1,234.50": -1234.5,
    "12,5 €": 12.5,
    "45.5°": 45.5,
    "45.5° S": None,
    "12%": None,
    "1 2": None,
    "1,2,3": None,
    "1.2.2024": None,
    "2024-01-02": None,
    "(-1)": None,
    "<5": None,
    "NA": None,
}


@pytest.mark.parametrize("delimiter", ",;\t")
def test_numbers_as_people_write_them(save, rows, delimiter):
    text = f"x{delimiter}y\n" + "".join(f'"{cell}"{delimiter}0\n' for cell in NUMBERS)
    assert dict(zip(NUMBERS, (x for x, _ in rows(save(text))), strict=True)) == NUMBERS


@pytest.mark.parametrize(
    ("decimal", "values"), [(".", [1234, 1.234, None, 1.5]), (",", [1.234, 1234, 1.5, None])]
)
def test_a_stated_mark_is_the_only_one(save, rows, decimal, values):
    path = save("x;y\n1,234;0\n1.234;0\n1,5;0\n1.5;0\n")
    assert [x for x, _ in rows(path, decimal=decimal)] == values


@pytest.mark.parametrize(
    ("delimiter", "cell", "other", "accepted"),
    [
        (",", "1.234", "7", True),
        (",", "1,234", "7", False),
        (",", "1,234", "1,5", False),
        (";", "1,234", "7", True),
        (";", "1,234", "1.5", False),
        (";", "1.234", "7", False),
        (";", "1.234", "1.5", True),
        (";", "1.234", "1,5", False),
        ("\t", "1.234", "7", True),
        ("\t", "1.234", "1,5", False),
        ("\t", "1.234", "1.234.567", False),
        ("\t", "1,234", "7", False),
        ("\t", "1,234", "1,5", True),
        ("\t", "1,234", "1,234,567", False),
    ],
)
def test_other_rows_may_stop_a_run_but_never_change_a_value(
    save, rows, refusal, delimiter, cell, other, accepted
):
    path = save(f'x{delimiter}y\n"{cell}"{delimiter}0\n"{other}"{delimiter}0\n')
    if accepted:
        assert rows(path)[0][0] == 1.234
    else:
        assert f"'{cell}' in column 'x' is ambiguous: give --decimal" in refusal(path)


def test_ids_keep_their_case_and_all_their_digits(save, keys):
    ids = ["7", "07a", "7.5", "ann", "Ann", "9007199254740993", "9007199254740992"]
    together = keys(save("x,id\n" + "".join(f"1,{cell}\n" for cell in ids)))
    assert len(set(together)) == len(ids)
    assert together[:2] == [keys(save(f"x,id\n1,{cell}\n"))[0] for cell in ids[:2]]


def test_what_the_eye_cannot_see_does_not_split_a_person(save, keys):
    found = keys(save('x,id\n1,7\n1, 7\u00a0\n1,"7"\n1,Zo\u00eb\n1,Zoe\u0308\n'))
    assert found[0] == found[1] == found[2] != found[3] == found[4]


def test_absent_ids(save, keys):
    found = keys(save("x,id\n1,\n1, \n1,NA\n1, NULL\n1\n1,Na\n"))
    assert [key is None for key in found] == [True] * 5 + [False]


def test_many_ids_have_as_many_keys_over_several_batches(save, keys):
    count = 300_000
    assert len(set(keys(save("x,id\n" + "".join(f"1,u{i}\n" for i in range(count)))))) == count
