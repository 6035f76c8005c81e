"""Write incidents.csv: made-up emergency calls from Italy's real populated places.

The places are from GeoNames (geonames.org), CC BY 4.0. Each stands for one address.
"""

import csv
from pathlib import Path

import numpy as np

places = np.loadtxt(Path(__file__).parent / "data" / "italy_places.csv", delimiter=",", skiprows=1)
east, north = places.T

#: How many calls of each kind an address makes, on average.
RATES = {
    "theft": np.full(len(places), 1.5),
    "flood": 3 * np.exp(-(((north - 45.1) / 0.5) ** 2)),
    "wildfire": 3 / (1 + np.exp(2 * (north - 42))),
    "avalanche": 0.3 * (north > 46.3),
    "ash fall": 1.0 * (np.hypot(east - 15, north - 37.75) < 0.3),
    "false alarm": np.full(len(places), 0.5),
}

random = np.random.default_rng(0)
with open("incidents.csv", "w", newline="") as file:
    writer = csv.writer(file)
    writer.writerow(["address", "kind", "longitude", "latitude"])
    for kind, rate in RATES.items():
        addresses = np.repeat(np.arange(len(places)), random.poisson(rate))
        writer.writerows([address, kind, *places[address]] for address in addresses)
