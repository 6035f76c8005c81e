"""The slab's outer kernels as plain Python, so that a test can edit them without compiling."""

import inspect
import sys

import numpy as np

from dpwidth import native
from dpwidth.search.slab import advice, cells, hunt, probe, refining, scene, sifting, tallying

KERNELS = (
    hunt._descend,
    refining._descend,
    sifting.sift,
    refining._sift,
    tallying.tally,
    tallying._count,
    advice.steer,
    advice.halve,
    advice.levels_within,
    cells.examine,
    cells.rank_over,
    probe.as_many,
    probe.weigh,
    refining._with_settled,
    probe.rank_along,
)


def interpret(monkeypatch, fault=(None, "", "")):
    """A fault is a kernel's name, a piece of its source, and what to put in that piece's place."""
    modules = [module for name, module in sys.modules.items() if name.startswith("dpwidth.search")]
    for kernel in KERNELS:
        function, name = kernel.py_func, kernel.__name__
        if name == fault[0]:
            source, made = inspect.getsource(function).removeprefix("@kernel\n"), {}
            if source.count(fault[1]) != 1:
                raise LookupError(f"{name} must have {fault[1]!r} once")
            exec(source.replace(*fault[1:]), function.__globals__, made)
            function = made[name]
        for module in modules:
            # Steering that is still compiled can only call what is compiled too.
            if vars(module).get(name) is kernel and "steering" not in module.__name__:
                monkeypatch.setattr(module, name, function)
    monkeypatch.setattr(scene, "CELL", np.dtype((np.record, scene.CELL)))
    monkeypatch.setattr(native, "THREADS", 1)
