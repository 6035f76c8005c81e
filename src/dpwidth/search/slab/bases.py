"""For each face of the lattice of directions, a basis in which boxes are shaped like the data.

Face j holds the directions with x_j = reach. They are reach·e_j + t @ basis, for integer t.
"""

from typing import NamedTuple

import numpy as np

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

    def adopt_basis(self, face: int, basis: Ints, inverse: Ints, reach: int) -> bool:
        """Take a basis of a face's free axes if it is unimodular, so that no direction is gained
        or lost, and if no sum over a box of the face can leave int64. Say whether."""
        free = np.delete(np.arange(len(self.order)), face)
        exact, back = (np.asarray(each, np.int64).astype(object) for each in (basis, inverse))
        if not (
            exact.shape == back.shape == (len(free), len(free))
            and (exact @ back == np.eye(len(free), dtype=np.int64)).all()
            and reach * (abs(back).sum(axis=0) @ abs(exact)).max() < 2**62
        ):
            return False
        self.vectors[face, : len(free)][:, free] = exact
        self.inverses[face, free, : len(free)] = back
        return True

    def adopt_shear(self, face: int, pivots: list[int], shear: Floats) -> None:
        """Take an order of a face's free axes if it has each once, and the part of `shear` above
        its diagonal, cut to at most 1 in size."""
        free = np.delete(np.arange(len(self.order)), face)
        if sorted(pivots) == list(range(len(free))):
            unit = np.triu(np.nan_to_num(shear).clip(-1, 1), 1) + np.eye(len(free))
            self.order[face], self.shears[face] = free[pivots], np.rint(unit * 2**SHEAR_BITS)
