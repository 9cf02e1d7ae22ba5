"""Assembly text and binaries: round trips, refusals and damage."""

import contextlib
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from softgl import isa
from softgl.isa import binary
from tests.isa.programs import random_program

EVERYTHING = """\
.fragment
.capability 2.0
.varying vec3 normal = v4.zw _
.color vec4 color = o0
.uniform vec2[2] lights[1].points = c3 {1.0, 2i, 0.0, -0.0} {inf, 0x7FC00001, 0.0, 0.1}
.sampler sampler2DShadow map = s1
.block Lights = b0 64
.member mat4 view = b0 0 0 16 1
.interpolate v5 flat centroid
.constants 5
.array a0 8
.table t0 {1.0, 0.5, -3i, 0.0}

MAD_SAT r0.xy, -|v4.zw|, c[r1.x + 3].x, {0.5, 1e-20}
LOOP
    TXD   r1, v4.xyz, r0.xy, r0.yx, s1, 2D, SHADOW, OFFSET {1, -8, 0}
    IF    r1.x
        BRK
    ELSE
        LDU   a0[r1.y].xz, 16, b0
    ENDIF
ENDLOOP
AND   o0, a0[7], t[r0.x]

# instructions: 10, temporaries: 2, constants: 5
"""
# EVERYTHING in format version 1, which every later release must still read.
VERSION_1 = bytes.fromhex(
    "8953474201000000dc010000eea2be3101000000020000000500000002000000000000000600000001000000"
    "08000000010000000000803f0000003ffdffffff000000000600000001000000020000006e6f726d616c0000"
    "010000007665633300000000030000001200000013000000ffffffff0200000002000000636f6c6f72000000"
    "010000007665633400000000010000000000000003000000040000006c69676874735b315d2e706f696e7473"
    "01000000766563320200000009000000030000000000803f0200000000000000000000800000807f0100c07f"
    "00000000cdcccc3d04000000010000006d6170000400000073616d706c65723244536861646f770000000000"
    "010000000100000005000000020000004c696768747300000000000000000000020000000000000040000000"
    "060000000100000076696577010000006d617434000000000500000000000000000000000000000010000000"
    "010000000a0000000500000010030000310e04000b00030000000100060000000000003f08e53c1e83000000"
    "3301010101f80000000f0100018404000004000000010000800000000000010085000000810000007a000000"
    "0c05000000000000010001000600000010000000820000008400000050000000020f000004e4070000000000"
    "0de4000000000000"
)


def test_text_round_trips_exactly():
    assert isa.disassemble(isa.decode(isa.encode(isa.assemble(EVERYTHING)))) == EVERYTHING


def test_a_stored_binary_still_loads():
    assert isa.disassemble(isa.decode(VERSION_1)) == EVERYTHING


@given(st.integers(0, 2**32))
def test_random_programs_round_trip(seed):
    data = isa.encode(random_program(seed))
    assert isa.encode(isa.assemble(isa.disassemble(isa.decode(data)))) == data


@given(st.integers(0, 2**32 - 1), st.sampled_from(["MOV", "FLR", "NOT", "I2F"]))
def test_every_literal_round_trips(word, opcode):
    text = isa.disassemble(isa.assemble(f".vertex\n{opcode} o0.x, {word:#x}"))
    assert isa.assemble(text).instructions[0].srcs[0].bits[0] == word


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace(" ", "\t").rstrip().encode(),
        lambda text: f"# café\n\n{text}".encode("latin-1"),
        lambda text: text.replace("MAD_SAT", "mad_sat").replace("LOOP", "loop").encode(),
    ],
)
def test_files_as_people_save_them(tmp_path, saved):
    (tmp_path / "A.SGA").write_bytes(saved(EVERYTHING))
    assert isa.load(tmp_path / "A.SGA") == isa.assemble(EVERYTHING)


def test_utf_16_is_named(tmp_path):
    (tmp_path / "a.sga").write_text(EVERYTHING, "utf-16")
    with pytest.raises(isa.ProgramError, match=r"a\.sga: .* nor UTF-8 text"):
        isa.load(tmp_path / "a.sga")


