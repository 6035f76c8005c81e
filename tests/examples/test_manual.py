"""Every example in the README and the manual runs as it is written, and prints what its page says.

A page's blocks run in order, in one folder and one namespace. A `text` block shows lines that the
block before it prints, but for their numbers; a comment after a `print` is its exact output. The
examples are unseeded, so what they print exactly is far from any threshold of the noise.
"""

import re
import runpy
import shlex
import sys
import tomllib
from pathlib import Path

import pytest

from dpwidth.cli import main

ROOT = Path(__file__).parents[2]
# These set up a user's shell. `.ci/installs` tests the same steps.
SETUP = ("python3 -m venv .venv", ". .venv/bin/activate")


def blocks(text):
    """Each block's language and code. Those in braces are Sphinx's own."""
    found = re.findall(r"^```(.*?)\n(.*?)^```$", text, re.DOTALL | re.MULTILINE)
    return [(language, code) for language, code in found if not language.startswith("{")]


TEXTS = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
}


@pytest.fixture
def follow(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("examples").symlink_to(ROOT / "examples")

    def follow(text):
        names, printed = {}, ""
        for language, code in blocks(text):
            if language == "text":
                assert set(without_numbers(code)) <= set(without_numbers(printed))
                continue
            if language == "sh":
                for line in code.replace("\\\n", "").splitlines():
                    run(line, monkeypatch)
            else:
                assert language == "python", "a block must be sh, python or text"
                exec(code, names)
            printed = "".join(capsys.readouterr())
            for said in re.findall(r"^print\(.*\)  # (.*)", code, re.MULTILINE):
                assert said in printed.splitlines()

    return follow


def without_numbers(text):
    """The lines, with each number blanked and the word after it in the singular."""
    return re.sub(r"\d[\d,.]*(?: (\w+?)s?\b)?", r"# \1", text).splitlines()


def run(line, monkeypatch):
    match words := shlex.split(line):
        case ["dpwidth", *arguments]:
            assert main(arguments) == 0, line
            for flag, path in zip(words, arguments, strict=False):
                assert flag != "--out" or Path(path).stat().st_size
        case ["python", script]:
            runpy.run_path(script)
        case ["pip", "install", target]:
            project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
            extras = set(re.findall(r"\w+", target))
            assert extras <= set(project["optional-dependencies"])
            for extra, module in [("geo", "geopandas"), ("geo", "pyogrio"), ("plot", "matplotlib")]:
                if not extras & {extra, "all"}:
                    monkeypatch.setitem(sys.modules, module, None)
        case _:
            assert line in SETUP, "this test cannot run that line"


@pytest.mark.parametrize("page", [page for page, text in TEXTS.items() if blocks(text)])
def test_the_examples_run_and_print_what_the_page_says(follow, page):
    follow(TEXTS[page])


@pytest.mark.parametrize(
    "page",
    [
        "```sh\ndpwidth plan --no-such-flag\n```",
        "```sh\ndpwidth --version\n```\n```text\nwidth 0.1.0\n```",
        "```sh\npip install '.[nothing]'\n```",
        "```python\nprint(1 + 1)  # 3\n```",
        "```\ndpwidth --version\n```",
    ],
)
def test_a_wrong_example_is_caught(follow, page):
    with pytest.raises(AssertionError):
        follow(page)


def test_every_file_that_the_readme_or_the_code_points_to_exists():
    """Sphinx checks the manual's own links."""
    paths = re.findall(r'(?:\]\(|src=")(?!http)([^)#"]+)', TEXTS["README.md"])
    for folder in ("src", "benchmarks"):
        for file in (ROOT / folder).rglob("*.py"):
            paths += re.findall(r"\bdocs/[\w/-]+\.md", file.read_text("utf-8"))
    assert len(paths) > 30
    assert [path for path in paths if not (ROOT / path).exists()] == []
