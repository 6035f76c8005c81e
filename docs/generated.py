"""A Sphinx extension that fills the reference from the code, at comments such as `<!-- calls -->`.

The names come from what the package exports and the flags from what the command accepts, so a new
one needs no edit here.
"""

import re
from collections import Counter

import typer

import dpwidth
from dpwidth import api, releases
from dpwidth.cli.commands import app

#: Public in Python's eyes, but for the package's own use or scikit-learn's.
INTERNAL = "__init__, __new__, headline, domain, sketch, holding, set_fit_request"


def autodoc(kind, names):
    options = f"   :members:\n   :undoc-members:\n   :exclude-members: {INTERNAL}\n"
    lines = (f".. auto{kind}:: dpwidth.{name}\n{options * (kind == 'class')}" for name in names)
    return "```{eval-rst}\n" + "\n".join(lines) + "```\n"


def calls():
    # The other calls refer to `slab` for their arguments.
    functions = autodoc("function", [*sorted(api.__all__, key="slab".__ne__), "load"])
    return functions + autodoc("class", ["Period", "Cut"])


def results():
    kinds = sorted(kind for kind in releases.__all__ if kind[0].isupper() and kind != "Terms")
    return autodoc(
        "class", [*sorted(kinds, key="Release".__ne__), "geometry.district_counts.Counts"]
    )


def budgets():
    classes = autodoc("class", ["Budget", "Ledger", "budgets.ledger_entry.Entry"])
    return classes + autodoc("exception", ["BudgetError"])


def modules():
    makers = [f"opendp.make_private_{kind}" for kind in ("slab", "interval", "band", "ellipsoid")]
    functions = [*makers, "paper.slab", "paper.score", "nonprivate.width"]
    return (
        autodoc("class", ["sklearn.Fattener"])
        + autodoc("function", [*functions, "progress.watching"])
        + autodoc("exception", ["SourceChangedError"])
    )


def subcommands(command, path="dpwidth"):
    """Each subcommand's path and description, and the help for its arguments and its flags."""
    for name, each in command.commands.items():
        if hasattr(each, "commands"):
            yield from subcommands(each, f"{path} {name}")
        else:
            context = typer.Context(each)
            records = [parameter.get_help_record(context) for parameter in each.params]
            yield f"{path} {name}", each.help, list(filter(None, records))


def plain(text):
    """Help as Markdown, with flags as code."""
    escaped = re.sub(r"([\\`*_<>\[\]|])", r"\\\1", " ".join(text.split()))
    return re.sub(r"--[\w-]+", r"`\g<0>`", escaped)


def table(records):
    rows = (f"| `{flag.replace('|', chr(92) + '|')}` | {plain(text)} |\n" for flag, text in records)
    return "| Argument | Meaning |\n|---|---|\n" + "".join(rows) if records else ""


def commands():
    found = list(subcommands(typer.main.get_command(app)))
    releasing = {path: own for path, _, own in found if "--keep-going" in dict(own)}
    counts = Counter(record for records in releasing.values() for record in records)
    shared = [record for record, count in counts.items() if count == len(releasing)]
    parts = ["## Flags of every release", table(shared), "## Subcommands"]
    for path, description, records in found:
        parts += [f"### {path}", plain(description)]
        if path in releasing:
            records = [record for record in records if record not in shared]
            parts[-1] += " It takes [the flags of every release](#flags-of-every-release)."
        parts.append(table(records))
    return "\n\n".join(parts)


PARTS = {part.__name__: part for part in (calls, results, budgets, modules, commands)}


def fill(_sphinx, _page, source):
    text = re.sub(r".*<!-- only in the repository -->", "", source[0])
    source[0] = re.sub(r"<!-- (\w+) -->", lambda found: PARTS[found[1]](), text)


def setup(sphinx):
    sphinx.connect("source-read", fill)
    return {"version": dpwidth.__version__, "parallel_read_safe": True}
