"""Random structured control flow in SSA form, as Khronos's assembly."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from random import Random

VARIABLE_COUNT = 3
LOOP_CONTROLS = ["None", "None", "Unroll", "DontUnroll", "DependencyLength 4"]
SELECTION_CONTROLS = ["None", "None", "Flatten", "DontFlatten"]


@dataclass
class Block:
    label: str
    # For each predecessor, the value that each variable has there.
    incoming: dict[str, list[str]] = field(default_factory=dict)
    phis: dict[int, str] = field(default_factory=dict)
    lines: list[str] = field(default_factory=list)

    def assembly(self) -> list[str]:
        phis = [
            f"{phi} = OpPhi %uint "
            + " ".join(f"{values[variable]} {label}" for label, values in self.incoming.items())
            for variable, phi in self.phis.items()
        ]
        return [f"{self.label} = OpLabel", *phis, *self.lines]


@dataclass
class Place:
    """What a statement may do where it stands."""

    depth: int
    loop_exits: tuple[Block, ...] = ()
    switch_exits: tuple[Block, ...] = ()
    may_return: bool = True


class Body:
    """The blocks of a function that returns %uint. `fresh` makes ids, `filler` other instructions."""

    def __init__(
        self, random: Random, fresh: Callable[[], str], filler: Callable[[], str], first: str
    ) -> None:
        self.random, self.fresh, self.filler = random, fresh, filler
        self.blocks = [Block(fresh())]
        self.values = [first] * VARIABLE_COUNT
        self.is_open = True
        self.statements(Place(depth=random.randint(1, 4)))
        self.leave_function()

    def new_block(self) -> Block:
        return Block(self.fresh())

    def emit(self, line: str) -> None:
        self.blocks[-1].lines.append(line)

    def compute(self, opcode: str, result_type: str, count: int = 2) -> str:
        result = self.fresh()
        operands = self.random.choices([*self.values, "%one"], k=count)
        self.emit(f"{result} = {opcode} {result_type} {' '.join(operands)}")
        return result

    def end(self, line: str, *targets: Block) -> None:
        if self.is_open:
            self.emit(line)
            for target in targets:
                target.incoming[self.blocks[-1].label] = list(self.values)
        self.is_open = False

    def branch(self, target: Block) -> None:
        self.end(f"OpBranch {target.label}", target)

    def fork(self, merge: str, *targets: Block) -> None:
        first, second = self.random.sample(targets, 2)
        condition = self.compute("OpULessThan", "%bool")
        weights = self.random.choice(["", "", "", " 1 9"])
        line = f"{merge} OpBranchConditional {condition} {first.label} {second.label}{weights}"
        self.end(line, first, second)

    def leave_function(self) -> None:
        self.end(f"OpReturnValue {self.random.choice(self.values)}")

    def enter(self, block: Block) -> None:
        """A variable that has one value on all edges mostly gets no phi, so it leaves its region."""
        self.blocks.append(block)
        self.is_open = True
        self.values = ["%one"] * VARIABLE_COUNT
        for variable, values in enumerate(zip(*block.incoming.values(), strict=True)):
            if len(set(values)) > 1 or self.random.random() < 0.05:
                block.phis[variable] = self.fresh()
            self.values[variable] = block.phis.get(variable, values[0])

    def enter_merge(self, block: Block) -> None:
        self.enter(block)
        if not block.incoming:
            self.end("OpUnreachable")

    def statements(self, place: Place) -> None:
        inner = replace(place, depth=place.depth - 1)
        for _ in range(self.random.randint(0, 4)):
            if not self.is_open:
                return
            constructs = [self.selection, self.switch, self.loop] * (place.depth > 0)
            self.random.choice([self.assign, self.assign, self.jump, *constructs])(inner)

    def assign(self, _: Place) -> None:
        self.emit(self.filler())
        opcode = self.random.choice(["OpIAdd", "OpIMul", "OpBitwiseXor"])
        self.values[self.random.randrange(VARIABLE_COUNT)] = self.compute(opcode, "%uint")

    def jump(self, place: Place) -> None:
        exits = place.loop_exits + place.switch_exits
        choice = self.random.random()
        if exits and choice < 0.4:
            self.branch(self.random.choice(exits))
        elif exits and choice < 0.8:
            rest = self.new_block()
            self.fork("", self.random.choice(exits), rest)
            self.enter(rest)
        elif place.may_return and len(self.blocks) > 1:
            self.leave_function()

    def selection(self, place: Place) -> None:
        merge = self.new_block()
        arms = [self.new_block() for _ in range(self.random.randint(1, 2))]
        control = self.random.choice(SELECTION_CONTROLS)
        self.fork(f"OpSelectionMerge {merge.label} {control}", *[*arms, merge][:2])
        for arm in arms:
            self.enter(arm)
            self.statements(place)
            self.branch(merge)
        self.enter_merge(merge)

    def switch(self, place: Place) -> None:
        merge = self.new_block()
        cases = [self.new_block() for _ in range(self.random.randint(0, 3))]
        default = self.random.choice([merge, *cases])
        selector, numbers = self.random.choice(
            [
                (self.values[0], [0, 1, 7, 99, 2**31, 2**32 - 1]),
                ("%wide", [0, -1, 5, 2**32, -(2**63), 2**63 - 1]),
            ]
        )
        targets = [case for case in cases for _ in range(self.random.randint(1, 2))]
        pairs = zip(self.random.sample(numbers, len(targets)), targets, strict=True)
        listed = " ".join(f"{number} {target.label}" for number, target in pairs)
        self.emit(f"OpSelectionMerge {merge.label} {self.random.choice(SELECTION_CONTROLS)}")
        self.end(f"OpSwitch {selector} {default.label} {listed}", default, *cases)
        for case, following in zip(cases, [*cases[1:], merge], strict=False):
            self.enter(case)
            self.statements(replace(place, switch_exits=(merge,)))
            self.branch(self.random.choice([merge, following]))
        self.enter_merge(merge)

    def start_header(self) -> Block:
        """An empty block, such as the merge block of the construct before, may serve as it is."""
        if len(self.blocks) == 1 or self.blocks[-1].lines or self.random.random() < 0.5:
            header = self.new_block()
            self.branch(header)
            self.enter(header)
        header = self.blocks[-1]
        self.values = [header.phis.setdefault(each, self.fresh()) for each in range(VARIABLE_COUNT)]
        return header

    def loop(self, place: Place) -> None:
        header, merge = self.start_header(), self.new_block()
        latch = header if self.random.random() < 0.2 else self.new_block()
        heading = f"OpLoopMerge {merge.label} {latch.label} {self.random.choice(LOOP_CONTROLS)}"
        if latch is header:
            self.assign(place)
            self.fork(heading, header, merge)
            self.enter_merge(merge)
            return
        body = latch if self.random.random() < 0.1 else self.new_block()
        if self.random.random() < 0.5:
            self.fork(heading, body, merge)
        else:
            self.end(f"{heading} OpBranch {body.label}", body)
        if body is not latch:
            self.enter(body)
            self.statements(Place(place.depth, (merge, latch), (), place.may_return))
            self.branch(latch)
        self.continue_construct(place, header, latch, merge)
        self.enter_merge(merge)

    def continue_construct(self, place: Place, header: Block, latch: Block, merge: Block) -> None:
        self.enter(latch)
        if latch.incoming:
            self.assign(place)
            if self.random.random() < 0.3:
                self.selection(Place(0, may_return=False))
            if self.random.random() < 0.4:
                self.fork("", header, merge)
        self.branch(header)
