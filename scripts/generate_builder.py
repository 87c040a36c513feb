#!/usr/bin/env python3
"""Write the opcodes, the enumerants and the builder's function for each instruction, in C and Python."""

import keyword
import re
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import op_table
import spellings
from generate_grammar import (
    BANNER,
    ID_KINDS,
    Generator,
    Json,
    c_enum,
    identifier,
    number_of,
    run_generator,
)

HEADING = BANNER.replace("generate_grammar", "generate_builder")
PYTHON_HEADING = re.sub(r"(?m)^(/\*| \*) | \*/$", lambda mark: "# " * bool(mark[1]), HEADING)
PYTHON_TYPES = {"sprig_value": "Value", "sprig_type": "Type", "const char *": "str"}
OWN_OPCODES_START = 0x7F0000
# The ops of src/ir/op_table.h that a walk can meet.
OWN_OPCODES = """MODULE GLOBAL_VARIABLE ADDRESS_OF REFERENCE_OF SELECTION LOOP MERGE SPEC_OPERATION
    YIELD GRAPH_OUTPUTS BUILTIN_MODULE GPU_MODULE FUNC_FUNC FUNC_RETURN FUNC_CALL ARITH_CONSTANT
    FOREIGN REGION FOREIGN_TEXT ARGUMENT RESULT UNUSED"""
# IR holds these in another way, or <sprig/build.h> has a function for them.
NOT_GENERATED = """Constant ConstantComposite ConstantNull Decorate DecorateId DecorateString
    EntryPoint ExecutionMode ExtInst ExtInstImport Function GraphARM Label Name SpecConstant TypeFunction
    TypeStruct"""
TAKES_ARGUMENTS = {"Branch", "BranchConditional", "Switch"}
RESERVED = """asm catch complex concept extern major minor namespace requires sizeof throw try
    typename typeof and auto bool break builder case char class const continue default delete do double
    else enum explicit export far float for friend if inline int interface linux long more near new
    not operands operator or private public register restrict result_type return short signed small
    static struct switch template this union unix unsigned using virtual void volatile while xor"""
DEBUG_SETS = {"DebugInfo", "CLDebugInfo", "Shader", "Printf", "Break", "Clspv", "Vksp"}


@dataclass
class Parameter:
    c_type: str
    name: str
    operand: str = ""


def wrapped(start: str, items: list[str], end: str) -> str:
    """A list that breaks after its commas."""
    text = " ".join(item.replace(" ", "\0") + "," for item in items)[:-1] + end.replace(" ", "\0")
    lines = textwrap.wrap(
        start.replace(" ", "\0") + text, 100, subsequent_indent=" " * 8, break_long_words=False
    )
    return "\n".join(lines).replace("\0", " ") + "\n"


def parameter_name(operand: Json, taken: list[Parameter]) -> str:
    words = str(operand.get("name", operand["kind"])).split(",")[0].split("\n")[0]
    name = "_".join(spellings.snake_case(word) for word in re.findall(r"[A-Za-z0-9]+", words))
    if operand.get("quantifier") == "*":
        name = re.sub(r"_\d+", "", name)
    name = re.sub(r"^(\d)", r"operand_\1", name)
    while name in RESERVED.split() or any(name == other.name for other in taken):
        name += "_"
    return name


def python_name(name: str) -> str:
    return "Dim" * name[0].isdigit() + name + "_" * (keyword.iskeyword(name) or name == "self")


def operands_of(row: Json) -> list[Json]:
    return [each for each in row.get("operands", []) if not each["kind"].startswith("IdResult")]


