"""Check the interfaces that sprig deduces for many entry points over one random call graph."""

import random
import re
import subprocess
import sys

FUNCTIONS = 400
VARIABLES = 40
POINTER = "!spirv.ptr<f32, Private>"
TARGET = "#spirv.target_env<#spirv.vce<v1.4, [Shader], []>, #spirv.resource_limits<>>"


def function(name: str, variables: set[int], callees: set[int]) -> list[str]:
    lines = [f'spirv.func @{name}() "None" {{']
    lines += [f"%{each} = spirv.mlir.addressof @v{each} : {POINTER}" for each in variables]
    lines += [f"spirv.FunctionCall @f{each}() : () -> ()" for each in callees]
    return [*lines, "spirv.Return", "}"]


def reached(root: int, uses: list[set[int]], calls: list[set[int]]) -> set[int]:
    functions, waiting = {root}, [root]
    while waiting:
        fresh = calls[waiting.pop()] - functions
        functions |= fresh
        waiting += fresh
    return {variable for each in functions for variable in uses[each]}


def check(seed: int) -> None:
    numbers = random.Random(seed)
    uses = [
        {numbers.randrange(VARIABLES)} if numbers.random() < 0.1 else set()
        for _ in range(FUNCTIONS)
    ]
    # Mostly calls of earlier functions, with a few cycles.
    calls = [
        {min(max(each - numbers.randint(-1, 9), 0), FUNCTIONS - 1) for _ in range(2)}
        for each in range(FUNCTIONS)
    ]
    lines = [f"spirv.module Logical GLSL450 attributes {{spirv.target_env = {TARGET}}} {{"]
    lines += [f"spirv.GlobalVariable @v{each} : {POINTER}" for each in range(VARIABLES)]
    for each in numbers.sample(range(FUNCTIONS), FUNCTIONS):
        lines += function(f"f{each}", uses[each], calls[each])
        lines += function(f"main{each}", set(), {each})
        lines.append(f'spirv.EntryPoint "Vertex" @main{each}')
    binary = subprocess.check_output(
        ["sprig", "as", "-", "-o", "-"], input="\n".join([*lines, "}"]).encode()
    )
    listing = subprocess.check_output(["spirv-dis", "-"], input=binary).decode()
    interfaces = dict(re.findall(r'OpEntryPoint Vertex %main(\d+) "\w+"(.*)', listing))
    for each in range(FUNCTIONS):
        listed = sorted(map(int, re.findall(r"\d+", interfaces[str(each)])))
        if listed != sorted(reached(each, uses, calls)):
            sys.exit(f"seed {seed}: main{each} lists {listed}")


for number in range(5):
    check(number)
