"""Frames, and the rows' clipped moments in one: what a whitening and a robust fit are made of."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple, Self

import numpy as np

from dpwidth.algorithms import quantiles
from dpwidth.algorithms.allowance import Allowance
from dpwidth.core import PrivateTable, menu
from dpwidth.geometry.grid import Grid
from dpwidth.terms.arrays import Floats

#: In steps. Rounding to the grid blurs the rows by about this much, so no spread is less.
THINNEST = 1.0
# The core clips a form to ±1, so coordinates are handed over in units of so many spreads.
_FAR = 32
# The core rounds each product, which blurs the moments by about this much however many the rows.
_LEAST_NOISE = 2**-12
# A limit of r usual norms keeps about 1 - e^(-r·this) of a normal law's variance.
_KEEPING = 1.4
# About how far the rows' mean weight can be from a normal law's, and the least it is taken for.
_WEIGHT_DOUBT, _LEAST_WEIGHT = 0.12, 0.25


class Frame(NamedTuple):
    """The coordinates `matrix @ (p - centre)` of a grid point p."""

    centre: Floats
    matrix: Floats

    @classmethod
    def of_columns(
        cls,
        table: PrivateTable,
        columns: Sequence[int],
        allowance: Allowance,
        each: Fraction,
        share: float,
    ) -> Self:
        """These columns, less their medians and over their spreads, as by `quantiles.bulk`."""
        return cls.of_bulks(table.grid, column_bulks(table, columns, allowance, each, share))

    @classmethod
    def of_bulks(cls, grid: Grid, bulks: dict[int, quantiles.Bulk]) -> Self:
        centre, matrix = np.zeros(grid.dimension), np.zeros((len(bulks), grid.dimension))
        for factors, (column, found) in zip(matrix, bulks.items(), strict=True):
            centre[column], factors[column] = found.centre, 1 / max(found.spread, THINNEST)
        return cls(centre, matrix)

    def whitened(self, grid: Grid, mean: Floats, variances: Floats, axes: Floats) -> "Frame":
        """The frame in which a law is standard, from its mean and its principal axes in this one.

        Its centre is on the grid, and its unit is between a step and the grid's side.
        """
        used = self.matrix.any(axis=0)
        centre, matrix, halves = self.centre.copy(), self.matrix.copy(), np.array(grid.halves)
        centre[used] += np.linalg.solve(matrix[:, used], mean)
        left, sizes, right = np.linalg.svd((axes / np.sqrt(variances)).T @ matrix[:, used])
        matrix[:, used] = left * sizes.clip(1 / grid.steps, 1 / THINNEST) @ right
        return Frame(centre.clip(-halves, halves), matrix)


def column_bulks(
    table: PrivateTable, columns: Sequence[int], allowance: Allowance, each: Fraction, share: float
) -> dict[int, quantiles.Bulk]:
    return {
        column: quantiles.bulk(table, quantiles.axis(table.grid, column), allowance, each, share)
        for column in columns
    }


class Moments(NamedTuple):
    """The weighted mean and covariance of the rows in a frame."""

    mean: Floats
    covariance: Floats
    #: The standard deviation of the noise on an entry with a stress of 1.
    noise: float

    def principal(self, floor: float, size: int | None = None) -> tuple[Floats, Floats]:
        """The variances and, as columns, the axes of the first `size` coordinates. A variance is
        kept above `floor` times the noise, since less cannot be told from 0."""
        variances, axes = np.linalg.eigh(self.covariance[:size, :size])
        # With noise as large as the answer, the frame that was asked in is the better guess.
        trust = 1 / (1 + self.noise**4)
        return np.hypot(variances.clip(0), floor * self.noise) ** trust, axes


def usual_norm(stresses: Floats) -> float:
    """The mean L1 norm of a row's stressed products, if its coordinates are standard normal."""
    sizes = np.append(np.full(len(stresses) - 1, math.sqrt(2 / math.pi)), 1)
    products = np.outer(sizes, sizes)
    np.fill_diagonal(products, 1)
    return float(np.triu(stresses * products).sum())


def moments(
    sample: PrivateTable,
    epsilon: Fraction,
    people: float,
    frame: Frame,
    stresses: Floats,
    room: float,
    within: menu.Family | None = None,
) -> Moments:
    """One noisy sum of the products of a row's coordinates, with 1 for a last coordinate.

    Product (i, j) is multiplied by stresses[i, j] <= 1, and its noise so divided by that. With a
    stress of 0 it is taken for 0. A row whose products pass `room` usual norms weighs less, in all
    of them alike, so that an exact linear relation is kept. A row not `within` weighs nothing.
    """
    forms = np.column_stack([frame.matrix, -frame.matrix @ frame.centre])
    forms = np.vstack([forms, np.eye(forms.shape[1])[-1]]) / _FAR
    i, j = np.nonzero(np.triu(stresses))
    pairs = np.stack([forms[i] * stresses[i, j, None], forms[j]], axis=1)
    norm, kept = room * usual_norm(stresses), 1 - math.exp(-_KEEPING * room)
    sums = np.zeros(stresses.shape)
    noisy = sample.sum(epsilon, pairs, Fraction(norm) / _FAR**2, within)
    sums[i, j] = sums[j, i] = noisy * _FAR**2 / people / stresses[i, j]
    noise = max(math.sqrt(2) * norm / people / float(epsilon), _LEAST_NOISE)
    # The mean weight is drawn towards a normal law's, as far as noise puts it in doubt.
    signal = (_WEIGHT_DOUBT * stresses[-1, -1]) ** 2
    trust = signal / (signal + noise**2)
    weight = min(max(trust * sums[-1, -1] + (1 - trust) * math.sqrt(kept), _LEAST_WEIGHT), 1)
    mean = sums[-1, :-1] / weight
    return Moments(mean, (sums[:-1, :-1] - weight * np.outer(mean, mean)) / kept, noise / kept)
