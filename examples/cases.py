"""Write cases.csv: made-up cases of three illnesses in California's real counties, in 2024.

Every household, place and date is invented. The counties are from the US Census Bureau.
"""

import csv
from pathlib import Path

import numpy as np
import shapely

text = (Path(__file__).parent / "data" / "california_counties.geojson").read_text("utf-8")
state = shapely.union_all(shapely.make_valid(shapely.get_parts(shapely.from_geojson(text))))
random = np.random.default_rng(0)

#: The longitude and latitude of each crowd, how far it spreads in degrees, and its households.
CROWDS = [
    (-118.1, 34.1, 0.35, 14_000),
    (-122.1, 37.7, 0.35, 9_000),
    (-117.1, 32.9, 0.2, 4_000),
    (-121.4, 38.6, 0.4, 4_000),
    (-119.5, 36.3, 0.6, 5_000),
    (-120.5, 38.0, 2.5, 6_000),
]
homes = np.concatenate([random.normal(at, spread, (size, 2)) for *at, spread, size in CROWDS])
homes = homes[shapely.contains_xy(state, *homes.T)].round(4)
days = np.arange("2024-01-01", "2025-01-01", dtype="datetime64[D]")
autumn = days[days >= np.datetime64("2024-10-01")]


def near(longitude: float, latitude: float) -> np.ndarray:
    return np.exp(-((homes - (longitude, latitude)) ** 2).sum(axis=1))


#: Each illness, its days, and how many cases a household has in them on average.
RATES = [
    ("influenza", days, 1.2),
    ("influenza", autumn, 1.5 * near(-119.5, 36.3)),
    ("norovirus", days, 0.5),
    ("norovirus", days[: -len(autumn)], 1.5 * near(-117.1, 32.7)),
    ("pertussis", days, 0.2),
]
with open("cases.csv", "w", newline="") as file:
    writer = csv.writer(file)
    writer.writerow(["household", "illness", "date", "longitude", "latitude"])
    for illness, season, rate in RATES:
        ill = np.repeat(np.arange(len(homes)), random.poisson(rate, len(homes)))
        dates = random.choice(season, len(ill)).astype(str)
        columns = ill.tolist(), [illness] * len(ill), dates.tolist(), *homes[ill].T.tolist()
        writer.writerows(zip(*columns, strict=True))
