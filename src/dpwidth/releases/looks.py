"""What a distribution looks like, in words."""

import math

import numpy as np

from dpwidth.geometry.relations import Relation
from dpwidth.releases.distribution import Distribution
from dpwidth.releases.printing import listed, names

_NUMBERS = ("two", "three", "four", "five", "six", "seven", "eight", "nine")
_STRONG = 0.5


def name(law: Distribution) -> str:
    """Such as "a thin sheet". It needs two columns or more, and enough people."""
    relations, clusters, constant, *_ = law.reading
    if len(constant) == law.domain.dimension:
        return "a single point"
    curved = any(relation.curved for relation in relations)
    if law.looks_like == "needle":
        return "a thin curve" if curved else "a needle"
    if law.looks_like == "sheet":
        return "a thin, curved sheet" if curved else "a thin sheet"
    return _clusters(clusters) if law.looks_like == "clusters" else "a cloud"


def sentences(law: Distribution) -> list[str]:
    """Its name with the reasons for it, without a capital, and then any more sentences."""
    relations, clusters, constant, *_ = law.reading
    reasons = [follows(law, relation) for relation in relations]
    reasons += [f"{names(law.domain)[column]} is all but constant" for column in constant]
    shares = f"about {listed(f'{share:.0%}' for share in clusters)} of the {_who(law)}"
    if law.looks_like == "clusters":
        return [f"{name(law)}, of {shares}."]
    if law.looks_like == "cloud":
        if law.independent:
            return ["a cloud: the columns look independent."]
        return ["a cloud: no column follows closely from the others.", *_strongest(law)]
    lines = [f"{name(law)}: {'; '.join(reasons)}."]
    lines += [f"That holds for 9 in 10 {_who(law)}."] * bool(relations)
    return lines + [f"It is in {_clusters(clusters)}, of {shares}."] * (len(clusters) > 1)


def follows(law: Distribution, relation: Relation) -> str:
    """Such as "bmi follows from height and weight to within ±0.8"."""
    domain, response = law.domain, relation.response
    low, high = domain.box[response]
    within = relation.within * (high - low) * (domain.scale[response] if domain.scale else 1)
    limit = f"±{rough(within, 2)}{' m' * (domain.plane is not None)}"
    if response in domain.log:
        near = within < math.log(1.5)
        limit = f"a factor of {rough(math.exp(min(within, 700)), 2)}"
        limit = f"±{rough(100 * within, 2)}%" if near else limit
    sources = listed(names(domain)[column] for column in relation.predictors)
    return f"{names(domain)[response]} follows from {sources} to within {limit}"


def rough(value: float, digits: int) -> str:
    """To so many significant digits, and written out unless it is very large or small."""
    return f"{float(f'{value:.{digits}g}'):z,.12g}"


def _strongest(law: Distribution) -> list[str]:
    """A cloud may still be long, so its greatest correlation is given if that is strong."""
    varied = np.isin(range(law.domain.dimension), law.reading.varied)
    pairs = np.triu(law.correlation, 1) * np.outer(varied, varied)
    pair = np.unravel_index(abs(pairs).argmax(), pairs.shape)
    if abs(found := pairs[pair]) < _STRONG or law.domain.on_earth:
        return []
    columns = listed(names(law.domain)[column] for column in pair)
    size = f"{found:.{1 if abs(found) < 0.85 else 2}f}"
    return [f"But {columns} have a correlation of about {size}."]


def _clusters(shares: list[float]) -> str:
    count = len(shares)
    return f"{_NUMBERS[count - 2] if count - 2 < len(_NUMBERS) else count} separate clusters"


def _who(law: Distribution) -> str:
    return "people" if law.by_person else "rows"
