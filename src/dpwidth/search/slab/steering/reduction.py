"""Bases and shears in which boxes of directions are shaped like the data."""

from collections.abc import Iterator

import numpy as np

from dpwidth.search.steering.shape import Spread
from dpwidth.terms.arrays import Floats, Ints

# After this many doublings the floor is wider than any grid, and the basis is the axes.
_DOUBLINGS = 64


def bases(shape: Spread, width: float, face: int) -> Iterator[tuple[Ints, Ints]]:
    """Bases of a face's free axes with their inverses: the best for this width, then shorter."""
    floor = width / 8
    for _ in range(_DOUBLINGS):
        yield _reduced(_on_face(shape.metric(floor), face))
        floor = 2 * max(floor, shape.spreads[-1])


def _on_face(metric: Floats, face: int) -> Floats:
    return metric[:, np.delete(np.arange(len(metric)), face)]


def _reduced(metric: Floats) -> tuple[Ints, Ints]:
    """An LLL-reduced basis of the integers under ‖metric·x‖, and its inverse."""
    size = metric.shape[1]
    basis, inverse = np.eye(size, dtype=np.int64), np.eye(size, dtype=np.int64)
    row = 1
    # Any unimodular basis is correct, so floats may steer and the steps may be limited.
    for _ in range(4000):
        if row >= size:
            break
        gram = np.asarray(np.linalg.qr(metric @ basis[: row + 1].T, mode="r"))
        for other in range(row - 1, -1, -1):
            if times := round(gram[other, row] / gram[other, other]):
                basis[row] -= times * basis[other]
                inverse[:, other] += times * inverse[:, row]
                gram[:, row] -= times * gram[:, other]
        if gram[row, row] ** 2 + gram[row - 1, row] ** 2 >= 0.9 * gram[row - 1, row - 1] ** 2:
            row += 1
        else:
            basis[[row - 1, row]] = basis[[row, row - 1]]
            inverse[:, [row - 1, row]] = inverse[:, [row, row - 1]]
            row = max(row - 1, 1)
    return basis, inverse


def shear(shape: Spread, width: float, face: int) -> tuple[list[int], Floats]:
    """Gram-Schmidt with the longest column first, so that no shear exceeds 1."""
    metric = _on_face(shape.metric(width / 8), face)
    rest, pivots, rows = metric.copy(), list[int](), []
    for _ in range(metric.shape[1]):
        squares = np.square(rest).sum(axis=0)
        squares[pivots] = -1
        pivots.append(pivot := int(squares.argmax()))
        rows.append(rest[:, pivot] @ rest / squares[pivot])
        rest -= np.outer(rest[:, pivot], rows[-1])
    return pivots, np.array(rows)[:, pivots]
