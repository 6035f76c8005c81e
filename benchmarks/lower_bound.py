"""Our promises against those of docs/theory/lower-bound.md. `python -m benchmarks.lower_bound`"""

import math

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

import dpwidth
from benchmarks.common import IMAGES, header, row

EPSILONS = np.geomspace(0.05, 5, 15).round(3).tolist()


def least_outside(plan, columns):
    """The least Δ that a method with the plan's ε, γ, β and resolution can have on a unit cube."""

    def packed(tables):
        return math.log((tables - 1) * (1 - plan.beta) / plan.beta) / plan.epsilon

    r, d = plan.resolution, columns
    if plan.kind == "width":
        rungs = math.ceil(math.log1p(plan.gamma / (r * math.sqrt(d))) / math.log1p(plan.gamma))
        return math.ceil(packed(rungs) - 1)
    by_theorem_b = packed(1 // (2 * r) + 1) - 1
    by_theorem_c = (packed((1 // (4 * d * r) + 1) ** d) - 2 ** (d - 1)) / 2
    return math.ceil(max(by_theorem_b, by_theorem_c))


def outside(kind, columns, epsilon):
    """The least possible promise, our likely one and our worst."""
    plan = dpwidth.plan([(0, 1)] * columns, epsilon, kind=kind)
    return least_outside(plan, columns), plan.likely_outside, plan.max_outside


def main():
    header("At ε = 1", "release", "columns", "any method", "ours, at worst", "ours, likely")
    figure = Figure(figsize=(9, 3.8), layout="constrained")
    for kind, panel in zip(("width", "slab"), figure.subplots(1, 2, sharey=True), strict=True):
        for columns in (2, 6):
            least, likely, worst = outside(kind, columns, 1)
            row(kind, columns, least, worst, likely)
        least, likely, worst = np.transpose([outside(kind, 2, each) for each in EPSILONS])
        panel.loglog(EPSILONS, worst, "C0", label="our promise at worst")
        if (likely != worst).any():
            panel.loglog(EPSILONS, likely, "C0--", label="our likely promise")
        panel.fill_between(EPSILONS, 1, least, color="0.82", label="impossible for any method")
        panel.set(title=f"{kind}, two columns", xlabel="ε", xticks=[0.05, 0.2, 1, 5])
        panel.set(xlim=(EPSILONS[0], EPSILONS[-1]), ylim=(1, 20_000))
        for axis in (panel.xaxis, panel.yaxis):
            axis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        panel.grid(alpha=0.3)
        panel.legend(loc="upper right")
    figure.axes[0].set_ylabel("people who may be left out")
    figure.savefig(IMAGES / "lower_bound.png", dpi=110)


if __name__ == "__main__":
    main()
