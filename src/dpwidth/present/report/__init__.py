"""The report, and its short form for a notebook. Both are made from the release alone.

The templates load nothing: the picture is in the page. They escape every value but its base 64.
"""

import base64
import functools
import hashlib
import importlib.util
from typing import Any

import jinja2

import dpwidth
from dpwidth.budgets.budget import Budget
from dpwidth.present.counting import is_assigned
from dpwidth.present.presenter import headline, presenter
from dpwidth.present.report import findings, parameters
from dpwidth.present.report.meaning import Meaning
from dpwidth.present.text import caption
from dpwidth.present.words import of_a_group, printable
from dpwidth.releases import Release
from dpwidth.releases.base import SEEDED_WARNING


def page(release: Release, basemap: Any = None, budget: Budget | None = None) -> str:
    """The whole report. With a budget it states what has been spent of it in all."""
    if not isinstance(budget, Budget | None):
        raise TypeError(f"budget must be a dpwidth.Budget or Ledger, not {type(budget).__name__}")
    return (
        _templates()
        .get_template("page.html")
        .render(
            _shared(release),
            picture=_picture(release, basemap),
            meaning=Meaning(release.epsilon, release.adjacency),
            parameters=parameters.rows(release),
            listings=presenter(release).listings(),
            one_group_each=not release.by_person or is_assigned(release),
            total=None if budget is None else _total(budget),
            of_a_group=of_a_group(release),
            digest=hashlib.sha256(f"{release.to_json()}\n".encode()).hexdigest(),
            version=dpwidth.__version__,
        )
    )


def fragment(release: Release) -> str:
    """The picture, if Matplotlib is there, and the findings. It sets no style outside itself."""
    picture = _picture(release, None) if importlib.util.find_spec("matplotlib") else None
    return _templates().get_template("notebook.html").render(_shared(release), picture=picture)


def _total(budget: Budget) -> dict[str, Any]:
    """It is for the budget's unit, which need not be that of the release in hand."""
    balance = budget.balance()
    return {
        "spent": Meaning(float(balance.loss), balance.adjacency),
        "limit": float(balance.total),
        "unit": {"row": "row", "id": "person", None: None}[balance.unit],
        "doubled": float(balance.by_id) if balance.mixed else 0,
        "unknown": float(balance.unknown),
    }


def _shared(release: Release) -> dict[str, Any]:
    return {
        "release": release,
        "title": headline(release),
        "caption": caption(release),
        "seeded_warning": SEEDED_WARNING,
        "finding": findings.finding(release),
        "parts": [(part, findings.finding(part.release)) for part in presenter(release).parts()],
    }


def _picture(release: Release, basemap: Any) -> str:
    from dpwidth.present.drawing.picture import rendered

    return base64.b64encode(rendered(release, "svg", basemap, captioned=False)).decode()


@functools.cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        # Markup is the templates' own, and any other text may be the user's.
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    templates.filters["exact"] = "{:.15g}".format
    return templates
