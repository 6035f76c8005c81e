"""The atlas, for the code that draws it."""

from dpwidth.geometry.atlas import CREDIT, FILE, atlas

__all__ = ["CREDIT", "FILE", "atlas"]
