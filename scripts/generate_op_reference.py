#!/usr/bin/env python3
"""Write docs/ops.md from the op table, the formats and the grammar. Needs a C preprocessor."""

import json
import re
import subprocess
import sys
import textwrap
from collections import defaultdict
from pathlib import Path

import op_table
from generate_builder import operands_of, parameter_name
from generate_grammar import ID_KINDS, ROOT, Generator, Json, run_generator

INTRODUCTION = """\
<!-- Written by scripts/generate_op_reference.py; do not edit. -->
# Op reference

```console
$ echo 'func.func @f(%x: f32) { %0 = spirv.DPdx %x : f32 return }' | sprig-opt | grep DPdx
    %0 = spirv.DPdx %arg0 : f32
```

Every op, type and extended instruction. [text.md](text.md) explains the syntax, and the SPIR-V
specification what each instruction does.

| In the tables | Means |
|---|---|
| `%name`, `^name`, `@name` | A value, a block, a symbol |
| `<Scope>`, `"Dim"` | An enumerant of that kind, in those brackets or quotes |
| `type(name)` | The type of that operand, or of the result |
| `⟦ ⟧`, `...` | An optional part; a list, split by commas |
| `(operands)` | The [default syntax](text.md#default-syntax), which the types follow |
| MLIR | MLIR 22 has this op, with this syntax |
| Needs | The first version, or an extension; then the capabilities, of which one is enough |

An instruction that has a syntax of its own also takes the default one. The tables leave out the
attribute dictionary, and what an op's operands and types need.
"""
# What each directive of src/text/format.h looks like. `$` is the operand's name, `#` its kind.
DIRECTIVES = {
    "value": "%$",
    "values": "%$...",
    "angled": "<#>",
    "quoted": '"#"',
    "keyword": "#",
    "control": "⟦ control(#)⟧",
    "alignment": "$",
    "integer": " {graph_constant_id = n : i32}",
    "integers": "$ : i32...",
    "numbers": "$...",
    "attribute": "$",
    "list": "[$...]",
    "constant": "$",
    "type_operand": "type",
    "symbol": "@$",
    "symbols": "@$...",
    "entry_name": '⟦ as "name"⟧',
    "successor": "^$⟦(%argument... : type...)⟧",
    "cases": "default: ^block⟦, number: ^block...⟧",
    "continue": "⟦ continue(^block)⟧",
    "if": "⟦",
    "end": "⟧",
    "class": '"StorageClass"',
    "unprinted_class": '⟦ "StorageClass"⟧',
    "source_access": "⟦,⟧",
    "results": "⟦ -> type...⟧",
    "returned": "type(result)",
    "resource": '⟦ bind(set, binding)⟧⟦ built_in("BuiltIn")⟧',
    "spec_id": "⟦ spec_id(number)⟧",
    "visibility": "⟦ private⟧",
    "name": " @name",
    "optional_name": "⟦ @name⟧",
    "signature": "(%parameter: type...)⟦ -> type⟧",
    "body": "⟦ { blocks }⟧",
    "region": " { blocks }",
    "wrapped": "generic-op",
    **dict.fromkeys(["result_class", "assume", "attributes", "keyword_attributes"], ""),
}
ENCODINGS = """\
## Instructions with no op

Text says these in another way: by a constant, a block argument, a region, an attribute, a location
or the module's header. The [types that MLIR has](text.md#types) keep its syntax.
"""
MLIR_TYPES = (
    "Type(Void|Bool|Int|Vector|Matrix|SampledImage|(Runtime)?Array|Struct|Pointer|Function)"
)
OWN_OPS = "The dialect's own ops and those around it"
TABLE_HEAD = "| Op | Syntax | MLIR | Needs |\n|---|---|---|---|\n"


def read_formats() -> dict[str, str]:
    command = ["cc", "-E", "-P", "-xc", "-DSPR_FORMAT(name, text, older)=name = text @"]
    expanded = subprocess.check_output([*command, ROOT / "src/text/formats.def"], text=True)
    return {
        name: "".join(map(json.loads, re.findall(r'"(?:[^"\\]|\\.)*"', strings)))
        for name, strings in re.findall(r"(\w+) = ([^@]*)@", expanded)
    }


def read_rows() -> dict[str, tuple[str, bool, str]]:
    """Each op's format, whether MLIR has it, and its traits."""
    rows = {}
    for op, row in op_table.rows().items():
        name = row.format.removeprefix("OWN(").removesuffix(")")
        rows[op] = (name, name == row.format != "DEFAULT", row.traits)
    return rows


