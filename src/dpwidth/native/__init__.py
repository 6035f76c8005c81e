"""How kernels are compiled, and how they are spread over the processor's cores."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import cached_property
from typing import Any, TypeVar, cast

import numba
from numba.core.registry import CPUDispatcher

from dpwidth.native.bundles import Bundle
from dpwidth.native.cache import KernelCache
from dpwidth.native.linking import Inner, WholeCompiler

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Result = TypeVar("Result")

#: The cores this process may use, unless NUMBA_NUM_THREADS says otherwise.
THREADS: int = vars(numba.config)["NUMBA_NUM_THREADS"]

_worker = threading.local()


_OPTIONS = {
    "nopython": True,
    "nogil": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}


class _Kernel(CPUDispatcher):
    """Python calls it through a wrapper that unpacks its arguments, which takes longer to compile
    than most kernels do. So other kernels call a twin that has none."""

    _types_active_call: set[Any]

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function, targetoptions=dict(_OPTIONS), pipeline_class=WholeCompiler)
        self._cache = KernelCache(self)

    def compile(self, sig: Any) -> Any:
        return super().compile(sig)

    # Python keeps frames in small chunks, and maps a new one whenever a call crosses an end. In
    # the compiler's deep recursion that can cost seconds. A huge frame starts a chunk with room.
    compile.__code__ = compile.__code__.replace(co_stacksize=2**15)

    def typeof_pyval(self, value: Any) -> Any:
        found = super().typeof_pyval(value)
        if isinstance(found, numba.types.BaseNamedTuple):
            found = Bundle(found)
            # Numba holds types weakly, but for these.
            self._types_active_call.add(found)
        return found

    @cached_property
    def _twin(self) -> Any:
        return Inner(self.py_func, dict(_OPTIONS))

    @property
    def _numba_type_(self) -> Any:
        return self._twin._numba_type_


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. Floats follow IEEE 754: there is no fastmath.

    A kernel releases the GIL and cannot allocate. That spares it the counting of references to
    arrays, over which threads would fight. It can read a named tuple only by its fields' names.
    """
    return cast(Function, _Kernel(function))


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
