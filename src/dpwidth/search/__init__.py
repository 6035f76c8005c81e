"""All the speed and none of the randomness. `Search` and `Envelope` state the contract."""

from dpwidth.search.envelope import Envelope
from dpwidth.search.oracle import Search
from dpwidth.search.score import Run

__all__ = ["Envelope", "Run", "Search"]