class BuilderGenerator:
    def __init__(self, folder: Path) -> None:
        self.grammar = Generator(folder)
        self.kinds = {kind["kind"]: kind for kind in self.grammar.kinds}
        rows = op_table.rows()
        self.inferred = {name for name, row in rows.items() if row.result != "GIVEN"}
        self.inferred |= {
            name for name, _, of, _ in self.grammar.instructions() if of in DEBUG_SETS
        }
        self.left_out = set(NOT_GENERATED.split())
        self.left_out |= {name for name, row in rows.items() if "ENCODING" in row.traits}

    def public_opcode(self, prefix: str, row: Json) -> int:
        return int([each[0] for each in self.grammar.sets].index(prefix) << 16 | row["opcode"])

    def enumerations(self) -> str:
        opcodes = [
            f"SPRIG_OP_{name} = {self.public_opcode(prefix, row)}"
            for name, _, prefix, row in self.grammar.instructions()
        ]
        own = enumerate(["NONE", *OWN_OPCODES.split()], OWN_OPCODES_START)
        opcodes += [f"SPRIG_OP_{name} = {number}" for number, name in own]
        parts = [
            HEADING + "#ifndef SPRIG_SPIRV_H\n#define SPRIG_SPIRV_H\n",
            "/** SPIR-V's numbers, plus a multiple of 65536 for an extended set or an own op. */\n"
            + c_enum("sprig_opcode", opcodes),
        ]
        for name, kind in self.kinds.items():
            if self.is_public_enum(name):
                rows = [
                    f"SPRIG_{name}_{identifier(row['enumerant'])} = {number_of(row)}"
                    for row in kind["enumerants"]
                ]
                parts.append(
                    c_enum(f"sprig_{name}" if kind["category"] == "ValueEnum" else "", rows)
                )
        return "\n".join([*parts, "#endif\n"])

    def is_public_enum(self, name: str) -> bool:
        is_text_only = name in spellings.TEXT_KINDS or name == "Extension"
        return bool(self.kinds.get(name, {}).get("enumerants")) and not is_text_only

    def parameter(self, operand: Json, prefix: str, taken: list[Parameter]) -> Parameter:
        name, kind = parameter_name(operand, taken), operand["kind"]
        kind = str(ID_KINDS.get(operand.get("name", ""), kind) if kind == "IdRef" else kind)
        is_mask = self.kinds.get(kind, {}).get("category") == "BitEnum"
        if kind == "IdRef" and prefix == "Core" and re.search(r"\bType$", operand.get("name", "")):
            return Parameter("sprig_type ", name, f"sprig_type_as_value({name})")
        if kind == "IdRef":
            return Parameter("sprig_value ", name, name)
        if kind.startswith("Id"):
            c_type = "uint32_t " if kind == "IdMemorySemantics" else f"sprig_{kind[2:]} "
            return Parameter(c_type, name, f"sprig_u32(builder, {name})")
        if kind == "LiteralString":
            return Parameter("const char *", name, f"sprig_string(builder, {name})")
        c_type = f"sprig_{kind} " if self.is_public_enum(kind) and not is_mask else "uint32_t "
        c_type = "sprig_opcode " if kind == "LiteralSpecConstantOpInteger" else c_type
        return Parameter(c_type, name, f"sprig_literal(builder, {name})")

    def may_bring_more(self, operand: Json) -> bool:
        enumerants = self.kinds.get(operand["kind"], {}).get("enumerants", [])
        is_operation = operand["kind"] == "LiteralSpecConstantOpInteger"
        return is_operation or any(row.get("parameters") for row in enumerants)

    def functions(self, name: str, prefix: str, row: Json) -> list[str]:
        """One for the operands that are required, and one that also takes the optional ones."""
        operands = operands_of(row)
        required = [each for each in operands if "quantifier" not in each]
        rest = operands[len(required) :]
        parameters: list[Parameter] = []
        for operand in required:
            parameters.append(self.parameter(operand, prefix, parameters))
        more = Parameter("sprig_values ", "more")
        if len(rest) == 1 and rest[0]["quantifier"] == "*" and name not in TAKES_ARGUMENTS:
            c_type = "sprig_words " if rest[0]["kind"] == "LiteralInteger" else "sprig_values "
            tails = [("", Parameter(c_type, parameter_name(rest[0], parameters)))]
            return [self.function(name, prefix, row, parameters, tail) for tail in tails]
        texts = [self.function(name, prefix, row, parameters, None)]
        if rest or name in TAKES_ARGUMENTS or any(map(self.may_bring_more, required)):
            # A block's arguments follow it, so only what comes before the first block is fixed.
            fixed = parameters[:1] if name in TAKES_ARGUMENTS else parameters
            texts.append(self.function(name, prefix, row, fixed, ("_with", more)))
        return texts

    def function(
        self,
        name: str,
        prefix: str,
        row: Json,
        parameters: list[Parameter],
        tail: tuple[str, Parameter] | None,
    ) -> str:
        kinds = {operand["kind"] for operand in row.get("operands", [])}
        has_type = prefix != "Core" or "IdResultType" in kinds
        has_result = prefix != "Core" or "IdResult" in kinds
        is_type = prefix == "Core" and name.startswith("Type") and has_result
        declared = [Parameter("sprig_builder *", "builder")]
        takes_type = has_type and name not in self.inferred
        declared += [Parameter("sprig_type ", "result_type")] if takes_type else []
        declared += [*parameters, *(tail[1:] if tail else [])]

        arguments = ["builder", f"SPRIG_OP_{name}", "result_type" if takes_type else "SPRIG_INFER"]
        arguments.append("SPRIG_OPERANDS" if parameters else "SPRIG_NO_VALUES")
        callee = "sprig_build"
        if tail:
            callee += "_with_words" if tail[1].c_type == "sprig_words " else "_with"
            arguments.append(tail[1].name)
        returned = "sprig_type" if is_type else "sprig_value" if has_result else "void"
        start, end = {
            "sprig_type": (f"    sprig_type type_ = {{{callee}(", ").id};"),
            "sprig_value": (f"    return {callee}(", ");"),
            "void": (f"    {callee}(", ");"),
        }[returned]
        head = f"static inline {returned} sprig_{name}{tail[0] if tail else ''}("
        text = wrapped(head, [each.c_type + each.name for each in declared], ")") + "{\n"
        if parameters:
            items = [each.operand for each in parameters]
            text += wrapped("    const sprig_value operands[] = {", items, "};")
        return text + wrapped(start, arguments, end) + ("    return type_;\n" * is_type) + "}\n"

    def instructions(self) -> str:
        parts = [HEADING + INSTRUCTIONS_START]
        for name, _, prefix, row in self.grammar.instructions():
            if name not in self.left_out:
                parts += self.functions(name, prefix, row)
        return "\n".join([*parts, "#undef SPRIG_OPERANDS\n\n#endif\n"])

    def python_enumerations(self) -> str:
        parts = [
            PYTHON_HEADING
            + '"""The enumerants of SPIR-V."""\n\nfrom enum import IntEnum, IntFlag\n'
        ]
        for name, kind in self.kinds.items():
            if self.is_public_enum(name):
                base = "IntEnum" if kind["category"] == "ValueEnum" else "IntFlag"
                rows = [
                    f"    {python_name(identifier(row['enumerant']))} = {number_of(row)}\n"
                    for row in kind["enumerants"]
                ]
                parts.append(f"class {name}({base}):\n" + "".join(rows))
        return "\n\n".join(parts)

    def python_method(self, name: str, prefix: str, row: Json) -> str:
        """It takes the optional operands too, so one method serves for both functions of C."""
        kinds = {operand["kind"] for operand in row.get("operands", [])}
        takes_type = (prefix != "Core" or "IdResultType" in kinds) and name not in self.inferred
        declared = ["self", *["result_type: Type"] * takes_type]
        passed = [str(self.public_opcode(prefix, row)), "result_type" if takes_type else "None"]
        required = [each for each in operands_of(row) if "quantifier" not in each]
        taken: list[Parameter] = []
        for operand in required[:1] if name in TAKES_ARGUMENTS else required:
            taken.append(each := self.parameter(operand, prefix, taken))
            word = python_name(each.name)
            declared.append(f"{word}: {PYTHON_TYPES.get(each.c_type.strip(), 'int')}")
            passed.append(f"self.u32({word})" if each.operand.startswith("sprig_u32") else word)
        if (
            len(taken) < len(operands_of(row))
            or name in TAKES_ARGUMENTS
            or any(map(self.may_bring_more, required))
        ):
            declared.append("*more: Operand")
            passed.append("*more")
        call = f"self.instruction({', '.join(passed)})"
        if prefix == "Core" and "IdResult" not in kinds:
            returned, body = "None", call
        elif prefix == "Core" and name.startswith("Type"):
            returned, body = "Type", f"return Type({call}.id)"
        else:
            returned, body = "Value", f"return {call}"
        return f"    def {name}({', '.join(declared)}) -> {returned}:\n        {body}\n"

    def python_instructions(self) -> str:
        methods = [
            self.python_method(name, prefix, row)
            for name, _, prefix, row in self.grammar.instructions()
            if name not in self.left_out
        ]
        return "\n".join([PYTHON_HEADING + PYTHON_INSTRUCTIONS_START, *methods])


