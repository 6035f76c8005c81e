import shlex
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from dpwidth import Ledger
from dpwidth.cli import main


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def strip():
    """4,000 points in a 1 × 0.01 strip that runs at 30 degrees, five for each of 800 people."""
    flat = (np.random.default_rng(0).uniform(size=(4000, 2)) - 0.5) * [1, 0.01]
    cos, sin = np.cos(np.pi / 6), np.sin(np.pi / 6)
    return flat @ [[cos, sin], [-sin, cos]]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, strip):
    """The working folder, holding the strip as strip.csv."""
    monkeypatch.chdir(tmp_path)
    lines = (f"{x!r},{y!r},p{row // 5}\n" for row, (x, y) in enumerate(strip.tolist()))
    Path("strip.csv").write_text("x,y,who\n" + "".join(lines))
    return tmp_path


@pytest.fixture
def ledger(folder):
    return Ledger.create("study.ledger", 3)


@pytest.fixture
def run(capsys):
    """Run a command line in this process. STRIP stands for the strip's file and bounds.

    It goes by row, unless the line has a --person.
    """

    def run(line):
        strip = "strip.csv --bound x=-1:1 --bound y=-1:1" + " --person row" * (
            "--person" not in line
        )
        status = main(shlex.split(line.replace("STRIP", strip)))
        return Ran(status, *capsys.readouterr())

    return run


@pytest.fixture
def refused(run):
    """The one line of error that a command line gives."""

    def refused(line):
        status, out, err = run(line)
        assert status != 0
        assert out == ""
        [error] = err.splitlines()
        assert error.startswith("error: ")
        return error

    return refused
