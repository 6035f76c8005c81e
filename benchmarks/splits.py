"""People outside under other splits of ε and another stage 1. `python -m benchmarks.splits`"""

import sys
from contextlib import ExitStack
from fractions import Fraction
from functools import partial
from unittest import mock

import numpy as np

import dpwidth
from benchmarks.common import REAL, header, real, row, strip
from dpwidth.algorithms.slab import stages
from dpwidth.core.account import Loss
from dpwidth.search.slab import Search
from dpwidth.terms.ratios import ratio_for, steps_until


def shift(rungs, parameters):
    return steps_until(ratio_for(parameters.epsilon / 2), parameters.beta / rungs)


def shifted_inverse(widths, parameters, holding):
    """Fang, Dong and Yi's mechanism (2022), sampled by rejection, as a query of the core."""
    holding.account.debit(Loss(*[parameters.epsilon] * 3))
    fits, randomness = remembering(Search(holding.points).fits), holding.randomness
    ratio = ratio_for(parameters.epsilon / 2)
    aim = parameters.outliers + shift(len(widths), parameters)
    while True:
        rung, slack = randomness.below(len(widths)), randomness.geometric(ratio)
        if fits(widths[rung], aim + slack) and (
            rung == 0 or not fits(widths[rung - 1], aim - slack)
        ):
            return widths[rung]


def choose_by_shifted_inverse(table, score, widths, parameters):
    """The table offers no such query, so this goes behind its public methods."""
    return table._ask(partial(shifted_inverse, widths, parameters))


def remembering(fits):
    """`fits` with its questions answered from earlier answers where they settle them."""
    answers = []

    def recall(asked, allowed):
        for width, limit, fitted in answers:
            harder = asked <= width and allowed <= limit
            easier = asked >= width and allowed >= limit
            if easier if fitted else harder:
                return fitted
        answers.append((asked, allowed, fits(asked, allowed)))
        return answers[-1][2]

    return recall


VARIANTS = {
    **{
        f"thin to wide, {n}0%": {"EPSILON_SHARE": {"replace": Fraction(n, 10)}}
        for n in (4, 5, 6, 7)
    },
    "shifted inverse, 50%": {
        "EPSILON_SHARE": {"replace": Fraction(1, 2)},
        "choose_rung": choose_by_shifted_inverse,
        "level_tail": lambda rungs, terms: (
            terms.outliers + 2 * shift(rungs, terms),
            ratio_for(terms.epsilon / 2),
            terms.beta,
        ),
    },
}


def main(runs=21):
    sets = [real(name) for name in REAL]
    thin = strip(np.random.default_rng(0), 1000, 0.0001)
    title = f"Median rows outside at ε=1, {runs} runs"
    header(title, "stage 1 and its share of ε", *REAL, "`max_outside` on the strip")
    for name, changes in VARIANTS.items():
        with ExitStack() as stack:
            for attribute, value in changes.items():
                stack.enter_context(mock.patch.object(stages, attribute, value))
            outside = [
                [(~dpwidth.slab(*data, 1, seed=run).contains(data[0])).sum() for run in range(runs)]
                for data in sets
            ]
            promised = max(dpwidth.slab(*thin, 1, seed=run).max_outside for run in range(runs))
        row(name, *np.median(outside, axis=1).astype(int), promised)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
