"""A digest of everything that goes into a kernel's machine code, and of nothing else.

That is its code, the code of every kernel that it calls, the constants that any of them read, the
layout of its arguments, the compiler and the processor. It is taken from the running functions, so
files that an upgrade replaces meanwhile, paths, times, comments and docstrings play no part.
"""

import hashlib
import pickle
import sys
from collections.abc import Iterator, Sequence
from types import CodeType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np

from dpwidth.native.bundles import Bundle

# Raise it with any change to the code that `bundles` generates.
_SCHEME = 6


def fingerprint(kernel: Any, arguments: Sequence[Any], processor: Any) -> str:
    """For a kernel compiled for arguments of these Numba types."""
    versions = _SCHEME, sys.version, numba.__version__, llvmlite.__version__, np.__version__
    settings = [vars(numba.config)[name] for name in ("BOUNDSCHECK", "OPT")]
    sources = list(_sources(kernel, set()))
    parts = versions, settings, processor, [_layout(each) for each in arguments], sources
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _sources(kernel: Any, seen: set[Any]) -> Iterator[Any]:
    """The kernel, and all that it names, directly or through other kernels."""
    function = kernel.py_func
    yield function.__module__, function.__code__.co_qualname
    if kernel in seen:
        return
    seen.add(kernel)
    yield sorted(kernel.targetoptions.items()), function.__defaults__
    values = [cell.cell_contents for cell in function.__closure__ or ()]
    for code in _codes(function.__code__):
        constants = [each for each in code.co_consts if not isinstance(each, CodeType)]
        constants = ["" if each and each is function.__doc__ else each for each in constants]
        yield code.co_code, code.co_names, constants
        values += [function.__globals__.get(name) for name in code.co_names]
    for value in values:
        callee = getattr(value, "compiled", None)
        yield from [_constant(value)] if callee is None else _sources(callee, seen)


def _codes(code: CodeType) -> list[CodeType]:
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return [code, *(each for one in inner for each in _codes(one))]


def _constant(value: Any) -> Any:
    if not isinstance(value, ModuleType):
        return pickle.dumps(value), getattr(value, "_fields", None)
    if value.__name__ not in ("math", "numpy"):
        raise TypeError(f"a kernel must import by name what it uses of {value.__name__}")
    return value.__name__


def _layout(argument: Any) -> Any:
    """A type's name leaves out the order of a named tuple's fields."""
    if isinstance(argument, Bundle):
        return "&", _layout(argument.contents)
    if hasattr(argument, "instance_class"):
        fields = zip(argument.fields, map(_layout, argument.types), strict=True)
        return repr(argument.instance_class), list(fields)
    return str(argument)
