"""What the numbers of a heat map or a choropleth are counts of."""

from dataclasses import dataclass

from dpwidth.releases.base import Release
from dpwidth.terms.parameters import checked_counting


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Counted(Release):
    """A release of counts. With ids, no person adds more than `cap` to all of them together."""

    #: "people": a person adds 1 to each group that they have a row in, spread over those rows.
    #: "rows": each row adds 1.
    counting: str = "people"
    #: A person who would add more, over all groups, has each row scaled down to add this much. It
    #: is None if nobody can add more than 1.
    cap: int | None = None
    #: With a `cap`, a noisy count of the people who were scaled down, in all groups together.
    over_cap: int = 0
    #: They are at most `over_cap` plus this many, as part of the release's promise.
    over_cap_error: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        checked_counting(self.counting)
        if (self.cap is not None and self.cap < 1) or min(self.over_cap, self.over_cap_error) < 0:
            raise ValueError("a cap must be positive, and the people over it cannot be negative")
