"""The guessing game, which turns releases into a lower bound on their privacy loss.

A fair coin picks one of two neighbouring tables, and an observer of the release names the table or
passes. Under ε-DP no release makes a table more than e^ε times as likely as the other. So if the
observer's rule is fixed beforehand, each guess is right with probability at most e^ε/(1 + e^ε).
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import betaincinv, expit, log_expit, logit

from benchmarks.audit import FALSE_ALARM

#: The share of the runs that fit the observer's rule, and are then set aside.
PILOT = 1 / 4
# Before the pilot, a clue's weight is taken to be about this, give or take 1.
_WEIGHT = 0.7


class Clue(NamedTuple):
    """A released number, and what it measures on each table."""

    seen: float
    first: float
    second: float
    #: Whether it has a margin, which the observer must learn and take off.
    padded: bool = False

    def swapped(self):
        return self._replace(first=self.second, second=self.first)


class Score(NamedTuple):
    right: int
    guesses: int

    @property
    def loss(self):
        """The privacy loss is at least this, except with probability FALSE_ALARM."""
        return max(0.0, float(least_odds(self.right, self.guesses)))


def least_odds(right, guesses):
    """Clopper and Pearson's lower bound on the chance of a right guess, as log odds."""
    bound = betaincinv(np.maximum(right, 1e-9), guesses - right + 1, FALSE_ALARM)
    return logit(bound)


def play(coins, clues):
    """Fit a rule to the first runs, and score it on the others.

    `clues[run][group]` lists the clues in one group's release.
    """
    pilot = round(PILOT * len(coins))
    if len(set(coins[:pilot])) < 2:
        return Score(0, 0)
    votes = _votes(coins[:pilot], np.array(clues, float))
    offset, *weights = _fitted(votes[:pilot], coins[:pilot])
    odds = offset + votes[pilot:] @ weights
    guessed = abs(odds) >= _bar(abs(odds))
    right = (odds > 0) == coins[pilot:]
    return Score(int(right[guessed].sum()), int(guessed.sum()))


def _votes(known, clues):
    """How much nearer each number is to table 1's than to table 0's, summed over the groups.

    Under Laplace noise that is the log likelihood ratio, up to a factor. A padded number's margin
    is taken off first: it is the median excess in the runs whose table is `known`.
    """
    seen, first, second, padded = np.moveaxis(clues, -1, 0)
    runs = len(known)
    excess = seen[:runs] - np.where(known[:, None, None], second[:runs], first[:runs])
    for clue in np.flatnonzero(padded[:runs].any(axis=(0, 1))):
        margin = np.median(excess[..., clue][padded[:runs, :, clue] > 0])
        seen[..., clue] -= margin * padded[..., clue]
    return (abs(seen - first) - abs(seen - second)).sum(axis=1)


def _fitted(votes, coins):
    """A logistic regression's offset and weights. No vote counts against its own table."""

    def cost(terms):
        odds = terms[0] + votes @ terms[1:]
        return ((terms[1:] - _WEIGHT) ** 2).sum() / 2 - log_expit((2 * coins - 1) * odds).sum()

    clues = votes.shape[1]
    return minimize(cost, np.zeros(1 + clues), bounds=[(None, None), *[(0, None)] * clues]).x


def _bar(odds):
    """The least odds at which to guess: those that give the best bound, if the odds are true.

    It reads no coin of the scored runs. Given all their releases those coins are independent, so
    any choice made from the releases leaves the right guesses no more than binomial.
    """
    falling = np.sort(odds)[::-1]
    bounds = least_odds(expit(falling).cumsum(), np.arange(1, len(falling) + 1))
    # Equal odds cannot be parted.
    bounds[:-1][falling[:-1] == falling[1:]] = -np.inf
    return falling[bounds.argmax()]
