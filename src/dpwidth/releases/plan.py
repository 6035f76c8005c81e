"""What a release would promise, known before any data are read."""

import json
from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A forecast from public values alone. A field that a kind of release lacks is None."""

    #: The largest `max_outside` that the release can have, whatever the rows are, if it is
    #: `certain`. Otherwise it is `likely_outside`.
    max_outside: int | None
    resolution: float | None
    epsilon: float
    gamma: float
    beta: float
    outliers: int
    #: The call that was planned.
    kind: str = "slab"
    coverage: float | None = None
    adjacency: str = "replace"
    lonlat: bool = False
    scale: tuple[float, ...] | None = None
    log: tuple[str | int, ...] = ()
    #: Whether `max_outside` holds whatever the rows are.
    certain: bool = True
    #: About what `max_outside` will be, on data with ordinary tails. With a coverage it takes
    #: `people` to say.
    likely_outside: int | None = None
    #: From about this many people up the release is useful.
    people_needed: int | None = None
    #: The number of groups, if it was given. Every number of people is then that of one group.
    groups: int | None = None
    #: What a heat map or a choropleth would count, and the cap that was given.
    counting: str = "people"
    cap: int | None = None
    #: The guess that was given. The fields below it need one.
    people: int | None = None
    #: About what `min_coverage` will be.
    min_coverage: float | None = None
    #: The least ε, to two digits, at which so many are enough. None if no ε up to 1,000 is.
    epsilon_needed: float | None = None

    @property
    def enough(self) -> bool | None:
        """Whether `people` are enough for a useful release."""
        if self.people is None or self.people_needed is None:
            return None
        return self.people >= self.people_needed

    def to_dict(self) -> dict[str, Any]:
        scale = None if self.scale is None else list(self.scale)
        more = {"kind": "plan", "call": self.kind, "scale": scale, "enough": self.enough}
        return {"kind": "plan", **asdict(self)} | more | {"log": list(self.log)}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2)
