"""Long ids that one file holds as floats, and that Dask has cast back to the others' integers.

One missing id makes a writer store a file's ids as floats. After the cast, the only trace is that
a float holds every long id of that partition exactly.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.store import Block, Points
from dpwidth.readers.id_numbers import exact_below
from dpwidth.terms.arrays import Column

# Of each block, so many suspects are looked for in the others.
_MOST_SUSPECTS = 2**10


def refuse_hidden_rounding(points: Points) -> None:
    """Raise if a block's ids may be rounded, and an id elsewhere rounds to one of them."""
    suspects = points.fold(_suspects, _distinct)
    if len(suspects) and points.fold(partial(_rounds_to, suspects), any):
        raise ValueError(
            "some partitions seem to hold long ids rounded, and others exactly, which could split "
            "a person: store the ids as integers or text in every file"
        )


def _suspects(block: Block) -> Column:
    found = [np.unique(floats)[:_MOST_SUSPECTS] for floats, exact in _long(block) if exact.all()]
    return _distinct(found)


def _distinct(parts: list[Column]) -> Column:
    return np.unique(np.concatenate([np.empty(0), *parts]))


def _rounds_to(suspects: Column, block: Block) -> bool:
    return any(np.isin(floats[~exact], suspects).any() for floats, exact in _long(block))


def _long(block: Block) -> Iterator[tuple[Column, NDArray[np.bool_]]]:
    """The ids that a float may not hold, as floats, and whether it does: signed, then unsigned."""
    assert block.person is not None
    limit = exact_below(np.float64)
    keys = block.person[(block.person >= limit) | (block.person <= -limit)]
    for whole in (keys, keys.view(np.uint64)):
        floats = whole.astype(np.float64)
        # The greatest ids round up to a float that has no integer to go back to.
        with np.errstate(invalid="ignore"):
            exact = floats.astype(whole.dtype) == whole
        yield floats, exact
