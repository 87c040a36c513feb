"""The rows of src/ir/ops.def."""

from pathlib import Path
from typing import NamedTuple

TABLE = Path(__file__).resolve().parent.parent / "src" / "ir" / "ops.def"


class Row(NamedTuple):
    format: str
    traits: str
    rule: str
    result: str


def rows() -> dict[str, Row]:
    lines = [line for line in TABLE.read_text().splitlines() if line.startswith("SPR_OP(")]
    cells = [line[len("SPR_OP(") : line.rindex(")")].split(", ") for line in lines]
    return {name: Row(*columns) for name, *columns in cells}
