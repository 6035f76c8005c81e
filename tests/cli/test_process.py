"""What only a real process shows: start-up, pipes, a terminal and signals."""

import json
import os
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import dpwidth

COMMAND = [sys.executable, "-m", "dpwidth"]
STRIP = ["--bound", "x=-1:1", "--bound", "y=-1:1", "--epsilon", "1", "--person", "row"]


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


def test_a_slab_in_plain_units_loads_no_library_for_maps_or_frames(tmp_path):
    (tmp_path / "rows.csv").write_text("x,y\n0,0\n0.5,1\n")
    arguments = ["-X", "importtime", "-m", "dpwidth", "slab", tmp_path / "rows.csv", *STRIP]
    ran = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "numba" in loaded
    assert not loaded & {"shapely", "pyproj", "contourpy", "matplotlib", "pandas", "narwhals"}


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


def test_a_pipe_whose_reader_leaves_during_the_reading_costs_nothing(run, ledger, monkeypatch):
    reader, writer = os.pipe()
    monkeypatch.setattr("dpwidth.cli.releasing.confide", lambda news: os.close(reader))
    with open(writer, "w") as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        status, _, err = run("slab STRIP --epsilon 1 --ledger study.ledger")
    assert (status, ledger.spent) == (1, 0)
    assert "nothing was spent" in err


def in_a_shell(redirection, *flags):
    command = [*COMMAND, "width", "strip.csv", *STRIP, *flags]
    script = f'exec "$@" {redirection}'
    return subprocess.run(["sh", "-c", script, "sh", *command], capture_output=True, text=True)


def test_closed_standard_output_is_found_before_the_charge(ledger):
    ran = in_a_shell(">&-", "--ledger", "study.ledger")
    assert (ran.returncode, ledger.spent) == (1, 0)
    assert "standard output (it is closed), so nothing was spent" in ran.stderr


@pytest.mark.parametrize("redirection", ["<&- 2>&-", "2<strip.csv"])
def test_closed_or_unwritable_standard_error_harms_nothing(redirection):
    ran = in_a_shell(redirection, "--json")
    assert (ran.returncode, json.loads(ran.stdout)["kind"]) == (0, "width")


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_copy_of_the_rows(folder, ledger, name):
    number, temporary = getattr(signal, name), folder / "temporary"
    temporary.mkdir()
    with subprocess.Popen(
        [*COMMAND, "slab", "-", *STRIP, "--ledger", "study.ledger"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(temporary)},
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        process.stdin.write(Path("strip.csv").read_bytes())
        process.stdin.flush()
        while not any(path.stat().st_size for path in temporary.glob("dpwidth-*/*")):
            assert process.poll() is None
            time.sleep(0.01)
        # Twice, as `timeout` and a closing terminal send it.
        process.send_signal(number)
        process.send_signal(number)
        _, err = process.communicate()
    assert err.startswith(b"error: interrupted")
    # The second signal may come only after the cleaning up.
    assert process.returncode in (128 + number, -number)
    assert (list(temporary.iterdir()), ledger.spent) == ([], 0)


def test_a_signal_between_two_batches_leaves_no_copy_of_the_rows(run, folder, monkeypatch):
    temporary, left = folder / "temporary", []
    temporary.mkdir()

    def interrupted(source, domain):
        next(source)
        left.append(source)
        raise KeyboardInterrupt

    Path("strip.csv").write_text(Path("strip.csv").read_text(), "utf-16")
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    monkeypatch.setattr("dpwidth.cli.reading.take_in_batches", interrupted)
    assert run("slab STRIP --epsilon 1 --encoding utf-16").status == 130
    assert (len(left), list(temporary.iterdir())) == (1, [])


def test_a_file_on_standard_input_is_not_overwritten(refused, monkeypatch):
    before = Path("strip.csv").read_bytes()
    with Path("strip.csv").rename("rows.json").open() as rows:
        monkeypatch.setattr(sys, "stdin", rows)
        assert "overwrite" in refused("slab - --bound x=-1:1 --epsilon 1 --out rows.json")
    assert Path("rows.json").read_bytes() == before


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
