"""Write inputs that go far past a limit, or stop short, into the current folder."""

import struct
from pathlib import Path

DEPTH = 200_000
MODULE = "spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {\n"


def binary(name: str, bound: int, instructions: list[tuple[int, ...]]) -> None:
    words = [0x07230203, 0x10000, 0, bound, 0]
    # Shader, Linkage and the memory model come first.
    for opcode, *operands in [(17, 1), (17, 5), (14, 0, 1), *instructions]:
        words += [(len(operands) + 1) << 16 | opcode, *operands]
    Path(name).write_bytes(struct.pack(f"<{len(words)}I", *words))


deep_type = "!spirv.array<1 x " * DEPTH + "i32" + ">" * DEPTH
Path("types.mlir").write_text(
    f"{MODULE}spirv.GlobalVariable @deep : !spirv.ptr<{deep_type}, Private>\n}}\n"
)
Path("regions.mlir").write_text(
    MODULE + 'spirv.func @deep() "None" {\n' + "spirv.mlir.selection {\n" * DEPTH
)

INTEGER, STRUCT = 21, 30
structs = [(STRUCT, inner + 1, inner) for inner in range(1, DEPTH)]
binary("types.spv", DEPTH + 1, [(INTEGER, 1, 32, 0), *structs])
binary("bound.spv", 2**32 - 1, [(INTEGER, 2**32 - 2, 32, 0)])
DECORATE_STRING, USER_SEMANTIC = 5632, 5635
repeats = [(DECORATE_STRING, 1, USER_SEMANTIC, 0x41 + number % 26) for number in range(DEPTH)]
binary("repeats.spv", 3, [*repeats, (INTEGER, 2, 32, 0), (STRUCT, 1, 2)])
binary("short.spv", 2, [(INTEGER, 1, 32, 0)])
Path("short.spv").write_bytes(Path("short.spv").read_bytes()[:-4])

# Block N heads a selection whose first branch is block N + 1.
LABEL, MERGE, BRANCH, IF, RETURN = 248, 247, 249, 250, 253
body = [(19, 1), (33, 2, 1), (20, 3), (41, 3, 4), (54, 1, 5, 0, 2)]
for block in range(10, 10 + DEPTH):
    merge = block + DEPTH + 1
    body += [(LABEL, block), (MERGE, merge, 0), (IF, 4, block + 1, merge)]
body += [(LABEL, 10 + DEPTH), (BRANCH, 10 + 2 * DEPTH)]
for merge in range(10 + 2 * DEPTH, 11 + DEPTH, -1):
    body += [(LABEL, merge), (BRANCH, merge - 1)]
binary("regions.spv", 11 + 2 * DEPTH, [*body, (LABEL, 11 + DEPTH), (RETURN,), (56,)])
