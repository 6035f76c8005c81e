"""How the people of a description spread, in measures that no column's unit changes."""

import numpy as np

from dpwidth.releases.box import Box
from dpwidth.releases.outline import Density
from dpwidth.terms.arrays import Floats, Ints

# A side is never much under the resolution, so within a few of them a column has no spread.
_RESOLUTIONS = 3


def unresolved(box: Box, resolution: float) -> Ints:
    """The columns in which the box is too narrow to show any spread."""
    return np.flatnonzero(box.widths @ abs(box.axes) < _RESOLUTIONS * resolution)


def standardised(box: Box, density: Density | None) -> Floats:
    """A matrix A with unit columns, such that AᵀA is the columns' correlation within the box.

    The people lie as the density says, or without one evenly. The box alone is the poorer guide:
    it may turn by chance as far as its thinnest side allows.
    """
    if density is not None and (density.counts > 0).any():
        box = density.box
    else:
        density = None
    edges = box.widths[:, None] * box.axes
    edges = edges / abs(edges).max(axis=0)
    if density is not None:
        cells = np.array(density.counts.shape)
        places = np.indices(density.counts.shape).reshape(2, -1) / cells[:, None]
        between = np.cov(places, aweights=np.maximum(density.counts, 0).ravel(), ddof=0)
        edges = np.linalg.cholesky(between + np.diag(1 / (12 * cells**2))).T @ edges
    return np.asarray(edges / np.linalg.norm(edges, axis=0))
