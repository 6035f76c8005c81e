"""Write laboratory.csv, a MADE-UP laboratory table. No row is of a real person.

It has what such tables have: skewed values, a detection limit, whole centimetres, missing results,
and several visits a patient.
"""

import csv

import numpy as np

PATIENTS = 12_000
#: The least CRP that the assay reports, in mg/L. Lower values are recorded as this.
DETECTION_LIMIT = 0.3

rng = np.random.default_rng(0)
male = rng.random(PATIENTS) < 0.48
age = rng.triangular(18, 52, 92, PATIENTS).astype(int)
height = rng.normal(163 + 13.5 * male - 0.06 * (age - 50), 6.8)
build = rng.gamma(12, 1 / np.sqrt(12), PATIENTS) - np.sqrt(12)
weight = 27 * (height / 100) ** 2 * np.exp(0.17 * build)
liver, kidney, inflammation = rng.normal(size=(3, PATIENTS))

# One row a visit: a patient's own level, and the day's variation around it.
who = np.repeat(np.arange(PATIENTS), rng.geometric(0.5, PATIENTS))


def measured(level, variation, decimals=0):
    return (level[who] * rng.lognormal(0, variation, len(who))).round(decimals)


alt = 19 * np.exp(0.33 * male - 0.0002 * (age - 48) ** 2 + 0.14 * build + 0.36 * liver)
ast = 22 * np.exp(0.12 * male + 0.03 * build + 0.23 * liver + rng.normal(0, 0.12, PATIENTS))
creatinine = 72 * (weight / 78) ** 0.3 * np.exp(0.004 * (age - 50) + 0.2 * male + 0.13 * kidney)
crp = 1.6 * np.exp(0.45 * build + 0.85 * inflammation)
columns = {
    "patient": [f"P{number:05}" for number in who],
    "sex": np.where(male, "M", "F")[who],
    "age": age[who],
    "height": height.round().astype(int)[who],  # cm
    "weight": measured(weight, 0.015, 1),  # kg
    "alt": measured(alt, 0.18).astype(int),  # U/L
    "ast": measured(ast, 0.1).astype(int),  # U/L
    "creatinine": measured(creatinine, 0.05).astype(int),  # µmol/L
    "crp": np.maximum(measured(crp, 0.5, 1), DETECTION_LIMIT).astype(str),  # mg/L
}
columns["crp"][rng.random(len(who)) < 0.1] = ""

with open("laboratory.csv", "w", newline="") as file:
    csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
print(f"laboratory.csv: {len(who):,} made-up visits of {PATIENTS:,} patients")
