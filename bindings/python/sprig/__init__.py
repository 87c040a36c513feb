"""Assemble, disassemble, validate, optimize, link, reflect on and run SPIR-V.

A module is a `str` of sprig's text or of Khronos assembly, or the `bytes` of a binary or of either
text. Bad input raises `Error`. `sprig.build` makes modules from nothing.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from sprig._call import Call, Diagnostic, Error, Option, library

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

__all__ = [
    "Diagnostic",
    "Error",
    "assemble",
    "disassemble",
    "link",
    "optimize",
    "reflect",
    "run",
    "validate",
]
__version__: str = library.sprig_version().decode()


def _perform(
    job: str,
    sources: Sequence[tuple[str, str | ReadableBuffer]],
    arguments: Sequence[tuple[str, ReadableBuffer]] = (),
    /,
    **options: Option,
) -> bytes:
    call = Call()
    try:
        for name, source in sources:
            call.add_source(name, source)
        for name, buffer in arguments:
            call.add_argument(name, buffer)
        return call.run(job, options)
    finally:
        call.close()


def _settings(spec: Mapping[str, object] | Mapping[int, object] | None) -> list[str]:
    return [f"{name}={str(value).lower()}" for name, value in (spec or {}).items()]


def _sizes(sizes: int | Sequence[int] | None) -> str | int | None:
    return ",".join(map(str, sizes)) if isinstance(sizes, Iterable) else sizes


def assemble(
    source: str | ReadableBuffer,
    *,
    name: str = "<input>",
    target_env: str | None = None,
    allow: Sequence[str] = (),
    strip_debug: bool = False,
    skip_validation: bool = False,
) -> bytes:
    """Return a valid binary. `allow` lists spirv-val's flags, without their dashes."""
    return _perform(
        "assemble",
        [(name, source)],
        target_env=target_env,
        allow=allow,
        strip_debug=strip_debug,
        skip_validation=skip_validation,
    )


def disassemble(
    source: str | ReadableBuffer,
    *,
    name: str = "<input>",
    form: Literal["text", "spvasm"] = "text",
    strip_debug: bool = False,
) -> str:
    """Return sprig's text, or Khronos assembly."""
    text = _perform("disassemble", [(name, source)], form=form, strip_debug=strip_debug)
    return text.decode(errors="surrogateescape")


def validate(
    source: str | ReadableBuffer,
    *,
    name: str = "<input>",
    target_env: str | None = None,
    allow: Sequence[str] = (),
) -> None:
    """Raise `Error` unless the module is valid."""
    _perform("validate", [(name, source)], target_env=target_env, allow=allow)


def optimize(
    source: str | ReadableBuffer,
    passes: str = "optimize",
    *,
    name: str = "<input>",
    spec: Mapping[str, object] | Mapping[int, object] | None = None,
    target_env: str | None = None,
    allow: Sequence[str] = (),
    strip_debug: bool = False,
) -> bytes:
    """Return a valid binary. `passes` is a list of passes; "optimize-size" is `-Os`."""
    return _perform(
        "optimize",
        [(name, source)],
        passes=passes,
        spec=_settings(spec),
        target_env=target_env,
        allow=allow,
        strip_debug=strip_debug,
    )


def link(
    sources: Sequence[str | ReadableBuffer],
    *,
    create_library: bool = False,
    allow_partial_linkage: bool = False,
    target_env: str | None = None,
    allow: Sequence[str] = (),
) -> bytes:
    """Return one valid binary of several modules."""
    named = [(f"<input {number}>", source) for number, source in enumerate(sources, 1)]
    return _perform(
        "link",
        named,
        create_library=create_library,
        allow_partial_linkage=allow_partial_linkage,
        target_env=target_env,
        allow=allow,
    )


def reflect(source: str | ReadableBuffer, *, name: str = "<input>") -> dict[str, Any]:
    """Return what `sprig info --json` prints."""
    return dict(json.loads(_perform("reflect", [(name, source)])))


def run(
    source: str | ReadableBuffer,
    arguments: Sequence[ReadableBuffer] | Mapping[str, ReadableBuffer] = (),
    *,
    name: str = "<input>",
    groups: int | Sequence[int] = 1,
    group_size: int | Sequence[int] | None = None,
    entry: str | None = None,
    spec: Mapping[str, object] | Mapping[int, object] | None = None,
    subgroup_size: int | None = None,
    max_steps: int | None = None,
    checks: bool = True,
) -> str:
    """Run a kernel on the built-in device, and return what it printed.

    The arguments, in order or by name, are NumPy arrays or any buffers, and change in place.
    """
    named = arguments.items() if isinstance(arguments, Mapping) else enumerate(arguments)
    printed = _perform(
        "run",
        [(name, source)],
        [(str(key), buffer) for key, buffer in named],
        groups=_sizes(groups),
        group_size=_sizes(group_size),
        entry=entry,
        spec=_settings(spec),
        subgroup_size=subgroup_size,
        max_steps=max_steps,
        no_checks=not checks,
    )
    return printed.decode(errors="replace")
