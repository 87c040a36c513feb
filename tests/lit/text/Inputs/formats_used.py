"""Fail if a row of formats.def is the format of no op in the tests beside this folder."""

import re
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parents[3] / "src"
# No row of ops.def has the first two, which are in oldest.mlir. Only generic form shows the last.
INDIRECT = {"MODULE_OF_2019", "FUNCTION_OF_2019", "YIELD_VALUE"}


def main() -> int:
    special = re.findall(r'\{SPR_OP_(\w+), "(.*)"\}', (SOURCE / "spelling/names.c").read_text())
    rows = re.findall(r"(?m)^SPR_OP\((\w+), (?:OWN\()?(\w+)", (SOURCE / "ir/ops.def").read_text())
    tests = [path.read_text(encoding="utf-8") for path in HERE.parent.glob("*.mlir")]
    text = re.sub(r"//.*", "", "".join(test for test in tests if "%reprint" in test))
    words = {word.removeprefix("spirv.") for word in re.findall(r"[\w.]+", text)}
    words |= {"builtin.module"} if "module" in words else set()
    words |= {f"func.{word}" for word in words & {"call", "return"}}
    ops = {op for op, name in special if name in words}
    for word in words:
        prefix, _, stem = word.rpartition(".")
        ops |= {stem + prefix, f"{prefix}_{stem}"}
    used = {name for op, name in rows if op in ops} | INDIRECT
    formats = re.findall(r"(?m)^SPR_FORMAT\((\w+)", (SOURCE / "text/formats.def").read_text())
    missing = [name for name in formats if name not in used]
    if missing:
        print("no test has the format of", *missing)
    return int(bool(missing))


if __name__ == "__main__":
    sys.exit(main())
