"""A release that is paid for survives whatever happens after its search."""

import errno
import io
import json
import shlex
import signal
import sys
from pathlib import Path

import pytest

import dpwidth
from dpwidth.cli import delivery, releasing

SLAB = "slab STRIP --epsilon 1 --seed 1"
SIGNALS = [s for s in signal.Signals if s.name in ("SIGINT", "SIGTERM", "SIGHUP")]


@pytest.fixture(autouse=True)
def usual_signals():
    """A test run in the background ignores some of them."""
    before = {number: signal.signal(number, signal.default_int_handler) for number in SIGNALS}
    yield
    left = [signal.signal(number, handler) for number, handler in before.items()]
    assert left == [signal.default_int_handler] * len(SIGNALS)


@pytest.fixture
def expected(strip):
    return dpwidth.slab(strip, {"x": (-1, 1), "y": (-1, 1)}, 1, seed=1).to_dict()


@pytest.fixture
def while_drawing(monkeypatch):
    def while_drawing(event):
        monkeypatch.setattr("PIL.Image.Image.save", lambda *_, **options: event())

    return while_drawing


def raising(error):
    def fail(*arguments):
        raise error

    return fail


def named_in(err):
    """The release in the file that an error names."""
    return dpwidth.load(err.rpartition("it is saved as ")[2].split(";")[0].strip()).to_dict()


class LeftPipe(io.StringIO):
    """Its reader leaves during the search."""

    def write(self, text):
        raise OSError(errno.EPIPE, "Broken pipe")


@pytest.mark.parametrize("number", SIGNALS)
def test_a_signal_while_drawing_prints_the_release(run, folder, expected, while_drawing, number):
    while_drawing(lambda: signal.raise_signal(number))
    status, out, err = run(f"{SLAB} --out a.png --out b.svg --out c.json")
    assert status == 128 + number
    assert json.loads(out) == dpwidth.load("c.json").to_dict() == expected
    assert err.splitlines()[-1].startswith("error: interrupted; the release is paid for: it is sav")
    assert sorted(path.name for path in folder.iterdir()) == ["c.json", "strip.csv"]


@pytest.mark.parametrize(
    ("error", "status"), [(KeyboardInterrupt(), 130), (MemoryError(), 1), (KeyError("font"), 1)]
)
def test_any_failure_while_drawing_prints_the_release(run, expected, while_drawing, error, status):
    while_drawing(raising(error))
    ran = run(f"{SLAB} --out a.png")
    assert (ran.status, json.loads(ran.out)) == (status, expected)
    assert ran.err.endswith("its JSON is on standard output, so keep that\n")


def test_whole_copies_are_out_before_a_picture_is_begun(run, capsys, expected, while_drawing):
    seen = []
    while_drawing(lambda: seen.extend([capsys.readouterr().out, Path("b.json").read_text()]))
    assert run(f"{SLAB} --json --out a.png --out b.json").status == 0
    assert list(map(json.loads, seen)) == [expected, expected]


def test_a_failure_of_the_sentences_prints_the_release(run, expected, monkeypatch):
    monkeypatch.setattr(delivery, "sentences", raising(OverflowError()))
    status, out, _ = run(SLAB)
    assert (status, json.loads(out)) == (1, expected)


def test_a_failure_of_the_advice_does_not_fail_the_run(run, monkeypatch):
    monkeypatch.setattr(releasing, "too_few", raising(OSError("the cluster has gone")))
    status, out, err = run(SLAB)
    assert (status, "Found: " in out, "the cluster has gone" in err) == (0, True, True)


def test_a_signal_waits_while_the_release_is_kept(run, ledger, expected, monkeypatch):
    keep = dpwidth.Ledger._keep

    def signalled(*arguments):
        signal.raise_signal(signal.SIGTERM)
        signal.raise_signal(signal.SIGTERM)
        keep(*arguments)

    monkeypatch.setattr(dpwidth.Ledger, "_keep", signalled)
    status, out, _ = run(f"{SLAB} --ledger study.ledger --out a.png --out b.json")
    assert (status, Path("a.png").exists()) == (143, False)
    assert json.loads(out) == json.loads(ledger.entries()[0].release) == expected
    assert dpwidth.load("b.json").to_dict() == expected


def test_a_later_signal_stops_a_print_that_hangs(run, expected, monkeypatch):
    def stuck(text):
        signal.raise_signal(signal.SIGINT)
        signal.raise_signal(signal.SIGINT)
        pytest.fail("the second signal was held back too")

    monkeypatch.setattr("dpwidth.cli.stopping._ECHO_SECONDS", 0)
    monkeypatch.setattr(delivery, "publish", stuck)
    status, _, err = run(SLAB)
    assert (status, named_in(err)) == (130, expected)


def test_an_ignored_signal_stays_ignored(run, while_drawing):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    while_drawing(lambda: signal.raise_signal(signal.SIGTERM))
    status = run(f"{SLAB} --out a.png").status
    assert (status, signal.signal(signal.SIGTERM, signal.default_int_handler)) == (
        0,
        signal.SIG_IGN,
    )


@pytest.mark.usefixtures("ledger")
def test_a_release_that_the_ledger_failed_to_keep_is_printed_whole(run, expected, monkeypatch):
    monkeypatch.setattr(dpwidth.Ledger, "_keep", lambda *arguments: None)
    status, out, _ = run(f"{SLAB} --ledger study.ledger")
    assert (status, json.loads(out)) == (0, expected)


@pytest.mark.parametrize("flags", ["", "--json"])
def test_when_the_reader_leaves_the_release_goes_to_a_file(run, expected, monkeypatch, flags):
    monkeypatch.setattr(sys, "stdout", LeftPipe())
    status, _, err = run(f"{SLAB} {flags}")
    assert (status, named_in(err), "{" in err) == (1, expected, False)
    assert len(list(Path().glob("dpwidth-slab-*.json"))) == 1


