"""Check that a file prints as it is written, also by way of the generic form.

Comments, spaces, aliases, the implicit module and the names of values and blocks may differ.
"""

import argparse
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

# A binary keeps what these say, but not where they stand.
MOVES = re.compile(r"\.(Constant|Undef|addressof|referenceof|module)|^}$")


def run(command: str, given: bytes) -> bytes:
    return subprocess.check_output([*command.split(), "-"], input=given)


def without_aliases(text: str) -> str:
    while definition := re.search(r"(?m)^([!#]\w+) = (.*)\n", text):
        pieces = re.split(re.escape(definition[1]) + r"(?![\w.])", text.replace(definition[0], ""))
        text = definition[2].join(pieces)
    return text


def plain_lines(text: bytes) -> list[str]:
    """A line that ends with a comma goes on, and each name becomes a number."""
    bare = without_aliases(re.sub(r"//.*", "", text.decode()))
    lines = [" ".join(line.split()) for line in re.sub(r",\n", ", ", bare).splitlines()]
    lines = [line for line in lines if line]
    numbers: dict[str, str] = {}

    def number(name: re.Match[str]) -> str:
        return numbers.setdefault(name[0], f"{name[0][0]}{len(numbers)}")

    plain = []
    for line in lines[1:-1] if lines[0] == "module {" else lines:
        if re.search(r"(func|Graph)( private)? @", line):
            numbers.clear()
        plain.append(re.sub(r"[%^][\w.-]+", number, line))
    return plain


def differences(what: str, wanted: bytes, found: bytes) -> list[str]:
    pairs = zip([*plain_lines(wanted), ""], [*plain_lines(found), ""], strict=False)
    return [f"{what}:\n- {before}\n+ {after}" for before, after in pairs if before != after]


def lost_in_binary(text: bytes) -> list[str]:
    def ops(source: bytes) -> Counter[str]:
        kept = (line for line in plain_lines(source) if not MOVES.search(line))
        return Counter(re.sub(r"([%^])\d+", r"\1", line) for line in kept)

    again = run("sprig-opt", run("sprig dis", run("sprig as --skip-validation", text)))
    lost = [f"lost in the binary: {line}" for line in ops(text) - ops(again)]
    return lost and lost + [f"new: {line}" for line in ops(again) - ops(text)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--binary", action="store_true", help="each op also survives a binary")
    parser.add_argument("--peer", help="a program that must print the same bytes in both forms")
    options = parser.parse_args()
    text = options.file.read_bytes()
    custom, generic = run("sprig-opt", text), run("sprig-opt --mlir-print-op-generic", text)
    faults = differences("the custom form", text, custom)
    faults += differences("the generic form", custom, run("sprig-opt", generic))
    if options.binary:
        faults += lost_in_binary(text)
    for flag, ours in [("", custom), ("--mlir-print-op-generic", generic)] if options.peer else []:
        theirs = run(f"{options.peer} {flag}", text)
        if theirs != ours:
            faults += differences(options.peer, theirs, ours) or ["only spaces or names differ"]
    print(*faults[:20], sep="\n", file=sys.stderr)
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
