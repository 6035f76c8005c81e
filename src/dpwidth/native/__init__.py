"""How kernels are compiled, and how they are spread over the processor's cores."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import wraps
from typing import Any, TypeVar, cast

import numba
from numba.extending import overload

from dpwidth.native.cache import KernelCache
from dpwidth.native.fingerprint import fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Result = TypeVar("Result")

#: The cores this process may use, unless NUMBA_NUM_THREADS says otherwise.
THREADS: int = vars(numba.config)["NUMBA_NUM_THREADS"]

_OPTIONS: Any = {"nogil": True, "error_model": "numpy", "_nrt": False}

_worker = threading.local()


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. Floats follow IEEE 754: there is no fastmath.

    A kernel releases the GIL and cannot allocate. That spares it the counting of references to
    arrays, over which threads would fight.
    """
    compiled: Any = numba.njit(**_OPTIONS)(function)
    if compiled is function:
        # As plain Python, a kernel would keep NumPy's narrow integers, and they would overflow.
        raise ImportError("dpwidth counts exactly only when compiled: unset NUMBA_DISABLE_JIT")
    compiled._cache = KernelCache(compiled)

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        return compiled(*arguments, **keywords)

    # Other kernels get a copy without the code that unpacks Python's arguments, slow to compile.
    @overload(call, jit_options=_OPTIONS, strict=False)
    def for_kernels(*types: Any, **named: Any) -> Function:
        # Numba names machine code after the function, and binds a call to the first code loaded
        # under that name, which may be from before an edit. So the name must identify the code.
        digest = fingerprint(compiled, [*types, *named.values()], None)
        function.__qualname__ = f"{function.__name__}_{digest[:32]}"
        return function

    vars(call).update(compiled=compiled, py_func=function)
    return cast(Function, call)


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
