"""The part of the rule in `ids` that spells numbers, and refuses those that have lost digits.

One missing id makes many writers store all the others as floats. A person whose id is exact in one
file or partition, and rounded in the next, would count as two.
"""

import math
import numbers
import re
from decimal import Decimal
from typing import Any

import numpy as np

#: What a loader takes for a number. It also runs in SQL.
NUMERAL = (
    r"[+-]?(?:(?:[0-9]+(?:\.[0-9]*|,0)?|\.[0-9]+)(?:[eE][+-]?[0-9]{1,4})?"
    r"|[0-9],[0-9]+[eE][+-]?[0-9]{1,4}|(?i:inf|infinity))"
    r"|0[xX][0-9a-fA-F]{1,16}"
)

_ROUNDED = (
    "some ids are floats too large to be exact, which could split a person: store and read them "
    "as integers or text"
)
_HALVED = (
    "some ids are fractions in half precision, which keeps three digits and could split a person: "
    "store and read them as text"
)
_ROUNDED_BY_EXCEL = (
    "some ids are long numbers that a spreadsheet has rounded, which could split a person: enter "
    "the ids as text"
)
_CUT_SHORT = (
    "some ids are written like 1.23457e+11, without their last digits, which could split a person: "
    "export the ids as integers or text"
)
# As many as %g keeps.
_PRINTF_DIGITS = 6
# Excel and R keep 15 digits of a number. Excel saves one of 12 or more to text as 1.23457E+11.
_EXCEL_EXACT_BELOW, _EXCEL_PLAIN_BELOW = 10**15, 10**11
# A longer whole number keeps its exponent, so that 1e9999 costs no more than its text.
_MOST_DIGITS = 40

is_numeral = re.compile(NUMERAL, re.ASCII).fullmatch


class RoundedError(ValueError):
    """A number of this `size` may have lost its last digits."""

    def __init__(self, message: str, size: Any = 0) -> None:
        super().__init__(message)
        self.size = Decimal(size)


def exact_below(floats: Any) -> int:
    """The size from which a float of this type stands for several whole numbers."""
    return 2 << int(np.finfo(floats).nmant)


def of_value(number: Any, floats: Any) -> str | None:
    """The spelling of a number of any type, or None for NaN."""
    if isinstance(number, numbers.Integral | np.bool_):
        return str(int(number)) if abs(int(number)) < 2**64 else _decimal(Decimal(int(number)))
    if isinstance(number, Decimal):
        return _decimal(number)
    if isinstance(number, numbers.Rational):
        top, bottom = Decimal(int(number.numerator)), int(number.denominator)
        return _decimal(top if bottom == 1 else top / bottom)
    if number != number:
        return None
    if number.imag:
        return str(complex(number))
    real = number.real
    limit = exact_below(floats if type(real) is float else type(real))
    if np.isfinite(real) and abs(real) >= limit:
        raise RoundedError(_ROUNDED, int(real))
    if limit == exact_below(np.float16) and np.isfinite(real) and not real.is_integer():
        raise RoundedError(_HALVED, int(real))
    return str(int(real)) if real.is_integer() else _float(float(real))


def of_numeral(text: str) -> str | None:
    """The spelling of text that `is_numeral`. Only a float is written with a point, or e+."""
    if text[:2] in ("0x", "0X"):
        return str(int(text, 16))
    number = Decimal(text.replace(",", "."))
    size = number.copy_abs()
    if "E+" in text and size >= _EXCEL_PLAIN_BELOW:
        raise RoundedError(_ROUNDED_BY_EXCEL, size)
    if size >= exact_below(np.float64) and re.search(r"[.,]|e\+", text):
        raise RoundedError(_ROUNDED, size)
    _, digits, zeros = number.as_tuple()
    # R's 4.47e+11 is exact, and so is Java's 1.234567E7: writers that drop digits put a plus.
    is_long = size >= _EXCEL_EXACT_BELOW or len(digits) >= _PRINTF_DIGITS
    if "e+" in text.lower() and int(zeros) > 0 and is_long:
        raise RoundedError(_CUT_SHORT, size)
    return _decimal(number)


def refuse_rounded_by_excel(cell: Any) -> None:
    """Raise if this cell of a workbook is a number whose last digits may be Excel's zeros."""
    if isinstance(cell, int | float) and abs(cell) >= _EXCEL_EXACT_BELOW:
        raise ValueError(_ROUNDED_BY_EXCEL)


def refuse_shortened(numbers: Any, width: int) -> None:
    """Raise if SAS may have cut digits off these numbers, to store each in `width` bytes."""
    # The sign and the exponent take 12 bits, and the leading 1 takes none.
    if width < 8 and (abs(numbers) >= 2.0 ** (8 * width - 11)).any():
        raise ValueError(_ROUNDED)


def _decimal(number: Decimal) -> str | None:
    if number.is_nan():
        return None
    if number.is_infinite() or not number or number != number.to_integral_value():
        return _float(float(number))
    if number.adjusted() < _MOST_DIGITS:
        return str(int(number))
    digits = "".join(map(str, number.as_tuple().digits)).rstrip("0")
    return f"{'-' * number.is_signed()}0.{digits}e{number.adjusted() + 1}"


def _float(number: float) -> str:
    """A single-precision 7.1 is 7.1, even once it has been widened to 7.099999904632568."""
    if not math.isfinite(number):
        return str(number)
    if number.is_integer():
        return str(int(number))
    single = np.float32(number)
    return repr(float(str(single)) if float(single) == number else number)
