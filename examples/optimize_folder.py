"""Optimize shaders into a folder, on all cores: optimize_folder.py OUTPUT INPUT..."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import sprig


def optimize(path: Path) -> None:
    binary = sprig.optimize(path.read_bytes(), name=str(path))
    Path(sys.argv[1], path.name).write_bytes(binary)


with ThreadPoolExecutor() as pool:
    list(pool.map(optimize, map(Path, sys.argv[2:])))
