#!/usr/bin/env python3
"""Build and run the unit tests and the lit tests, plain and under the sanitizers."""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from checks import JOBS, ROOT, CheckFailure, conclude, run, use_project_tools

BUILDS = {
    "plain": (ROOT / "build", []),
    "sanitized": (
        ROOT / "build-sanitized",
        [
            "-DCMAKE_BUILD_TYPE=None",
            "-DCMAKE_C_FLAGS=-O1 -g1",
            "-DSPRIG_SANITIZE=address,undefined",
        ],
    ),
    "threads": (ROOT / "build-threads", ["-DCMAKE_BUILD_TYPE=None", "-DSPRIG_SANITIZE=thread"]),
}
LIT_VERDICTS = {"PASS": "passed", "XFAIL": "passed", "UNSUPPORTED": "skipped"}
CTEST_VERDICTS = {"run": "passed", "disabled": "skipped"}


def run_reporting(command: list[str], report: Path) -> str:
    """Run a test runner, whose verdicts are in its report, and return that."""
    report.unlink(missing_ok=True)
    if not shutil.which(command[0]):
        raise CheckFailure(f"{command[0]} is missing: run scripts/install_tools.sh test")
    subprocess.run(command, cwd=ROOT)
    if not report.exists():
        raise CheckFailure(f"{' '.join(command)} wrote no report")
    return report.read_text()


def run_ctest(build: Path) -> Counter[str]:
    report = build / "ctest.xml"
    command = ["ctest", "--test-dir", str(build), "-j", JOBS, "--output-on-failure"]
    cases = ElementTree.fromstring(run_reporting([*command, "--output-junit", str(report)], report))
    return Counter(
        "skipped"
        if case.find("skipped[@message='SKIP_RETURN_CODE=77']") is not None
        else CTEST_VERDICTS.get(case.get("status", ""), "failed")
        for case in cases
    )


def run_lit(build: Path) -> Counter[str]:
    report = build / "lit.json"
    command = ["lit", "tests/lit", "-sv", "--no-progress-bar", f"-Dbuild={build}"]
    tests = json.loads(run_reporting([*command, "-o", str(report)], report))["tests"]
    return Counter(LIT_VERDICTS.get(test["code"], "failed") for test in tests)


def test_build(name: str) -> Counter[str]:
    build, settings = BUILDS[name]
    print(f"Building the {name} tests in {build.name}/", flush=True)
    try:
        run("cmake", "-S", ROOT, "-B", build, "-DSPRIG_TESTS=ON", *settings)
        if name == "threads":
            run("cmake", "--build", build, "--parallel", JOBS, "--target", "test_threads")
            run(build / "tests" / "test_threads")
            return Counter(passed=1)
        run("cmake", "--build", build, "--parallel", JOBS)
        return run_ctest(build) + run_lit(build)
    except CheckFailure as failure:
        print(f"FAILED: {failure}")
        return Counter(failed=1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=BUILDS, help="test just one of the builds")
    options = parser.parse_args()

    use_project_tools()
    if (ROOT / ".tools" / "pocl").exists():
        os.environ.setdefault("SPRIG_POCL", str(ROOT / ".tools" / "pocl"))
    tally: Counter[str] = Counter()
    for name in [options.only] if options.only else BUILDS:
        tally += test_build(name)
    if tally["skipped"]:
        print("Some tests lack a tool; 'scripts/install_tools.sh all' installs them all.")
    return conclude(tally)


if __name__ == "__main__":
    sys.exit(main())
