"""Large named tuples reach a kernel by reference, and it reads their fields by name.

Numba would pass each array in a tuple as seven or more arguments. With dozens of arrays, those
would be most of the code that it has to compile.
"""

from typing import Any, TypeVar

from numba import extending, typeof, types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate

Class = TypeVar("Class", bound=type)


def by_reference(named_tuple: Class) -> Class:
    """Kernels get this class by reference. They cannot make, index, unpack or return one."""
    extending.typeof_impl.register(named_tuple)(_type_of)
    return named_tuple


class Bundle(types.Type):
    """The type of a pointer to a named tuple, which lasts until the call from Python returns."""

    def __init__(self, contents: Any) -> None:
        self.contents = contents
        super().__init__(f"&{contents}")

    @property
    def key(self) -> Any:
        return self.contents


def _type_of(value: Any, context: Any) -> Bundle:
    return Bundle(types.NamedTuple([typeof(field) for field in value], type(value)))


@extending.register_model(Bundle)
class _Pointer(extending.models.PrimitiveModel):
    def __init__(self, models: Any, bundle: Bundle) -> None:
        super().__init__(models, bundle, models[bundle.contents].get_value_type().as_pointer())


@extending.infer_getattr
class _Fields(AttributeTemplate):
    key = Bundle

    def generic_resolve(self, bundle: Bundle, name: str) -> Any:  # type: ignore[override]
        return dict(zip(bundle.contents.fields, bundle.contents, strict=True)).get(name)


def _unbox(bundle: Bundle, value: Any, call: Any) -> Any:
    native = call.unbox(bundle.contents, value)
    pointer = cgutils.alloca_once_value(call.builder, native.value)
    return extending.NativeValue(pointer, native.is_error, native.cleanup)


def _field(context: Any, builder: Any, bundle: Bundle, pointer: Any, name: str) -> Any:
    place = bundle.contents.fields.index(name)
    value = builder.load(cgutils.gep_inbounds(builder, pointer, 0, place))
    # Only the wrapper writes the tuple, before it calls the kernel, which it never inlines.
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


extending.unbox(Bundle)(_unbox)
extending.lower_getattr_generic(Bundle)(_field)
