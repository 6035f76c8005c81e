"""The slab's outer kernels as plain Python, so that a test can edit them without compiling."""

import inspect
import sys

from dpwidth import native
from dpwidth.search.slab import (
    advice,
    branching,
    cells,
    packing,
    probe,
    refining,
    sifting,
    tallying,
)

KERNELS = (
    branching._descend,
    branching._open,
    refining._descend,
    refining._by_ranking,
    refining._by_tally,
    refining._with_settled,
    sifting.sift,
    sifting._still_open,
    sifting._middle_may_fit,
    packing.repack,
    packing.pack_cell,
    tallying.tally_over,
    tallying.tally_rest,
    advice.steer,
    advice.halve,
    advice.levels_within,
    advice.due_for_packing,
    cells.examine,
    cells.rank_over,
    probe.as_many,
    probe.weigh,
    probe.rank_along,
)
#: These are slow in Python, so they stay compiled unless they have the fault.
INNER = (packing._fill, tallying._place, tallying._count, tallying.mark_sure)


def interpret(monkeypatch, fault=(None, "", "")):
    """A fault is a kernel's name, a piece of its source, and what to put in that piece's place."""
    modules = [module for name, module in sys.modules.items() if name.startswith("dpwidth.search")]
    kernels = [*KERNELS, *(kernel for kernel in INNER if kernel.__name__ == fault[0])]
    if fault[0] not in [None, *(kernel.__name__ for kernel in kernels)]:
        raise LookupError(f"{fault[0]} is not interpreted")
    for kernel in kernels:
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
    monkeypatch.setattr(native, "THREADS", 1)
