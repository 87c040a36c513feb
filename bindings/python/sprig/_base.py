"""Handles, and how the builder's arguments cross into C."""

import ctypes
from collections.abc import Sequence
from ctypes import c_size_t, c_uint32, c_void_p
from typing import Any, TypeVar

from sprig._call import Call, c_string, library


class Handle(ctypes.Structure):
    _fields_ = (("id", c_uint32),)
    id: int

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.id == other.id

    def __hash__(self) -> int:
        return self.id


class Type(Handle):
    """Equal types are equal."""


class Value(Handle):
    """A result, a constant, a global variable or a function."""


class List(ctypes.Structure):
    _fields_ = (("items", ctypes.POINTER(c_uint32)), ("count", c_size_t))


Operand = Value | Type | int | str
Result = TypeVar("Result", Type, Value)


def word(number: int) -> int:
    if not -(2**31) <= number < 2**32:
        raise OverflowError(f"{number} does not fit 32 bits")
    return number


def to_c(argument: object) -> object:
    if isinstance(argument, str):
        return c_string(argument)
    if isinstance(argument, int):
        return c_uint32(word(argument))
    if isinstance(argument, Sequence):
        words = [item.id if isinstance(item, Handle) else word(item) for item in argument]
        return List((c_uint32 * len(words))(*words), len(words))
    return argument


class BuilderBase:
    def __init__(self) -> None:
        self._call = Call()
        create = library["sprig_builder_create"]
        create.restype = c_void_p
        self._builder = c_void_p(create(c_void_p(library.sprig_call_context(self._call.handle))))

    def _invoke(self, name: str, result: Any, *arguments: object) -> Any:
        """The C builder remembers its first misuse. Here that raises at once, with a traceback."""
        function = getattr(library, f"sprig_{name}")
        function.restype = result
        returned = function(self._builder, *map(to_c, arguments))
        self._call.check(self._call.has_diagnostics())
        return returned

    def _make(self, result: type[Result], name: str, *arguments: object) -> Result:
        made: Result = self._invoke(name, result, *arguments)
        return made

    def _do(self, name: str, *arguments: object) -> None:
        self._invoke(name, None, *arguments)

    def _operand(self, operand: Operand) -> Handle:
        if isinstance(operand, Handle):
            return operand
        return self._make(Value, "string" if isinstance(operand, str) else "literal", operand)

    def u32(self, value: int) -> Value:
        return self._make(Value, "u32", value)

    def instruction(self, opcode: int, result_type: Type | None, *operands: Operand) -> Value:
        """Any instruction, with the operands of the grammar. An `int` is a literal."""
        values = [self._operand(operand) for operand in operands]
        return self._make(Value, "build", opcode, result_type or Type(), values)
