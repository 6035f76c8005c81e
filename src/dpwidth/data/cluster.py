"""Another name for `dpwidth.SourceChangedError`."""

from dpwidth.points.store import SourceChangedError

__all__ = ["SourceChangedError"]
