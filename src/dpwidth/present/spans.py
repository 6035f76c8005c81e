"""A release of one column as a range, so that groups can be set in rows on one axis."""

from dpwidth.present import words
from dpwidth.present.extent import ranges
from dpwidth.present.presenter import Span, presenter
from dpwidth.releases import Box, Diameter, Release, Slab, Width
from dpwidth.releases.printing import length_text


def span_of(release: Release) -> Span | None:
    """The part within the bounds of its shape, or from 0 to its length. None if it has neither."""
    if release.domain.dimension != 1:
        return None
    if isinstance(release, Width | Diameter):
        length = getattr(release, release.kind)
        return Span(0, length, length_text(length, release.domain))
    shape = getattr(release, "box", release)
    if isinstance(shape, Slab):
        ends = release.domain.unprojected(shape.direction * [[shape.low], [shape.high]])
        low, high = sorted(ends.ravel().clip(*release.bounds[0]).tolist())
    elif isinstance(shape, Box):
        # One that misses the bounds is shown at their end.
        [(low, high)] = ranges(shape) or [(release.bounds[0][0],) * 2]
    else:
        return presenter(release).span()
    return Span(low, high, words.interval(low, high))
