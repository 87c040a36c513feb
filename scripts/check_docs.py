#!/usr/bin/env python3
"""Run the ```console blocks of the README and docs/, and compare what they print.

A line that starts with `$ ` is a command, continued by a trailing backslash or a here-document. The
lines up to the next are its output, both streams together, in which `...` stands for any text, and
on a line alone for any lines. A command that shows no output, or none with "error" in it, must
succeed. Each page runs in its own folder, which has links to everything in the repository's root.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from checks import ROOT, CheckFailure, check_each, conclude, use_project_tools

BLOCK = re.compile(r"^```console\n(.*?)^```", re.MULTILINE | re.DOTALL)
EXAMPLE = re.compile(
    r"""^\$\ (?P<command>
            [^\n]*<<\ ?['"]?(?P<end>\w+)[^\n]*\n (?:[^\n]*\n)*? (?P=end)\n
          | (?:[^\n]*\\\n)* [^\n]*\n)
        (?P<output>(?:(?!\$\ )[^\n]*\n)*)""",
    re.MULTILINE | re.VERBOSE,
)


@dataclass
class Example:
    line: int
    command: str
    output: str


def examples_of(page: Path) -> Iterator[Example]:
    text = page.read_text()
    for block in BLOCK.finditer(text):
        for found in EXAMPLE.finditer(text, block.start(1), block.end(1)):
            yield Example(text.count("\n", 0, found.start()) + 1, found["command"], found["output"])


def matches(shown: str, printed: str) -> bool:
    pattern = "".join(
        r"(?:.*\n)*?"
        if line.strip() == "..."
        else ".*".join(map(re.escape, line.rstrip().split("..."))) + r"[ \t]*\n"
        for line in shown.rstrip().splitlines()
    )
    return bool(re.fullmatch(pattern, printed.rstrip() + "\n" if printed.strip() else ""))


def check_example(example: Example, folder: str) -> str | None:
    """Say what is wrong, if anything."""
    result = subprocess.run(
        ["bash", "-c", example.command],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if not matches(example.output, result.stdout):
        return f"prints\n{result.stdout}but the page shows\n{example.output}"
    if result.returncode and "error" not in example.output:
        return f"exits {result.returncode}"
    return None


def check_page(page: Path) -> None:
    faults = []
    with tempfile.TemporaryDirectory() as folder:
        for entry in ROOT.iterdir():
            Path(folder, entry.name).symlink_to(entry)
        for example in examples_of(page):
            if fault := check_example(example, folder):
                faults.append(f"{page}:{example.line}: $ {example.command}{fault}")
    if faults:
        raise CheckFailure("\n".join(faults))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path, help="by default, all of them")
    pages = parser.parse_args().pages or [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    use_project_tools()
    return conclude(check_each(check_page, [page for page in pages if any(examples_of(page))]))


if __name__ == "__main__":
    sys.exit(main())
