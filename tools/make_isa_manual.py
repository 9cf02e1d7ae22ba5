"""Rewrites the opcode reference in docs/isa.md from the opcode table.

Run it as `python -m tools.make_isa_manual`. A test fails while the page is out of date.
"""

import ast
import inspect
from pathlib import Path

from softgl.isa.opcodes import OPCODES, Kind, Opcode

PAGE = Path(__file__).parents[1] / "docs" / "isa.md"
MARK = "<!-- The rest is written by tools/make_isa_manual.py from softgl/isa/opcodes.py. -->\n"
_TYPES = {"f": "float", "i": "int", "u": "uint", "b": "bool", "x": "bits"}


def _formula(row: Opcode) -> str:
    if not row.formula:
        return ""
    (function,) = ast.parse(inspect.getsource(row.formula)).body
    text = "; ".join(ast.unparse(statement) for statement in function.body[1:])
    for noise in ("return ", "lanes.", "transcendentals."):
        text = text.replace(noise, "")
    return "`{}`".format(text.replace("|", r"\|"))


def _row(row: Opcode) -> str:
    names = inspect.signature(row.formula).parameters if row.formula else "abc"
    if row.kind is Kind.ATOMIC:  # its formula's first operand is the word in memory
        names = ["buffer", "offset", *list(names)[1:]]
    operands = [
        f"{name}: {_TYPES[letter]}" for name, letter in zip(names, row.operands, strict=False)
    ]
    operands += {Kind.TEXTURE: ["sampler"], Kind.LOAD: ["block"]}.get(row.kind, [])
    meaning = row.doc + " Fragment programs only." * row.fragment_only
    cells = f"`{row.name}`", f"`{row.code:02X}`", _TYPES.get(row.result, ""), ", ".join(operands)
    return f"| {' | '.join(cells)} | {_formula(row)} | {meaning} |"


def page() -> str:
    """What the page should hold."""
    lines = [PAGE.read_text("utf-8").partition(MARK)[0] + MARK]
    for capability in sorted({row.capability for row in OPCODES.values()}):
        lines += [f"### Capability {capability}.0", ""]
        lines += ["| Opcode | Code | Result | Sources | Formula | Meaning |", "|---" * 6 + "|"]
        lines += [*(_row(row) for row in OPCODES.values() if row.capability == capability), ""]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
