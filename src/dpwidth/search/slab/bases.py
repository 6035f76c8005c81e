"""For each face of the lattice of directions, a basis in which boxes are shaped like the data.

Face j holds the directions with x_j = reach. They are reach·e_j + t @ basis, for integer t.
"""

from typing import NamedTuple

import numpy as np

from dpwidth.search.shape import Shape
from dpwidth.terms.arrays import Floats, Ints

#: Kernels work in this many dimensions, padded with zeros, so that their loops unroll.
AXES = 6
SIDES = AXES - 1
#: Shears are integers over 2**SHEAR_BITS; four of them times a coordinate still fit in int64.
SHEAR_BITS = 28


class Bases(NamedTuple):
    """Per face, zero-padded. `vectors` has shape (faces, SIDES, AXES), and t = x @ `inverses`.

    `shears` are unit upper triangular, in the order `order` of a face's free axes: the sheared
    coordinates follow the data's axes, and a box in them never strays far from the face.
    """

    vectors: Ints
    inverses: Ints
    order: Ints
    shears: Ints

    @classmethod
    def plain(cls, faces: int) -> "Bases":
        """The axes themselves."""
        order = np.array([np.delete(np.arange(faces), face) for face in range(faces)])
        vectors = np.zeros((faces, SIDES, AXES), np.int64)
        vectors[:, : faces - 1] = np.eye(AXES, dtype=np.int64)[order]
        shears = np.tile(np.eye(faces - 1, dtype=np.int64) << SHEAR_BITS, (faces, 1, 1))
        return cls(vectors, vectors.transpose(0, 2, 1).copy(), order, shears)

    @classmethod
    def of(cls, shape: Shape, width: float, reach: int) -> "Bases":
        """Bases reduced for slabs of about this width."""
        faces = len(shape.centre)
        self = cls.plain(faces)
        for face in range(faces if faces > 2 else 0):
            free = np.delete(np.arange(faces), face)
            floor = width / 8
            while (found := _reduced(shape.metric(floor)[:, free], reach)) is None:
                floor = 2 * max(floor, shape.spreads[-1])
            self.vectors[face, : faces - 1][:, free] = found[0]
            self.inverses[face, free, : faces - 1] = found[1]
            pivots, self.shears[face] = _sheared(shape.metric(width / 8)[:, free])
            self.order[face] = free[pivots]
        return self


def _reduced(metric: Floats, reach: int) -> tuple[Ints, Ints] | None:
    """An LLL-reduced basis of the integers under ‖metric·x‖ and its inverse; None if too long."""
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
    exact, back = basis.astype(object), inverse.astype(object)
    unimodular = (exact @ back == np.eye(size, dtype=np.int64)).all()
    farthest = reach * (abs(back).sum(axis=0) @ abs(exact)).max()
    return (basis, inverse) if unimodular and farthest < 2**62 else None


def _sheared(metric: Floats) -> tuple[list[int], Ints]:
    """Gram-Schmidt with the longest column first, so that no shear exceeds 1."""
    rest, pivots, rows = metric.copy(), list[int](), []
    for _ in range(metric.shape[1]):
        squares = np.square(rest).sum(axis=0)
        squares[pivots] = -1
        pivots.append(pivot := int(squares.argmax()))
        rows.append(rest[:, pivot] @ rest / squares[pivot])
        rest -= np.outer(rest[:, pivot], rows[-1])
    shear = np.triu(np.clip(np.array(rows)[:, pivots], -1, 1), 1) + np.eye(len(pivots))
    return pivots, np.rint(shear * 2**SHEAR_BITS).astype(np.int64)
