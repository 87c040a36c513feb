"""Building a module. The methods are those of <sprig/build.h>, with `with` for control flow."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from ctypes import c_bool, c_double, c_float, c_int, c_int64, c_size_t
from dataclasses import dataclass, field

from sprig._base import Type, Value
from sprig._call import library
from sprig._instructions import Instructions
from sprig.spirv import (
    AddressingModel,
    BuiltIn,
    Capability,
    Decoration,
    Dim,
    ExecutionMode,
    ExecutionModel,
    MemoryModel,
    StorageClass,
)

__all__ = ["Builder", "Construct", "Type", "Value"]

WHOLE_TYPE = 2**32 - 1


@dataclass
class Construct:
    """After its `with` block, `value` is what every way out of it yielded."""

    value: Value = field(default_factory=Value)


def _int64(number: int) -> c_int64:
    if not -(2**63) <= number < 2**64:
        raise OverflowError(f"{number} does not fit 64 bits")
    return c_int64(number)


class Builder(Instructions):
    """Builds one module. A misuse raises `sprig.Error`, after which the builder is of no use."""

    def __init__(
        self,
        addressing: AddressingModel = AddressingModel.Logical,
        memory: MemoryModel = MemoryModel.GLSL450,
    ) -> None:
        super().__init__()
        self._module = self._make(Value, "build_module", addressing, memory)

    def finish(self, *, target_env: str | None = None) -> bytes:
        """Deduce the version, capabilities and interface lists, and return a valid binary."""
        self._call.check(self._invoke("builder_finish", c_int))
        library.sprig_call_set_module(self._call.handle, self._module.id)
        return self._call.run("assemble", {"target_env": target_env})

    def set_line(self, file: str | None, line: int = 0) -> None:
        self._do("builder_set_line", file, line)

    def require_version(self, minor: int) -> None:
        self._do("require_version", minor)

    def require_capability(self, capability: Capability) -> None:
        self._do("require_capability", capability)

    def require_extension(self, extension: str) -> None:
        self._do("require_extension", extension)

    # Types and constants

    def TypeStruct(self, *members: Type) -> Type:
        return self._make(Type, "TypeStruct", members)

    def texture_type(self, dimensions: Dim, texel: Type) -> Type:
        return self._make(Type, "texture_type", dimensions, texel)

    def declare_struct(self, name: str | None) -> Type:
        return self._make(Type, "struct_declare", name)

    def define_struct(self, declared: Type, body: Type) -> None:
        self._do("struct_define", declared, body)

    def type_named(self, type: Type, name: str, member: int = WHOLE_TYPE) -> Type:
        return self._make(Type, "type_named", type, member, name)

    def type_decorated(
        self, type: Type, decoration: Decoration, *parameters: int, member: int = WHOLE_TYPE
    ) -> Type:
        return self._make(Type, "type_decorated", type, member, decoration, parameters)

    def boolean(self, value: bool) -> Value:
        return self._make(Value, "bool", c_bool(value))

    def f32(self, value: float) -> Value:
        return self._make(Value, "f32", c_float(value))

    def integer(self, type: Type, value: int) -> Value:
        return self._make(Value, "integer", type, _int64(value))

    def floating(self, type: Type, value: float) -> Value:
        return self._make(Value, "float", type, c_double(value))

    def ConstantComposite(self, type: Type, *parts: Value) -> Value:
        return self._make(Value, "ConstantComposite", type, parts)

    def ConstantNull(self, type: Type) -> Value:
        return self._make(Value, "ConstantNull", type)

    def spec_constant(self, name: str | None, spec_id: int, default: Value) -> Value:
        return self._make(Value, "build_spec_constant", name, spec_id, default)

    # Variables, each given as a pointer

    def global_variable(
        self, name: str | None, storage: StorageClass, type: Type, initializer: Value | None = None
    ) -> Value:
        variable = self._make(Value, "build_global", name, storage, type)
        if initializer is not None:
            self._do("set_initializer", variable, initializer)
        return variable

    def local(self, name: str | None, type: Type) -> Value:
        return self._make(Value, "build_local", name, type)

    def built_in(self, built_in: BuiltIn, type: Type) -> Value:
        return self._make(Value, "build_built_in", built_in, type)

    def output_built_in(self, built_in: BuiltIn, type: Type) -> Value:
        return self._make(Value, "build_output_built_in", built_in, type)

    def input(self, name: str | None, location: int, type: Type) -> Value:
        return self._make(Value, "build_input", name, location, type)

    def output(self, name: str | None, location: int, type: Type) -> Value:
        return self._make(Value, "build_output", name, location, type)

    def buffer(self, name: str | None, set: int, binding: int, type: Type) -> Value:
        return self._make(Value, "build_buffer", name, set, binding, type)

    def uniform_buffer(self, name: str | None, set: int, binding: int, type: Type) -> Value:
        return self._make(Value, "build_uniform_buffer", name, set, binding, type)

    def descriptor(self, name: str | None, set: int, binding: int, type: Type) -> Value:
        return self._make(Value, "build_descriptor", name, set, binding, type)

    def push_constants(self, name: str | None, type: Type) -> Value:
        return self._make(Value, "build_push_constants", name, type)

    def set_name(self, target: Value, name: str) -> None:
        self._do("set_name", target, name)

    def decorate(
        self, target: Value, decoration: Decoration, *parameters: int | str | Value
    ) -> None:
        self._do("decorate_with", target, decoration, [self._operand(each) for each in parameters])

    # Functions

    @contextmanager
    def function(
        self, name: str | None, result: Type | None = None, parameters: Sequence[Type] = ()
    ) -> Iterator[Value]:
        yield self._make(Value, "build_function", name, result or self.TypeVoid(), parameters)
        self._make(Value, "build_end")

    def imported(self, name: str, result: Type, parameters: Sequence[Type] = ()) -> Value:
        return self._make(Value, "build_import", name, result, parameters)

    def parameter(self, index: int) -> Value:
        return self._make(Value, "build_parameter", c_size_t(index))

    def entry_point(self, model: ExecutionModel, function: Value) -> None:
        self._do("build_entry_point", model, function)

    def execution_mode(self, function: Value, mode: ExecutionMode, *parameters: int) -> None:
        self._do("build_execution_mode", function, mode, parameters)

    # Control flow

    @contextmanager
    def _construct(self, name: str, *operands: Value) -> Iterator[Construct]:
        self._do(name, *operands)
        yield (construct := Construct())
        construct.value = self._make(Value, "build_end")

    def if_(self, condition: Value) -> AbstractContextManager[Construct]:
        return self._construct("build_if", condition)

    def else_(self) -> None:
        """Inside the `with` block of `if_`, starts the other arm."""
        self._do("build_else")

    def switch(self, selector: Value) -> AbstractContextManager[Construct]:
        return self._construct("build_switch", selector)

    def case(self, value: int) -> None:
        self._do("build_case", _int64(value))

    def default(self) -> None:
        self._do("build_default")

    def loop(self) -> AbstractContextManager[Construct]:
        return self._construct("build_loop")

    @contextmanager
    def for_(self, first: Value, limit: Value, step: Value) -> Iterator[Value]:
        yield self._make(Value, "build_for", first, limit, step)
        self._make(Value, "build_end")

    def carried(self, first: Value) -> Value:
        return self._make(Value, "build_carried", first)

    def while_(self, condition: Value) -> None:
        self._do("build_while", condition)

    def continuing(self) -> None:
        self._do("build_continuing")

    def break_(self) -> None:
        self._do("build_break")

    def continue_(self, *carried: Value) -> None:
        """Starts the next round, with new values for those that the loop carries, if any are given."""
        self._do("build_next", carried)

    def yield_(self, value: Value) -> None:
        self._do("build_yield", value)

    def control(self, mask: int, *parameters: int) -> None:
        self._do("build_control", mask, parameters)
