"""A black-box audit of the public calls. `python -m benchmarks.audit [SCALE]`

SCALE multiplies every number of runs. The exit status is 1 if a claim is refuted, or if the audit
misses a leak planted as a control. docs/_audit.md explains the figures.
"""

import sys
from functools import partial
from itertools import count

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.distance import pdist
from scipy.stats import binomtest, special_ortho_group
from scipy.stats.distributions import beta as beta_law

import dpwidth
from benchmarks.common import header, row

EPSILON = 1.0
# Far above the default, so that failures are common enough to count.
BETA = 0.1
#: The chance that one line of either table refutes a true claim.
FALSE_ALARM = 0.01

CALLS = {
    "width": dpwidth.width,
    "width, svt": partial(dpwidth.width, method="svt"),
    "slab": dpwidth.slab,
    "diameter": dpwidth.diameter,
    "box": dpwidth.box,
    "outline": dpwidth.outline,
    "describe": dpwidth.describe,
}
_seeds = count()


def run(call, points, person=None, epsilon=EPSILON, **options):
    bounds = [(-1, 1)] * points.shape[1]
    return CALLS[call](
        points, bounds, epsilon, beta=BETA, person=person, seed=next(_seeds), **options
    )


def parts(release):
    """The release and the releases inside it that make a claim."""
    inner = (getattr(release, name, None) for name in ("box", "diameter", "outline"))
    return [release, *(part for part in inner if isinstance(part, dpwidth.Release))]


# Privacy. A pair is two neighbouring tables, each (points, person), and a point in only one.


def mover(size):
    """One person changes cluster, so that thin slabs fit worse and a wider one fits better."""
    rest = np.repeat([-0.95, 0.2, 0.9], [size + 1, size, size])
    return *((np.append(rest, spot)[:, None], None) for spot in (-0.95, 0.2)), [0.2]


def straggler(size):
    """One more person joins a few who are far from a crowd."""
    rest = np.repeat([-0.5, 0.9], [200, size])
    return (rest[:, None], None), (np.append(rest, 0.9)[:, None], None), [0.9]


def roamer(size):
    """One more person, with 500 rows all over the bounds, joins a thin strip."""
    rng = np.random.default_rng(0)
    strip, roaming = rng.uniform(-1, 1, (size, 2)) * [0.5, 0.01], rng.uniform(-1, 1, (500, 2))
    person = np.append(np.arange(size), np.full(500, size))
    return (strip, person[:size]), (np.vstack([strip, roaming]), person), roaming[0]


#: Call, pair, its size, runs on each table, and the true ε over EPSILON: above 1 is a control.
TRIALS = [
    ("width", mover, 6, 4000, 1),
    ("width, svt", straggler, 25, 1000, 1),
    ("diameter", mover, 6, 2000, 1),
    ("slab", mover, 12, 1200, 1),
    ("slab", roamer, 300, 600, 1),
    ("box", roamer, 1000, 250, 1),
    ("outline", roamer, 4000, 100, 1),
    ("describe", roamer, 4000, 100, 1),
    ("width", mover, 2, 4000, 3),
]


def statistics(release, canary):
    """The numbers that an observer sets thresholds on."""
    found = []
    for part in parts(release):
        for name in ("width", "widths", "low", "high", "diameter", "count", "max_outside"):
            if isinstance(value := getattr(part, name, None), int | float | np.ndarray):
                found += np.ravel(value).tolist()
        if hasattr(part, "contains"):
            found.append(part.contains([canary])[0])
        if hasattr(part, "vertices"):
            found += [*part.vertices.min(axis=0), *part.vertices.max(axis=0)]
    return found


def least_loss(more, fewer, runs):
    """A lower confidence bound on ln(p/q), from Clopper-Pearson bounds on p and on q."""
    low = np.where(more, beta_law.ppf(FALSE_ALARM / 2, np.maximum(more, 1), runs - more + 1), 0)
    high = beta_law.isf(FALSE_ALARM / 2, fewer + 1, np.maximum(runs - fewer, 1))
    return np.log(np.maximum(low / np.where(fewer < runs, high, 1), 1e-9))


def hits(samples, statistic, low, high):
    """For each table, how often the statistic lies in each interval."""
    values = samples[:, :, statistic, None]
    return ((low <= values) & (values <= high)).sum(axis=1)