def test_that_file_is_a_temporary_one_if_the_folder_takes_none(run, folder, expected, monkeypatch):
    spare = folder / "temporary"
    spare.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(spare))
    monkeypatch.setattr(Path, "cwd", staticmethod(lambda: folder / "gone"))
    monkeypatch.setattr(sys, "stdout", LeftPipe())
    assert (named_in(run(SLAB).err), len(list(spare.iterdir()))) == (expected, 1)


def test_with_nowhere_else_to_go_the_release_is_in_the_error(run, expected, monkeypatch):
    monkeypatch.setattr("os.fsync", raising(OSError(errno.ENOSPC, "No space left on device")))
    monkeypatch.setattr(sys, "stdout", LeftPipe())
    status, _, err = run(SLAB)
    assert (status, json.loads(err[err.index("{") :])) == (1, expected)


def test_the_error_gives_the_command_that_brings_the_release_back(run, expected, monkeypatch):
    dpwidth.Ledger.create("our study.ledger", 2).charge(1, "count")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", LeftPipe())
        err = run(f"{SLAB} --ledger 'our study.ledger'").err
    command = err.rpartition(": dpwidth ")[2].strip()
    assert shlex.split(command)[-2:] == ["--release", "2"]
    assert json.loads(run(f"{command} --json").out) == expected


def test_closed_output_is_refused_unless_a_file_holds_the_release(
    run, refused, ledger, expected, monkeypatch
):
    monkeypatch.setattr(sys, "stdout", None)
    assert "nothing was spent" in refused(f"{SLAB} --ledger study.ledger --out a.png")
    assert "closed" in refused("budget show study.ledger")
    assert ledger.spent == 0
    assert run(f"{SLAB} --out a.json").status == 0
    assert dpwidth.load("a.json").to_dict() == expected


def test_without_standard_error_nothing_confidential_is_published(run, expected, monkeypatch):
    monkeypatch.setattr(sys, "stderr", None)
    status, out, _ = run(f"{SLAB} --json")
    assert (status, json.loads(out)) == (0, expected)
    assert run("slab strip.csv --person row --bound x=5:6 --epsilon 1")[:2] == (1, "")


def test_a_terminal_that_hangs_up_costs_no_release(run, expected, monkeypatch):
    class HungUp(io.StringIO):
        def isatty(self):
            return True

        def write(self, text):
            raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(sys, "stderr", HungUp())
    status, out, _ = run(f"{SLAB} --json")
    assert (status, json.loads(out)) == (0, expected)


def test_streams_in_a_windows_code_page_get_utf_8(run, monkeypatch):
    out, err = (io.TextIOWrapper(io.BytesIO(), "cp1252") for _ in range(2))
    monkeypatch.setattr(sys, "stdout", out)
    monkeypatch.setattr(sys, "stderr", err)
    Path("greek.csv").write_text("ε,東\n" + "0,0\n" * 3000, "utf-8")
    flags = "--bound ε=-1:1 --bound 東=-50:50 --epsilon 1 --seed 1"
    assert run(f"outline greek.csv {flags}").status == 0
    for stream in (out, err):
        assert {"ε", "東"} <= set(stream.buffer.getvalue().decode())


@pytest.mark.parametrize("name", ["a.json", "a.png", "a.gpkg"])
def test_no_file_is_replaced_unless_asked(run, refused, ledger, name):
    if name.endswith(".gpkg"):
        pytest.importorskip("pyogrio")
    Path(name).write_text("earlier")
    line = f"{SLAB} --ledger study.ledger --out new.json --out {name}"
    assert "--overwrite" in refused(line)
    assert (ledger.spent, Path(name).read_text(), Path("new.json").exists()) == (
        0,
        "earlier",
        False,
    )
    assert run(f"{line} --overwrite").status == 0
    assert Path(name).read_bytes() != b"earlier"


def test_a_ledgers_copy_replaces_no_file_either(run, refused, ledger, expected):
    run(f"{SLAB} --ledger study.ledger")
    Path("a.json").write_text("earlier")
    line = "budget show study.ledger --release 1 --out a.json"
    assert "--overwrite" in refused(line)
    assert run(f"{line} --overwrite").status == 0
    assert dpwidth.load("a.json").to_dict() == expected


@pytest.mark.parametrize("again", ["a.json", "sub/../a.json", "link.png"])
def test_one_file_under_two_names_is_refused(refused, ledger, again):
    Path("sub").mkdir()
    Path("link.png").symlink_to("a.json")
    assert "twice" in refused(
        f"{SLAB} --ledger study.ledger --overwrite --out a.json --out {again}"
    )
    assert ledger.spent == 0


def test_overwrite_spares_the_inputs(refused):
    Path("rows.json").symlink_to("strip.csv")
    assert "overwrite an input" in refused(f"{SLAB} --overwrite --out rows.json")


@pytest.mark.parametrize("links", [True, False])
def test_a_file_that_appears_during_the_run_is_kept_too(run, expected, monkeypatch, links):
    def late(*arguments):
        for name in ("a.json", "a.svg"):
            Path(name).write_text("another run's")
        delivery.deliver(*arguments)

    if not links:
        monkeypatch.setattr("os.link", raising(OSError(errno.EPERM, "no hard links")))
    monkeypatch.setattr(releasing, "deliver", late)
    status, _, err = run(f"{SLAB} --out a.json --out a.svg")
    assert (status, named_in(err)) == (1, expected)
    assert Path("a.json").read_text() == Path("a.svg").read_text() == "another run's"
