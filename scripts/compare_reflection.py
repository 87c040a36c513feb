#!/usr/bin/env python3
"""Compare each field of `spirv-cross --reflect` with `sprig info --json`, on folders of .spv files.

A module that spirv-cross refuses is skipped. It describes only the first entry point's interface.
"""

import argparse
import json
import math
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from checks import CheckFailure, check_each, conclude, run, use_project_tools

Json = dict[str, Any]

ROLES = {
    "inputs": ["input"],
    "outputs": ["output"],
    "ubos": ["uniform buffer"],
    "ssbos": ["storage buffer"],
    "push_constants": ["push constants"],
    "textures": ["combined image sampler", "uniform texel buffer"],
    "separate_images": ["sampled image", "uniform texel buffer"],
    "separate_samplers": ["sampler"],
    "images": ["storage image", "storage texel buffer"],
    "subpass_inputs": ["input attachment"],
    "acceleration_structures": ["acceleration structure"],
    "counters": ["atomic counter"],
}
STAGES = {
    "vert": "Vertex",
    "tesc": "TessellationControl",
    "tese": "TessellationEvaluation",
    "geom": "Geometry",
    "frag": "Fragment",
    "comp": "GLCompute",
    "rgen": "RayGenerationKHR",
    "rint": "IntersectionKHR",
    "rahit": "AnyHitKHR",
    "rchit": "ClosestHitKHR",
    "rmiss": "MissKHR",
    "rcall": "CallableKHR",
}
# By kind and size: GLSL's name for the scalar, and its prefix for vectors and images.
SCALARS = {
    ("bool", 4): ("bool", "b"),
    ("float", 4): ("float", ""),
    ("float", 8): ("double", "d"),
    ("signed", 4): ("int", "i"),
    ("unsigned", 4): ("uint", "u"),
}
RENAMED = {"readonly": "read_only", "writeonly": "write_only", "index": "blend_index"}
FLAGS = ["readonly", "writeonly", "restrict", "coherent", "volatile"]
MADE_UP_NAME = re.compile(r"_m?\d+(_\d+)?|")


def scalar_names(shape: Json) -> tuple[str, str]:
    kind: str = shape["kind"]
    word = {"signed": "int", "unsigned": "uint"}.get(kind, kind)
    bits = shape["size"] * 8
    return SCALARS.get((shape["kind"], shape["size"]), (f"{word}{bits}_t", f"{word[0]}{bits}"))


def image_name(shape: Json) -> str:
    prefix = scalar_names(shape["texel"])[1]
    multisampled = "MS" if shape.get("multisampled") else ""
    if shape["dimension"] == "SubpassData":
        return f"{prefix}subpassInput{multisampled}"
    is_combined = shape["name"].startswith("sampled_image")
    is_sampler = is_combined or (shape["dimension"] == "Buffer" and shape["sampled"] == 1)
    word = "sampler" if is_sampler else "image" if shape["sampled"] == 2 else "texture"
    dimension = {"Rect": "2DRect"}.get(shape["dimension"], shape["dimension"])
    arrayed = "Array" if shape.get("arrayed") else ""
    shadow = "Shadow" if is_combined and shape["depth"] == 1 else ""
    return f"{prefix}{word}{dimension}{multisampled}{arrayed}{shadow}"


def glsl_name(shape: Json) -> str:
    if shape["kind"] == "vector":
        return f"{scalar_names(shape['element'])[1]}vec{shape['count']}"
    if shape["kind"] == "matrix":
        rows, columns = shape["element"]["count"], shape["count"]
        size = columns if rows == columns else f"{columns}x{rows}"
        return f"{scalar_names(shape['element']['element'])[1]}mat{size}"
    if "texel" in shape:
        return image_name(shape)
    if shape["kind"] == "opaque":
        return "sampler" if shape["name"].lower() == "sampler" else "accelerationStructureNV"
    return scalar_names(shape)[0]


def without_arrays(shape: Json) -> tuple[list[Json], Json]:
    arrays = []
    while shape["kind"] == "array":
        arrays.append(shape)
        shape = shape["element"]
    return arrays, shape


def declared_size(ours: Json, shape: Json) -> int:
    """spirv-cross counts the whole stride of each array, and ends a struct with its last offset."""
    if shape["kind"] == "struct":
        last = max(ours["structs"][shape["struct"]]["members"], key=lambda each: each["offset"])
        return int(last["offset"] + declared_size(ours, last["type"]))
    strided = shape["element"] if shape.get("row_major") else shape
    is_strided = shape["kind"] in ("array", "matrix")
    return int(strided["count"] * strided["stride"] if is_strided else shape["size"])


