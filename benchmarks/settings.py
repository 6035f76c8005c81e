"""A slab's processor time with demanding settings. `python -m benchmarks.settings [PATIENCE]`"""

import signal
import statistics
import sys
import time

from benchmarks.common import header, hull_time, row
from benchmarks.speed import WORK, times

SETTINGS = [{"epsilon": 0.1}, {"epsilon": 0.01}, {"outliers": 5000}, {"gamma": 0.01}]
# In H. Work that takes longer than this is run only once.
_QUICK = 100


def _give_up(*_):
    raise TimeoutError


def measured(data, keywords, unit, patience):
    """The median time in H, or word that a run was stopped after `patience` H."""
    taken = []
    try:
        while len(taken) < 3 and max(taken, default=0) < _QUICK:
            signal.setitimer(signal.ITIMER_PROF, patience * unit)
            taken.append(times(data, 1, first=len(taken), **keywords)[0] / unit)
    except TimeoutError:
        return f"over {patience:,}"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return statistics.median(taken)


def main(patience=500):
    signal.signal(signal.SIGPROF, _give_up)
    times(WORK[5][1], 1)
    unit = hull_time(time.process_time)
    names = [f"{key}={value}" for keywords in SETTINGS for key, value in keywords.items()]
    header(f"Other settings, in H (H = {unit:.3f} s)", "work", *names)
    for name, data, _, own in WORK:
        row(name, *(measured(data, own | keywords, unit, patience) for keywords in SETTINGS))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
