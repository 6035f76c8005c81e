"""Write population.csv and outbreak.csv: made-up people in California, and their cases in 2024.

Everyone has one risk all year, but for an outbreak near Fresno from July to September. Every
place, number and date is invented. The state's outline is from the US Census Bureau.
"""

import csv
from pathlib import Path

import numpy as np
import shapely

text = (Path(__file__).parent / "data" / "california_counties.geojson").read_text("utf-8")
state = shapely.union_all(shapely.make_valid(shapely.get_parts(shapely.from_geojson(text))))
random = np.random.default_rng(0)

#: The longitude and latitude of each crowd, how far it spreads in degrees, and its blocks.
CROWDS = [
    (-118.0, 34.0, 0.5, 7000),
    (-122.0, 37.9, 0.5, 5000),
    (-119.6, 36.5, 0.6, 2500),
    (-120.0, 37.5, 3.0, 9000),
]
blocks = np.concatenate([random.normal(at, spread, (size, 2)) for *at, spread, size in CROWDS])
blocks = blocks[shapely.contains_xy(state, *blocks.T)].round(4)
people = random.integers(500, 3000, len(blocks))
days = np.arange("2024-01-01", "2025-01-01", dtype="datetime64[D]")
summer = np.arange("2024-07-01", "2024-10-01", dtype="datetime64[D]")
struck = np.hypot(*(blocks - (-119.8, 36.7)).T) < 0.5

with open("population.csv", "w", newline="") as file:
    writer = csv.writer(file)
    writer.writerow(["longitude", "latitude", "population"])
    writer.writerows(zip(*blocks.T.tolist(), people.tolist(), strict=True))
with open("outbreak.csv", "w", newline="") as file:
    writer = csv.writer(file)
    writer.writerow(["date", "longitude", "latitude"])
    for season, risk in [(days, 2e-4), (summer, 3e-4 * struck)]:
        ill = np.repeat(blocks, random.poisson(risk * people), axis=0)
        dates = random.choice(season, len(ill)).astype(str).tolist()
        writer.writerows(zip(dates, *ill.T.tolist(), strict=True))
