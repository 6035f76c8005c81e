import pkgutil
from importlib import import_module

import pytest

from dpwidth.core import queries
from dpwidth.core.account import Account
from dpwidth.terms.ratios import ratio_for, scale_for

from support.losses import LeakError, assert_as_debited


@pytest.fixture(autouse=True)
def _one_thread(monkeypatch):
    """On a few rows, threads cost more than the passes do."""
    monkeypatch.setattr("dpwidth.native.THREADS", 1)


def halved_noise(patch):
    halved = {
        "ratio_for": lambda loss: ratio_for(2 * loss),
        "scale_for": lambda loss, shift: scale_for(2 * loss, shift),
    }
    for found in pkgutil.iter_modules(queries.__path__):
        module = import_module(f"{queries.__name__}.{found.name}")
        for name in halved.keys() & vars(module).keys():
            patch.setattr(module, name, halved[name])


def skipped_debit(patch):
    patch.setattr(Account, "debit", lambda self, loss: None)


@pytest.fixture(params=[None, halved_noise, skipped_debit], ids=["sound", None, None])
def check(request, monkeypatch):
    """`assert_as_debited`. A test that uses it runs again with each planted fault, to catch it."""
    if request.param is None:
        return assert_as_debited
    request.param(monkeypatch)

    def caught(*arguments, **keywords):
        with pytest.raises(LeakError):
            assert_as_debited(*arguments, **keywords)

    return caught
