"""Write fixes.csv: made-up GPS fixes of 5,000 people who travel between Piacenza and Rimini."""

import csv

import numpy as np

PIACENZA, RIMINI = np.array([9.69, 45.05]), np.array([12.57, 44.06])

random = np.random.default_rng(0)
with open("fixes.csv", "w", newline="") as file:
    writer = csv.writer(file)
    writer.writerow(["phone", "longitude", "latitude"])
    for person in range(5000):
        trip = np.linspace(*random.uniform(size=2), random.integers(2, 80))
        places = PIACENZA + np.outer(trip, RIMINI - PIACENZA) + random.normal(0, 0.02, 2)
        writer.writerows([f"{person:05d}", f"{lon:.5f}", f"{lat:.5f}"] for lon, lat in places)
