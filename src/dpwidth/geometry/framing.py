"""An ellipsoid's frame and a small box for a cloud of synthetic rows. It reads no real ones."""

import itertools

import numpy as np

from dpwidth.terms.arrays import Floats

# The covariance is of the nearest rows, in so many rounds, so that far strays do not set it.
_NEAREST, _ROUNDS = 0.97, 3
# Two axes of a box are turned by the best of so many angles, if that saves this share of it.
_ANGLES, _GAIN, _SWEEPS = 24, 0.03, 2
# To compare boxes, this share of so many rows is left out at each end of each axis.
_ROUGH_TAIL, _ROUGH_ROWS = 0.01, 4000


def principal(rows: Floats, least: float) -> tuple[Floats, Floats, Floats]:
    """A robust mean, and principal axes as rows, with their spreads, of which none is under
    `least`."""
    near = rows
    for _ in range(_ROUNDS):
        mean = near.mean(axis=0)
        _, lengths, axes = np.linalg.svd(near - mean, full_matrices=False)
        spreads = np.maximum(lengths / np.sqrt(len(near)), least)
        distances = np.linalg.norm((rows - mean) @ axes.T / spreads, axis=1)
        near = rows[distances <= np.quantile(distances, _NEAREST)]
    return mean, axes, spreads


def tight_axes(rows: Floats, axes: Floats, least: float) -> Floats:
    """These axes or the columns, turned two at a time to make the box around the rows smaller.

    Principal axes alone would stand anyhow in a cube.
    """
    rows = rows[:_ROUGH_ROWS]

    def log_sides(lines: Floats) -> Floats:
        low, high = ends(rows, lines, _ROUGH_TAIL)
        return np.asarray(np.log(high - low + least))

    upright, angles = np.eye(len(axes)), np.linspace(0, np.pi, 2 * _ANGLES, endpoint=False)
    axes = upright if log_sides(upright).sum() < log_sides(axes).sum() + _GAIN else axes.copy()
    for pair in [*map(list, itertools.combinations(range(len(axes)), 2))] * _SWEEPS:
        lines = np.column_stack([np.cos(angles), np.sin(angles)]) @ axes[pair]
        sizes = log_sides(lines).reshape(2, -1).sum(axis=0)
        if sizes[best := sizes.argmin()] < sizes[0] - _GAIN:
            axes[pair] = lines[[best, best + _ANGLES]]
    return axes


def ends(rows: Floats, lines: Floats, tail: float) -> Floats:
    """Along each line, the low and the high height that leave out this share of the rows."""
    heights, beyond = np.sort(lines @ rows.T), int(tail * len(rows))
    return np.asarray(heights[:, [beyond, -1 - beyond]].T)
