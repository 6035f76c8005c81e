import inspect
import pydoc
import typing

import pytest

import dpwidth
from dpwidth import api, nonprivate, paper

CALLS = [
    *(getattr(dpwidth, name) for name in api.__all__),
    paper.slab,
    paper.score,
    nonprivate.width,
]


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.__name__)
def test_help_opens_with_a_short_signature_and_the_types_are_kept(call):
    shown = f"{call.__name__}{inspect.signature(call)}"
    assert len(shown) < 250
    assert ":" not in shown
    assert f"{call.__name__}(" in pydoc.render_doc(call, renderer=pydoc.plaintext).split("\n")[2]
    assert "return" in typing.get_type_hints(call)
