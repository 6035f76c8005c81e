"""Whatever state the cache is in, a kernel gives the answer of its present source."""

import importlib.util
import itertools
import os
import subprocess
import sys

import numba
import pytest
from numba.core.bytecode import FunctionIdentity

from dpwidth.native import cache

CALLEE = """
from dpwidth.native import kernel

FACTOR = {factor}

@kernel
def scaled(x):{padding}
    return FACTOR * x {sign} 1
"""
CALLER = """
from callee import scaled
from dpwidth.native import kernel

@kernel
def twice(x):
    return 2 * scaled(x)
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Starts afresh, as a process does. Gives twice(5), and whether `twice` had to be compiled."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "_NOT_KEPT", cache._Notice("not kept"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run(factor=3, sign="+", padding=""):
        # Numba's symbols hold a serial number, which starts again in each process.
        monkeypatch.setattr(FunctionIdentity, "_unique_ids", itertools.count(10**6))
        callee = CALLEE.format(factor=factor, sign=sign, padding=padding)
        for name, source in {"callee": callee, "caller": CALLER}.items():
            path = tmp_path / f"{name}.py"
            path.write_text(source)
            # As a wheel leaves its files: an upgrade changes neither their sizes nor their times.
            os.utime(path, (0, 0))
            spec = importlib.util.spec_from_file_location(name, path)
            module = importlib.util.module_from_spec(spec)
            monkeypatch.setitem(sys.modules, name, module)
            spec.loader.exec_module(module)
        return module.twice(5), bool(module.twice.compiled.stats.cache_misses)

    return run


def test_a_kernel_is_compiled_once(start):
    assert [start(), start()] == [(32, True), (32, False)]


@pytest.mark.parametrize(("upgrade", "answer"), [({"factor": 4}, 42), ({"sign": "-"}, 28)])
def test_an_upgrade_of_another_file_renews_a_kernel(start, upgrade, answer):
    start()
    assert start(**upgrade) == (answer, True)
    assert start() == (32, False)


def test_a_callee_too_long_to_inline_is_not_taken_for_one_of_the_same_name(start):
    padding = "\n    x = x * x % 20" * 60
    found = [start(factor, padding=padding) for factor in (3, 4, 3, 4)]
    assert found == [(32, True), (42, True), (32, False), (42, False)]


DAMAGE = {
    "emptied": lambda stored: b"",
    "cut short": lambda stored: stored[: len(stored) // 2],
    "a bit of machine code": lambda stored: stored[:900] + bytes([stored[900] ^ 1]) + stored[901:],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_replaced(start, tmp_path, damage):
    start()
    for path in (tmp_path / "cache").rglob("*.nbc"):
        path.write_bytes(DAMAGE[damage](path.read_bytes()))
    assert [start(), start()] == [(32, True), (32, False)]


def test_an_unwritable_cache_costs_a_warning(start, tmp_path, caplog):
    # Nobody can make a folder in a file, not even root.
    (tmp_path / "cache").touch()
    assert [start(), start()] == [(32, True), (32, True)]
    assert caplog.messages.count("not kept") == 1


@pytest.mark.parametrize("home", [False, True])
def test_a_read_only_install_uses_a_home_if_there_is_one(start, tmp_path, monkeypatch, home):
    (tmp_path / "install").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(cache, "__file__", str(tmp_path / "install" / "cache.py"))
    monkeypatch.setattr(cache, "user_cache_dir", lambda *_: tmp_path / "home" if home else "~/x")
    assert [start(), start()] == [(32, True), (32, not home)]
    assert not (tmp_path / "~").exists()


def test_the_command_plans_with_nowhere_to_write(tmp_path):
    (tmp_path / "file").touch()
    nowhere = dict.fromkeys(("NUMBA_CACHE_DIR", "HOME", "XDG_CACHE_HOME"), str(tmp_path / "file"))
    ran = subprocess.run(
        [sys.executable, "-m", "dpwidth", "plan", "--bound", "x=0:1", "--epsilon", "1"],
        env=os.environ | nowhere,
        capture_output=True,
        text=True,
    )
    assert (ran.returncode, ran.stderr) == (0, "")
    assert "people" in ran.stdout
