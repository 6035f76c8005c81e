"""Whatever one person's line holds, the reader stops or reads all other lines as without it.

DPWIDTH_EVERY_CASE=1 tries a hundred times as many tables.
"""

import io
import os
import random
from collections import Counter

import pytest

from dpwidth.readers.tables import ReadOptions, quotes, read_batches
from dpwidth.readers.tables.body import Body
from dpwidth.readers.tables.options import Request
from dpwidth.readers.tables.top import read_top
from dpwidth.readers.tables.watch import Watch

TABLES = 300 * (100 if os.environ.get("DPWIDTH_EVERY_CASE") else 1)
NOTES = ['"', '""', '"a', 'a"', '5" pipe', '"a"', '"a""b"', '"a,b"', '"a\nb"', '"\n"', ' "', "a b"]
NOTES += ['"\na"', '"a\n"', '",\n,"']
ODD = [*NOTES, "", "NA", "x", "y", "id", "#", "7", "1,5", "a;b", "a\tb", "a|b", "\ufeff", "Total"]
WANTED = ["x", "y", "id"]
# The delimiter, whether there is a header, and the columns that are given by number.
FORMS = {
    "commas": (",", True, []),
    "tabs": ("\t", True, []),
    "spaces": (" ", True, []),
    "aligned": ("  ", True, []),
    "columns by number": (",", True, WANTED),
    "tabs by number": ("\t", True, WANTED),
    "one by number": (",", True, ["y"]),
    "row names": (" ", "short", []),
    "row names and tabs": ("\t", "short", []),
    "no header": (",", False, WANTED),
    "no header, unsaid": (",", None, WANTED),
}


def line(draw, names, sign, who, oddness):
    cells = {"x": f"{who}.25", "y": f"{who}.5", "id": f"p{who}", "row": '"r"'}
    row = [
        cells.get(name) or (draw.choice(NOTES) if draw.random() < 0.2 else "b") for name in names
    ]
    row = [draw.choice(ODD) if draw.random() < oddness else cell for cell in row]
    if draw.random() < oddness / 3:
        row = draw.choice(
            [row[:-1], [*row, "c"], ['"1"', *row], names, draw.sample(names, len(names))]
        )
    if draw.random() < oddness / 4:
        sign = draw.choice(",;\t| ")
    return joined(row, sign)


def joined(cells, sign):
    return "".join(f"{cell:>7}" for cell in cells) if sign == "  " else sign.join(cells)


def tables(form, count):
    """Texts without and with one more person's lines, the options, and how many lines those are."""
    sign, header, numbered = FORMS[form]
    draw = random.Random(form)
    for _ in range(count):
        names = draw.sample(["x", "y", "id", "n", "m"], 5)
        names = [name for name in names if name not in "nm" or draw.random() < 0.6]
        filled = ["row", *names] if header == "short" else names
        lines = [line(draw, filled, sign, who, 0.04) for who in range(10, 14)]
        more = list(lines)
        theirs = [line(draw, filled, sign, 99, 0.4) for _ in range(draw.choice([1, 1, 2]))]
        for text in theirs:
            more.insert(draw.choice([0, draw.randint(0, len(more))]), text)
        quoted = [f'"{name}"' for name in names]
        top = [joined(quoted if header == "short" else names, sign)] if header else []
        places = {name: names.index(name) + 1 for name in numbered}
        options = ReadOptions(header=header is not False, positions=places, decimal=".")
        yield *("\n".join([*top, *body, ""]) for body in (lines, more)), options


def points(text, options):
    """The wanted cells of the rows that have both numbers, or None if the reader stops."""
    request = Request(["x", "y"], "id", options)
    try:
        top = read_top(text.split("\n")[:-1], ".csv", request)
        rows = [top.layout.wanted(row) for row in Body(io.StringIO(text), top, request).rows()]
    except ValueError:
        return None
    return Counter(tuple(map(str.strip, row)) for row in rows if all(map(is_number, row[:2])))


def is_number(cell):
    return cell.strip().replace(".", "", 1).isdigit()


def check(form, count):
    compared = 0
    for without, added, options in tables(form, count):
        before, after = points(without, options), points(added, options)
        if before is not None and after is not None:
            compared += 1
            assert not before - after, (without, added)
            # What is new holds no one else's numbers or id.
            new = repr(list(after - before))
            assert not any(str(who) in new for who in range(10, 14)), (without, added)
    return compared


@pytest.mark.parametrize("form", FORMS)
def test_one_persons_lines_change_no_one_elses(form):
    compared = check(form, TABLES)
    assert compared >= TABLES / 20 or form == "no header, unsaid"


@pytest.mark.parametrize(
    ("form", "owner", "method"),
    [("tabs", quotes.QuoteGuard, "check"), ("spaces", Watch, "check_rivals")],
)
def test_a_planted_fault_is_caught(form, owner, method, monkeypatch):
    monkeypatch.setattr(owner, method, lambda *arguments: None)
    with pytest.raises(AssertionError):
        check(form, 40_000)


@pytest.mark.parametrize("form", ["commas", "tabs", "no header"])
def test_duckdb_finds_the_rows_that_were_checked(form, save):
    for _, text, options in tables(form, TABLES // 30):
        try:
            [batch] = read_batches(str(save(text)), ["x", "y"], "id", options)
        except ValueError:
            assert points(text, options) is None, text
            continue
        found = Counter(row for row in zip(*batch.columns, strict=True) if sum(row) > 0)
        checked = Counter((float(x), float(y)) for x, y, _ in points(text, options).elements())
        assert found == checked or "Total" in text, text