def custom_syntax(text: str, operands: list[Json]) -> str:
    def name_of(slot: str) -> str:
        if slot == "r" or not operands:
            return "result" if slot == "r" else "value"
        operand = operands[min(int(slot), len(operands) - 1)]
        return parameter_name(operand, []).strip("_")

    def spell(directive: re.Match[str]) -> str:
        word, *rest = directive[1].split()
        if word == "types":
            return ", ".join(f"type({name_of(slot)})" for slot in rest)
        if word == "type":
            return f"type({name_of(rest[0])})" if "=" not in rest[0] else "pointee-type"
        if not re.search("[$#]", DIRECTIVES[word]):
            return DIRECTIVES[word]
        name = rest[-1].removeprefix("sprig.") if rest[1:] else name_of(rest[0])
        kind = rest[1].removeprefix("Id") if rest[1:] else ""
        return DIRECTIVES[word].replace("$", name).replace("#", kind)

    if "{values 0}" in text:
        operands = [{"kind": "operand"}]
    spelled = re.sub(r"\{([a-z_]+(?: [\w=.]+)*)\}", spell, text)
    return " ".join(spelled.replace("{{", "{").replace("}}", "}").split())


def default_syntax(operands: list[Json], kinds: dict[str, Json], sigil: str) -> str:
    words = []
    for operand in operands:
        kind = ID_KINDS.get(operand.get("name", "")) or operand["kind"]
        word = parameter_name(operand, []).strip("_")
        if kind.startswith("Id"):
            word = sigil + word if kind == "IdRef" else f"<{kind[2:]}>"
        elif kind == "LiteralString":
            word = f'"{word}"'
        elif "enumerants" in kinds.get(kind, {}):
            word = f"<{kind}>"
        words.append(
            {"?": "⟦{}⟧", "*": "{}..."}.get(operand.get("quantifier", ""), "{}").format(word)
        )
    return ", ".join(words)


def needs(row: Json) -> str:
    version = row.get("version", "1.0")
    sources = [version] * (version not in ("1.0", "None")) + row.get("extensions", [])
    last = [f"up to {row['lastVersion']}"] if "lastVersion" in row else []
    parts = [" or ".join(sources), *last, ", ".join(row.get("capabilities", []))]
    return "; ".join(part for part in parts if part)


def reference(folder: Path) -> str:
    grammar, formats, rows = Generator(folder), read_formats(), read_rows()
    kinds = {kind["kind"]: kind for kind in grammar.kinds}
    headings = {
        each["tag"]: each.get("heading")
        for each in grammar.sets[0][2]["instruction_printing_class"]
    }
    imports = {prefix: name for prefix, name, _ in grammar.sets}
    names = (ROOT / "src/spelling/names.c").read_text()
    special = dict(re.findall(r'\{SPR_OP_(\w+), "(.*)"\}', names))
    sections: dict[str, list[str]] = defaultdict(list)
    for op, name in special.items():
        prefix = (
            ""
            if name.split(".")[0] in ("builtin", "gpu", "func", "arith") and "." in name
            else "spirv."
        )
        format_name, is_in_mlir, _ = rows[op]
        syntax = custom_syntax(formats[format_name], [])
        sections[OWN_OPS].append(f"| `{prefix}{name}` | `{syntax}` | {'yes' * is_in_mlir} | |")
    encodings = []
    for op, name, prefix, row in grammar.instructions():
        format_name, is_in_mlir, traits = rows.get(op, ("DEFAULT", False, ""))
        if "ENCODING" in traits or op in special or re.fullmatch(MLIR_TYPES, op):
            encodings.append(f"`Op{op}`")
            continue
        heading = imports[prefix] or headings[row["class"]] or "Other instructions"
        name, syntax = f"spirv.{name}", f"({default_syntax(operands_of(row), kinds, '%')})"
        if op.startswith("Type"):
            operands = default_syntax(operands_of(row), kinds, "")
            name, syntax = f"!spirv.{op[4:]}", f"<{operands}>" if operands else ""
        elif format_name != "DEFAULT":
            syntax = custom_syntax(formats[format_name], operands_of(row))
        cells = [f"`{name}`", syntax and f"`{syntax}`", "yes" * is_in_mlir, needs(row)]
        sections[heading].append(f"| {' | '.join(cells)} |")
    tables = [
        f"## {title}\n\n{TABLE_HEAD}" + "\n".join(lines) + "\n" for title, lines in sections.items()
    ]
    return "\n".join(
        [INTRODUCTION, *tables, ENCODINGS, textwrap.fill(", ".join(encodings), 100) + ".\n"]
    )


if __name__ == "__main__":
    sys.exit(run_generator(__doc__, lambda folder: {"docs/ops.md": reference(folder)}))
