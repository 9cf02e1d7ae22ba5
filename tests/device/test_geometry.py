"""Geometry programs in the ISA: the compiled routine emits what the interpreter does."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from softgl import device, isa
from softgl.isa.interpreter import Interpreter, Resources

# Each lane emits v1.x vertices, and cuts its strip after those whose bit is set in v45.x.
PROGRAM = """.geometry 2 2 9
LOOP
    UGE r1.x, r0.x, v1.x
    IF r1.x
        BRK
    ENDIF
    MOV o0.x, r0.x
    MOV o5.y, v0.x
    EMIT
    USHR r1.x, v45.x, r0.x
    AND r1.x, r1.x, 1
    IF r1.x
        CUT
    ENDIF
    IADD r0.x, r0.x, 1
ENDLOOP
"""


@given(st.integers(1, 600), st.integers(0, 99))
def test_the_routine_agrees_with_the_interpreter(count, seed):
    program, rng = isa.assemble(PROGRAM), np.random.default_rng(seed)
    corners = np.zeros((count, 2, 1, 4), np.uint32)
    corners[:, :, 0, 0] = rng.integers(0, [12, 512], (count, 2))
    resources = device.TextureTable(), device.UniformBlocks(), b""
    batches = device.shade_primitives(
        isa.assemble(".vertex"), program, *resources, corners, np.arange(count)
    )
    lines = np.concatenate(list(batches))

    inputs = np.zeros((46, 4, -(-count // 4) * 4), np.uint32)
    inputs[[0, 1, 45], 0, :count] = np.arange(count), *corners[:, :, 0, 0].T
    interpreter = Interpreter(program, inputs, Resources(np.zeros((1, 4), np.uint32), {}, {}))
    interpreter.run()
    expected = [
        [vertices[n - 1][1][:24].tolist(), words[:24].tolist()]
        for _, vertices in sorted(interpreter.emitted.items())
        for n, (in_strip, words) in enumerate(vertices)
        if in_strip
    ]
    assert lines.reshape(-1, 2, 24).tolist() == expected


def test_it_survives_text_and_binary():
    program = isa.assemble(PROGRAM)
    for copy in isa.assemble(isa.disassemble(program)), isa.decode(isa.encode(program)):
        assert (copy, copy.geometry) == (program, (2, 2, 9))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (".vertex\nEMIT", "only for geometry"),
        (".geometry 5 1 1", "4 or 6"),
        (".geometry 1 4 1", "2 or 3"),
        (".geometry 1 1 257", "the limit is 256"),
        (".geometry 1 1 1\nMOV o0, v45", "past the 45 inputs"),
    ],
)
def test_the_verifier_refuses(text, message):
    with pytest.raises(isa.ProgramError, match=message):
        isa.assemble(text)
