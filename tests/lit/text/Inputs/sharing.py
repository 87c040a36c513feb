"""Check that what a module shares is printed once: text, JSON and graphs stay a small multiple."""

import json
import subprocess

NAME = "n" * 20_000
USES = 300
MOST_GROWTH = 30


def sprig(command, given):
    return subprocess.check_output(["sprig", *command.split(), "-"], input=given, timeout=600)


def module(aliases, body):
    return f"{aliases}\nspirv.module Logical GLSL450 {{\n{body}\n}}\n".encode()


def each(pattern):
    return "\n".join(pattern.replace("$", str(index)) for index in range(USES))


def functions(ops):
    return each(f'spirv.func @f$() "None" {{ {ops} spirv.Return }}')


def doubling(first, step):
    steps = [f"#a{n + 1} = " + step.replace("$", f"#a{n}") for n in range(40)]
    return "\n".join([f"#a0 = {first}", *steps])


TABLE = f"#t = [{', '.join(f'{n} : i32' for n in range(2000))}]\n!t = !spirv.array<2000 x i32>"
DEEP = "!t = !spirv.ptr<" + "!spirv.array<1 x " * 200 + "f32" + ">" * 200 + ", Private>"
STRING = f'#n = "{NAME}"'
VARIABLE = "!spirv.ptr<f32, Private>"
BINARIES = {
    "table": module(TABLE, functions("%t = spirv.Constant #t : !t %c = spirv.CopyObject %t : !t")),
    "callee": module(
        STRING,
        'spirv.func @#n() "None" { spirv.Return }'
        + functions("spirv.FunctionCall @#n() : () -> ()"),
    ),
    "variable": module(
        STRING,
        f"spirv.GlobalVariable @#n : {VARIABLE}"
        + functions(f'%p = spirv.mlir.addressof @#n : {VARIABLE} spirv.Load "Private" %p : f32'),
    ),
    "file": module(STRING, each('spirv.func @f$() "None" { spirv.Return loc(#n:$:1) }')),
    "struct": module(
        STRING + "\n!s = !spirv.struct<#n, (f32)>",
        each("spirv.GlobalVariable @v$ : !spirv.ptr<!spirv.array<1$ x !s>, Private>"),
    ),
    "deep array": module(DEEP, each("spirv.GlobalVariable @v$ : !t")),
}
LOCATIONS = doubling('loc("a":1:1)', "loc(callsite($ at $))")
TEXTS = {
    "locations": module(LOCATIONS, 'spirv.func @f() "None" { spirv.Return loc(#a40) }'),
    "lists": module(doubling("1", "[$, $]"), "spirv.SpecConstant @k = 1 {a.b = #a40}"),
    "dictionaries": module(
        doubling("1", "{x = $, y = $}"), "spirv.SpecConstant @k = 1 {a.b = #a40}"
    ),
    "locations as attributes": module(LOCATIONS, "spirv.SpecConstant @k = 1 {a.b = #a40}"),
    "locations as both": module(
        LOCATIONS,
        "spirv.SpecConstant @j = 1 loc(#a40)\nspirv.SpecConstant @k = 1 {a.b = #a40} loc(#a40)",
    ),
    "symbols in a second module": module(doubling("@k", "[$, $]"), "")
    + module("", "spirv.SpecConstant @k = 1 {a.b = #a40}"),
    "symbols in two modules": module(
        doubling("@k", "[$, $]"), "spirv.SpecConstant @k = 1 {a.b = #a40}"
    )
    + module("", "spirv.SpecConstant @k = 2 {a.b = #a40}"),
    "type beside host code": module(
        f"!s = !spirv.struct<({', '.join(['i32'] * 2000)})>\nhost.op",
        each("spirv.GlobalVariable @v$ : !spirv.ptr<!s, Private>"),
    ),
    "beside host code": module(
        LOCATIONS + "\nhost.op", 'spirv.func @f() "None" { spirv.Return loc(#a40) }'
    ),
}

for name, source in BINARIES.items():
    binary = sprig("as", source)
    text = sprig("dis", binary)
    assert sprig("as", text) == binary, name
    description = sprig("info --json", binary)
    json.loads(description)
    for output in (text, description, sprig("info --cfg", binary)):
        assert len(output) < MOST_GROWTH * len(binary), (name, len(output), len(binary))
for name, source in TEXTS.items():
    for flags in ("", "--mlir-print-debuginfo", "--mlir-print-op-generic"):
        text = sprig(f"opt {flags}", source)
        assert len(text) < MOST_GROWTH * len(source), name
        assert len(sprig(f"opt {flags}", text)) < 2 * len(text), name
