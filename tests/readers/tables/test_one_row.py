"""The ways in which one row of text could change how others are read, each with its result."""

import pytest

from dpwidth.readers.tables import text

BY_NUMBER = {"positions": {"x": 1, "y": 2}}


def table(notes, sign="\t", first=False):
    rows = [[str(n), str(n + 0.5), note] for n, note in enumerate(notes)]
    lines = [["x", "y", "note"], *rows]
    return "".join(sign.join(row[::-1] if first else row) + "\n" for row in lines)


def points(count):
    return [[n, n + 0.5] for n in range(count)]


@pytest.mark.parametrize("first", [False, True], ids=["note last", "note first"])
@pytest.mark.parametrize("sign", "\t,;")
@pytest.mark.parametrize(
    "notes",
    [["a", '"by the ditch', "b", "c", 'depth 5"', "d"], ["a", '"', '"', "b"], ["a", '"', "b", '"']],
    ids=["closed by an inch mark", "dittos", "dittos apart"],
)
def test_a_stray_quote_swallows_no_row(save, rows, refusal, notes, sign, first):
    path = save(table(notes, sign, first))
    assert "line 3" in refusal(path)
    assert "--no-quotes" in refusal(path)
    assert rows(path, quotes=False) == points(len(notes))


def test_rows_are_not_swallowed_across_blocks(save, refusal, monkeypatch):
    monkeypatch.setattr(text, "_BLOCK", 16)
    path = save(table([*"abc", '"d', *"efghijk", 'l"']))
    assert "line 5 swallows line 6" in refusal(path)


@pytest.mark.parametrize("first", [False, True], ids=["note last", "note first"])
@pytest.mark.parametrize(
    "note",
    ["one\ntwo", "12 High St,\nLeeds, LS1 4AP", "\nset off\n", "a\n\n7\nb", 'say ""a,\nb""', "\n"],
)
def test_honest_cells_of_several_lines_are_read(save, rows, note, first):
    assert rows(save(table([f'"{note}"', "a", f'"{note}"'], ",", first))) == points(3)


def test_a_cell_that_does_hold_rows_is_read_on_the_holders_word(save, rows, refusal):
    path = save(table(['"earlier fixes\n7,8,a\n9,10,b"', "a"], ","))
    assert "--trust-quotes" in refusal(path)
    assert rows(path, trust_quotes=True) == points(2)


def test_two_stray_quotes_do_not_turn_a_row_inside_out(save, rows, refusal):
    honest = '"\nnote\n",1,2\n'
    assert rows(save("n,x,y\n" + honest)) == [[1, 2]]
    assert "swallows" in refusal(save('n,x,y\na,b,"\n' + honest.replace("note\n", "") + 'c",d\n'))


@pytest.mark.parametrize("odd", ["NA,NA", "a,b", "5,6", ",", "#,"])
def test_rows_above_a_repeated_header_stay_whatever_one_holds(save, rows, odd):
    found = rows(save(f"x,y\n{odd}\n1,2\nx,y\n3,4\n"))
    assert found[-3:] == [[1, 2], [None, None], [3, 4]]


def test_rows_without_a_bare_number_stay_above_a_repeated_header(save, rows):
    assert rows(save("x,y\n$1,$2\nx,y\n3,4\n")) == [[1, 2], [None, None], [3, 4]]


@pytest.mark.parametrize("count", [1, 200, 100_000])
def test_a_second_header_in_another_order_stops_at_any_depth(save, refusal, count):
    path = save("x,y\n" + "1,2\n" * count + "Y,X\n4,3\n")
    assert f"lines 1 and {count + 2} both look like the header" in refusal(path)


def test_rows_above_the_first_header_are_not_taken_for_a_title(save, rows, refusal):
    path = save("1,2\nx,y\n3,4\n")
    assert "--skip 1" in refusal(path)
    assert rows(path, skip=1) == [[3, 4]]


@pytest.mark.parametrize("first", ["1,2,a;b;c;d", "1,2,a|b|c|d", "1,2,a\tb\tc\td", "NA,NA,a;b;c;d"])
def test_the_first_row_picks_no_delimiter(save, rows, refusal, first):
    path = save(f"{first}\n3,4,e\n")
    assert "--delimiter" in refusal(path, **BY_NUMBER) or "--no-header" in refusal(
        path, **BY_NUMBER
    )
    assert rows(path, header=False, **BY_NUMBER)[1:] == [[3, 4]]


@pytest.mark.parametrize("row", ["1 2 a", '"r" 1 2 a'])
def test_a_row_that_looks_like_a_header_picks_no_delimiter(save, refusal, row):
    assert "--delimiter space" in refusal(save(f"x y note\n{row}\ny,x\n"))


@pytest.mark.parametrize("odd", ["a,5,6,,,", 'a"b,5,6', '"a\nb",5,6', "a,5,6\r", "a\0,5,6"])
def test_a_row_that_makes_the_file_go_by_a_copy_changes_no_other(save, rows, odd):
    plain = 'n,x,y\n Total,1,2\nTotal,1,2\n"", 3 ,"4,5"\n#,7\n'
    assert rows(save(f"{plain}{odd}\n")) == [*rows(save(plain)), [5, 6]]
