"""Rounds of the audit's lines. A round has its own seed and gives counts, so rounds add up."""

import json
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, as_completed


def totals(lines, rounds, jobs=None, keep=None):
    """For each line, the sum of its first rounds. Those that are in the file `keep` are not rerun.

    That file knows nothing of the code, so start a new one after a change.
    """
    done = {}
    if keep is not None and keep.exists():
        saved = map(json.loads, keep.read_text().splitlines())
        done = {(name, seed): Counter(counts) for name, seed, counts in saved}
    missing = [(x, seed) for x in lines for seed in range(rounds) if (x.name, seed) not in done]
    with ProcessPoolExecutor(jobs) as pool:
        started = {pool.submit(_timed, line, seed): (line.name, seed) for line, seed in missing}
        for number, job in enumerate(as_completed(started), 1):
            if job.exception():
                pool.shutdown(cancel_futures=True)
            name, seed = started[job]
            done[name, seed] = counts = job.result()
            print(f"{number} of {len(started)}: {name}, {counts['seconds']} s", file=sys.stderr)
            if keep is not None:
                with keep.open("a") as file:
                    print(json.dumps([name, seed, counts]), file=file)
    return {x: sum((done[x.name, seed] for seed in range(rounds)), Counter()) for x in lines}


def _timed(line, seed):
    start = time.process_time()
    return line.counts(seed) + Counter(seconds=round(time.process_time() - start))