def test_an_error_shows_its_place():
    with pytest.raises(isa.ProgramError) as caught:
        isa.assemble(".vertex\n\tMULL r0, r1, r2", "a.sga")
    assert str(caught.value) == (
        "a.sga:2:2: error: there is no opcode 'MULL'; did you mean MUL?\n"
        "  \tMULL r0, r1, r2\n"
        "  \t^^^^"
    )


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("ADD r0, r1", "source 2 of ADD's 2"),
        ("MOV r0, r1, r2", "expected the end of the line"),
        ("MOV r0.yx, r1", "in the order x, y, z, w"),
        ("MOV r0.xyz, r1.xy", "has 2 components; it needs 1 or 3 or 4"),
        ("MOV r0, 1", "write 1.0 for a float, or 1i for an integer"),
        ("IADD r0, r0, 1.5", "this operand is an integer"),
        ("IADD r0, r0, 4294967296", "does not fit in 32 bits"),
        ("IADD_SAT r0, r0, r0", "no float to saturate"),
        ("MOV v0, r0", "only r, o and a are writable"),
        ("MOV o44, r0", "44 is past the 44 outputs"),
        ("MOV r0, c[r0.x]", "constants declared for indexing"),
        ("MOV r0, a0[0]", "a0 is not declared"),
        ("DDX r0, r0", "only for fragment programs"),
        ("TEX r0, r0", "a sampler and a target"),
        ("TEX r0, r0, s0, BUFFER", "read with TXF"),
        ("TEX r0, r0, s0, 2D, OFFSET {8}", "from -8 to 7"),
        ("TEX r0, r0, s0, 2D\nTEX r0, r0, s0, 3D", "two kinds of texture"),
        ("BRK", "between LOOP and ENDLOOP"),
        ("LOOP\nIF r0.x\nENDLOOP", "ENDIF must come first"),
        ("IF r0.x\nELSE\nELSE\nENDIF", "no IF to belong to"),
        ("LOOP", "has no ENDLOOP"),
        ("LOOP\n" * 101, "nested over 100 deep"),
        (".capability 1.0\nIF r0.x\nENDIF", "IF needs capability 2.0"),
        (".array a0 4096\n.array a1 1", "the limit is 4096"),
        (".uniform vec5 a = c0", "'vec5' is not a type"),
        (".varying vec2 a = o4.x", "needs 2 components"),
    ],
)
def test_bad_assembly_is_refused(code, message):
    with pytest.raises(isa.ProgramError, match=message):
        isa.assemble(f".vertex\n{code}")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a softgl binary"),
        (VERSION_1[:9], "cut short"),
        (VERSION_1[:-4], "bytes after its header"),
        (VERSION_1[:-1] + b"\xff", "checksum"),
        (binary.seal(binary.MAGIC, 2, b""), "format version 2"),
        (binary.seal(binary.MAGIC, 1, VERSION_1[16:] + bytes(4)), "mean nothing"),
    ],
)
def test_bad_binaries_are_refused(data, message):
    with pytest.raises(isa.ProgramError, match=message):
        isa.decode(data)


def mutated(rng, original, pieces):
    result = original
    for _ in range(rng.randint(1, 3)):
        at, piece = rng.randrange(len(result)), rng.choice(pieces)
        result = result[:at] + piece + result[at + rng.choice([0, len(piece), len(piece), 7]) :]
    return result


def test_damaged_text_is_refused_or_round_trips():
    rng, accepted = random.Random(5), 0
    pieces = [*EVERYTHING.split(), *"\n\0é٣-|[]{}.,0 ", "9" * 5000, "1e999", "99999", ""]
    for _ in range(1500):
        with contextlib.suppress(isa.ProgramError):
            program = isa.assemble(mutated(rng, EVERYTHING, pieces))
            accepted += 1
            assert isa.decode(isa.encode(program)) == program
    assert 50 < accepted < 1000


def test_damaged_binaries_with_good_checksums_are_refused_or_round_trip():
    rng, accepted = random.Random(5), []
    pieces = [bytes([n]) for n in (*range(12), 0x20, 0x7F, 0x80, 0x85, 0xFF)] + [b"\xff" * 4]
    for _ in range(3000):
        data = binary.seal(binary.MAGIC, 1, mutated(rng, VERSION_1[16:], pieces))
        with contextlib.suppress(isa.ProgramError):
            accepted.append((isa.decode(data), data))
    assert 50 < len(accepted) < 2000
    for program, data in accepted:
        assert isa.encode(isa.assemble(isa.disassemble(program))) == data


def test_an_error_in_a_very_long_line_shows_only_its_surroundings():
    with pytest.raises(isa.ProgramError) as caught:
        isa.assemble(f".vertex\nMOV r0,{' ' * 500}q{' ' * 500}r1")
    _, text, carets = str(caught.value).splitlines()
    assert text == f"  ...{' ' * 80}q{' ' * 79}..."
    assert carets.index("^") == text.index("q")
