"""The dates of SAS, Stata and SPSS: numbers whose display format says what they count, from when.

pyreadstat knows few of these formats, and raises at one number that is out of its range.
"""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

_DAY = 86_400_000
_SAS_DAYS = (
    "DATE|DAY|DOWNAME|JULDAY|JULIAN|MONNAME|MONTH|MONYY|QTRR?|WEEKDAT[EX]|WEEKDAY|WEEK[UVW]|"
    "WORDDAT[EX]|YEAR|YYMON|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|(B|E|IS)8601DA|"
    "NLDATE[A-Z]*|EURDF(DD|DE|MY|WDX|WKX)"
)
_SAS_SECONDS = (
    "DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|(B|E|IS)8601D[NTXZ]|NLDATM[A-Z]*|"
    "EURDFDT"
)
# By maker: a pattern of formats, the day that they count from, and their step in milliseconds.
_COUNTS = {
    "SAS": [
        (rf"(?i)({_SAS_DAYS})[\d.]*", "1960-01-01", _DAY),
        (rf"(?i)({_SAS_SECONDS})[\d.]*", "1960-01-01", 1000),
    ],
    "Stata": [(r"%-?t?d.*", "1960-01-01", _DAY), (r"%-?tc.*", "1960-01-01", 1)],
    "SPSS": [(r"([AEJS]?DATE|DATETIME|YMDHMS|MOYR|QYR|WKYR)[\d.]*", "1582-10-14", 1000)],
}
# Stata also counts months and quarters from 1960: how many a year has, and how each is written.
_STATA_PARTS = {"m": (12, "{}-{:02}"), "q": (4, "{}-Q{}")}


def as_dates(values: NDArray[Any], maker: str, format: str | None) -> NDArray[Any] | None:
    """Numbers as milliseconds since 1970, or as text. None if the format is no date's."""
    for pattern, start, step in _COUNTS[maker]:
        if re.fullmatch(pattern, format or ""):
            origin = int(np.datetime64(start, "ms").astype(np.int64))
            with np.errstate(over="ignore"):
                return np.asarray(np.floor(values * step) + origin)
    if maker != "Stata" or not (match := re.fullmatch(r"%-?t([mq]).*", format or "")):
        return None
    parts, form = _STATA_PARTS[match[1]]
    distinct, codes = np.unique(np.floor(values), return_inverse=True)
    texts = [
        form.format(1960 + int(n) // parts, 1 + int(n) % parts) if np.isfinite(n) else ""
        for n in distinct
    ]
    return np.array(texts, object)[codes]
