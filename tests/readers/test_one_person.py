"""Two inputs that differ by one person are refused, or read as tables that differ by them alone.

Each route gets a seeded sample of the cases. DPWIDTH_EVERY_CASE=1 runs them all, in some minutes.
"""

import datetime
import os
import random
import warnings
from collections import Counter
from decimal import Decimal
from itertools import product
from uuid import UUID

import numpy as np
import pytest

from dpwidth.points.passes.extremes import every_row
from dpwidth.readers import id_numbers, id_types, ids

from support.routes import IN_MEMORY, ROUTES, TYPED, WHO, UnwritableError, X, Y

RNG = np.random.default_rng(0)
CROWDS = {
    "integers": [7, -8, 100_000],
    "long integers": [2**60, 2**60 + 1, 2**60 + 2],
    "padded numerals": ["007", "008", "010"],
    "fractions": [7.1, 7.25, 8.0],
    "decimals": [Decimal("7.10"), Decimal("8.00"), Decimal("9.50")],
    "names": ["ann", "Zoë", "Ann Lee"],
    "bytes": [b"ann", "Zoë".encode(), b"7"],
    "UUIDs": [UUID(bytes=RNG.bytes(16)) for _ in range(3)],
    "days": [datetime.datetime(2020, 1, day) for day in (1, 2, 3)],
    "hexadecimal": ["0x1F", "0x20", "0xab"],
    "times": ["09:30", "10:00", "23:59"],
    "days, day first": ["13/01/2020", "14/01/2020", "15/01/2020"],
    "answers": [("yes", "a"), ("no", "a"), ("yes", "b")],
    "pairs": [(1, 2), (2, 1), (1, 3)],
    "records": [{"site": "a", "n": 1}, {"site": "a", "n": 2}, {"site": "b", "n": 1}],
}
ODD_IDS = [
    *(None, "", "NA", " null ", float("nan"), -float("nan"), Decimal("sNaN"), float("inf")),
    *(99, 99.5, -0.0, 2**63, 10**30, 2.0**60, "0099", "1e5000", "x", 'a "b", c', "e\u0301\u00a0"),
    *('"', '"a', '5"', "a;b;c;d", "a\nb", WHO),
    *(b"\xff", UUID(int=99), datetime.datetime(2021, 1, 1, 12, 0, 0, 500)),
    *((9, None), (9, float("nan")), (9, 9.5), [9, 9], {"site": None, "n": 9}, {"site": "c"}),
    {"site": "c", "n": 9, "alias": "z"},
]
ODD_CELLS = [20.5, None, "<5", "", "NA", "1,5", "1,234", "Total", float("inf"), 2**62 + 1, 10**30]
ODD_CELLS += ['"', X, Y, "41.8N"]
CASES = list(product(CROWDS, ODD_IDS))
NOT_WRITTEN = object()
NUMBERS = [20.5, None, float("inf"), 2**62 + 1, 10**30]
STOPS = ("could split a person", "a field that few rows fill", "holds text")


def columns_of(rows):
    return {name: [row[place] for row in rows] for place, name in enumerate([Y, WHO, X])}


def parsed(route, rows, folder):
    """Each person's points by their key, or None if the run stops."""
    try:
        with warnings.catch_warnings(action="ignore"):
            read = ROUTES[route](columns_of(rows), folder)
    except (UnwritableError, ArithmeticError, NotImplementedError, TypeError, ValueError):
        return NOT_WRITTEN
    try:
        found = every_row(read().points)
    except (TypeError, ValueError) as error:
        # In memory, only a doubtful id or text among the coordinates may stop a run.
        is_free = route not in IN_MEMORY and isinstance(error, ValueError)
        if not (is_free or any(cause in str(error) for cause in STOPS)):
            raise
        return None
    people = {}
    for key, point in zip(found.person.tolist(), found.points.tolist(), strict=True):
        people.setdefault(key, Counter())[tuple(point)] += 1
    return people


def compare(route, cases, folder, wanted):
    """Check cases until `wanted` have been read on both sides, and return how many were."""
    rng, before, compared = random.Random(route), {}, 0
    for number, (crowd, odd) in enumerate(cases, 1):
        rows = [(30.5 + n, who, 1.25 + n) for n, who in enumerate(CROWDS[crowd] * 4)]
        if crowd not in before:
            before[crowd] = parsed(route, rows, folder)
        if not isinstance(without := before[crowd], dict):
            continue
        assert [points.total() for points in without.values()] == [4, 4, 4], crowd
        # Text stops a run on a frame, which leaves the id untried.
        cells = NUMBERS if route in TYPED and number % 5 else ODD_CELLS
        # Two rows, both in one of the two files, the first of them on top.
        rows[0:0] = [(rng.choice(cells), odd, rng.choice(cells))]
        rows[2:2] = [(50.5, odd, 20.5)]
        rows[4:4] = [(51.5, odd, 21.5)]
        if isinstance(added := parsed(route, rows, folder), dict):
            assert {key: added.get(key) for key in without} == without, (crowd, rows[0])
            assert len(added) <= len(without) + 1, (crowd, rows[0])
            compared += 1
        if compared == wanted:
            break
    return compared


@pytest.mark.parametrize("route", ROUTES)
def test_one_person_changes_no_one_else(route, tmp_path):
    cases = random.Random(route).sample(CASES, len(CASES))
    wanted = 10 if route in IN_MEMORY else 3
    every = os.environ.get("DPWIDTH_EVERY_CASE")
    assert compare(route, cases, tmp_path, None if every else wanted) >= wanted


@pytest.mark.parametrize(
    ("route", "crowd", "odd", "fault"),
    [
        ("pandas", "long integers", None, (id_numbers, "exact_below", lambda _: 2**99)),
        ("CSV by pandas", "fractions", "x", (id_numbers, "_float", lambda x: f"{x:.3f}{id(x)}")),
        ("pandas, dates", "days, day first", "x", (id_types, "refuse_mixed", lambda *_: None)),
        ("CSV by Arrow", "hexadecimal", "x", (id_numbers, "is_numeral", lambda _: None)),
        ("lists", "pairs", (9, float("nan")), (ids, "parts_of", lambda _: [object()])),
    ],
    ids=[
        "rounded ids pass",
        "a key is not its value's",
        "two types pass",
        "hexadecimal stays text",
        "parts are lost",
    ],
)
def test_a_planted_fault_is_caught(route, crowd, odd, fault, tmp_path, monkeypatch):
    compare(route, [(crowd, odd)], tmp_path, 1)
    monkeypatch.setattr(*fault)
    with pytest.raises(AssertionError):
        compare(route, [(crowd, odd)], tmp_path, 1)
