"""The interpreter, through `run`, against answers worked out by hand."""

import pickle

import numpy as np
import pytest

from softgl import isa
from softgl.units.sampling import Filter, Sampler
from softgl.units.texture import Texture


def run(code, stage="vertex", **values):
    return isa.run(isa.assemble(f".{stage}\n" + code.replace(";", "\n")), values)


def test_swizzles_modifiers_masks_and_saturation():
    result = run("MOV o0, v0; ADD_SAT o0.yw, -|o0.wy|, {4.5, 9}", v0=[[1, 2, 3, -4]])
    assert result["o0"].tolist() == [[1, 0.5, 3, 1]]


def test_sources_are_read_before_the_destination_is_written():
    assert run("MOV o0, v0; MOV o0, o0.wzyx", v0=[[1, 2, 3, 4]])["o0"].tolist() == [[4, 3, 2, 1]]


def test_loops_break_and_continue_per_lane():
    code = """LOOP
        IADD r0.x, r0.x, 1; ILT r1.x, v0.x, r0.x; IF r1.x; BRK; ENDIF
        AND r1.x, r0.x, 1; IF r1.x; CONT; ENDIF
        IADD o0.x, o0.x, r0.x
    ENDLOOP"""
    sums = run(code, v0=np.arange(9, dtype=np.int32))["o0"][:, 0].view(np.int32)
    assert sums.tolist() == [sum(range(0, n + 1, 2)) for n in range(9)]


def test_indexing_clamps_reads_and_drops_writes():
    code = """.constants 2; .array a0 2; .table t0 5.0; .table t1 6.0
        MOV r0.x, v0.x; MOV a0[r0.x].x, 7.0
        MOV o0.x, c[r0.x].x; MOV o0.y, t[r0.x].x; MOV o0.z, a0[0].x; MOV o0.w, a0[1].x"""
    result = run(code, v0=np.int32([-1, 0, 1, 2]), c0=[[1], [2]])
    assert result["o0"].tolist() == [[1, 5, 0, 0], [1, 5, 7, 0], [2, 6, 0, 7], [2, 6, 0, 0]]


def test_derivatives_hold_inside_divergent_flow_and_after_a_kill():
    code = "KIL v5.x; IF v5.y; MUL r0.x, v4.x, 2; DDX o0.x, r0.x; DDY o0.y, r0.x; ENDIF"
    result = run(code, "fragment", v4=[1, 2, 11, 15], v5=[[0, 1], [-1, 1], [0, 0], [0, 1]])
    assert result["alive"].tolist() == [True, False, True, True]
    assert result["o0"][[0, 2, 3], :2].tolist() == [[2, 20], [0, 0], [8, 26]]


def test_textures_and_blocks():
    program = isa.assemble(".vertex\nTEX o0, v0.xy, s2, 2D\nLDU o1, 4, b1")
    texels = np.arange(8, dtype=np.float32).reshape(1, 2, 4)
    textures = {2: Texture.of_arrays([texels], Sampler(Filter.NEAREST, Filter.NEAREST))}
    blocks = {1: np.float32([1, 2, 3]).tobytes()}
    result = isa.run(program, {"v0": [[0.75, 0.5]]}, textures=textures, blocks=blocks)
    assert result["o0"].tolist() == [[4, 5, 6, 7]]
    assert result["o1"].tolist() == [[2, 3, 0, 0]]
    with pytest.raises(ValueError, match="reads s2"):
        isa.run(program, {})


def test_names_carry_types_and_starting_values():
    code = """.attribute ivec2 cell = v3; .uniform int step = c1 {10i, 0, 0, 0}
        .varying ivec2 moved = o4.zw
        IADD o4.zw, v3.xy, c1.x"""
    assert run(code, cell=[[1, 2]])["moved"].tolist() == [[11, 12]]
    assert run(code, cell=[[1, 2]], step=-1)["moved"].tolist() == [[0, 1]]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"colour": [1]}, "takes no 'colour'"),
        ({"v0": [1, 2], "v1": [1]}, "same number of rows"),
        ({"v0": np.zeros((2, 5))}, "does not fit at v0"),
        ({"v99": [1]}, "does not fit at v99"),
    ],
)
def test_bad_values_are_named(values, message):
    with pytest.raises(ValueError, match=message):
        run("MOV o0, v0", **values)


def test_no_rows_give_no_rows():
    assert run("MOV o0, v0", v0=np.zeros((0, 4)))["o0"].shape == (0, 4)


def test_usage_survives_pickling():
    text = ".fragment\nTEX r0, v4.xy, s3, 2D\nKIL r0\nMOV o9.x, c5.x\nLDU o0.xy, 0, b2"
    program = pickle.loads(pickle.dumps(isa.assemble(text)))
    usage = program.usage
    assert (usage.inputs, usage.outputs, usage.constants) == (3 << 16, 1 << 36 | 3, 6)
    assert (usage.kills, usage.writes_depth, usage.may_not_end) == (True, True, False)
    assert usage.samplers == ((3, isa.Target.TEXTURE_2D, False),)
    assert usage.blocks == (2,)
    assert program.instructions[1].span.line == 3
