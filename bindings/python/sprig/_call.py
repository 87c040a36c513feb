"""The library, and one job of it. ctypes releases the interpreter's lock during each call."""

import ctypes
import sys
import warnings
import weakref
from collections.abc import Mapping, Sequence
from ctypes import c_bool, c_char_p, c_int, c_size_t, c_uint32, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

OUT_OF_MEMORY = 2
OUTPUT, DIAGNOSTICS = 0, 1
DIAGNOSTIC_FIELDS = 6
CALLER_LEVEL = 4  # The frames from `Call.run` up to the code that called the package.
# The format strings of buffers, as the `struct` module has them.
INTEGER_CODES, FLOAT_CODES = set("hHiIlLqQnN"), set("efd")
FOREIGN_BYTE_ORDERS = ">!" if sys.byteorder == "little" else "<"

FOLDER = Path(__file__).parent
library = ctypes.CDLL(str(FOLDER / "sprig.module"))

for _name, _result, _parameters in [
    ("version", c_char_p, []),
    ("call_create", c_void_p, []),
    ("call_destroy", None, [c_void_p]),
    ("call_add_source", None, [c_void_p, c_char_p, c_char_p, c_size_t]),
    ("call_add_argument", None, [c_void_p, c_char_p, c_void_p, c_size_t, c_uint32, c_bool]),
    ("call_add_option", None, [c_void_p, c_char_p, c_char_p]),
    ("call_context", c_void_p, [c_void_p]),
    ("call_set_module", None, [c_void_p, c_uint32]),
    ("call_run", c_int, [c_void_p, c_char_p]),
    ("call_bytes", c_void_p, [c_void_p, c_int]),
    ("call_size", c_size_t, [c_void_p, c_int]),
]:
    _function = getattr(library, f"sprig_{_name}")
    _function.restype, _function.argtypes = _result, _parameters

Option = str | int | bool | Sequence[str] | None


@dataclass(frozen=True)
class Diagnostic:
    """Text has a `line` and a `column`, which count from 1. A binary has a `word` instead."""

    severity: str
    file: str
    line: int
    column: int
    word: int
    message: str

    def __str__(self) -> str:
        place = f"{self.line}:{self.column}:" if self.line else f" word {self.word}:"
        return f"{self.file}:{place} " * bool(self.file) + f"{self.severity}: {self.message}"


class Error(Exception):
    """Bad input. It has the place of the first error, and all errors and notes as `diagnostics`."""

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(diagnostics)
        first = next(each for each in diagnostics if each.severity == "error")
        self.diagnostics = diagnostics
        self.file, self.line, self.column, self.word = (
            first.file,
            first.line,
            first.column,
            first.word,
        )
        self.message = first.message

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def c_string(text: str) -> bytes:
    if "\0" in text:
        raise ValueError(f"{text!r} holds a NUL")
    return text.encode(errors="surrogateescape")


class Call:
    def __init__(self) -> None:
        self.handle = library.sprig_call_create()
        if not self.handle:
            raise MemoryError
        self.close = weakref.finalize(self, library.sprig_call_destroy, self.handle)
        self.borrowed: list[object] = []

    def lend(self, text: str) -> bytes:
        self.borrowed.append(data := c_string(text))
        return data

    def add_source(self, name: str, source: "str | ReadableBuffer") -> None:
        data = source.encode() if isinstance(source, str) else source
        data = data if isinstance(data, bytes) else memoryview(data).tobytes()
        self.borrowed.append(data)
        library.sprig_call_add_source(self.handle, self.lend(name), data, len(data))

    def add_argument(self, name: str, buffer: "ReadableBuffer") -> None:
        """The kernel gets a copy of a buffer that cannot be written."""
        view = memoryview(buffer)
        if not view.c_contiguous:
            raise ValueError(f"the argument {name!r} is not contiguous in C order")
        if view.format[0] in FOREIGN_BYTE_ORDERS:
            raise ValueError(f"the argument {name!r} is not in this machine's byte order")
        code = view.format.lstrip("@=<>!")
        number_size = view.itemsize if code in INTEGER_CODES | FLOAT_CODES else 0
        array = ctypes.c_char * view.nbytes
        data = array.from_buffer_copy(view) if view.readonly else array.from_buffer(view)
        self.borrowed.append(data)
        library.sprig_call_add_argument(
            self.handle, self.lend(name), data, view.nbytes, number_size, code in FLOAT_CODES
        )

    def run(self, job: str, options: Mapping[str, Option]) -> bytes:
        for name, value in options.items():
            is_list = isinstance(value, Sequence) and not isinstance(value, str)
            for item in cast(Sequence[str], value) if is_list else [value]:
                if item is not None and item is not False:
                    library.sprig_call_add_option(
                        self.handle, self.lend(name), self.lend(str(item))
                    )
        self.check(library.sprig_call_run(self.handle, job.encode()))
        for diagnostic in self.diagnostics():
            warnings.warn(str(diagnostic), stacklevel=CALLER_LEVEL)
        return self.read(OUTPUT)

    def read(self, stream: int) -> bytes:
        start = library.sprig_call_bytes(self.handle, stream)
        return ctypes.string_at(start, library.sprig_call_size(self.handle, stream))

    def has_diagnostics(self) -> bool:
        return bool(library.sprig_call_size(self.handle, DIAGNOSTICS))

    def diagnostics(self) -> list[Diagnostic]:
        fields = self.read(DIAGNOSTICS).decode(errors="replace").split("\0")[:-1]
        rows = zip(*[iter(fields)] * DIAGNOSTIC_FIELDS, strict=True)
        return [
            Diagnostic(severity, file, int(line), int(column), int(word), message)
            for severity, file, line, column, word, message in rows
        ]

    def check(self, status: int) -> None:
        if status >= OUT_OF_MEMORY:
            raise MemoryError
        if status:
            raise Error(self.diagnostics())
