"""The lines of the privacy audit: which call runs on which pair, and how often."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from pkgutil import resolve_name

import dpwidth
import dpwidth.paper
from benchmarks.audit import clues, game, generator, pairs, with_gamma
from benchmarks.audit.shortcuts import SHORT_LADDER, SHORT_LISTS
from benchmarks.common import header, row
from dpwidth.algorithms.by_group import group_parameters
from dpwidth.algorithms.ladder import Ladder
from dpwidth.algorithms.outline import people_needed
from dpwidth.algorithms.paper.pipeline import GAMMA_SHARE, SHARE
from dpwidth.algorithms.svt import SparseVector
from dpwidth.geometry.cover import guesses
from dpwidth.geometry.grid import Grid
from dpwidth.terms.parameters import Parameters

# A control claims what its line claims, and spends so many times as much.
_CONTROL = 4
# For slow calls. Most of a band's or an ellipsoid's ε also goes to answers that are not released.
_LOUD_CONTROL = 16
_SIDES = ("claim", "control")
# The coarsest ladder is the quickest. So large a β leaves the searches next to no margin, and they
# then start at `outliers` whatever ε is, so that one pair serves a claim and its control.
_GAMMA, _BETA = 1, 0.9
_TAU, _OUTLIERS = Fraction(1, 64), 4

REPLACE, ADD = "replace", "add-remove"
#: With two groups. Under "replace" the person moves from one to the other. Under "add-remove" they
#: join one, or have rows in both.
MOVED, JOINED, SHARED = "moved between groups", "added to a group", "added to two groups"


@dataclass(frozen=True, eq=False)
class Line:
    """A call that claims `epsilon`, in one of the five settings above."""

    kind: str
    setting: str
    epsilon: float
    runs: int
    call: Callable
    #: Makes the pair from an adjacency and, if `aimed` at an algorithm, what its count leaves.
    pair: Callable
    clues: Callable
    options: dict = field(default_factory=dict)
    #: By its name in `dpwidth.algorithms`, since a line is pickled for its process.
    aimed: str | None = None
    #: The share of the call's ε that is claimed for the part of its release that the clues read.
    part: Fraction = Fraction(1)
    control: int = _CONTROL

    @property
    def name(self):
        return f"{self.kind}, {self.setting}"

    def counts(self, seed):
        """The guesses and the right ones, against the call and against its control."""
        counts = Counter(runs=self.runs)
        for who, factor in zip(_SIDES, (1, self.control), strict=True):
            score = game.play(*self.observed(factor, seed))
            counts.update({f"{who} right": score.right, f"{who} guesses": score.guesses})
        return counts

    def faults(self, counts):
        claim, control = _losses(counts)
        if claim > self.epsilon:
            yield f"refuted, as the loss is at least {claim:.2f} where ε is {self.epsilon}"
        if claim == 0:
            yield "no loss is seen"
        if control <= self.epsilon:
            yield "the control is missed"

    @SHORT_LISTS
    @SHORT_LADDER
    def observed(self, factor, seed):
        """The coins, and the clues in releases that spend `factor` times the claim."""
        rng = generator(self.name, factor, seed)
        coins, seeds = rng.integers(2, size=self.runs), rng.integers(2**62, size=self.runs)
        options = with_gamma(self.call, _GAMMA) | {"beta": _BETA} | self.options
        options["epsilon"] = float(factor * self.epsilon / self.part)
        options["adjacency"] = REPLACE if self.setting in (REPLACE, MOVED) else ADD
        pair = self._pair(options)
        options["bounds"] = [(-1, 1)] * pair.rows[0].shape[1]
        observe = self._alone if self.setting in (REPLACE, ADD) else self._by_group
        return coins, [
            observe(pair, coin, seed=seed, **options)
            for coin, seed in zip(coins, seeds.tolist(), strict=True)
        ]

    def _pair(self, options):
        """The pair of the table, or of one group."""
        adjacency = REPLACE if self.setting == REPLACE else ADD
        if self.aimed is None:
            return self.pair(adjacency)
        algorithm = resolve_name(f"dpwidth.algorithms.{self.aimed}")
        own = Parameters.checked(
            options["epsilon"], _GAMMA, options["beta"], adjacency=options["adjacency"]
        )
        if self.setting not in (REPLACE, ADD):
            own = group_parameters(algorithm, own, 2)
        return self.pair(adjacency, algorithm.steps(own)[1])

    def _alone(self, pair, coin, **options):
        points, person = pair.tables[coin]
        return [self.clues(self.call(points, person=person, **options), pair)]

    def _by_group(self, pair, coin, **options):
        if self.setting == SHARED:
            points, by, person = pair.in_two_groups(coin)
        else:
            sides = [coin, 1 - coin] if self.setting == MOVED else [coin]
            points, by, person = pairs.stacked([pair.tables[side] for side in sides])
        found = dpwidth.by_group(self.call, points, by=by, groups=[0, 1], person=person, **options)
        seen = [self._in_group(one, pair) for one in found.members[: 2 - (self.setting == JOINED)]]
        if self.setting == MOVED:
            seen[1] = [clue.swapped() for clue in seen[1]]
        return seen

    def _in_group(self, group, pair):
        counted = [clues.count(group.count, pair)] if self.part == 1 else []
        return [*self.clues(group.release, pair), *counted]


def _losses(counts):
    return [game.Score(counts[f"{who} right"], counts[f"{who} guesses"]).loss for who in _SIDES]


def show(totals):
    sides = ("Right guesses", "Loss at least", "Control's right guesses", "Control's loss")
    header("Privacy loss", "Release", "Neighbour", "ε", "Runs", *sides)
    for line, counts in totals.items():
        cells = []
        for who, loss in zip(_SIDES, _losses(counts), strict=True):
            cells += [f"{counts[f'{who} right']} / {counts[f'{who} guesses']}", f"{loss:.2f}"]
        row(line.kind, line.setting, line.epsilon, f"{counts['runs']:,}", *cells)
    print(f"\n{sum(counts['seconds'] for counts in totals.values())} s of CPU time")


def _ledge_for(rungs, share, adjacency, parameters):
    """The ledge, with as many people as the sparse vector's public threshold allows out."""
    noise = SparseVector.of(rungs, parameters.share(share, share))
    return pairs.ledge(adjacency, _OUTLIERS + 2 * noise.bound)


