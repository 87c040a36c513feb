#!/usr/bin/env python3
"""Check that each folder of src/ includes only those above it in the table of docs/architecture.md."""

import re
import sys

from checks import ROOT, CheckFailure, check_each, conclude, project_files

MANUAL = (ROOT / "docs" / "architecture.md").read_text()
LAYERS = re.findall(r"(?m)^\| `(\w+)` \|", MANUAL.split("## Layers")[1].split("##")[0])


def check_folder(folder: str) -> None:
    """A folder outside src/ may include none of the layers."""
    layer = folder.removeprefix("src/")
    if layer != folder and layer not in LAYERS:
        raise CheckFailure(f"docs/architecture.md does not list {folder}")
    forbidden = LAYERS[LAYERS.index(layer) + 1 :] if layer in LAYERS else LAYERS
    for name in project_files(f"{folder}/*.[ch]"):
        for included in re.findall(r'#include "(\w+)/', (ROOT / name).read_text()):
            if included in forbidden:
                raise CheckFailure(f"{name} includes a header of src/{included}")


if __name__ == "__main__":
    folders = [f"src/{path.name}" for path in (ROOT / "src").iterdir()]
    sys.exit(conclude(check_each(check_folder, [*folders, "tools", "bindings", "examples"])))
