"""CSV in which no text is a formula and every number is a number."""

import csv
import io

import numpy as np
import pytest

from dpwidth.present.spreadsheet import lines


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        *((text, f"'{text}") for text in ("=1+1", "+44", "-1+1", "-", "@A1", " =1", "\tx")),
        ("\rx", "'\nx"),
        ("a\r=1", "a\n'=1"),
        ("a\t=1;+2", "a\t'=1;'+2"),
        *((text, text) for text in ("-5", "-1.5e-08", "Saint-Denis", 'a, "b"', "007")),
        (-2.5e-9, "-2.5e-09"),
        (-(2**62), str(-(2**62))),
        (None, ""),
    ],
)
def test_a_cell(value, cell):
    text = lines([[value], np.array([-0.5])]).decode()
    assert list(csv.reader(io.StringIO(text, newline=""))) == [[cell, "-0.5"]]
