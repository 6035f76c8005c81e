"""Cells with packs, for tests of the slab's tallies."""

from unittest import mock

from dpwidth.search.slab import advice, packing
from dpwidth.search.slab.cells import examine, narrow
from dpwidth.search.slab.packs import Packs


def pack(problem, work, cell, width, depth):
    """Rank a cell and pack its candidates, with nobody settled, whatever the steering says."""
    packs = Packs.of(problem)
    examine(problem, work, cell, width, depth, 1.0)
    work.sure[:] = 0
    narrow(problem, work, cell, depth)
    advice.steer(problem, work, cell)
    work.votes[0].slack, cell.deepest = 2.0**60, min(cell.deepest, problem.people)
    with mock.patch.object(packing, "_FEWEST_ROWS", 0):
        getattr(packing.pack_cell, "py_func", packing.pack_cell)(problem, work, packs, cell, 1.0)
    assert cell.tallied
    return packs


def tally_always(monkeypatch, blocks=None):
    """Tally in any dimension, with room for no more than so many blocks."""
    roomy = Packs.of

    def cramped(problem):
        packs = roomy(problem)
        return packs._replace(blocks=packs.blocks[:blocks])

    monkeypatch.setattr(advice, "SIFTED_FROM", 2)
    monkeypatch.setattr(Packs, "of", cramped)


def pack_eagerly(monkeypatch, splits):
    """In interpreted kernels, pack however few the rows are, and again after so many splits."""
    monkeypatch.setattr(packing, "_FEWEST_ROWS", 0)
    monkeypatch.setattr(advice, "fine_for", lambda *_: 99.0)
    monkeypatch.setattr(
        advice, "worth_packing", lambda pack, _, volume, __: pack.volume - volume > splits - 0.5
    )
