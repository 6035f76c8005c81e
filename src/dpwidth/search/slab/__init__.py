"""The slab's search. `Search` and `Envelope` state the contract."""

from dpwidth.search.score import Run
from dpwidth.search.slab.envelope import Envelope
from dpwidth.search.slab.oracle import Search

__all__ = ["Envelope", "Run", "Search"]
