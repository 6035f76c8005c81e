"""How many people each release needs, for docs/guide/how-many.md. `python -m benchmarks.people`"""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, PercentFormatter, StrMethodFormatter

import dpwidth
from benchmarks.common import IMAGES, header, real, row

COVERAGE, RUNS = 0.95, 15
PEOPLE = [200, 300, 500, 1000, 2000, 3000, 5000, 10_000]
EPSILONS = [1, 0.25]
#: The ε of the release that sizes are compared with. Its noise is next to none.
AMPLE = 20
MARKERS = {"slab": "o", "box": "s", "outline": "^", "region": "D"}


def promise_and_size(kind, points, bounds, epsilon, people, runs=RUNS):
    """Medians over random subsets of so many rows, or NaN if most are marked `too_few`."""
    figures = []
    for seed in range(runs):
        subset = np.random.default_rng(seed).permutation(points)[:people]
        found = getattr(dpwidth, kind)(subset, bounds, epsilon, coverage=COVERAGE, seed=seed)
        size = found.width if kind == "slab" else found.area
        figures.append((found.too_few, found.min_coverage, size))
    too_few, *medians = np.median(figures, axis=0)
    return [np.nan, np.nan] if too_few else medians


def cell(promised, size):
    return "too few" if np.isnan(size) else f"{promised:.0%}, {size:.2g}"


def main():
    points, bounds = real("italy_places.csv")
    figure = Figure(figsize=(9, 6.4), layout="constrained")
    shares, sizes = figure.subplots(2, len(EPSILONS), sharex=True, sharey="row")
    header("Share promised, and size", "release", "ε", "`plan` needs", *map(str, PEOPLE))
    for kind, marker in MARKERS.items():
        _, best = promise_and_size(kind, points, bounds, AMPLE, len(points), runs=3)
        for epsilon, upper, lower in zip(EPSILONS, shares, sizes, strict=True):
            medians = [promise_and_size(kind, points, bounds, epsilon, n) for n in PEOPLE]
            promised, size = np.transpose(medians) / [[1], [best]]
            upper.plot(PEOPLE, promised, marker=marker, markersize=4, label=kind)
            lower.plot(PEOPLE, size, marker=marker, markersize=4)
            needed = dpwidth.plan(bounds, epsilon, kind=kind, coverage=COVERAGE).people_needed
            row(kind, epsilon, needed, *map(cell, promised, size))

    for epsilon, upper, lower in zip(EPSILONS, shares, sizes, strict=True):
        upper.axhline(COVERAGE, color="grey", linestyle=":")
        upper.set(title=f"ε = {epsilon}", ylim=(0.2, 1))
        upper.yaxis.set_major_formatter(PercentFormatter(1))
        lower.axhline(1, color="grey", linestyle=":")
        lower.set(xscale="log", yscale="log", xlabel="people")
        lower.set_xticks([200, 500, 1000, 3000, 10_000])
        lower.xaxis.set_tick_params(which="minor", bottom=False)
        upper.xaxis.set_tick_params(which="minor", bottom=False)
        lower.set_yticks([1, 2, 3, 5])
        for axis in (lower.xaxis, lower.yaxis):
            axis.set_major_formatter(StrMethodFormatter("{x:,g}"))
            axis.set_minor_formatter(NullFormatter())
        for panel in (upper, lower):
            panel.grid(alpha=0.3)
    shares[0].set_ylabel(f"share promised, when {COVERAGE:.0%} is asked")
    sizes[0].set_ylabel("size ÷ size with next to no noise")
    shares[0].legend(loc="lower right")
    figure.savefig(IMAGES / "people.png", dpi=110)


if __name__ == "__main__":
    main()
