"""The examples in the README, the reference and the page on budgets run as they are written."""

import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def examples(folder):
    (folder / "examples").symlink_to(ROOT / "examples")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize(
    "page", ["README.md", "docs/reference.md", "docs/budgets.md", "docs/maps.md"]
)
def test_the_commands_run(run, page):
    script = "".join(blocks(page, "sh")).replace("\\\n", "")
    lines = re.findall(r"^dpwidth (.*)", script, re.MULTILINE)
    assert lines
    assert [run(line).status for line in lines] == [0] * len(lines)


def test_the_page_on_publishing_runs(run):
    test_the_commands_run(run, "docs/publishing.md")
    exec(*blocks("docs/publishing.md", "python"), {})
    assert {path.suffix for path in Path().glob("italy.*")} == {".json", ".html", ".png", ".gpkg"}
    assert Path("box.pdf").exists()


def test_the_page_on_groups_runs(run):
    runpy.run_path(str(ROOT / "examples" / "incidents.py"))
    test_the_commands_run(run, "docs/groups.md")
    exec("\n".join(blocks("docs/groups.md", "python")), names := {})
    saved = names["dpwidth"].load("ranges.json")
    for found in (saved, names["ranges"]):
        assert [name for name in found if found[name].too_few] == ["avalanche", "ash fall"]


def test_the_python_example_runs():
    [code] = blocks("README.md", "python")
    names = {}
    exec(code, names)
    assert names["budget"].remaining == 0
    assert names["figure"].axes


def test_the_examples_on_budgets_print_what_they_say(capsys):
    names = {}
    for code in blocks("docs/budgets.md", "python"):
        exec(code, names)
        printed = capsys.readouterr().out.splitlines()
        if promised := re.findall(r"^print\(.*\)  # (.*)", code, re.MULTILINE):
            assert printed == promised
    assert (names["ledger"].spent, names["slab"].epsilon) == (1, 1)
