"""The description: a count, a box and a diameter, and in 2-D an outline and a density."""

from fractions import Fraction

from dpwidth.mechanisms.base import Mechanism, own_count
from dpwidth.mechanisms.box import private_box
from dpwidth.mechanisms.count import noisy_count
from dpwidth.mechanisms.density import cells_for, noisy_histogram
from dpwidth.mechanisms.diameter import private_diameter
from dpwidth.mechanisms.outline import cut, terms_of
from dpwidth.points.frame import Frame
from dpwidth.points.store import Points
from dpwidth.privacy.randomness import Randomness
from dpwidth.releases import Density, Description, Terms
from dpwidth.search.loading import DIAMETER_KERNELS, SLAB_KERNELS
from dpwidth.terms.parameters import Parameters

#: Shares of ε and of β, in two dimensions and in any other number. Each column sums to 1.
PLANAR_SHARES = {
    "count": (Fraction(3, 100), Fraction(1, 10)),
    "box": (Fraction(35, 100), Fraction(1, 2)),
    "diameter": (Fraction(10, 100), Fraction(1, 5)),
    "sweeps": (Fraction(30, 100), Fraction(1, 5)),
    "density": (Fraction(22, 100), Fraction(0)),
}
OTHER_SHARES = {
    "count": (Fraction(5, 100), Fraction(1, 10)),
    "box": (Fraction(75, 100), Fraction(7, 10)),
    "diameter": (Fraction(20, 100), Fraction(1, 5)),
}


def private_description(
    points: Points, parameters: Parameters, randomness: Randomness, terms: Terms
) -> Description:
    """All the shapes at once. The outline and the density reuse the one count and the one box.

    Privacy: ε-DP, as the composition of steps whose shares sum to 1.
    Accuracy: with probability 1 - β every part keeps its own claim.
    """
    planar = points.grid.dimension == 2
    shares = PLANAR_SHARES if planar else OTHER_SHARES
    step = {name: parameters.share(*pair) for name, pair in shares.items()}

    def resting_on(*names: str) -> Terms:
        return terms_of(terms, *(step[name] for name in names))

    count = noisy_count(points, step["count"], randomness)
    box = private_box(points, step["box"], randomness, resting_on("box"))
    diameter = private_diameter(points, step["diameter"], randomness, resting_on("diameter"))
    outline = density = None
    if planar:
        frame = Frame.of(points.grid, box)
        framed, own = frame.framed(points), resting_on("count", "box", "sweeps")
        outline = cut(frame, framed, box, count, step["sweeps"], randomness, own)
        epsilon, own = step["density"].epsilon, resting_on("count", "box", "density")
        cells = cells_for(count.people, epsilon)
        counts, noise = noisy_histogram(framed, cells, epsilon, randomness)
        density = Density(counts=counts, noise=noise, box=box, **own)
    return Description(
        count=count.people,
        count_error=count.error,
        box=box,
        diameter=diameter,
        outline=outline,
        density=density,
        **terms,
    )


DESCRIBE = Mechanism(
    "description", private_description, needs=SLAB_KERNELS + DIAMETER_KERNELS, count=own_count
)
