"""A program as AMD's R600 would take it: five-wide bundles, in clauses. It is for reading only.

Operations keep softgl's registers, and each goes into the first bundle that its dependencies and
the slot, literal and read-port rules allow. What R600 has no instruction for keeps softgl's name.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from softgl.isa import XYZW, Dst, File, Instruction, Program, Src, Stage, float_bits, interface
from softgl.isa.opcodes import OPCODES, Kind
from softgl.isa.structure import positions

_CLAUSE_WORDS, _CLAUSE_FETCHES, _LITERALS, _READ_PORTS, _T_CONSTANTS = 128, 8, 4, 3, 2
_FREE = {0: "0", float_bits(0.5): "0.5", float_bits(1): "1.0", 1: "1", interface.TRUE: "-1"}

# One component's operations. a, b and c are the sources, and p is the result before.
_RECIPES = {
    "SUB": "ADD a -b", "MUL": "MUL_IEEE", "MAD": "MULADD_IEEE", "RCP": "RECIP_IEEE",
    "DIV": "RECIP_IEEE b; MUL_IEEE a p", "SQRT": "SQRT_IEEE", "RSQ": "RECIPSQRT_IEEE",
    "FLR": "FLOOR", "ROUND": "RNDNE", "FRC": "FRACT", "CMP": "CNDGE a c b",
    "LRP": "MULADD_IEEE -a c c; MULADD_IEEE a b p", "EX2": "EXP_IEEE", "LG2": "LOG_IEEE",
    "POW": "LOG_IEEE a; MUL b p; EXP_IEEE p", "SLT": "SETGT b a", "SGE": "SETGE", "SEQ": "SETE",
    "SNE": "SETNE", "IADD": "ADD_INT", "ISUB": "SUB_INT", "IMUL": "MULLO_INT", "IMIN": "MIN_INT",
    "IMAX": "MAX_INT", "UMIN": "MIN_UINT", "UMAX": "MAX_UINT", "AND": "AND_INT", "OR": "OR_INT",
    "XOR": "XOR_INT", "NOT": "NOT_INT", "SHL": "LSHL_INT", "ISHR": "ASHR_INT", "USHR": "LSHR_INT",
    "FLT": "SETGT_DX10 b a", "FGE": "SETGE_DX10", "FEQ": "SETE_DX10", "FNE": "SETNE_DX10",
    "ILT": "SETGT_INT b a", "IGE": "SETGE_INT", "ULT": "SETGT_UINT b a", "UGE": "SETGE_UINT",
    "IEQ": "SETE_INT", "INE": "SETNE_INT", "SEL": "CNDE_INT a c b", "F2I": "FLT_TO_INT",
    "F2U": "FLT_TO_UINT", "I2F": "INT_TO_FLT", "U2F": "UINT_TO_FLT",
    "TEX": "SAMPLE", "TXB": "SAMPLE_LB", "TXL": "SAMPLE_L", "TXD": "SAMPLE_G", "TXF": "LD",
    "TXQ": "GET_TEXTURE_RESINFO", "DDX": "GET_GRADIENTS_H", "DDY": "GET_GRADIENTS_V",
    "LDU": "VFETCH", "IF": "JUMP", "ENDIF": "POP", "LOOP": "LOOP_START_DX10", "ENDLOOP": "LOOP_END",
    "BRK": "LOOP_BREAK", "CONT": "LOOP_CONTINUE",
}  # fmt: skip
_T_ONLY = (
    "RECIP", "SQRT", "EXP", "LOG", "SIN", "COS", "MULLO", "FLT_TO", "INT_TO", "UINT_TO",
    "IDIV", "UDIV", "IMOD", "UMOD",
)  # fmt: skip


class Scalar(NamedTuple):
    """A channel of a register, such as R3, KC0[1] or an indexed array; or with none, a literal."""

    register: str
    channel: int  # or the literal's bits
    negate: bool = False
    absolute: bool = False
    indexer: tuple[str, int] | None = None

    @property
    def cell(self) -> tuple[str, int]:
        """What a dependency is on. Any element of an array may be any other."""
        return (self.register.partition("[")[0], 0) if self.register[:1] == "A" else self[:2]


class Operation(NamedTuple):
    name: str
    result: Scalar | None
    sources: tuple[Scalar, ...]
    clamp: bool = False

    @property
    def reads(self) -> list[tuple[str, int]]:
        indices = [s.indexer for s in (*self.sources, self.result) if s and s.indexer]
        return [source.cell for source in self.sources] + indices


Bundle = dict[str, Operation]  # by slot


def _literals(bundle: Bundle) -> set[int]:
    return {s.channel for op in bundle.values() for s in op.sources if not s.register} - set(_FREE)


def _words(bundle: Bundle) -> int:
    return len(bundle) + (len(_literals(bundle)) + 1) // 2


def _fits(bundle: Bundle) -> bool:
    read = {cell for op in bundle.values() for cell in op.reads if cell[0][:1] == "R"}
    ports = max(sum(channel == c for _, channel in read) for c in XYZW)
    fixed = [s for s in bundle["t"].sources if s.register[:1] in "K"] if "t" in bundle else []
    return (
        len(_literals(bundle)) <= _LITERALS and ports <= _READ_PORTS and len(fixed) <= _T_CONSTANTS
    )


def schedule(groups: list[list[Bundle]]) -> list[Bundle]:
    """Each group is the ways in which some operations can go into one bundle."""
    bundles: list[Bundle] = []
    written: dict[tuple[str, int], int] = {}
    read: dict[tuple[str, int], int] = {}
    for ways in groups:
        reads = [cell for op in ways[0].values() for cell in op.reads]
        writes = [op.result.cell for op in ways[0].values() if op.result]
        # A bundle reads before it writes, so the one that last reads a register can reuse it.
        after = [written.get(cell, -1) + 1 for cell in reads + writes]
        at = max([0, *after, *(read.get(cell, 0) for cell in writes)])
        while at < len(bundles):
            free = (way for way in ways if way.keys().isdisjoint(bundles[at]))
            if way := next((way for way in free if _fits(bundles[at] | way)), None):
                bundles[at] |= way
                break
            at += 1
        else:
            bundles.append(dict(ways[0]))
        written |= dict.fromkeys(writes, at)
        read |= {cell: max(at, read.get(cell, 0)) for cell in reads}
    return bundles


class _Listing:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.registers: dict[object, str] = {}
        self.clauses: list[tuple[str, int, str, list[str]]] = []  # kind, words, note and lines
        self.number = self.bundles = self.operations = self._scratches = 0
        self._groups: list[list[Bundle]] = []
        self._fetched: set[tuple[str, int]] = set()
        for n in range(interface.FRAGMENT_INPUTS):
            if program.usage.inputs >> 4 * n & 15:
                self._register((File.INPUT, n))
        for instruction in program.instructions:
            self._add(instruction)
        self._close_alu()
        self._export()

    def _register(self, key: object) -> str:
        return self.registers.setdefault(key, f"R{len(self.registers)}")

    def _scalar(self, operand: Src | Dst, channel: int) -> Scalar:
        relative, place = operand.relative, str(operand.register)
        index = relative and (self._register((File.TEMP, relative.register)), relative.component)
        if index:
            place = f"{index[0]}.{'xyzw'[index[1]]}+{place}"
        banks = {File.CONSTANT: "KC0", File.TABLE: "KC1", File.ARRAY: f"A{operand.array}"}
        bank = banks.get(operand.file)
        name = f"{bank}[{place}]" if bank else self._register(operand[:2])
        return Scalar(name, channel, indexer=index)

    def _source(self, source: Src, position: int) -> Scalar:
        if source.file == File.IMMEDIATE:
            return Scalar("", source.bits[position])
        scalar = self._scalar(source, source.swizzle[position])
        return scalar._replace(negate=source.negate, absolute=source.absolute)

    def _operate(
        self, name: str, result: Scalar | None, *sources: Scalar, clamp: bool = False
    ) -> None:
        operation = Operation(name, result, sources, clamp)
        own = "xyzw"[result.channel] + "t" if result else "xyzw"
        self._groups.append(
            [{slot: operation} for slot in ("t" if name.startswith(_T_ONLY) else own)]
        )

    def _add(self, instruction: Instruction) -> None:
        name, row = instruction.opcode, OPCODES[instruction.opcode]
        sources = [
            {p: self._source(source, p) for p in positions(instruction, n)}
            for n, source in enumerate(instruction.srcs)
        ]
        if row.kind in (Kind.EACH, Kind.VECTOR) and instruction.dst:
            self._compute(name, instruction.dst, sources)
        elif row.kind is Kind.KILL:
            for value in dict.fromkeys(
                sources[0].values() if sources else [Scalar("", float_bits(-1))]
            ):
                self._operate("KILLGT", None, Scalar("", 0), value)
        elif row.kind is Kind.CONTROL:
            if name == "IF":
                self._operate("PRED_SETNE_INT", None, sources[0][0], Scalar("", 0))
            self._close_alu("ALU_PUSH_BEFORE" if name == "IF" else "ALU")
            self.clauses.append((_RECIPES.get(name, name), 0, "", []))
        else:
            self._fetch(instruction, sources)

    def _compute(self, name: str, dst: Dst, sources: list[dict[int, Scalar]]) -> None:
        results = {c: self._scalar(dst, c) for c in dst.components}
        # An instruction reads all its sources first, so its parts must not overwrite one another's.
        clash = any(
            scalar.cell == result.cell and (position != c or name == "XPD")
            for source in sources
            for position, scalar in source.items()
            for c, result in results.items()
        )
        self._scratches += 1  # two take turns, so that neighbours need not wait for each other
        spare = {c: Scalar(f"T{self._scratches % 2}", c) for c in results}
        targets = spare if clash and len(results) > 1 and name[:2] != "DP" else results
        if name[:2] == "DP":
            pairs = [tuple(source.get(c, Scalar("", 0)) for source in sources) for c in XYZW]
            dot = {
                "xyzw"[c]: Operation("DOT4_IEEE", results.get(c), pairs[c], dst.saturate)
                for c in XYZW
            }
            self._groups.append([dot])
            return
        for c, target in targets.items():
            recipe, operands = _RECIPES.get(name, name), [source.get(c) for source in sources]
            if name == "XPD":
                (a, b), i, j = sources, (c + 1) % 3, (c + 2) % 3
                recipe = "MUL_IEEE c d; MULADD_IEEE a b -p" if c < 3 else "MOV a"
                operands = [a[i], b[j], a[j], b[i]] if c < 3 else [Scalar("", 0)]
            known = {letter: each for letter, each in zip("abcd", operands, strict=False) if each}
            for left, step in enumerate(steps := recipe.split("; "), 1 - len(steps)):
                operation, *letters = step.split()
                given = [known[x[-1]] for x in letters or known]
                negated = (x[0] == "-" for x in letters or known)
                given = [
                    s._replace(negate=s.negate ^ n) for s, n in zip(given, negated, strict=True)
                ]
                known["p"] = spare[c] if left else target
                self._operate(operation, known["p"], *given, clamp=dst.saturate and not left)
        for c in results if targets is spare else ():
            self._operate("MOV", results[c], spare[c])

    def _fetch(self, instruction: Instruction, sources: list[dict[int, Scalar]]) -> None:
        self._close_alu()
        dst, texture = instruction.dst, instruction.texture
        results = [self._scalar(dst, c) for c in dst.components] if dst else []
        kind = "VTX" if instruction.opcode == "LDU" else "TEX"
        kind = kind if instruction.opcode in _RECIPES else "MEM"
        read = [scalar for source in sources for scalar in source.values()]
        last, _, _, lines = self.clauses[-1] if self.clauses else ("", 0, "", [])
        waits = any(each.cell in self._fetched or each.indexer in self._fetched for each in read)
        if last != kind or len(lines) == _CLAUSE_FETCHES or waits:
            lines, self._fetched = [], set()
        else:
            self.clauses.pop()
        parts = [_vector([*source.values()]) for source in sources]
        if dst:
            mask = "".join("xyzw"[c] if c in dst.components else "_" for c in XYZW)
            parts.insert(0, f"{results[0].register}.{mask}")
        if texture:
            parts += f"t{texture.slot}", f"s{texture.slot}"
        name = _RECIPES.get(instruction.opcode, instruction.opcode)
        lines.append(f"{self.number:4}    {name} {', '.join(parts)}")
        self.clauses.append((kind, 2 * len(lines), "", lines))
        self._fetched.update(result.cell for result in results)
        self.number += 1

    def _close_alu(self, last_kind: str = "ALU") -> None:
        clauses: list[list[Bundle]] = []
        for bundle in schedule(self._groups):
            if not clauses or sum(map(_words, [*clauses[-1], bundle])) > _CLAUSE_WORDS:
                clauses.append([])
            clauses[-1].append(bundle)
        for clause in clauses:
            names = (s.register for b in clause for op in b.values() for s in op.sources)
            slots = [int(n[4:-1]) for n in names if n[:4] == "KC0[" and n[4:-1].isdigit()]
            cache = f" KCACHE0(CB0:{min(slots) & -16}-{max(slots) | 15})" if slots else ""
            kind = last_kind if clause is clauses[-1] else "ALU"
            self.clauses.append((kind, sum(map(_words, clause)), cache, [*self._lines(clause)]))
        self._groups = []

    def _lines(self, clause: list[Bundle]) -> Iterator[str]:
        forwarded: dict[tuple[str, int], str] = {}
        for at, bundle in enumerate(clause):
            label = str(self.number)
            for slot in sorted(bundle, key="xyzwt".index):
                name, result, sources, clamp = bundle[slot]
                kept = (
                    _text(result, {}) if result and _is_needed(result, clause[at + 1 :]) else "____"
                )
                operands = ", ".join([kept, *(_text(source, forwarded) for source in sources)])
                yield f"{label:>4} {slot}: {name:<14} {operands}{' CLAMP' * clamp}"
                label = ""
            forwarded = {
                op.result[:2]: f"PS{self.number}" if slot == "t" else f"PV{self.number}.{slot}"
                for slot, op in bundle.items()
                if op.result and op.result.register[0] != "A"
            }
            self.number, self.bundles = self.number + 1, self.bundles + 1
            self.operations += len(bundle)

    def _export(self) -> None:
        program = self.program
        exports: dict[str, list[str]] = {}
        for n in range(interface.VERTEX_OUTPUTS):
            if mask := program.usage.outputs >> 4 * n & 15:
                first = interface.FIRST_VARYING * (n >= interface.FIRST_VARYING)
                kind = "PIX" if program.stage == Stage.FRAGMENT else "PARAM" if first else "POS"
                swizzle = "".join(c if mask >> bit & 1 else "_" for bit, c in enumerate("xyzw"))
                source = f"{self._register((File.OUTPUT, n))}.{swizzle}"
                exports.setdefault(kind, []).append(
                    f"{kind}{n - first * (kind == 'PARAM')}, {source}"
                )
        for *others, last in exports.values():
            self.clauses += [(f"EXP: {each}", 0, "", []) for each in others]
            self.clauses.append((f"EXP_DONE: {last}", 0, "", []))


def _is_needed(result: Scalar, later: list[Bundle]) -> bool:
    """Whether a result must be written: not if only the next bundle reads it, as PV or PS."""
    for distance, bundle in enumerate(later):
        for op in bundle.values():
            indexes = any(s and s.indexer == result.cell for s in (*op.sources, op.result))
            if indexes or (distance and result.cell in op.reads):
                return True
        if result.register[0] != "A" and any(op.result == result for op in bundle.values()):
            return False
    return True


def _text(scalar: Scalar, forwarded: dict[tuple[str, int], str]) -> str:
    if scalar.register:
        text = forwarded.get(scalar[:2]) or f"{scalar.register}.{'xyzw'[scalar.channel]}"
    else:
        value = np.uint32(scalar.channel).view(np.float32)
        text = _FREE.get(scalar.channel) or f"(0x{scalar.channel:08X} {value:g}f)"
    return "-" * scalar.negate + (f"|{text}|" if scalar.absolute else text)


def _vector(scalars: list[Scalar]) -> str:
    if not scalars[0].register:
        return " ".join(_text(scalar, {}) for scalar in scalars)
    first = _text(scalars[0], {})
    head, dot, tail = first.rpartition(".")
    return head + dot + "".join("xyzw"[scalar.channel] for scalar in scalars) + tail[1:]


def listing(program: Program) -> str:
    made = _Listing(program)
    lines, address = [], -(-len(made.clauses) // 32) * 32
    for number, (kind, words, note, body) in enumerate(made.clauses):
        count = words if kind.startswith("ALU") else len(body)
        lines += [
            f"{number:02} {kind}" + f": ADDR({address}) CNT({count}){note}" * bool(words),
            *body,
        ]
        address += words
    use = made.operations / max(5 * made.bundles, 1)
    summary = (
        f"; {made.operations} operations in {made.bundles} bundles: {use:.0%} of the slots; "
        f"{len(made.registers) + sum(program.arrays)} of 128 registers"
    )
    return "\n".join([*lines, "END_OF_PROGRAM", "", summary, ""])