def differ(place: str, theirs: object, ours: object) -> Iterator[str]:
    if theirs != ours:
        yield f"{place}: {theirs} there, {ours} here"


def names_differ(place: str, theirs: str, ours: list[str]) -> Iterator[str]:
    if theirs not in ours and not ("" in ours and MADE_UP_NAME.fullmatch(theirs)):
        yield f"{place}.name: {theirs} there, {ours} here"


def workgroups_differ(theirs: Json, ours: Json) -> Iterator[str]:
    """spirv-cross gives 0, which is no size, for an operand of LocalSizeId that has no SpecId."""
    sizes = ours.get("workgroup_size", [0, 0, 0])
    for axis, number in enumerate(ours.get("workgroup_size_ids", [None] * 3)):
        size = theirs["workgroup_size"][axis]
        is_id = theirs["workgroup_size_is_spec_constant_id"][axis]
        mine = (sizes[axis], False) if number is None else (number, True)
        is_by_id = any(mode["name"] == "LocalSizeId" for mode in ours["modes"])
        if not (is_by_id and number is None and size == 0):
            yield from differ(f"{ours['name']}.workgroup_size[{axis}]", (size, is_id), mine)


@dataclass
class Comparison:
    theirs: Json
    ours: Json
    open_structs: set[tuple[str, int]] = field(default_factory=set)

    def struct(self, place: str, key: str, index: int) -> Iterator[str]:
        theirs, ours = self.theirs["types"][key], self.ours["structs"][index]
        if (key, index) in self.open_structs:
            return
        self.open_structs.add((key, index))
        yield from names_differ(place, theirs["name"], [re.sub("^struct$", "", ours["name"])])
        yield from differ(f"{place}.members", len(theirs["members"]), len(ours["members"]))
        for their_member, member in zip(theirs["members"], ours["members"], strict=False):
            inner = f"{place}.{their_member['name']}"
            yield from names_differ(inner, their_member["name"], [member["name"]])
            yield from self.fields(inner, their_member, member)
        self.open_structs.remove((key, index))

    def type(self, place: str, name: str, shape: Json) -> Iterator[str]:
        while shape["kind"] == "pointer":
            shape = without_arrays(shape["pointee"])[1]
        while "type" in self.theirs.get("types", {}).get(name, {}):
            name = self.theirs["types"][name]["type"]
        if shape["kind"] == "struct" and name in self.theirs.get("types", {}):
            yield from self.struct(place, name, shape["struct"])
        else:
            name = self.theirs.get("types", {}).get(name, {"name": name})["name"]
            yield from differ(f"{place}.type", name, glsl_name(shape))

    def fields(self, place: str, theirs: Json, ours: Json) -> Iterator[str]:
        """Of a variable or a member. A key that is not translated must be the same in both."""
        arrays, shape = without_arrays(ours["type"])
        counts = ours.get("dimensions", []) + [array["count"] for array in arrays]
        is_fixed = not ours.get("descriptor_count_specialized") and not any(
            array.get("specialized") for array in arrays
        )
        strided = shape["element"] if shape.get("row_major") else shape
        translated = {
            "array": counts[::-1] or None,
            "array_size_is_literal": is_fixed,
            "array_stride": arrays[0]["stride"] if arrays else shape.get("stride"),
            "matrix_stride": strided.get("stride"),
            "row_major": shape.get("row_major"),
            "physical_pointer": shape["kind"] == "pointer" or None,
            "push_constant": ours.get("role") == "push constants",
            "format": shape.get("format", "").lower(),
            "offset": ours.get("offset", ours.get("xfb_offset")),
            "set": ours.get("set", 0),
        }
        theirs = {**dict.fromkeys(["array", "row_major", "physical_pointer"]), **theirs}
        theirs["array_size_is_literal"] = all(theirs.get("array_size_is_literal", []))
        if not is_fixed:  # It gives the id of the constant, where sprig gives its value.
            del theirs["array"]
        if arrays and not theirs["physical_pointer"]:  # It may miss the pointers in an array.
            del theirs["physical_pointer"]
        if "format" in theirs:
            theirs["format"] = theirs["format"].replace("_", "")
        if "block_size" in theirs:
            translated["block_size"] = declared_size(self.ours, shape)
        if ours.get("role") in ("storage buffer", "storage image"):
            theirs = {**dict.fromkeys(FLAGS), **theirs}
        yield from self.type(place, theirs["type"], shape)
        for key in theirs.keys() - {"name", "type"}:
            mine = translated.get(key, ours.get(RENAMED.get(key, key)))
            yield from differ(f"{place}.{key}", theirs[key], mine)

    def resource(self, theirs: Json, ours: Json) -> list[str]:
        block = without_arrays(ours["type"])[1]
        names = [ours["name"], re.sub("^struct$", "", block["name"])]
        place = theirs["name"]
        return [*names_differ(place, place, names), *self.fields(place, theirs, ours)]

    def is_built_in(self, variable: Json) -> bool:
        shape = without_arrays(variable["type"])[1]
        members = self.ours["structs"][shape["struct"]]["members"] if "struct" in shape else []
        return any("built_in" in each for each in [variable, *members])

    def resources(self) -> Iterator[str]:
        left = dict(enumerate(self.ours["variables"]))
        for kind, roles in ROLES.items():
            for theirs in self.theirs.get(kind, []):
                trials = {
                    index: self.resource(theirs, ours)
                    for index, ours in left.items()
                    if ours["role"] in roles and ours.get("binding") == theirs.get("binding")
                }
                if not trials:
                    yield f"{theirs['name']}: only there"
                    continue
                best = min(trials, key=lambda index: len(trials[index]))
                del left[best]
                yield from trials[best]
        described = {role for roles in ROLES.values() for role in roles}
        for index in left.keys() & set(self.ours["entry_points"][0]["variables"]):
            if left[index]["role"] in described and not self.is_built_in(left[index]):
                yield f"{left[index]['name']}: only here"

    def entry_points(self) -> Iterator[str]:
        ours = {(entry["name"], entry["model"]): entry for entry in self.ours["entry_points"]}
        yield from differ("entry points", len(self.theirs["entryPoints"]), len(ours))
        for theirs in self.theirs["entryPoints"]:
            name = theirs["name"]
            if theirs["mode"] == "???":  # It has no names for the task and mesh stages.
                continue
            entry = ours.get((name, STAGES[theirs["mode"]]))
            if not entry:
                yield f"{name}: only there"
            elif "workgroup_size" in theirs:
                yield from workgroups_differ(theirs, entry)

    def constants(self) -> Iterator[str]:
        ours = [constant for constant in self.ours["spec_constants"] if "id" in constant]
        theirs = self.theirs.get("specialization_constants", [])
        yield from differ("constants", [c["id"] for c in theirs], [c["id"] for c in ours])
        for their_constant, constant in zip(theirs, ours, strict=False):
            place = f"constant {constant['id']}"
            yield from names_differ(place, their_constant["name"], [constant["name"]])
            yield from self.type(place, their_constant["type"], constant["type"])
            if "default_value" in their_constant:
                value, mine = their_constant["default_value"], json.loads(constant["default"])
                if constant["type"]["kind"] == "unsigned":
                    mine %= 1 << 8 * constant["type"]["size"]
                if not (isinstance(mine, float) and math.isclose(value, mine, rel_tol=1e-7)):
                    yield from differ(f"{place}.default", value, mine)


