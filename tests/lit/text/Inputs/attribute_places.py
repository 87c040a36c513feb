"""Give every op of MLIR's dialect an extra attribute, and compare with mlir-opt, both ways.

The tests beside this folder have an op of each format. Every other op borrows the operands of one.
"""

import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[3]
EXTRA = "test.extra"
MARKER = "// -----\n"
GENERIC_OP = re.compile(r'"(spirv\.[\w.]+)"\(([^)]*)\)( <\{.*\}>)?(?: \{.*\})? : \((.*)\) -> (.*)')
POINTER = "!spirv.ptr<{}, {}>".format
UNREACHABLE = f'spirv.func @f() "None" {{ spirv.Return ^dead: spirv.Unreachable {{{EXTRA}}} }}\n'
# Operands and results that the tests have for no op.
SIGNATURES = [
    *[([t] * count, t) for t in ("i32", "f32", "vector<3xf32>", "i1") for count in (1, 2, 3)],
    *[([a], b) for a in ("i32", "i16", "f32", "f16") for b in ("i32", "i16", "f32", "f16")],
    *[([t] * 2, "i1") for t in ("i32", "f32")],
    *[([f"vector<{n}xf32>"], t) for n in (2, 4) for t in ("i32", "f32")],
    *[(["i32"], f"vector<{n}xf32>") for n in (2, 4)],
    (["vector<2xf32>"] * 2, "f32"),
    (["f32"], "!spirv.struct<(f32, i32)>"),
    (["vector<2xf32>", "!spirv.matrix<2 x vector<2xf32>>"], "vector<2xf32>"),
    (["!spirv.matrix<2 x vector<2xf32>>"] * 2, "!spirv.matrix<2 x vector<2xf32>>"),
    ([POINTER("i32", "CrossWorkgroup")], POINTER("i32", "Generic")),
    ([POINTER("i32", "Generic")], POINTER("i32", "CrossWorkgroup")),
    ([POINTER("i32", "Generic")], "i32"),
    (["i32"], POINTER("i32", "Generic")),
]


def run(command, text):
    arguments = [*command.split(), "--split-input-file", "-"]
    return subprocess.run(arguments, input=text, capture_output=True, text=True).stdout


def pieces(command, texts):
    """One output for each text; empty if it was refused."""
    return [piece.strip() for piece in run(command, MARKER.join(texts)).split(MARKER)]


def split_types(text):
    return re.findall(r"(?:[^,<]|<(?:[^<>]|<(?:[^<>]|<[^<>]*>)*>)*>)+", text)


def alone(name, properties, operands, result):
    values = [f"%v{index}" for index in range(len(operands))]
    parameters = ", ".join(f"{value}: {t}" for value, t in zip(values, operands, strict=True))
    op = f'"{name}"({", ".join(values)}){properties} {{{EXTRA}}} : ({", ".join(operands)})'
    return f'spirv.func @f({parameters}) "None" {{\n{op} -> {result}\nspirv.Return\n}}\n'


def with_extra(line):
    """The dictionary of an op in generic form stands before the last colon outside brackets."""
    line, count = re.subn(r"(?<!<)\{([^{}]*)\} : \(", rf"{{\1, {EXTRA}}} : (", line)
    is_op = '"spirv.' in line or line.lstrip().startswith("})")
    return (
        line
        if count or not is_op
        else re.sub(r"([)>\]]) : \(", rf"\1 {{{EXTRA}}} : (", line, count=1)
    )


def samples(names):
    tests = [path.read_text("utf-8") for path in sorted(HERE.parent.glob("*.mlir"))]
    whole = pieces("sprig-opt --mlir-print-op-generic", [t for t in tests if "%like-mlir" in t])
    whole = [text for text in whole if '"spirv.' in text]
    shapes = {("", tuple(operands), result) for operands, result in SIGNATURES}
    for _, _, properties, operands, result in [
        (0, *m[1:]) for m in GENERIC_OP.findall("\n".join(whole))
    ]:
        for old, new in [("", ""), ("i32", "f32"), ("f32", "i32"), ("i32", "i1"), ("f32", "i1")]:
            types = [t.strip().replace(old, new) for t in [*split_types(operands), result]]
            shapes.add((properties, tuple(types[:-1]), types[-1]))
    plainest_last = sorted(shapes, key=lambda shape: (len(shape[0]), shape), reverse=True)
    missing = sorted(names - set(re.findall(r'"(spirv\.[\w.]+)"', "".join(whole))))
    tries = [(name, alone(name, *shape)) for name in missing for shape in plainest_last]
    fitting = [
        t for t, out in zip(tries, pieces("sprig-opt", [t[1] for t in tries]), strict=True) if out
    ]
    chosen = {
        name: text
        for (name, text), out in zip(
            fitting, pieces("mlir-opt", [t[1] for t in fitting]), strict=True
        )
        if out
    }
    chosen["spirv.Unreachable"] = UNREACHABLE
    marked = ["\n".join(map(with_extra, text.splitlines())) + "\n" for text in whole]
    return marked + list(chosen.values()), [name for name in missing if name not in chosen]


def main():
    reference = (ROOT / "docs/ops.md").read_text("utf-8")
    names = set(re.findall(r"(?m)^\| `(spirv\.[\w.]+)` \|.*\| yes \|", reference))
    texts, untried = samples(names)
    faults = [f"no sample of {name}" for name in untried]
    ours = pieces("sprig-opt", texts)
    # MLIR cannot read a graph in generic form, nor the place where it prints the attributes of
    # a store or a copy.
    texts = [
        own + "\n" if "ARM.Graph" in own else text for own, text in zip(ours, texts, strict=True)
    ]
    theirs = pieces("mlir-opt", texts)
    readable = [
        re.sub(r"(spirv.(?:Store|CopyMemory) .*?)[, ]* \{.*\}", r"\1", text) + "\n" for text in ours
    ]
    read_by_us = pieces("sprig-opt", [text + "\n" for text in theirs])
    read_by_them = pieces("mlir-opt", readable)
    for text, *outputs in zip(texts, theirs, ours, read_by_us, read_by_them, strict=True):
        if not all(outputs):
            faults.append(f"refused, in {[bool(output) for output in outputs]}: {text}")
        # Where MLIR's own syntax drops the attribute, sprig keeps it by the generic form.
        for printed in outputs[1:3]:
            lines = {re.sub(r"%\w+", "%", line) for line in printed.splitlines()}
            wanted = [
                line for line in outputs[0].splitlines() if EXTRA in line and " wraps " not in line
            ]
            faults += [line for line in wanted if re.sub(r"%\w+", "%", line) not in lines]
    print(*dict.fromkeys(faults), sep="\n", file=sys.stderr)
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
