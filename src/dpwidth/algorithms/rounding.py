"""Coordinates that were rounded: a map sees each row at a random place in its rounding cell."""

import numpy as np

from dpwidth.core import PrivateTable
from dpwidth.terms.bounds import Domain
from dpwidth.terms.parameters import Parameters


def check_precision(domain: Domain, parameters: Parameters) -> None:
    """Raise for a precision that is probably in other units than the bounds."""
    for step, (low, high) in zip(parameters.precision or (), domain.bounds, strict=False):
        if step >= (span := high - low if high > low else high - low + 360):
            units = "degrees" if domain.plane else "the columns' own units"
            raise ValueError(
                f"precision is {step:g}, but the bounds span only {span:g}: give the step to "
                f"which the coordinates were rounded, in {units}"
            )


def unrounded(table: PrivateTable, parameters: Parameters, domain: Domain) -> PrivateTable:
    """The table that a map should count. It costs nothing."""
    if parameters.precision is None:
        return table
    if domain.log:
        return table.jittered(np.array(parameters.precision), axes=np.array(domain.axes, float))
    sides = np.divide(parameters.precision, domain.scale or 1)
    if (plane := domain.plane) is None:
        return table.jittered(sides)
    bounds = np.array([plane.west, plane.east, plane.south, plane.north], np.float64)
    return table.jittered(sides, (bounds, str(plane.crs)))
