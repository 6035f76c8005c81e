"""What the numbers of a heat map or a choropleth are counts of."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any, ClassVar, Self

from dpwidth.releases.base import Release
from dpwidth.terms.parameters import checked_counting

# The class of each public input. It is imported when it is needed, since it brings in Shapely.
_PUBLIC = {
    "districts": ("dpwidth.geometry.districts", "Districts"),
    "within": ("dpwidth.geometry.mask", "Mask"),
}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Counted(Release):
    """A release of counts. With ids, no person adds more than `cap` to all of them together."""

    #: The fields that hold public inputs, which a release by group saves once for all its groups.
    public: ClassVar[tuple[str, ...]] = ()

    count: int
    count_error: int
    #: "people": a person adds 1 to each group that they have a row in, spread over those rows.
    #: "rows": each row adds 1.
    counting: str = "people"
    #: A person who would add more, over all groups, has each row scaled down to add this much.
    cap: int = 1
    #: A noisy count of the people who were scaled down, in all groups together. It is None if
    #: nobody can add more than 1.
    over_cap: int | None = None
    #: They are at most `over_cap` plus this many, as part of the release's promise.
    over_cap_error: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        checked_counting(self.counting)
        if self.cap < 1 or min(self.over_cap or 0, self.over_cap_error) < 0:
            raise ValueError("a cap must be positive, and the people over it cannot be negative")

    @property
    def assigned(self) -> bool:
        """Whether it counts only the people who were assigned to its group, as a shape does.

        So do a region's map, and a map by group from dpwidth 0.1.
        """
        return self.in_group and self.by_person and self.over_cap is None

    def to_dict(self, public: bool = True) -> dict[str, Any]:
        saved = {name: own for name, own in super().to_dict().items() if name not in self.public}
        return saved | self.saved_public() if public else saved

    def saved_public(self) -> dict[str, Any]:
        """The public inputs that it has, as they are saved."""
        inputs = {name: getattr(self, name) for name in self.public}
        return {name: own.to_dict() for name, own in inputs.items() if own is not None}

    @classmethod
    def _restore(cls, saved: Mapping[str, Any]) -> Self:
        inputs = {name: saved[name] for name in cls.public if name in saved}
        # An input that has a default is not saved unless it was given.
        absent = {name: None for name in cls.public if hasattr(cls, name)}
        return super()._restore({**saved, **absent, **restored_public(inputs)})


def restored_public(saved: Mapping[str, Any]) -> dict[str, Any]:
    """The inputs that `Counted.saved_public` gave. One that is restored already stays as it is."""
    kinds = {name: getattr(import_module(_PUBLIC[name][0]), _PUBLIC[name][1]) for name in saved}
    return {
        name: saved[name] if isinstance(saved[name], kind) else kind.from_dict(saved[name])
        for name, kind in kinds.items()
    }