INSTRUCTIONS_START = """\
/* A function for each instruction. It takes the result type only if the operands leave that open.
 * Where there are optional operands, a second function whose name ends in `_with` takes them. */
#include <sprig/build.h>

#ifndef SPRIG_INSTRUCTIONS_H
#define SPRIG_INSTRUCTIONS_H

#ifdef __cplusplus
#define SPRIG_INFER (sprig_type{0})
#define SPRIG_OPERANDS (sprig_values{operands, sizeof operands / sizeof *operands})
#else
#define SPRIG_INFER ((sprig_type){0})
#define SPRIG_OPERANDS ((sprig_values){operands, sizeof operands / sizeof *operands})
#endif
"""


PYTHON_INSTRUCTIONS_START = """\
from sprig._base import BuilderBase, Operand, Type, Value


class Instructions(BuilderBase):
    \"""A method for each instruction, with a result type only if the operands leave it open.\"""
"""


def builder_files(folder: Path) -> dict[str, str]:
    generator = BuilderGenerator(folder)
    return {
        "include/sprig/spirv.h": generator.enumerations(),
        "include/sprig/instructions.h": generator.instructions(),
        "bindings/python/sprig/spirv.py": generator.python_enumerations(),
        "bindings/python/sprig/_instructions.py": generator.python_instructions(),
    }


if __name__ == "__main__":
    sys.exit(run_generator(__doc__, builder_files))
