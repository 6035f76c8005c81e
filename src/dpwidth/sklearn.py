"""The fattening as a scikit-learn transformer."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from dpwidth.api import fatten
from dpwidth.budgets.budget import Budget
from dpwidth.readers.frames import read_columns
from dpwidth.readers.geometries import is_geoframe
from dpwidth.readers.libraries import is_from
from dpwidth.readers.named import as_records, as_table, collected, is_lazy
from dpwidth.releases import Fattening
from dpwidth.terms.arrays import Floats
from dpwidth.terms.bounds import Bounds, Domain
from dpwidth.terms.parameters import DEFAULT_BETA, DEFAULT_GAMMA, Adjacency, Number
from dpwidth.terms.scale import Log, Scale

try:
    from scipy.sparse import issparse
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.utils.validation import check_is_fitted, validate_data
except ModuleNotFoundError as error:
    raise ImportError(
        "dpwidth.sklearn needs scikit-learn: pip install 'dpwidth[sklearn]'"
    ) from error

__all__ = ["Fattener", "TooFewError"]


class TooFewError(ValueError):
    """A `Fattener` was fitted on too few people for its map to be used."""

    #: The release that was paid for, since the estimator may be a clone that is out of reach.
    fattening: Fattening


class Fattener(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Learns, under `epsilon`-DP, an affine map that takes nearly everyone into [-1, 1]^d.

    The parameters are those of `dpwidth.fatten`, except that `person` is a column's name or "row";
    ids go to `fit`, so that the estimator never holds anything about a row. The fitted estimator
    may be published, but the rows that it transforms stay confidential.

    With few people the map whitens a private ellipsoid, as `fattening_.from_ellipsoid` tells, and
    nothing is promised of how tightly the cube fits.

    With too few people `fit` still keeps its release, which is marked `too_few`, but `transform`,
    `fit_transform` and `inverse_transform` raise `TooFewError`.

    Every `fit` spends `epsilon` again, with fresh noise from the operating system, and clones share
    one `budget`. Only a `seed` repeats noise, and a seeded fit is not private.

    The output's columns are `fattener0`, `fattener1` and so on, thinnest first. After a fit on a
    frame, an array for `transform` must have that frame's order of columns.

    Attributes:
        fattening_: The release, a `Fattening`.
        n_features_in_, feature_names_in_: The columns seen by `fit`, which count as public.

    >>> strip = np.random.default_rng(0).uniform(size=(20_000, 2)) * [1, 0.01]
    >>> fattener = Fattener(bounds=[(-5, 5), (-5, 5)], epsilon=1, seed=1)
    >>> (fattener.fit_transform(strip).std(axis=0) > 0.5).tolist()
    [True, True]
    """

    def __init__(
        self,
        *,
        bounds: Bounds,
        epsilon: Number,
        gamma: Number = DEFAULT_GAMMA,
        beta: Number = DEFAULT_BETA,
        outliers: int = 0,
        coverage: Number | None = None,
        adjacency: Adjacency = "replace",
        scale: Scale | None = None,
        log: Log = (),
        person: str | None = None,
        budget: Budget | None = None,
        seed: int | None = None,
        lonlat: bool = False,
        crs: Any = None,
    ) -> None:
        self.bounds = bounds
        self.epsilon = epsilon
        self.gamma = gamma
        self.beta = beta
        self.outliers = outliers
        self.coverage = coverage
        self.adjacency = adjacency
        self.scale = scale
        self.log = log
        self.person = person
        self.budget = budget
        self.seed = seed
        self.lonlat = lonlat
        self.crs = crs

    def fit(self, X: Any, y: Any = None, *, person: Any = None) -> Self:
        """Release the map. `person` is one id a row, a column's name or "row"; `y` is ignored."""
        if not isinstance(self.person, str | None):
            raise TypeError(
                "Fattener's person must be a column's name or 'row': give ids to fit(person=)"
            )
        if person is not None and self.person is not None:
            raise ValueError("person was given to both Fattener and fit: give it once")
        person = self.person if person is None else person
        X = self._table(X)
        names, shown = list(table.names) if (table := as_table(X)) else [], X
        if is_from(X, "xarray", "Dataset"):
            bounded = self.bounds if isinstance(self.bounds, Mapping) else {}
            names = [name for name in names if name in X.data_vars or name in bounded]
        if isinstance(X, Mapping | list | tuple) or is_from(X, "xarray", "Dataset", "DataArray"):
            # scikit-learn would count the first row's fields, or even the rows.
            shown = np.empty((0, len(names) or self._dimension()))
        # On a blank estimator first, so that bad names cost nothing and spoil no earlier fit.
        validate_data(BaseEstimator(), shown, skip_check_array=True)
        self.fattening_ = fatten(X, **self.get_params(deep=False) | {"person": person})
        validate_data(self, shown, skip_check_array=True)
        # scikit-learn overlooks the names of some tables, such as a dict of columns.
        if names and all(isinstance(name, str) for name in names):
            self.feature_names_in_ = np.array(names, object)
        self._n_features_out = self.fattening_.domain.dimension
        self._id_column = self.fattening_.person
        return self

    def transform(self, X: Any) -> Floats:
        """The rows in the cube's frame, thinnest axis first. None is clipped or dropped."""
        self._check_usable()
        X = self._table(X)
        if self.fattening_.columns and not as_table(X) and as_records(X, self.fattening_.columns):
            return self.fattening_.transform(X)
        if (places := self._places()) is not None and not as_table(X):
            records, names = (
                as_records(X, [*self.feature_names_in_]),
                self.feature_names_in_[places],
            )
            if records is not None and {*names} <= {*records.names}:
                X = {name: records.column(name) for name in names}
        if hasattr(X, "columns") or not as_table(X):
            validate_data(self, X, reset=False, skip_check_array=True)
        return self.fattening_.transform(self._bounded(collected(X)))

    def inverse_transform(self, X: Any) -> Floats:
        """Points of the cube's frame in the columns of `bounds`, in the order that `fit` saw."""
        self._check_usable()
        X, outputs = collected(self._table(X)), list(self.get_feature_names_out())
        table = as_table(X)
        if table is not None and {*table.names} & {*outputs}:
            X = np.column_stack(read_columns(X, outputs, len(outputs)))
        restored: Floats = self.fattening_.inverse_transform(X)
        places = self._places()
        return restored if places is None else restored[:, np.argsort(places)]

    def _check_usable(self) -> None:
        check_is_fitted(self)
        if self.fattening_.too_few:
            error = TooFewError(
                "this Fattener was fitted on too few people for its map to mean anything: "
                'dpwidth.plan(bounds, epsilon, kind="fatten") says how many it takes; the release '
                "that was paid for is its fattening_, and this error's fattening"
            )
            error.fattening = self.fattening_
            raise error

    def _places(self) -> list[int] | None:
        """Where each column of the bounds stood among the named columns that `fit` saw."""
        seen = list(getattr(self, "feature_names_in_", ()))
        names = self.fattening_.columns or [name for name in seen if name != self._id_column]
        is_plain = len(names) == self._n_features_out and {*names} <= {*seen}
        return [seen.index(name) for name in names] if is_plain else None

    def _bounded(self, X: Any) -> Any:
        """X as the release takes it. An array has the columns that `fit` saw, in that order."""
        table, places = as_table(X), self._places()
        if table is None:
            is_array = places is not None and not is_geoframe(X)
            return np.asanyarray(X, getattr(X, "dtype", object))[:, places] if is_array else X
        if self.fattening_.columns or is_geoframe(X):
            return X
        if places is not None and not hasattr(X, "columns"):
            return {name: table.get(name, "fit") for name in self.feature_names_in_[places]}
        if self._id_column not in table.names:
            return X
        return {name: table.column(name) for name in table.names if name != self._id_column}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A parameter that a pickle lacks has its default."""
        super().__setstate__({**(Fattener.__init__.__kwdefaults__ or {}), **state})

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.non_deterministic = self.seed is None
        return tags

    def _dimension(self) -> int:
        return Domain.checked(self.bounds, self.lonlat, self.crs).dimension

    def _table(self, X: Any) -> Any:
        """X, if it is a dense table. An empty list is a table with no rows."""
        if issparse(X):
            raise TypeError("Fattener does not take sparse input: convert it with toarray()")
        if isinstance(X, list | tuple) and not X:
            return np.empty((0, self._dimension()))
        if getattr(X, "ndim", 2) == 1 or (isinstance(X, list | tuple) and np.isscalar(X[0])):
            raise ValueError("X must have one row a point. Reshape your data to (n, columns)")
        return X if is_lazy(X) else collected(X)
