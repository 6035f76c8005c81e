"""Telling which library a value is from, without importing any."""

import sys
from operator import attrgetter
from typing import Any


def is_from(value: Any, library: str, *classes: str) -> bool:
    """Whether `value` is an instance of one of the library's classes, given by dotted names."""
    module = sys.modules.get(library)
    return module is not None and any(isinstance(value, attrgetter(c)(module)) for c in classes)
