"""Signatures for people to read."""

import inspect
from collections.abc import Callable
from typing import Any


def show_plainly(*calls: Callable[..., Any]) -> None:
    """Leave the types out of what `help` shows. They stay in the annotations, for checkers."""
    for call in calls:
        parameters = inspect.signature(call).parameters.values()
        bare = [parameter.replace(annotation=parameter.empty) for parameter in parameters]
        vars(call)["__signature__"] = inspect.Signature(bare)
