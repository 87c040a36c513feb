"""Hold `sprig check` and spirv-val to the verdict of each case in a file.

A case starts with `valid SETTINGS: what it shows` or `error SETTINGS: part of the message`. Settings
are an execution model (GLCompute), a version (spv1.3), an environment and flags. Its instructions
follow in Khronos's syntax, split by newlines or `;`, and are sorted into the sections of a module
whose function is %main. There are two short forms: `name:` starts a block, and
`%v = var CLASS TYPE [INITIALIZER]` declares a variable with its pointer type, %v_type.
"""

import re
import subprocess
import sys
from pathlib import Path

SECTIONS = [
    "Capability",
    "Extension",
    "ExtInstImport",
    "MemoryModel",
    "EntryPoint",
    "ExecutionMode",
    "String",
    "(Member)?Decorate|DecorationGroup",
    "Type|Constant|Spec|(Untyped)?Variable(KHR)? (?!.* Function)",
]
PRELUDE = """%void = OpTypeVoid; %action = OpTypeFunction %void; %bool = OpTypeBool
%int = OpTypeInt 32 0; %float = OpTypeFloat 32; %vec2 = OpTypeVector %float 2
%vec3 = OpTypeVector %float 3; %vec4 = OpTypeVector %float 4; %true = OpConstantTrue %bool
%zero = OpConstant %int 0; %one = OpConstant %int 1; %two = OpConstant %int 2
%half = OpConstant %float 0.5
%main = OpFunction %void None %action; entry:
"""
USUAL_MODES = {"GLCompute": "LocalSize 1 1 1", "Fragment": "OriginUpperLeft"}


def expand(text: str) -> list[str]:
    text = re.sub(r"(\w+):", r"%\1 = OpLabel;", text)
    text = re.sub(
        r"(%\w+) = var (\w+) (%\w+)",
        r"\1_type = OpTypePointer \2 \3; \1 = OpVariable \1_type \2",
        text,
    )
    return [line.strip() for line in re.split("[;\n]", text) if line.strip()]


def section_of(line: str) -> int:
    matches = (rank for rank, name in enumerate(SECTIONS) if re.search(f"Op({name})", line))
    return next(matches, len(SECTIONS))


def assemble(body: str, model: str, version: str) -> bytes:
    lines = expand(PRELUDE + body)
    if not re.match("Op(Return|Branch|Unreachable|Kill|FunctionEnd)", lines[-1]):
        lines.append("OpReturn")
    if lines[-1] != "OpFunctionEnd":
        lines.append("OpFunctionEnd")
    is_kernel = model == "Kernel"
    lines += expand(
        "OpCapability Kernel; OpCapability Addresses" * is_kernel or "OpCapability Shader"
    )
    if "OpMemoryModel" not in body:
        lines.append("OpMemoryModel " + ("Physical32 OpenCL" if is_kernel else "Logical GLSL450"))
    if "OpEntryPoint" not in body and model != "Library":
        classes = "(?!Function)" if version >= "spv1.4" else "(?:Input|Output)"
        interface = " ".join(re.findall(rf"(%\w+) = var {classes}", body))
        lines.append(f'OpEntryPoint {model} %main "main" {interface}')
        if model in USUAL_MODES:
            lines.append(f"OpExecutionMode %main {USUAL_MODES[model]}")
    text = "\n".join(sorted(lines, key=section_of)).encode()
    command = ["spirv-as", "--target-env", version, "-", "-o", "-"]
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, check=True).stdout


def complaint(command: list[str], binary: bytes) -> str:
    result = subprocess.run([*command, "-"], input=binary, capture_output=True, check=False)
    if result.returncode not in (0, 1):
        sys.exit(f"{command[0]} ended with {result.returncode}: {result.stderr!r}")
    return result.stderr.decode(errors="replace") if result.returncode else ""


def judge(verdict: str, settings: list[str], message: str, body: str) -> str:
    """Return what is wrong, or nothing."""
    model = next((word for word in settings if word[0].isupper()), "GLCompute")
    version = next((word for word in settings if word.startswith("spv")), "spv1.3")
    flags = [word for word in settings if word.startswith("--") or word.isdigit()]
    for word in settings:
        flags += ["--target-env", word] * word.startswith(("vulkan", "opencl"))
    binary = assemble(body, model, version)
    ours = complaint(["sprig", "check", *flags], binary)
    theirs = complaint(["spirv-val", *flags], binary)
    if verdict == "valid":
        return ours + theirs
    if not theirs:
        return "spirv-val accepts it"
    return "" if message in ours else f"sprig says: {ours or 'valid'}\nspirv-val says: {theirs}"


def main() -> int:
    text = re.sub(r"(?m)^//.*", "", Path(sys.argv[1]).read_text())
    cases = re.findall(r"(?m)^(valid|error)(.*?): (.*)\n((?:  .*\n)*)", text)
    failures = 0
    for verdict, settings, message, body in cases:
        if fault := judge(verdict, settings.split(), message, body):
            print(f"{verdict}{settings}: {message}\n{fault}\n")
            failures += 1
    return int(failures > 0 or not cases)


if __name__ == "__main__":
    sys.exit(main())
