"""Quadrilaterals of even density, shared out among square pixels by the area that each covers."""

import numpy as np

from dpwidth.terms.arrays import Floats, Ints

# In pixels. What is smaller goes whole to the pixel of its middle, since dividing by so small an
# area would leave rounding errors all along its row.
_LEAST_AREA = 1e-3
# A pixel with under this share of the fullest holds only such errors.
_ROUNDING = 1e-12


def shared_out(corners: Floats, weights: Floats, rows: int, columns: int) -> Floats:
    """The weight in each pixel. `corners` is (n, 4, 2), as a column and a row within the pixels.

    Each edge adds its signed height to all that lies to its right, as in drawing a glyph. So the
    work is the length of the edges, and not the area.

    >>> shared_out(np.array([[[0, 0], [2, 0], [0, 2], [0, 1]]]), np.array([8]), 2, 2).tolist()
    [[4.0, 2.0], [2.0, 0.0]]
    """
    (ax, ay), (bx, by) = (corners[:, 2] - corners[:, 0]).T, (corners[:, 3] - corners[:, 1]).T
    areas = (ax * by - ay * bx) / 2
    large = abs(areas) >= _LEAST_AREA
    starts = corners[large].reshape(-1, 2)
    moves = np.roll(corners[large], -1, axis=1).reshape(-1, 2) - starts
    edges, begin, end = _pieces(starts, moves)
    x, y = (starts[edges] + moves[edges] * ((begin + end) / 2)[:, None]).T
    rises = (begin - end) * moves[edges, 1] * (weights[large] / areas[large]).repeat(4)[edges]
    column, row = x.astype(np.int64).clip(0, columns - 1), y.astype(np.int64).clip(0, rows - 1)
    places, size = row * (columns + 1) + column, rows * (columns + 1)
    steps = np.zeros(size)
    np.add.at(steps, places, rises * (1 + column - x))
    np.add.at(steps, places + 1, rises * (x - column))
    pixels = steps.reshape(rows, -1).cumsum(axis=1)[:, :-1]
    pixels[pixels < _ROUNDING * pixels.max()] = 0
    column, row = corners[~large].mean(axis=1).astype(np.int64).clip(0, (columns - 1, rows - 1)).T
    np.add.at(pixels, (row, column), weights[~large])
    return np.asarray(pixels)


def _pieces(starts: Floats, moves: Floats) -> tuple[Ints, Floats, Floats]:
    """Edges cut wherever they leave a pixel: each piece's edge, and its ends as shares of that."""
    every = np.arange(len(starts))
    owners, shares = [every, every], [np.zeros(len(starts)), np.ones(len(starts))]
    for start, move in zip(starts.T, moves.T, strict=True):
        first = np.floor(np.minimum(start, start + move)) + 1
        counts = np.maximum(np.ceil(np.maximum(start, start + move)) - first, 0).astype(np.int64)
        own = every.repeat(counts)
        lines = first[own] + np.arange(len(own)) - (counts.cumsum() - counts)[own]
        owners.append(own)
        shares.append((lines - start[own]) / move[own])
    edges, cuts = np.concatenate(owners), np.concatenate(shares)
    order = np.lexsort((cuts, edges))
    edges, cuts = edges[order], cuts[order]
    same = edges[1:] == edges[:-1]
    return edges[1:][same], cuts[:-1][same], cuts[1:][same]