def privacy_loss(samples):
    """Choose the most telling event on a quarter of the runs, and measure it on the others."""
    pilot, rest = np.split(samples, [samples.shape[1] // 4], axis=1)
    events = []
    for statistic in range(samples.shape[2]):
        cuts = np.quantile(pilot[:, :, statistic], np.linspace(0, 1, 41), method="nearest")
        cuts = np.unique([-np.inf, *cuts, np.inf])
        low, high = (cuts[ends] for ends in np.triu_indices(len(cuts)))
        counts = hits(pilot, statistic, low, high)
        for order in (1, -1):
            losses = least_loss(*counts[::order], pilot.shape[1])
            best = losses.argmax()
            events.append((losses[best], order, statistic, low[best], high[best]))
    _, order, *event = max(events)
    more, fewer = hits(rest, *event)[::order, 0]
    return max(0.0, float(least_loss(more, fewer, rest.shape[1]))), more, fewer, rest.shape[1]


def audit_privacy(scale):
    header(
        "Privacy", "call", "neighbours", "true ε", "event's count on each table", "loss at least"
    )
    sound = True
    for call, pair, size, runs, factor in TRIALS:
        *tables, canary = pair(size)
        # The coarsest ladder is the fastest, and puts the most probability on each outcome.
        draw = partial(run, call, epsilon=factor * EPSILON, gamma=1)
        runs = max(8, round(runs * scale))
        samples = [[statistics(draw(*table), canary) for _ in range(runs)] for table in tables]
        loss, more, fewer, total = privacy_loss(np.array(samples, float))
        counts = f"{more:,} and {fewer:,} of {total:,}"
        row(call, pair.__name__, f"{factor * EPSILON:g}", counts, f"{loss:.2f}")
        sound &= loss <= EPSILON if factor == 1 else loss > EPSILON or scale < 1
    return sound


# Accuracy.

SHAPES = {
    "interval": lambda rng, n: rng.uniform(-1, 1, (n, 1)),
    "strip": lambda rng, n: rng.uniform(-1, 1, (n, 2)) * [1, 1e-4],
    "rails": lambda rng, n: np.column_stack([rng.uniform(-1, 1, n), rng.choice([0, 0.01], n)]),
    "cloud": lambda rng, n: rng.normal(size=(n, 2)),
    "heavy tails": lambda rng, n: rng.standard_t(2, (n, 2)) * [1, 0.1],
    "triangle": lambda rng, n: rng.dirichlet([1, 1, 1], n)[:, :2],
    "lattice": lambda rng, n: rng.integers(0, [9, 3], (n, 2)).astype(float),
    "sheet": lambda rng, n: rng.uniform(-1, 1, (n, 3)) * [1, 1, 1e-3],
    "needle": lambda rng, n: rng.normal(size=(n, 3)) * [1, 1e-3, 1e-3],
}
RELEASES = {
    "slab": 2000,
    "width": 500,
    "diameter": 300,
    "box": 150,
    "outline": 100,
    "describe": 100,
}


def table(rng, flat_only):
    """A shape at a random angle and scale, as rows or as people with about three rows each."""
    while True:
        points = SHAPES[rng.choice(list(SHAPES))](rng, rng.choice([1000, 10_000]))
        if points.shape[1] == 2 or not flat_only:
            break
    if points.shape[1] > 1:
        points = points @ special_ortho_group.rvs(points.shape[1], random_state=rng)
    points *= rng.uniform(0.05, 1) / abs(points).max()
    return points, rng.integers(0, len(points) // 3, len(points)) if rng.integers(2) else None


def true_sizes(points):
    """The width and the diameter. The width is the inradius of the hull of all differences."""
    if points.shape[1] == 1:
        return np.ptp(points), np.ptp(points)
    corners = points[ConvexHull(points).vertices]
    differences = (corners[:, None] - corners).reshape(-1, points.shape[1])
    return -ConvexHull(differences, qhull_options="QJ").equations[:, -1].max(), pdist(corners).max()


def broken(release, points, person):
    """Whether a size is too large, and whether too many people are outside or miscounted."""
    width, diameter = true_sizes(points)
    person = np.arange(len(points)) if person is None else person
    large = many = False
    for part in parts(release):
        if part.kind in ("width", "slab", "box", "diameter"):
            found = part.widths[0] if part.kind == "box" else getattr(part, part.headline[0])
            best = diameter if part.kind == "diameter" else width
            large |= found > (1 + part.gamma) * best + part.resolution
        if part.kind in ("slab", "box", "outline"):
            many |= len(np.unique(person[~part.contains(points)])) > part.max_outside
        if part.kind == "description":
            many |= abs(part.count - len(np.unique(person))) > part.count_error
    return large, many


def audit_accuracy(scale):
    header(
        "Accuracy",
        "call",
        "releases",
        "too large",
        "too many out",
        f"failure rate, against β = {BETA}",
    )
    rng, sound = np.random.default_rng(1), True
    for call, releases in RELEASES.items():
        faults = []
        for _ in range(max(1, round(releases * scale))):
            points, person = table(rng, flat_only=call in ("outline", "describe"))
            release = run(call, points, person, epsilon=float(rng.choice([0.5, 1, 4])))
            faults.append(broken(release, points, person))
        test = binomtest(int(np.any(faults, axis=1).sum()), len(faults))
        low, high = test.proportion_ci(1 - 2 * FALSE_ALARM)
        rate = f"{test.statistic:.3f} (at most {high:.3f})"
        row(call, f"{len(faults):,}", *map(str, np.sum(faults, axis=0)), rate)
        sound &= low <= BETA
    return sound


def main(scale=1.0):
    if not all([audit_privacy(scale), audit_accuracy(scale)]):
        sys.exit("The audit failed: a claim was refuted, or the control's leak was missed.")


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
