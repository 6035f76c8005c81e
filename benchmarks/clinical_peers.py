"""What a statistician would use instead: OpenDP's releases, and fits without privacy."""

import numpy as np
import opendp.prelude as dp
from opendp.extras.sklearn.linear_model import LinearRegression
from scipy import stats

dp.enable_features("contrib", "honest-but-curious")

#: OpenDP chooses among so many evenly spaced values. Its own default for a line is 100.
CANDIDATES = 10_001


def opendp_interval(bounds):
    """A function from values to the 2.5% and 97.5% points, each at an add-remove ε of 1/2."""
    space = dp.vector_domain(dp.atom_domain(T=float, nan=False)), dp.symmetric_distance()
    candidates = np.linspace(*bounds, CANDIDATES).tolist()

    def tail(share):
        def make(scale):
            return dp.m.make_private_quantile(*space, dp.max_divergence(), candidates, share, scale)

        return make(make(1.0).map(1) / 0.5)

    tails = tail(0.025), tail(0.975)
    return lambda values: [each(values.tolist()) for each in tails]


def opendp_slope(bounds, epsilon):
    """A function from rows to the slope of OpenDP's Theil–Sen, at this add-remove ε."""
    x_bounds, y_bounds = map(tuple, bounds.tolist())

    def make(scale):
        return LinearRegression(
            dp.max_divergence(), [x_bounds], y_bounds, scale, 1, 1001
        ).measurement

    line = make(make(1.0).map(1) / epsilon)

    def slope(rows):
        with np.errstate(all="ignore"):
            return line(rows)[0]

    return slope


def huber(rows):
    """The slopes of Huber's fit of the last column, at 1.345 robust deviations."""
    design, response = np.column_stack([rows[:, :-1], np.ones(len(rows))]), rows[:, -1]
    weights = np.ones(len(rows))
    for _ in range(20):
        fit = np.linalg.solve(design.T * weights @ design, design.T * weights @ response)
        residuals = response - design @ fit
        limit = 1.345 * np.median(abs(residuals - np.median(residuals))) / stats.norm.ppf(0.75)
        weights = limit / np.maximum(abs(residuals), limit)
    return fit[:-1]


def mean_radius(rows, share):
    """The mean radius of the sample covariance's ellipsoid that holds this share."""
    offsets, covariance = rows - rows.mean(axis=0), np.cov(rows.T)
    distances = np.sqrt((offsets @ np.linalg.inv(covariance) * offsets).sum(axis=1))
    return np.quantile(distances, share) * np.linalg.det(covariance) ** (0.5 / rows.shape[1])