def load_description(text: str) -> Json:
    """With each deep array in full, where sprig refers to an earlier one."""
    arrays: dict[int, Json] = {}

    def resolve(item: Json) -> Json:
        if "id" in item and "kind" in item:
            arrays[item["id"]] = item
        return arrays[item["same_as"]] if "same_as" in item else item

    description: Json = json.loads(text, object_hook=resolve)
    return description


def compare(path: Path, skipped: list[Path]) -> None:
    peer = subprocess.run(["spirv-cross", path, "--reflect"], capture_output=True)
    if peer.returncode:
        skipped.append(path)
        return
    ours = load_description(run("sprig", "info", "--json", path))
    both = Comparison(json.loads(peer.stdout), ours)
    if faults := [*both.entry_points(), *both.resources(), *both.constants()]:
        raise CheckFailure("\n  ".join([str(path), *faults]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    folders = parser.parse_args().folders
    use_project_tools()
    skipped: list[Path] = []
    paths = [path.resolve() for folder in folders for path in sorted(folder.rglob("*.spv"))]
    tally = check_each(lambda path: compare(path, skipped), paths)
    tally["passed"] -= len(skipped)
    tally["skipped"] = len(skipped)
    return conclude(tally)


if __name__ == "__main__":
    sys.exit(main())