def _fringe(adjacency, parameters):
    """The fringe, with few more people than it takes to get an outline."""
    return pairs.fringe(adjacency, people_needed(parameters) * 2 // 3)


def _lines(
    kind, call, pair, clues, *settings, aimed=None, part=Fraction(1), control=_CONTROL, **options
):
    """A line for each setting, which is given with its ε and its runs."""
    return [
        Line(kind, *each, call, pair, clues, options, aimed, part, control) for each in settings
    ]


_SVT_LEDGE = partial(_ledge_for, len(Ladder.of(Grid(((-1.0, 1.0),)), Fraction(2)).widths), 1)
_PAPER_LEDGE = partial(_ledge_for, len(guesses(1, _TAU, GAMMA_SHARE)), SHARE)

# fmt: off
LINES = [
    *_lines("width", dpwidth.width, pairs.twins, clues.width,
            (REPLACE, 2, 800), (ADD, 2, 600), (MOVED, 2, 1000), outliers=pairs.TWIN),
    *_lines("width by svt", dpwidth.width, _SVT_LEDGE, clues.ledge,
            (REPLACE, 2, 1200), (ADD, 2, 800), (MOVED, 3, 600),
            aimed="svt:SVT_WIDTH", method="svt", outliers=_OUTLIERS),
    *_lines("diameter", dpwidth.diameter, pairs.twins, clues.width,
            (REPLACE, 2, 800), (ADD, 2, 600), (MOVED, 2, 1000), outliers=pairs.TWIN),
    *_lines("slab", dpwidth.slab, pairs.twins, clues.slab,
            (REPLACE, 2, 1200), (ADD, 2, 1000), (MOVED, 2, 1800), outliers=pairs.TWIN),
    *_lines("box", dpwidth.box, pairs.roamer, clues.box,
            (REPLACE, 3, 3600), (ADD, 2, 1800), (JOINED, 2, 1800)),
    *_lines("fatten", dpwidth.fatten, pairs.twins, clues.fattening,
            (REPLACE, 2, 2400), (ADD, 2, 1000), (MOVED, 2, 1800), outliers=pairs.TWIN),
    *_lines("slab at a coverage", dpwidth.slab, pairs.rivals, clues.certificates,
            (REPLACE, 3, 3600), coverage=0.5, beta=1e-3),
    *_lines("slab at a coverage", dpwidth.slab, pairs.straggler, clues.straggler,
            (ADD, 2, 4000), (JOINED, 2, 2200), coverage=0.99),
    *_lines("box at a coverage", dpwidth.box, pairs.rivals, clues.certificates,
            (REPLACE, 3, 3600), coverage=0.5, beta=1e-3),
    *_lines("box at a coverage", dpwidth.box, pairs.queue, clues.peeling,
            (ADD, 2, 1600), (JOINED, 2, 1600), coverage=0.5),
    *_lines("outline", dpwidth.outline, _fringe, clues.outline,
            (REPLACE, 2, 2400), (ADD, 2, 1600), (JOINED, 2, 1800),
            aimed="outline:OUTLINE", beta=0.01),
    *_lines("outline at a coverage", dpwidth.outline, _fringe, clues.outline,
            (REPLACE, 2, 2400), (ADD, 2, 1600), (JOINED, 2, 1800),
            aimed="outline:OUTLINE", coverage=0.99, beta=0.01),
    *_lines("interval", dpwidth.interval, partial(pairs.patient, columns=1), clues.tails,
            (REPLACE, 3, 400), (ADD, 3, 400), control=_LOUD_CONTROL, coverage=0.5, beta=1e-3),
    *_lines("band", dpwidth.band, partial(pairs.patient, columns=2), clues.tails,
            (ADD, 3, 500), control=_LOUD_CONTROL, coverage=0.5, beta=1e-3),
    *_lines("ellipsoid", dpwidth.ellipsoid, partial(pairs.patient, columns=2), clues.radius,
            (ADD, 3, 2400), control=_LOUD_CONTROL, coverage=0.9, beta=1e-3),
    *_lines("heatmap", dpwidth.heatmap, pairs.villages, clues.heatmap,
            (REPLACE, 2, 600), (ADD, 2, 600), (MOVED, 2, 600), (SHARED, 2, 600)),
    *_lines("choropleth", dpwidth.choropleth, pairs.villages, clues.choropleth,
            (REPLACE, 2, 600), (ADD, 2, 600), (MOVED, 2, 600), (SHARED, 2, 600),
            districts=pairs.HALVES),
    *_lines("hotspots", dpwidth.hotspots, pairs.outbreaks, clues.hotspots,
            (REPLACE, 2, 400), (ADD, 2, 400), (MOVED, 2, 400), population=pairs.TOWNS),
    *_lines("distribution", dpwidth.distribution, pairs.extremes, clues.distribution,
            (REPLACE, 2, 240)),
    # Here the count has too little ε to give the control away, so the histograms must.
    *_lines("distribution", dpwidth.distribution, pairs.extremes, clues.distribution,
            (ADD, 3, 400), control=_LOUD_CONTROL),
    *_lines("region", dpwidth.region, pairs.villages, clues.region,
            (REPLACE, 2, 700), (ADD, 2, 700), (MOVED, 2, 700), coverage=0.5),
    *_lines("describe", dpwidth.describe, pairs.hermit, clues.description,
            (REPLACE, 2, 2400), (ADD, 2, 2400), (JOINED, 2, 2400)),
    # The width of the paper's slab follows from the first of its four searches.
    *_lines("paper.slab's width", dpwidth.paper.slab, _PAPER_LEDGE, clues.ledge,
            (REPLACE, 2, 2000), (ADD, 2, 2000), (MOVED, 3, 3000),
            aimed="paper:PAPER_SLAB", part=SHARE, tau=_TAU, outliers=_OUTLIERS),
]
# fmt: on
