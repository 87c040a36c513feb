#!/usr/bin/env python3
"""Take `requires` off each binary in the folders, deduce it again, and compare the capabilities."""

import argparse
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from checks import ROOT, conclude

REQUIRES = re.compile(rb" requires #spirv.vce<v1.\d, \[(.*?)\], \[(.*?)\]>")
VENDOR = re.compile(r"(NV|AMDX?|INTEL|QCOM|ARM|ALTERA|VALVE)$")
# Each of these allows more than the capability that it maps to.
WIDER = {
    "VariablePointers": "VariablePointersStorageBuffer",
    "Float16": "Float16Buffer",
    "RayTracingKHR": "RayQueryKHR",
    "StorageUniform16": "StorageBuffer16BitAccess",
    "UniformAndStorageBuffer8BitAccess": "StorageBuffer8BitAccess",
    "Geometry": "RayTracingKHR",
}


def sprig(command: str, given: bytes) -> bytes:
    return subprocess.check_output([ROOT / "build/bin/sprig", command, "-"], input=given)


def capabilities(text: bytes) -> set[str]:
    found = REQUIRES.search(text)
    return set(found[1].decode().split(", ")) if found else set()


def faults_of(path: Path) -> list[str]:
    text = sprig("dis", path.read_bytes())
    old = capabilities(text)
    added = capabilities(sprig("dis", sprig("as", REQUIRES.sub(b"", text)))) - old
    return sorted(name for name in added if VENDOR.search(name) or WIDER.get(name) in old)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    tally: Counter[str] = Counter()
    for folder in parser.parse_args().folders:
        for path in sorted(folder.rglob("*.spv")):
            faults = faults_of(path)
            tally["failed" if faults else "passed"] += 1
            if faults:
                print(f"{path}: gained {', '.join(faults)}")
    return conclude(tally)


if __name__ == "__main__":
    sys.exit(main())
