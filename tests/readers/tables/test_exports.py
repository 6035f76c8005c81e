"""Aligned columns, R's tables, archives, limits, and files that are no text."""

import bz2
import gzip
import io
import random
import tracemalloc
import zipfile

import pandas as pd
import pytest

from dpwidth.readers.tables.text import LONGEST_LINE

PLAIN = "x,y\n1.5,-2\n3.25,4000\n"
ROWS = [[1.5, -2], [3.25, 4000]]
NOISE = random.Random(0).randbytes(20_000)


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


@pytest.mark.parametrize("align", "<>")
def test_a_blank_cell_in_aligned_columns_moves_no_other(save, rows, align):
    cells = [["id", "x", "y", "z"], [1, "", 162.1, 136], [2, 92.3, "", 116], ["", 64, 161.9, ""]]
    path = save("".join("".join(f"{c!s:{align}8}" for c in row) + "\n" for row in cells))
    assert rows(path) == [[None, 162.1], [92.3, None], [64, 161.9]]


def test_a_frame_as_pandas_prints_it(save, rows, refusal):
    frame = pd.DataFrame({"town": ["Ely", "St Ives", ""], "x": [1.5, None, 3], "y": [2, 4, 6]})
    printed = frame.to_string(index=False, na_rep="", col_space=8)
    assert rows(save(printed)) == [[1.5, 2], [None, 4], [3, 6]]
    assert rows(save(frame[["x", "y"]].to_string())) == [[1.5, 2], [None, 4], [3, 6]]
    assert "write NA" in refusal(save(frame[["x", "y"]].to_string(na_rep="")))


def test_a_short_row_whose_spaces_say_nothing_stops(save, refusal):
    assert "line 3 has 3 of 4 cells" in refusal(save("id x y z\n100 1 2 3\n101 22 33\n"))


@pytest.mark.parametrize(
    "content",
    [
        '"x" "y"\n"1" 1.5 -2\n"2" 3.25 4000\n',
        '"x" "n" "y"\n"Mazda RX4" 1.5 "a b" -2\n"Fiat 128" 3.25 NA 4000\n',
        '"x"\t"y"\n"1"\t1.5\t-2\n"2"\t3.25\t4000\n',
        '"x","y"\n"1",1.5,-2\n"2",3.25,4000\n',
        '"x";"y"\n"1";1,5;-2\n"2";3,25;4000\n',
        "x y\n1 1.5 -2\n2 3.25 4000\n",
        "x\ty\nBRCA1\t1.5\t-2\nTP53\t3.25\t4000\n",
    ],
)
def test_a_header_one_cell_short_as_r_writes_it(save, rows, content):
    assert rows(save(content)) == ROWS


@pytest.mark.parametrize(
    "content", ['"x" "y"\n"1" 1 2\n3 4\n', '"x" "y"\n3 4\n"1" 1 2\n', '"x","y"\n"1",1,2\n3,4\n']
)
def test_rows_with_and_without_a_name_are_never_read_together(save, refusal, content):
    assert "line 3" in refusal(save(content))


def test_row_names_that_could_be_a_first_column_need_their_flag(save, rows, refusal):
    path = save("x\ty\n4\t1.5\t-2\n9\t3.25\t4000\n")
    assert "--row-names" in refusal(path)
    assert rows(path, row_names=True) == ROWS


def test_unquoted_thousands_in_every_row_are_no_row_names(save, refusal):
    assert "more cells than the header" in refusal(save("x,y\n1,200,5\n2,300,6\n"))


