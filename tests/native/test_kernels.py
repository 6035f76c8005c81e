"""Kernels that call each other and share tuples give what plain Python gives."""

from typing import Any, NamedTuple

import numba
import numpy as np
import pytest
from numba.core.errors import NumbaError, TypingError

from dpwidth.native import kernel
from dpwidth.native.bundles import by_reference


@by_reference
class Tray(NamedTuple):
    values: Any
    totals: Any
    factor: int


@kernel
def _add(tray, row, times=1):
    if row >= len(tray.values):
        raise IndexError("no such row")
    tray.totals[0] += times * tray.factor * tray.values[row]


@kernel
def _weighed(first, second, rows):
    for row in range(rows):
        _add(first, row)
        _add(second, row, 2)
    return first.totals[0] - second.totals[0]


def trays(kind):
    shared = np.zeros(1, kind)
    # The second's values are the first's totals, so a stale read would show.
    return Tray(np.arange(3, dtype=kind), shared, 3), Tray(shared, np.ones(1, kind), 5)


@pytest.mark.parametrize("kind", [np.int64, np.float64])
def test_each_call_sees_its_own_tuples(kind):
    for factor in (3, 7):
        first, second = trays(kind)
        first = first._replace(values=first.values[1:], factor=factor)
        assert _weighed(first, second, 1) == factor - (1 + 2 * 5 * factor)
        assert _weighed(second, first, 0) == 1 + 2 * 5 * factor - factor


def test_an_inner_kernel_can_be_called_from_python_too():
    first, _ = trays(np.int64)
    _add(first, 2, 10)
    assert first.totals.tolist() == [60]


def test_an_inner_kernels_error_reaches_python():
    with pytest.raises(IndexError, match="no such row"):
        _weighed(*trays(np.int64), 2)


def test_a_field_that_is_not_there_does_not_compile():
    with pytest.raises(TypingError, match="weights"):
        kernel(lambda tray: tray.weights)(trays(np.int64)[0])


def test_a_kernel_cannot_allocate():
    with pytest.raises(NumbaError, match="NRT"):
        kernel(lambda size: np.empty(size).size)(3)


def test_a_kernel_never_runs_as_plain_python(monkeypatch):
    monkeypatch.setattr(numba.config, "DISABLE_JIT", 1)
    with pytest.raises(ImportError, match="unset NUMBA_DISABLE_JIT"):
        kernel(lambda x: x)
