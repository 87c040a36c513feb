"""Print a module in which one thing is nested DEPTH times: nest.py KIND DEPTH."""

import sys

SELECTION = "spirv.mlir.selection {\nspirv.BranchConditional %c, ^a#, ^b#\n^a#:\n"
VARIABLE = "spirv.GlobalVariable @v : !spirv.ptr<"
# What comes first, opens a level, stands innermost, closes a level, and comes last.
SHAPES = {
    "selections": (
        'spirv.func @f(%c: i1) "None" {\n',
        SELECTION,
        "",
        "spirv.Branch ^b#\n^b#:\nspirv.mlir.merge\n}\n",
        "spirv.Return\n}",
    ),
    "types": (VARIABLE, "!spirv.array<1 x ", "f32", ">", ", Private>"),
    "attributes": ("spirv.SpecConstant @s = true {x.a = ", "[", "", "]", "}"),
    "locations": ("spirv.SpecConstant @s = true loc(", '"a"(', "unknown", ")", ")"),
}


def main() -> None:
    kind, depth = sys.argv[1], int(sys.argv[2])
    if kind == "aliases":
        print(
            "!t0 = f32", *(f"!t{n + 1} = !spirv.array<1 x !t{n}>" for n in range(depth)), sep="\n"
        )
        body = f"{VARIABLE}!t{depth}, Private>"
    else:
        first, opener, middle, closer, last = SHAPES[kind]
        openers = [opener.replace("#", str(level)) for level in range(depth)]
        closers = [closer.replace("#", str(level)) for level in reversed(range(depth))]
        body = "".join([first, *openers, middle, *closers, last])
    print("spirv.module Logical GLSL450 {", body, "}", sep="\n")


if __name__ == "__main__":
    main()
