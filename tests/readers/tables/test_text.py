"""Delimited text as people save it."""

import bz2
import csv
import gzip
import io
import lzma
import random

import pytest

PLAIN = "x,y\n1.5,-2\n3.25,4000\n"
ROWS = [[1.5, -2], [3.25, 4000]]

FORMS = {
    "plain": PLAIN,
    "semicolons": PLAIN.replace(",", ";"),
    "decimal commas": "x;y\n1,5;-2\n3,25;4000\n",
    "quoted decimal commas": 'x,y\n"1,5",-2\n"3,25",4000\n',
    "tabs": PLAIN.replace(",", "\t"),
    "tabs and decimal commas": "x\ty\n1,5\t-2\n3,250\t4000\n",
    "bars": PLAIN.replace(",", "|"),
    "aligned": "   x     y\n 1.5    -2\n3.25  4000 \n",
    "savetxt": "# x y\n1.5e+00 -2e+00\n3.25e+00 4e+03\n",
    "comment header": "# " + PLAIN,
    "byte-order mark": '\ufeff"x","y"\n1.5,-2\n3.25,4000\n',
    "crlf": PLAIN.replace("\n", "\r\n"),
    "cr": PLAIN.replace("\n", "\r"),
    "mixed line ends": "x,y\r\n1.5,-2\n3.25,4000\r\n",
    "no last line end": PLAIN.strip(),
    "title": "Survey of x and y, 2024\n\n" + PLAIN,
    "title of two lines": '"Survey\nof 2024",\n,\n' + PLAIN,
    "excel's sep line": "sep=;\n" + PLAIN.replace(",", ";"),
    "empty rows": "\nx,y\n\n1.5,-2\n,\n  \n3.25,4000\n , \n\n",
    "quoted numbers": '"x","y"\n"1.5","-2"\n"3.25","4000"\n',
    "padded": " x , y \n 1.5 , -2\n3.25, 4000 \n",
    "other case": PLAIN.upper(),
    "other order": "y,x\n-2,1.5\n4000,3.25\n",
    "text columns": 'شهر,x,注,y\nقم,1.5,"a, ""b""\nc",-2\n5" pipe,3.25,東京,4000\n',
    "commas in a name": "x;y;a, b, c, d\n1.5;-2;e\n3.25;4000;f\n",
    "index column": ",x,y\n0,1.5,-2\n1,3.25,4000\n",
    "closing delimiter": "x,y\n1.5,-2,\n3.25,4000,\n",
    "short rows": "x,y,note\n1.5,-2\n3.25,4000,a\n",
    "gzip": gzip.compress(PLAIN.encode()),
    "gzip in two members": gzip.compress(b"x,y\n1.5,-2\n") + gzip.compress(b"3.25,4000\n"),
    "bzip2": bz2.compress(PLAIN.encode()),
    "xz": lzma.compress(PLAIN.encode()),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_rows(save, rows, form):
    assert rows(save(FORMS[form])) == ROWS


@pytest.mark.parametrize(
    ("content", "flag", "options"),
    [
        ("x,y,é\n1.5,-2,\n3.25,4000,\n".encode("cp1252"), "--encoding", {"encoding": "cp1252"}),
        (PLAIN.encode("utf-16"), "--encoding utf-16", {"encoding": "utf-16"}),
        (PLAIN.encode("utf-16-le"), "name its encoding", {"encoding": "utf-16-le"}),
        ('x,y\n1.5,-2\n3.25,"4,000"\n', "--decimal '.'", {"decimal": "."}),
        ("x;y\n1,5;-2\n3,25;4.000\n", "--decimal ','", {"decimal": ","}),
        ("x,x,y\n0,1.5,-2\n0,3.25,4000\n", "--column x=2", {"positions": {"x": 2}}),
        ("1.5,-2\n3.25,4000\n", "--no-header", {"header": False}),
        ('\ufeff"1.5",-2\n3.25,4000\n', "--no-header", {"header": False}),
        (PLAIN.replace(",", ":"), "--delimiter", {"delimiter": ":"}),
        ('x,y,n\n1.5,-2,"A" b\n3.25,4000,"c\n', "--no-quotes", {"quotes": False}),
        ("y,x\n" + PLAIN, "--skip 1", {"skip": 1}),
    ],
)
def test_the_flag_that_a_refusal_names_settles_it(save, rows, refusal, content, flag, options):
    path = save(content)
    assert flag in refusal(path)
    assert rows(path, **options) == ROWS


def test_a_bad_byte_far_down_names_the_encoding(save, refusal):
    assert "--encoding" in refusal(save(b"x,y,n\n" + b"1,2,a\n" * 9000 + b"1,2,\xe9\n"))


def test_without_a_header_columns_go_by_number(save, rows, refusal):
    path = save("a\t-2\t1.5\nb\t4000\t3.25\n", "table.tsv")
    assert "--column x=NUMBER" in refusal(path, header=False)
    assert "1 to 3" in refusal(path, header=False, positions={"x": 4, "y": 2})
    assert rows(path, header=False, positions={"x": 3, "y": 2}) == ROWS


def test_an_unknown_column_lists_those_that_exist(save, refusal):
    message = refusal(save("Places in Italy\nlongitude;latitude\n1;2\n"), ["longitud", "lat"])
    assert "'longitude', 'latitude': did you mean 'longitude'?" in message


def test_the_exact_spelling_wins(save, rows):
    assert rows(save("X,x\n1,2\n"), "xX") == [[2, 1]]


@pytest.mark.parametrize("row", ["1,234,5", "1,234,567,8"])
def test_a_row_with_too_many_cells_is_refused(save, refusal, row):
    assert "more cells than the header" in refusal(save(f"x,y\n1,2\n{row}\n"))


def test_an_open_quote_never_swallows_rows(save, refusal):
    assert "line 3 has a stray quote" in refusal(save('x,y,n\n1,2,a\n3,4,"b\n5,6,c\n'))


def test_a_cut_gzip_file_is_refused(save, refusal):
    text = "x,y\n" + "".join(f"{i},{i * i}\n" for i in range(9000))
    assert "damaged" in refusal(save(gzip.compress(text.encode())[:-500], "table.csv.gz"))


def test_missing_cells_count_and_empty_rows_do_not(save, rows):
    path = save("x,y,n\nNA,1,a\n,,b\n,,\n2\n#DIV/0!,null,c\n")
    assert rows(path) == [[None, 1], [None, None], [2, None], [None, None]]


def test_a_row_of_totals_is_not_a_point(save, rows):
    assert rows(save("n,x,y\nTotally,1,2\nTotal,1,2\n")) == [[1, 2], [None, 2]]


def test_no_rows_and_no_table(save, rows, refusal):
    assert rows(save("x,y")) == []
    assert "no table" in refusal(save(""))


def test_one_column_keeps_its_decimal_commas(save, rows):
    assert rows(save("x\n1,5\n\n2\n"), "x") == [[1.5], [2]]


def test_names_stay_text(save, rows):
    name = "a'); DROP TABLE t; --"
    assert rows(save(f"{name},y\n1,2\n"), [name, "y"]) == [[1, 2]]


@pytest.mark.parametrize("seed", range(12))
def test_what_the_csv_module_writes_is_read_back(save, rows, seed):
    draw = random.Random(seed)
    delimiter = draw.choice(",;\t|")
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerow(["a", "x", "b", "y"])
    expected = [[draw.uniform(-1e6, 1e6), draw.random()] for _ in range(40)]
    for x, y in expected:
        a, b = ("".join(draw.choices('é1 ,;\t|"\n\\#', k=draw.randrange(5))) for _ in "ab")
        end = draw.choice(["\n", "\r\n"][seed % 2 :])
        csv.writer(text, delimiter=delimiter, lineterminator=end).writerow([a, x, b, y])
    assert rows(save(text.getvalue())) == expected
