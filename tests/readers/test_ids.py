"""Who is one person, and who is no one, in every way that ids are held."""

import dataclasses
import datetime
import enum
import random
from decimal import Decimal
from fractions import Fraction
from uuid import UUID

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import dpwidth
from dpwidth.readers import id_columns, id_keys, ids

RANDOM = UUID("9f3c2a1e-77b0-4c11-a5d2-0c8e6b4f1200")
LEGIBLE = UUID(bytes=b"sixteen letters!")
DIGITS = UUID("98765432-1098-4654-8210-987654321098")
Site = enum.Enum("Site", {"NORTH": "north"})
Badge = dataclasses.make_dataclass("Badge", ["a", "b"])

PEOPLE = [
    [7, 7.0, "7", "7.0", "007", "+7", " 7\u00a0", "７", "7,0", "0.7e1", b"7", Decimal("7.00"), [7]],
    [31, "0x1F", "0X001f"],
    [-7, "-7", "-007", "-7.0", np.int8(-7), np.float16(-7), Fraction(-7), -7 + 0j],
    [0, -0.0, "-0", "000", False, "FALSE", Decimal("0e9999999")],
    [1, True, np.True_, "True"],
    [100_000, "1e+05"],
    [7.1, "7.10", Decimal("7.10"), np.float32(7.1), float(np.float32(7.1)), Fraction(71, 10)],
    [2**60, str(2**60), Decimal(2**60)],
    [2**60 + 1, f"0{2**60 + 1}"],
    [2**64 - 2, np.uint64(2**64 - 2), str(2**64 - 2)],
    [2**64, str(2**64)],
    [10**5000, Decimal("1e5000"), "1" + "0" * 5000],
    [np.inf, "inf", "Infinity", Decimal("inf")],
    ["Zoë", "Zoe\u0308", "\ufeffZoë ", "Zoë".encode(), bytearray("Zoë".encode()), np.str_("Zoë")],
    ["zoë"],
    ["Na"],
    ["north", Site.NORTH],
    ["\ud800"],
    [b"\xff"],
    *([u, u.bytes, u.hex, str(u), str(u).upper(), u.urn, f"{{{u}}}"] for u in (LEGIBLE, DIGITS)),
    [RANDOM, RANDOM.bytes, str(RANDOM), RANDOM.hex.upper(), np.array([RANDOM.bytes])[0]],
    [UUID(int=9), UUID(int=9).bytes, 9],
    [UUID(int=10)],
    [datetime.date(2020, 1, 2), "2020-01-02 00:00:00", np.datetime64("2020-01-02", "ns")],
    [pd.Timestamp("2020-01-02 04:00:00.5", tz="Europe/Rome"), "2020-01-02T03:00:00.500Z"],
    [pd.Timestamp(1), np.datetime64(1, "ns")],
    [datetime.timedelta(1), pd.Timedelta(days=1), np.timedelta64(24, "h")],
    [(1, "a"), [1.0, b"a"], {"b": "a", "a": "01"}, Badge(1, "a"), np.array(["1", "a"])],
    [("a", 1)],
    [("1a", "b")],
    [{1, 2}, frozenset([2.0, 1])],
    [datetime.time(9, 30), "09:30:00"],
]
ENDLESS = []
ENDLESS.append(ENDLESS)
NO_ONE = [
    *(None, "", " ", b"", "NA", " null", "#N/A", "nan", np.nan, -np.nan, pd.NA, pd.NaT),
    *(np.datetime64("NaT"), Decimal("NaN"), Decimal("sNaN"), np.ma.masked, (), ENDLESS),
    *((1, None), (1, float("nan")), [1, pd.NA], {"a": 1, "b": ""}, (1, (2, Decimal("sNaN")))),
]


def people(column):
    keys, missing = id_columns.read(column)
    return pd.factorize(pd.arrays.IntegerArray(keys, missing))[0].tolist()


def test_the_spellings_of_one_id_are_one_person_and_no_other():
    expected = [person for person, cells in enumerate(PEOPLE) for _ in cells]
    assert people([cell for cells in PEOPLE for cell in cells]) == expected


def test_what_is_no_id():
    assert people(NO_ONE) == [-1] * len(NO_ONE)


