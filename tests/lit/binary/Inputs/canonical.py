"""A form of a binary that does not depend on its ids, its order or its unused types and constants.

It is made from what spirv-dis prints, so it owes nothing to sprig's reader.
"""

import re
import subprocess
from collections import defaultdict

Instruction = list[str]
TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|\n|[^\s"]+', re.DOTALL)
ANNOTATION = re.compile(r"Op(Member)?(Name|Decorate(Id|String)?)$")
GOES_IF_UNUSED = re.compile(r"Op(Type|Constant|Undef|String|DecorationGroup|ExtInstImport)")
ENDS_BLOCK = re.compile(r"Op(Branch|Switch|Return|Kill|Unreachable)")


def disassemble(binary: bytes) -> list[Instruction]:
    """Each instruction as its result (or an empty string), opcode, operands and source line."""
    command = ["spirv-dis", "--raw-id", "--no-header", "-"]
    text = subprocess.check_output(command, input=binary).decode("latin-1")
    instructions: list[Instruction] = []
    words: list[str] = []
    line: list[str] = []
    for token in TOKEN.findall(text):
        if token != "\n":
            words.append(token)
            continue
        words = [words[0], *words[2:]] if words[0][0] == "%" else ["", *words]
        if words[1] in ("OpLine", "OpNoLine"):
            line = ["at", *words[2:]] if words[2:] else []
        elif words[1] == "OpSourceContinued":
            instructions[-1][-1] = instructions[-1][-1][:-1] + words[2][1:]
        else:
            instructions.append(words + ([] if words[1] == "OpLabel" else line))
            line = [] if ENDS_BLOCK.match(words[1]) else line
        words = []
    return instructions


def in_walk_order(blocks: dict[str, list[Instruction]]) -> list[Instruction]:
    order: dict[str, None] = {}
    pending = list(blocks)[:1]
    while pending:
        label = pending.pop()
        if label not in order:
            order[label] = None
            exits = [each for each in blocks[label][-2:] if each[1] != "OpPhi"]
            pending += [word for each in exits for word in each[2:] if word in blocks]
    return [instruction for label in order for instruction in blocks[label]]


class Module:
    def __init__(self, binary: bytes) -> None:
        self.notes: dict[str, list[Instruction]] = defaultdict(list)
        self.globals: dict[str, Instruction] = {}
        self.roots: list[Instruction] = []
        self.functions: list[list[Instruction]] = []
        self.numbers: dict[str, str] = {}
        instructions = iter(disassemble(binary))
        for instruction in instructions:
            if instruction[1] != "OpFunction":
                self.add_global(instruction)
                continue
            head = body = [instruction]
            blocks: dict[str, list[Instruction]] = {}
            while (inner := next(instructions))[1] != "OpFunctionEnd":
                body = blocks.setdefault(inner[0], []) if inner[1] == "OpLabel" else body
                body.append(inner)
            self.globals[instruction[0]] = instruction
            self.functions.append(head + in_walk_order(blocks))

    def add_global(self, instruction: Instruction) -> None:
        result, opcode, *operands = instruction
        if opcode.endswith("Name") and operands[-1] == '""':
            return  # An empty name is no name.
        if ANNOTATION.match(opcode):
            self.notes[operands[0]].append([opcode, *operands[1:]])
        elif opcode == "OpGroupDecorate":
            for target in operands[1:]:
                self.notes[target] += self.notes[operands[0]]
        elif opcode == "OpGroupMemberDecorate":
            for target, member in zip(operands[1::2], operands[2::2], strict=True):
                for _, *decoration in self.notes[operands[0]]:
                    self.notes[target].append(["OpMemberDecorate", member, *decoration])
        else:
            self.globals[result] = instruction
            if not GOES_IF_UNUSED.match(opcode):
                self.roots.append(instruction)

    def spell_word(self, word: str, path: list[str]) -> str:
        if word in path:
            return f"up{len(path) - path.index(word)}"
        if word in self.globals:
            return f"({self.spell(self.globals[word], path)})"
        return self.numbers.get(word, word)

    def spell(self, instruction: Instruction, outer: list[str]) -> str:
        path = [*outer, instruction[0]]
        words = [self.spell_word(word, path) for word in instruction[1:]]
        if words[0] == "OpPhi":
            words[2:] = sorted(map(" ".join, zip(words[3::2], words[2::2], strict=False)))
        notes = [] if words[0] == "OpLabel" else self.notes[instruction[0]]
        spelled = (" ".join(self.spell_word(word, path) for word in note) for note in notes)
        return " ".join(words + [f"[{note}]" for note in sorted(spelled)])

    def spell_function(self, function: list[Instruction]) -> list[str]:
        self.numbers = {each[0]: f"%{number}" for number, each in enumerate(function) if each[0]}
        return [f"%{number} {self.spell(each, [])}" for number, each in enumerate(function)]


def canonical_form(binary: bytes) -> list[str]:
    module = Module(binary)
    functions = sorted(map(module.spell_function, module.functions))
    roots = sorted(module.spell(root, []) for root in module.roots)
    return roots + [line for function in functions for line in function]
