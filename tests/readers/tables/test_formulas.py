"""Workbooks whose formulas were never calculated, and others that cannot be read."""

import zipfile

import openpyxl
import pytest
import xlsxwriter


def written(path, *formulas):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["z", "x", "y"], [1, 2, 3], ["=text", 4, 5]]):
            for column, cell in enumerate(row):
                write = sheet.write_string if isinstance(cell, str) else sheet.write_number
                write(number, column, cell)
        for cells, *formula in formulas:
            (sheet.write_array_formula if ":" in cells else sheet.write_formula)(cells, *formula)
    return path


def edit(path, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in part for part in parts.values())
    with zipfile.ZipFile(path, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part.replace(old, new))


@pytest.mark.parametrize(("cells", "first"), [("C3", "C3"), ("A3:B3", "A3")])
def test_the_zero_of_an_uncalculated_formula_is_not_read(cells, first, tmp_path, refusal):
    message = refusal(written(tmp_path / "a.xlsx", (cells, "=B2*2")))
    assert f"cell {first} is a formula that has never been calculated: open the file" in message


def test_a_formula_in_another_column_and_text_like_one_do_no_harm(tmp_path, rows):
    path = written(tmp_path / "a.xlsx", ("D2", "=B2*2"))
    assert rows(path, "zy") == [[1, 3], [None, 5]]


def test_a_formula_that_a_spreadsheet_has_saved_gives_its_value(tmp_path, rows):
    path = written(tmp_path / "a.xlsx", ("C3", "=B3*2", None, 8))
    edit(path, b' fullCalcOnLoad="1"', b"")
    assert rows(path) == [[2, 3], [4, 8]]


def test_a_column_of_formulas_without_values_needs_no_mark(tmp_path, refusal):
    path = written(tmp_path / "a.xlsx", ("C2", "=B2*2"), ("C3", "=B3*2"))
    edit(path, b' fullCalcOnLoad="1"', b"")
    edit(path, b"</f><v>0</v>", b"</f>")
    assert "cell C2 is a formula" in refusal(path)


def test_a_strict_workbook_is_told_so(tmp_path, refusal):
    path = written(tmp_path / "a.xlsx")
    for part, rest in [(b"spreadsheetml", b"main"), (b"officeDocument", b"relationships")]:
        old = b"schemas.openxmlformats.org/%s/2006/%s" % (part, rest)
        edit(path, old, b"purl.oclc.org/ooxml/%s/%s" % (part, rest))
    assert "Strict Open XML workbook, which is not read: save it as an Excel" in refusal(path)


def test_hidden_sheets_are_offered(tmp_path, refusal):
    openpyxl.Workbook().save(path := tmp_path / "a.xlsx")
    edit(path, b'state="visible"', b'state="hidden"')
    assert "all its sheets are hidden: give --sheet one of 'Sheet'" in refusal(path)
