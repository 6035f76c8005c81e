"""Hale and Sheffet's own algorithms, in exact arithmetic, for small inputs.

docs/theory/paper.md maps the paper to these modules and holds the proofs.
"""

from dpwidth.paper.calls import score, slab

__all__ = ["score", "slab"]
