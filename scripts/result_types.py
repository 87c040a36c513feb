"""Which instructions have a result type that follows from their operands, by the op's rule."""

import re
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "src"

FIXED_RESULTS = {
    "T_VOID": "NOTHING",
    "T_I1": "BOOL",
    "T_I32": "I32",
    "T_U32": "I32",
    "T_F32": "F32",
    "COUNT": "I32",
    "BALLOT": "BALLOT",
}
# The rules whose terms do not say how the result follows.
BY_RULE = {
    "access_chain": "ACCESS_CHAIN",
    "any_integers": "SAME",
    "array_length": "I32",
    "call": "CALL",
    "debug_info": "NOTHING",
    "extended_arithmetic": "PAIR",
    "extract": "EXTRACT",
    "image_of": "IMAGE",
    "matrix_product": "MATRIX_PRODUCT",
    "matrix_times_vector": "COLUMN",
    "outer_product": "OUTER_PRODUCT",
    "sampled_image": "SAMPLED_IMAGE",
    "shuffle": "SHUFFLE",
    "transpose": "TRANSPOSE",
    "vector_times_matrix": "ROW",
}
POINTER_TERMS = {"T_POINTS_TO", "WRITES_TO", "READS_FROM"}


@dataclass(frozen=True)
class Inference:
    """One of the ways in src/ir/result_type.c, and which of the plain ids it starts from."""

    way: str
    source: int = 0


def terms_by_rule() -> dict[str, list[set[str]]]:
    """The rules in vendor_signatures.def are left out: their ops take a result type."""
    text = (SOURCE / "verify" / "signatures.def").read_text()
    rules = {}
    for macro, row in re.findall(r"^SPR_(\w+)\((.*)\)$", text, re.MULTILINE):
        name, *terms = row.split(", ")
        terms = terms[1:] if macro == "SHARED_RULE" else terms
        rules[name] = [set(term.split(" | ")) for term in terms]
    return rules


def from_terms(result: set[str], operands: list[set[str]]) -> Inference | None:
    if len(result) == 1 and (fixed := FIXED_RESULTS.get(min(result))):
        return Inference(fixed)
    related = [
        (index, term)
        for index, term in enumerate(operands)
        if not any(word.startswith("T_OF(") for word in term)
    ]
    # A value comes before a pointer, which may be untyped.
    for index, term in sorted(related, key=lambda pair: bool(pair[1] & POINTER_TERMS)):
        if "T_SAME" in term:
            return Inference("POINTEE" if term & POINTER_TERMS else "SAME", index)
    first = operands[0] if operands else set()
    if "LIKE_INT" in first and result & {"T_INT", "T_INTS"}:
        return Inference("SAME")
    if result == {"T_BOOLS"} and "T_SAME_SHAPE" in first:
        return Inference("BOOLS")
    if "T_SCALAR" in result and "T_SAME_ELEMENT" in first:
        return Inference("COMPONENT")
    return None


def op_rows() -> dict[str, tuple[str, str]]:
    """The traits and the rule of each op that has a row."""
    text = (SOURCE / "ir" / "ops.def").read_text()
    rows = re.findall(r"^SPR_OP\((\w+), [^,]+, ([^,]+), (\w+)\)", text, re.MULTILINE)
    return {name: (traits, rule) for name, traits, rule in rows}


def inferences(id_counts: dict[str, int]) -> dict[str, Inference]:
    """A rule may have more terms than one of its ops has plain ids."""
    rules = terms_by_rule()
    found = {}
    for name, (_, rule) in op_rows().items():
        terms = rules.get(rule, [])[: 1 + id_counts.get(name, 0)]
        if rule in BY_RULE and not name.startswith("SatConvert"):
            found[name] = Inference(BY_RULE[rule])
        elif terms and (inference := from_terms(terms[0], terms[1:])):
            found[name] = inference
    return found
