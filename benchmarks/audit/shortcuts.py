"""The two public lists that the audit shortens, for speed. No noise depends on their lengths."""

from unittest.mock import patch

#: The polygons among which a round of an outline chooses.
SHORT_LISTS = patch.multiple("dpwidth.geometry.candidates", _SEARCHED=300, _REFINED=150)
#: The sizes among which a slab or a box at a coverage chooses.
SHORT_LADDER = patch("dpwidth.algorithms.coverage._CLOSE", 1.05)
