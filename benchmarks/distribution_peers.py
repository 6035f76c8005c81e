"""Synthetic rows from AIM or MST. It runs in an environment of its own, which has `dpmm`.

python benchmarks/distribution_peers.py AIM|MST TABLE.npz OUT.npy
"""

import sys

import numpy as np
import pandas as pd
from dpmm import pipelines

# The share of ε = 1 for the bins, which `dpmm` chooses by a PrivTree of each column.
FOR_BINS, DELTA = 0.1, 1e-9

if __name__ == "__main__":
    name, table, out = sys.argv[1:]
    with np.load(table) as given:
        rows, bounds = pd.DataFrame(given["rows"]).rename(columns=str), given["bounds"].tolist()
    domain = {str(i): {"lower": low, "upper": high} for i, (low, high) in enumerate(bounds)}
    model = getattr(pipelines, f"{name}Pipeline")(
        epsilon=1 - FOR_BINS, delta=DELTA, proc_epsilon=FOR_BINS, n_jobs=1
    )
    model.fit(rows, domain)
    np.save(out, model.generate(n_records=len(rows))[rows.columns].to_numpy(float))
