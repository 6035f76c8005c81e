"""A kernel and all that it calls are optimised, and turned into machine code, together and once.

Numba would do both for each function alone, and again within each function that calls it.
"""

from typing import Any

from llvmlite.binding import Linkage, parse_assembly
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher


class _Code(JITCodeLibrary):
    """Code that is optimised only when all of it has been linked."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout


class _Whole(_Code):
    """Code that is never linked into other code."""

    def add_ir_module(self, module: Any) -> None:
        # The wrapper that unpacks Python's arguments is long, and runs once a call.
        for function in module.functions if module.name == "wrapper" else ():
            if not function.is_declaration:
                function.attributes.add("noinline")
                function.attributes.add("optnone")
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        super()._optimize_final_module()
        # A callee's name does not identify its code, and the loader would bind every call to the
        # first shared function of that name, which may be from another kernel's cached file.
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal

    def _get_module_for_linking(self) -> Any:
        # Numba stores this with the machine code, and parses it on every load just for its names.
        names = (function.name for function in self.get_defined_functions())
        return parse_assembly("\n".join(f'@"{name}" = global i8 0' for name in names))


class _Part(_Code):
    """Code that is only ever linked into other code."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class WholeCompiler(Compiler):
    """For a function that Python calls."""

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Whole(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class _PartCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Part(self.state.targetctx.codegen(), function.__qualname__)
        self.state.flags.no_compile = self.state.flags.no_cpython_wrapper = True
        return super().compile_extra(function)


class Inner(CPUDispatcher):
    """A function that only kernels call. It has no machine code of its own."""

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        super().__init__(function, targetoptions=options, pipeline_class=_PartCompiler)

    def add_overload(self, compiled: Any) -> None:
        # Callers look it up by its entry point, for which its description can stand.
        key = compiled.fndesc
        self.targetctx.insert_user_function(key, compiled.fndesc, [compiled.library])
        self.overloads[tuple(compiled.signature.args)] = compiled._replace(entry_point=key)
