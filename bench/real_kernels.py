#!/usr/bin/env python3
"""Compile the OpenCL C of Debian's piglit and darktable packages with sprig and with llc.

clang compiles each program once for each level, and its bitcode is kept for later runs. A program
passes if spirv-val accepts the module, every kernel is an entry point, and no builtin is left
as an import. Times are those of whole processes.

Needs: apt-get install --no-install-recommends piglit darktable
"""

import argparse
import hashlib
import re
import resource
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

PACKAGES = ["piglit", "darktable"]


@dataclass(frozen=True)
class Program:
    """A source file with its options. `test` is the file that names both."""

    test: Path
    source: Path
    options: tuple[str, ...]


@dataclass(frozen=True)
class Outcome:
    """`problem` is empty for a pass."""

    problem: str
    wall_seconds: float
    cpu_seconds: float


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, errors="replace", check=False)


def setting(text: str, key: str) -> str:
    """Return a value from the configuration of a piglit test, or nothing."""
    found = re.search(rf"(?m)^\s*{key}\s*:([^#\n]*)", text)
    return found[1].strip() if found else ""


def installed_programs(pattern: str) -> list[Program]:
    listing = run("dpkg", "--listfiles", *PACKAGES)
    if listing.returncode:
        sys.exit(f"install the packages {' and '.join(PACKAGES)} first")
    programs = []
    for test in sorted(map(Path, listing.stdout.splitlines())):
        if test.suffix in (".cl", ".program_test") and re.search(pattern, str(test)):
            text = test.read_text(errors="replace")
            source = test.parent / (setting(text, "program_source_file") or test.name)
            if source.suffix != ".program_test":
                programs.append(Program(test, source, (*setting(text, "build_options").split(),)))
    return programs


def bitcode_of(program: Program, level: str, options: argparse.Namespace) -> Path | None:
    """Return the cached bitcode, or None if clang rejects the program."""
    command = [options.clang, "-x", "cl", "-cl-std=CL3.0", f"--target={options.target}", "-w"]
    command += [f"-O{level}", "-emit-llvm", "-c", f"-I{program.source.parent}"]
    command += ["-Wno-incompatible-pointer-types", *program.options, str(program.source)]
    key = hashlib.sha256(shlex.join(command).encode() + program.source.read_bytes()).hexdigest()
    bitcode: Path = options.cache / f"{program.test.stem}-O{level}-{key[:12]}.bc"
    rejected = bitcode.with_suffix(".rejected")
    if not bitcode.exists() and not rejected.exists():
        done = run(*command, "-o", bitcode)
        if done.returncode:
            rejected.write_text(done.stderr)
    return bitcode if bitcode.exists() else None


def first_line(done: subprocess.CompletedProcess[str]) -> str:
    return (done.stderr.strip() or f"exit status {done.returncode}").splitlines()[0]


def judge(module: Path, kernels: set[str]) -> str:
    """Return what is wrong with a module, or nothing."""
    if (validated := run("spirv-val", module)).returncode:
        return f"invalid: {first_line(validated)}"
    text = run("spirv-dis", "--raw-id", module).stdout
    for name in re.findall(r'LinkageAttributes "(?!__spirv_BuiltIn)(.*)" Import', text):
        if re.match(r"printf$|_Z|__|llvm[._]|spirv[._]", name):
            return f"imports {name}"
    missing = kernels - set(re.findall(r'OpEntryPoint Kernel %\d+ "(.*?)"', text))
    return f"no entry point {min(missing)}" if missing else ""


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def lower(template: str, bitcode: Path, kernels: set[str]) -> Outcome:
    with tempfile.TemporaryDirectory() as scratch:
        module = Path(scratch, "out.spv")
        command = [word.format(input=bitcode, output=module) for word in shlex.split(template)]
        wall, cpu = time.perf_counter(), children_cpu_seconds()
        done = run(*command)
        wall, cpu = time.perf_counter() - wall, children_cpu_seconds() - cpu
        problem = first_line(done) if done.returncode else judge(module, kernels)
    return Outcome(problem, wall, cpu)


def measure(programs: list[Program], level: str, options: argparse.Namespace) -> bool:
    """Print the figures for one level; return whether sprig passed every program."""
    tools = {"sprig": f"{options.sprig} cl {{input}} -o {{output}}"}
    if options.llc:
        # With float_controls2, llc declares a capability that kernels may not have.
        extensions = "--spirv-ext=all,-SPV_KHR_float_controls2"
        tools["llc"] = f"{options.llc} -O0 {extensions} -filetype=obj {{input}} -o {{output}}"
    rows: list[dict[str, Outcome]] = []
    for program in programs:
        if bitcode := bitcode_of(program, level, options):
            text = run(options.llvm_dis, bitcode, "-o", "-").stdout
            kernels = set(re.findall(r"(?m)^define .*spir_kernel void @([\w.]+)\(", text))
            rows.append({name: lower(tools[name], bitcode, kernels) for name in tools})
            for name in options.list:
                if name in tools and rows[-1][name].problem:
                    print(f"{name} {bitcode}: {rows[-1][name].problem}", flush=True)

    common = [row for row in rows if not any(outcome.problem for outcome in row.values())]
    print(f"-O{level}: clang compiles {len(rows)} of {len(programs)} programs")
    for name in tools:
        passed = sum(not row[name].problem for row in rows)
        wall = sum(row[name].wall_seconds for row in common)
        cpu = sum(row[name].cpu_seconds for row in common)
        print(
            f"  {name:5} {passed:4} pass ({passed / max(len(rows), 1):.1%}); "
            f"the {len(common)} that all pass take {wall:.2f} s, {cpu:.2f} s of CPU",
            flush=True,
        )
    return bool(rows) and not any(row["sprig"].problem for row in rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("--sprig", default="build/bin/sprig")
    parser.add_argument("--clang", default="clang-22")
    parser.add_argument("--llvm-dis", default="llvm-dis-22")
    parser.add_argument("--llc", default="llc-22", help="empty to leave llc out")
    parser.add_argument("--target", default="spirv64", choices=["spirv64", "spirv32"])
    parser.add_argument("--levels", default="02", help="optimisation levels, one digit each")
    parser.add_argument("--match", default="", help="a regex to find in a program's path")
    parser.add_argument("--list", action="append", default=[], help="list this tool's failures")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir(), "sprig-kernels"))
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    programs = installed_programs(options.match)
    verdicts = [measure(programs, level, options) for level in options.levels]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
