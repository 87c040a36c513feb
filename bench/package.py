"""Time the Python package on the .spv files that are named. Prints each job and its milliseconds."""

import statistics
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import sprig

ROUNDS = 5


def time_job(name: str, job: Callable[[bytes], object], modules: Sequence[bytes]) -> None:
    times = []
    for _ in range(ROUNDS):
        start = time.process_time()
        for module in modules:
            job(module)
        times.append(time.process_time() - start)
    print(f"{name}\t{statistics.median(times) * 1e3}")


binaries = [Path(name).read_bytes() for name in sys.argv[1:]]
list_assembly = partial(sprig.disassemble, form="spvasm")
time_job("Optimize", sprig.optimize, binaries)
time_job("Validate", sprig.validate, binaries)
time_job("Binary to Khronos assembly", list_assembly, binaries)
time_job(
    "Khronos assembly to binary",
    sprig.assemble,
    [list_assembly(each).encode() for each in binaries],
)
time_job("Binary to text", sprig.disassemble, binaries)
time_job("Text to binary", sprig.assemble, [sprig.disassemble(each).encode() for each in binaries])