def test_the_quick_ways_give_the_keys_of_the_rule():
    rng = random.Random(0)
    pieces = [*"0079-+.,eEaf @\t\\'é\0", "inf", "0x", "2020-01-02", "T12", "12345678", *ids.WORDS]
    texts = ["".join(rng.choices(pieces, k=rng.randint(1, 4))) for _ in range(8000)]
    for alphabet in (range(256), range(128), b"abc\xc3\xa9", b"\x12\x34\x98\x00"):
        for _ in range(300):
            uuid = UUID(bytes=bytes(rng.choices(alphabet, k=16)))
            texts += [str(uuid), uuid.hex.upper(), uuid.urn]
    texts += [str(sign * 2**bits + n) for sign in (1, -1) for bits in (63, 64) for n in (-1, 0, 1)]
    texts = [text for text in texts if not is_refused(text)]
    expected = id_keys.one_by_one(texts)
    for column in (texts, pa.array(texts), pl.Series(texts), pa.array(texts, pa.string_view())):
        keys, missing = id_columns.read(column)
        assert np.array_equal(missing, expected.missing)
        assert np.array(texts)[(keys != expected.keys) & ~missing].tolist() == []


def is_refused(text):
    try:
        ids.spelling(text)
    except ValueError:
        return True
    return False


A, B = [2**60, 2**60 + 1, 2**60, 2**60, 2**60], ["a", "a", None, None, "a"]
STRUCTS = [{"a": a, "b": b} for a, b in zip(A, B, strict=True)]


@pytest.mark.parametrize(
    "column",
    [
        [(a, b or float("nan")) for a, b in zip(A, B, strict=True)],
        pd.MultiIndex.from_arrays([A, B]),
        pd.MultiIndex.from_arrays([pd.array([*A[:2], None, None, A[4]]), [1] * 5]),
        np.rec.fromarrays([A, [1, 1, np.nan, np.nan, 1]]),
        np.ma.array([(a, 1) for a in A], "i8,f8", mask=[(0, b is None) for b in B]),
        pd.Series(STRUCTS),
        pl.Series(STRUCTS),
        pl.Series([[a, b and 1] for a, b in zip(A, B, strict=True)]),
        pa.array(STRUCTS),
        pa.array(["a", "b", None, None, "a"], pa.string_view()),
        pa.array([RANDOM.bytes, DIGITS.bytes, None, None, RANDOM.bytes], pa.uuid()),
        pl.Series([1, 2, None, None, 1]).cast(pl.Datetime("ns", "Asia/Tokyo")),
        pd.Series([1, 2, None, None, 1], dtype="Sparse[float]"),
        np.array(["a", "b", "", "NA", "a"], np.dtypes.StringDType()),
    ],
)
def test_a_missing_part_or_cell_drops_its_rows_alone(column):
    assert people(column) == [0, 1, -1, -1, 0]


@pytest.mark.parametrize(
    "column",
    [
        [2.0**53],
        [(1, -(2.0**53))],
        ["1.152921504606847e+18"],
        ["9007199254740992.0"],
        ["1.23457E+11"],
        np.float32([2**24]),
        np.float16([2048]),
        np.float16([7.1]),
        np.rec.fromarrays([np.float32([2**24]), [1]]),
        pd.Series([2**60, None])[:1],
        pd.Series([2**24], dtype="Float32"),
        pd.Categorical([2.0**60]),
        pd.MultiIndex.from_arrays([np.float32([2**24]), [1]]),
        pl.Series([2**24], dtype=pl.Float32),
        pl.Series([[2**24, 1]], dtype=pl.List(pl.Float32)),
        pa.array([2**24], pa.float32()),
        pa.array([{"a": 2**24}], pa.struct({"a": pa.float32()})),
    ],
)
def test_ids_that_have_lost_digits_are_refused_before_the_charge(column):
    budget = dpwidth.Budget(1)
    with pytest.raises(ValueError, match="could split a person"):
        dpwidth.slab([0.5], [(0, 1)], 1, person=column, budget=budget)
    assert budget.spent == 0


def test_a_struct_column_gives_the_release_of_its_people():
    frame = pl.DataFrame({"x": [0.1, 0.2, 0.3, 0.4, 0.5], "who": STRUCTS})
    plain = frame.with_columns(who=pl.Series([0, 1, None, None, 0]))
    one, other = (dpwidth.slab(f, [(0, 1)], 1e6, person="who", seed=1) for f in (frame, plain))
    assert one == other
