"""How kernels are compiled, and how they are spread over the processor's cores."""

import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Result = TypeVar("Result")

#: The cores this process may use, unless NUMBA_NUM_THREADS says otherwise.
THREADS: int = vars(numba.config)["NUMBA_NUM_THREADS"]

_worker = threading.local()


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. Floats follow IEEE 754: there is no fastmath.

    A kernel releases the GIL and cannot allocate. That spares it the counting of references to
    arrays, over which threads would fight.
    """
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}
    return cast(Function, numba.njit(cache=True, **options)(function))


def in_parallel(task: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`task` of each item, in order. No thread outlives the call, so forking stays safe."""
    if len(items) < 2 or THREADS < 2:
        return [task(item) for item in items]
    over = threading.Event()
    with ThreadPoolExecutor(THREADS, initializer=lambda: setattr(_worker, "over", over)) as pool:
        try:
            return list(pool.map(task, items))
        finally:
            over.set()


def checkpoint() -> None:
    """End a task whose caller has stopped waiting, as after Ctrl-C. Call it between kernels."""
    if hasattr(_worker, "over") and _worker.over.is_set():
        raise CancelledError


class _CompileNotice(event.Listener):
    """Explains the wait, once, when a kernel is not in the cache."""

    def __init__(self) -> None:
        self._unsaid = threading.Lock()

    def on_start(self, event: Any) -> None:
        ours = event.data["dispatcher"].py_func.__module__.startswith("dpwidth.")
        if ours and self._unsaid.acquire(blocking=False):
            logging.getLogger("dpwidth").warning(
                "dpwidth is compiling its kernels. This happens once and takes up to 30 seconds."
            )

    def on_end(self, event: Any) -> None:
        """The end needs no notice."""


event.register("numba:compile", _CompileNotice())