def test_blank_cells_past_the_header_are_passed_over(save, rows):
    assert rows(save("x,y\n1.5,-2,,,\n3.25,4000\n")) == ROWS


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("t.csv", bytes),
        ("t.csv.gz", lambda data: gzip.compress(data, 1)),
        ("t.zip", lambda data: zipped({"t.csv": data})),
        ("t.jsonl.gz", lambda data: gzip.compress(data, 1)),
    ],
)
@pytest.mark.parametrize("above", [0, 200])
def test_a_line_past_the_limit_is_refused_without_being_held(save, refusal, name, pack, above):
    row = b'{"x": 1, "y": 2}\n' if "json" in name else b"1,2\n"
    path = save(pack(b"x,y\n" * ("json" not in name) + row * above + b"7" * 40_000_000), name)
    tracemalloc.start()
    message = refusal(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert "limit of 2,000,000 bytes" in message
    assert peak < 20_000_000


def test_a_line_of_the_limit_is_read(save, rows, refusal):
    line = "1,2,".ljust(LONGEST_LINE, "a")
    assert rows(save(f"x,y,n\n{line}\n3,4,b")) == [[1, 2], [3, 4]]
    assert "line 2 is past the limit" in refusal(save(f"x,y,n\n{line}a\n3,4,b"))


def test_twenty_thousand_columns(save, rows):
    names = [f"g{n}" for n in range(20_000)]
    lines = [names, *([str(n + row) for n in range(20_000)] for row in range(3))]
    path = save("".join(",".join(line) + "\n" for line in lines))
    assert rows(path, ["g19999", "g7"]) == [[19_999 + row, 7 + row] for row in range(3)]


@pytest.mark.parametrize(
    "files",
    [
        {"0012345-240101.csv": PLAIN.replace(",", "\t")},
        {"a/t.txt": PLAIN, "README.txt": "Read me", "__MACOSX/a/._t.txt": "\0"},
        {"citations_2024.csv": PLAIN, "LICENSE": "MIT", "codebook.pdf": "%PDF-"},
        {"t.csv.bz2": bz2.compress(PLAIN.encode())},
        {"t.parquet": pd.read_csv(io.StringIO(PLAIN)).to_parquet()},
        {"t.jsonl": pd.read_csv(io.StringIO(PLAIN)).to_json(orient="records", lines=True)},
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_zip_of_one_table(save, rows, files):
    assert rows(save(zipped(files), "download.zip")) == ROWS


def test_a_zip_of_two_tables_or_half_of_one_is_refused(save, refusal):
    both = zipped({"a.csv": PLAIN, "b.csv": PLAIN})
    assert "'a.csv', 'b.csv', not one table" in refusal(save(both, "t.zip"))
    assert "whole" in refusal(save(both[:60], "t.zip"))


@pytest.mark.parametrize(
    "name", ["citations_2024.csv", "readme.csv", "rights.txt", "a.csv.gz", "a"]
)
def test_no_table_in_a_zip_is_taken_for_a_note(save, refusal, name):
    both = zipped({name: PLAIN, "stations.csv": PLAIN})
    assert f"'{name}', 'stations.csv', not one table" in refusal(save(both, "t.zip"))


@pytest.mark.parametrize("header", ["x\tnote\ty\n", ""])
def test_a_darwin_core_archive_is_read_as_it_describes_itself(save, rows, refusal, header):
    meta = f"""<archive xmlns="http://rs.tdwg.org/dwc/text/">
        <core encoding="ISO-8859-1" fieldsTerminatedBy="\\t" fieldsEnclosedBy=""
            ignoreHeaderLines="{len(header.splitlines())}">
          <files><location>event.txt</location></files>
          <field index="0" term="http://example.org/x"/><field index="2" term="http://example.org/y"/>
        </core>
        <extension><files><location>occurrence.txt</location></files></extension></archive>"""
    files = {"a/meta.xml": meta, "a/occurrence.txt": "x,y\n0,0\n"}
    events = f'{header}1.5\t"Zoë\t-2\n3.25\t"\t4000\n'.encode("latin-1")
    assert rows(save(zipped(files | {"a/event.txt": events}), "t.zip")) == ROWS
    assert "names 'a/event.txt', which it lacks" in refusal(save(zipped(files), "t.zip"))


def test_a_json_list_that_is_cut_short_after_a_record_is_refused(save, refusal):
    for end in ("", ",", ",\n"):
        assert "never ends" in refusal(save('[{"x": 1, "y": 2}' + end, "t.json"))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "latin-1", "utf-16"])
@pytest.mark.parametrize(
    "content", [NOISE, b"SQLite format 3\0" + bytes(4000)], ids=["noise", "zeros"]
)
def test_a_binary_file_is_refused_in_any_encoding(save, refusal, content, encoding):
    assert "if it is no text at all" in refusal(save(content, "t.dat"), encoding=encoding)


def test_markup_is_not_offered_as_columns(save, refusal):
    assert "XML or HTML" in refusal(save("<!DOCTYPE html>\n<html><p>Log in</p></html>\n"))


def test_a_column_that_is_in_use_is_not_suggested(save, refusal):
    assert "did you mean" not in refusal(save("latitude\n1\n"), ["longitude", "latitude"])


def test_no_break_spaces_in_a_header_are_named(save, refusal):
    assert "no-break spaces" in refusal(save("x\u00a0\u00a0y\n1  2\n"))
