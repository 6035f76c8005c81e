"""What only a real process shows: start-up, pipes, a terminal and Ctrl-C."""

import json
import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import dpwidth

COMMAND = [sys.executable, "-m", "dpwidth"]
STRIP = ["--bound", "x=-1:1", "--bound", "y=-1:1", "--epsilon", "1"]


def test_help_loads_no_heavy_library():
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "dpwidth", "slab", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "--bound NAME=LOW:HIGH" in ran.stdout
    assert "typer" in loaded
    assert not loaded & {"numpy", "numba", "duckdb", "narwhals", "matplotlib"}


def test_no_arguments_give_help_and_version_gives_the_version(run):
    assert "describe" in run("").out
    assert run("--version").out == f"dpwidth {dpwidth.__version__}\n"


def test_a_closed_pipe_loses_nothing(ledger):
    reader, writer = os.pipe()
    os.close(reader)
    ran = subprocess.run(
        [*COMMAND, "slab", "-", *STRIP, "--ledger", "study.ledger", "--out", "s.json"],
        input=Path("strip.csv").read_text(),
        stdout=writer,
        stderr=subprocess.PIPE,
        text=True,
    )
    os.close(writer)
    assert ran.returncode == 1
    assert "dpwidth budget show" in ran.stderr.splitlines()[-1]
    assert json.loads(ledger.entries()[0].release) == dpwidth.load("s.json").to_dict()


def test_a_file_on_standard_input_is_not_overwritten(refused, monkeypatch):
    with Path("strip.csv").rename("rows.json").open() as rows:
        monkeypatch.setattr(sys, "stdin", rows)
        assert "overwrite" in refused("slab - --bound x=-1:1 --epsilon 1 --out rows.json")


def test_a_terminal_shows_progress_and_ctrl_c_stops_the_search(ledger):
    # On a sphere every direction is as good as the next, so this search is very long.
    sphere = np.random.default_rng(0).normal(size=(20_000, 6))
    sphere /= np.linalg.norm(sphere, axis=1, keepdims=True)
    np.savetxt("sphere.csv", sphere, delimiter=",", header="a,b,c,d,e,f", comments="")
    flags = [f"--bound={name}=-1:1" for name in "abcdef"]
    flags += ["--epsilon=1", "--gamma=0.001", "--ledger=study.ledger", "--out=s.json"]
    screen, terminal = pytest.importorskip("pty").openpty()
    process = subprocess.Popen(
        [*COMMAND, "slab", "sphere.csv", *flags],
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm", "TTY_INTERACTIVE": "1"},
        # A test run in the background ignores Ctrl-C, and would pass that on.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )

    def wait_for(words):
        shown = b""
        while words not in shown:
            assert select.select([screen], [], [], 300)[0], shown[-500:]
            shown += os.read(screen, 4096)

    with process:
        try:
            wait_for(b"confidential: finding the width")
            process.send_signal(signal.SIGINT)
            wait_for(b"error: interrupted")
            assert (process.stdout.read(), process.wait()) == (b"", 130)
        finally:
            process.kill()
            os.close(screen)
            os.close(terminal)
    assert not Path("s.json").exists()
    assert (ledger.spent, ledger.entries()[0].release) == (1, None)
