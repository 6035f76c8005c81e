"""What a slab would promise, known before any data are read."""

import json
from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The largest `max_outside` that a slab with these parameters can have, and its resolution."""

    max_outside: int
    resolution: float
    epsilon: float
    gamma: float
    beta: float
    outliers: int

    def to_dict(self) -> dict[str, Any]:
        return {"kind": "plan", **asdict(self)}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2)
