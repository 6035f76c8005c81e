"""The examples in the README and the reference run as they are written."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def examples(folder):
    (folder / "examples").symlink_to(ROOT / "examples")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", ["README.md", "docs/reference.md"])
def test_the_commands_run(run, page):
    lines = re.findall(r"^dpwidth (.*)", "".join(blocks(page, "sh")), re.MULTILINE)
    assert lines
    assert [run(line).status for line in lines] == [0] * len(lines)


def test_the_python_example_runs():
    [code] = blocks("README.md", "python")
    names = {}
    exec(code, names)
    assert names["budget"].remaining == 0
    assert names["figure"].axes
