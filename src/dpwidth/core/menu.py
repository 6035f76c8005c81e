"""The shapes and scores that an algorithm can name. They are plain data, in steps of the grid.

A *family* is a list of k shapes. A row's *bin* is the first of them that holds it, or k if none
does. A *frame* is the 3 × 2 array that takes (x, y, 1) on a planar grid to a place (u, v).
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from dpwidth.geometry.grid import Direction
from dpwidth.terms.arrays import Floats, Ints


class Slabs(NamedTuple):
    """Shape j has low - margins[i, j] <= x·p <= high + margins[i, j] for each band i.

    A band is (x, low, high). The margins rise with j. Without them there is one shape.
    """

    bands: Sequence[tuple[Direction, int, int]]
    margins: Ints | None = None


class HalfSpaces(NamedTuple):
    """Shape j is x·p <= offsets[j]. The offsets rise."""

    direction: Direction
    offsets: Ints


class Polygons(NamedTuple):
    """Shape j is the places z with faces @ z <= factors[j]. The factors rise."""

    frame: Floats
    faces: Floats
    factors: Floats


class LevelSets(NamedTuple):
    """Shape j is where some sheet is above levels[j]. The levels fall.

    A sheet is (frame, us, vs, heights): heights at the crossings of lines in its unit square. The
    first reaches beyond that square too.
    """

    sheets: Sequence[tuple[Floats, Floats, Floats, Floats]]
    levels: Floats


class Areas(NamedTuple):
    """Any polygons, with their edges, each as well-known binary."""

    wkb: Sequence[bytes]


class Rectangles(NamedTuple):
    """The unit square cut into equal cells, `along` of them in u and `across` in v, u by u."""

    frame: Floats
    along: int
    across: int


class Ellipsoids(NamedTuple):
    """Shape j is the rows p with ‖matrix @ (p - centre)‖ <= radii[j]. The radii rise."""

    centre: Floats
    matrix: Floats
    radii: Floats


class Tree(NamedTuple):
    """The 2^k cells of a complete binary tree of hyperplanes, of which the last is no shape.

    A row p goes from node i to node 2i + 2 if cuts[i] @ (*p, 1) > 0, and else to node 2i + 1.
    """

    cuts: Floats


Family = Slabs | HalfSpaces | Polygons | LevelSets | Areas | Rectangles | Ellipsoids | Tree


# Scores for `select`. A shape's *surplus* is the people that it holds, less `share` of everyone.


class Quantile(NamedTuple):
    """Prefers the first shape whose surplus, with all before it, reaches -`spare`.

    A last candidate that holds everyone may follow the family's own. With `whole`, a person is held
    only if all their rows are.
    """

    family: Family
    share: Fraction
    spare: Fraction = Fraction(0)
    whole: bool = False


class Length(NamedTuple):
    """Prefers the first of the rising `lengths` at which some interval between offsets holds
    `share` of the people."""

    family: HalfSpaces
    lengths: Ints
    share: Fraction


class Place(NamedTuple):
    """Prefers, of the intervals of this length above each offset but the last, the fullest."""

    family: HalfSpaces
    length: int


class Shortfall(NamedTuple):
    """Prefers any candidate that holds `share` of a table with one row a person.

    Candidate (i, j) is the places z with faces[i] @ (z - centres[i]) <= factors[j].
    """

    frame: Floats
    centres: Floats
    faces: Floats
    factors: Floats
    share: Fraction


Score = Quantile | Length | Place | Shortfall


# Scores of a width w, for the sparse vector technique. Each is a number of people left out.


class Thinnest(NamedTuple):
    """The fewest outside any slab of width w; or the people beyond the first `few`, if fewer."""

    few: int = 0


class Longest(NamedTuple):
    """The fewest outside an interval of length w, in the worst of the integer directions whose
    largest coordinate is `reach`."""

    reach: int


# Hale and Sheffet's scores, for one row a person, rounded to the τ-grid in the unit cube.

Vector = Sequence[Fraction]
Cell = Sequence[tuple[Fraction, Fraction]]


class Cover(NamedTuple):
    """A score of w: n - sc(w), for the best of these unit vectors."""

    tau: Fraction
    directions: Sequence[Vector]


class Tilt(NamedTuple):
    """n - sc(cell), for the guess w and the unit vector a."""

    tau: Fraction
    w: Fraction
    a: Vector
    cell: Cell


class Offset(NamedTuple):
    """The fewest rows with x·p outside [c, c + length], over c in a cell of one side."""

    tau: Fraction
    x: Vector
    length: Fraction
    cell: Cell


Entry = Family | Score | Thinnest | Longest | Cover | Tilt | Offset
