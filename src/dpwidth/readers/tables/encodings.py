"""An encoding's name for the libraries that decode with iconv, which knows few of Python's."""

import codecs
import re

_SPELLINGS = {
    r"utf-8-sig": "utf-8",
    r"utf-(16|32)-([bl]e)": r"utf-\1\2",
    r"iso8859-(\d+)": r"iso-8859-\1",
    r"iso2022_(.*)": r"iso-2022-\1",
    r"euc_(..)": r"euc-\1",
    r"mac-roman": "macintosh",
    r"mac-(cyrillic|iceland|greek|turkish)": r"mac\1",
}


def iconv_name(encoding: str) -> str:
    """From any of Python's names for it.

    >>> [iconv_name(name) for name in ("latin_1", "windows-1252", "utf_8_sig", "euc_jp", "sjis")]
    ['ISO-8859-1', 'CP1252', 'UTF-8', 'EUC-JP', 'SHIFT_JIS']
    """
    name = codecs.lookup(encoding).name
    for pattern, spelling in _SPELLINGS.items():
        if match := re.fullmatch(pattern, name):
            return match.expand(spelling).upper()
    return name.upper()
