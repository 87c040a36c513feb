"""Take each module of a file of assembly through every form, and print its `sprig dis` text.

Modules are split by `; -----`. In them, `name:` starts a block, and $shader, $kernel, $types and
$main stand for the lines below.
"""

import array
import re
import subprocess
import sys
from itertools import zip_longest
from os.path import commonprefix
from pathlib import Path
from string import Template

from canonical import canonical_form

SHORT_FORMS = {
    "shader": "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450",
    "kernel": """OpCapability Kernel OpCapability Addresses OpCapability Linkage
        OpMemoryModel Physical32 OpenCL""",
    "types": """%void = OpTypeVoid %bool = OpTypeBool %int = OpTypeInt 32 0 %float = OpTypeFloat 32
        %zero = OpConstant %int 0 %one = OpConstant %int 1 %two = OpConstant %int 2
        %signature = OpTypeFunction %int %bool %int""",
    "main": """%main = OpFunction %int None %signature
        %c = OpFunctionParameter %bool %n = OpFunctionParameter %int %entry = OpLabel""",
}


class MismatchError(Exception):
    pass


def run(command: str, given: bytes) -> bytes:
    result = subprocess.run([*command.split(), "-"], input=given, capture_output=True, check=False)
    if result.returncode or result.stderr:
        message = result.stderr.decode(errors="replace")
        raise MismatchError(f"`{command}` ended with {result.returncode}:\n{message}")
    return result.stdout


def expect_same(what: str, wanted: list[str], found: list[str]) -> None:
    for before, after in zip_longest(wanted, found, fillvalue="(the end)"):
        if before != after:
            start = max(len(commonprefix([before, after])) - 80, 0)
            excerpts = [line[start : start + 160] for line in (before, after)]
            raise MismatchError(f"{what} changed\n  {excerpts[0]!r}\nto\n  {excerpts[1]!r}")


def expect_same_text(what: str, wanted: bytes, found: bytes) -> None:
    expect_same(what, wanted.decode("latin-1").split("\n"), found.decode("latin-1").split("\n"))


def swap_bytes(binary: bytes) -> bytes:
    words = array.array("I", binary)
    words.byteswap()
    return words.tobytes()


def check_printed_forms(text: bytes, written: bytes) -> None:
    custom = run("sprig-opt", text)
    generic = run("sprig-opt --mlir-print-op-generic", text)
    expect_same_text("parsing the custom form", custom, run("sprig-opt", custom))
    expect_same_text("parsing the generic form", custom, run("sprig-opt", generic))
    stripped = canonical_form(run("sprig opt --strip-debug", written))
    found = canonical_form(run("sprig as --strip-debug", generic))
    expect_same("writing the generic form", stripped, found)


def round_trip(assembly: str) -> bytes:
    """Return the text for people, or raise MismatchError."""
    version = re.search(r"; Version: (1\.\d)", assembly)
    binary = run(
        f"spirv-as -o - --target-env spv{version[1] if version else 1.3}", assembly.encode()
    )
    run("spirv-val", binary)
    text = run("sprig dis", binary)
    expect_same_text("the other byte order", text, run("sprig dis", swap_bytes(binary)))
    reprinted = run("sprig opt", text)
    expect_same_text("parsing the text for people", reprinted, run("sprig opt", reprinted))
    wanted = canonical_form(binary)
    for command, given in [("sprig opt", binary), ("sprig as", text), ("sprig as", reprinted)]:
        written = run(command, given)
        run("spirv-val", written)
        expect_same(
            command, [binary[4:8].hex(), *wanted], [written[4:8].hex(), *canonical_form(written)]
        )
    check_printed_forms(text, written)
    # The text for MLIR drops details, so it only has to give a valid module.
    for_mlir = run("sprig-translate --deserialize-spirv", binary)
    run("spirv-val", run("sprig-translate --serialize-spirv", for_mlir))
    return text


def main() -> int:
    status = 0
    for case in Path(sys.argv[1]).read_text(encoding="utf-8").split("; -----\n"):
        assembly = re.sub(r"(?m)^(\w+):", r"%\1 = OpLabel", case)
        try:
            sys.stdout.buffer.write(round_trip(Template(assembly).safe_substitute(SHORT_FORMS)))
        except MismatchError as error:
            print(case.strip().splitlines()[0], error, sep="\n", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
