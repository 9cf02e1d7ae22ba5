import array
import ctypes

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from pyglm import glm

from softgl.gl import GLError
from softgl.gl.arrays import as_bytes, as_text, as_values, deliver, writable_bytes

NUMBERS = [1.0, 2.0, 3.0, 4.0]
FLOATS = np.array(NUMBERS, np.float32)
C_FLOATS = (ctypes.c_float * 4)(*NUMBERS)
MATRIX = glm.mat2(*NUMBERS)


@pytest.mark.parametrize(
    "data",
    [
        NUMBERS,
        ((1, 2), (3, 4)),
        FLOATS,
        FLOATS.astype(">f8"),
        np.array([[1, 3], [2, 4]]).T,
        np.array([4, 0, 3, 0, 2, 0, 1], np.float32)[::-2],
        FLOATS.view([("x", "f4"), ("y", "f4")]),
        FLOATS.tobytes(),
        bytearray(FLOATS.tobytes()),
        memoryview(FLOATS),
        array.array("h", [1, 2, 3, 4]),
        C_FLOATS,
        (ctypes.c_double * 4)(*NUMBERS),
        (ctypes.c_ubyte * 16)(*FLOATS.tobytes()),
        ctypes.cast(C_FLOATS, ctypes.c_void_p),
        ctypes.byref(C_FLOATS),
        glm.vec4(*NUMBERS),
        MATRIX,
        glm.dmat2(*NUMBERS),
        glm.value_ptr(MATRIX),
        glm.array(glm.vec2(1, 2), glm.vec2(3, 4)),
        [glm.vec2(1, 2), glm.vec2(3, 4)],
    ],
    ids=lambda data: type(data).__name__,
)
def test_every_kind_of_array_gives_the_same_values(data):
    assert as_values(data, np.float32, 4).tolist() == NUMBERS


@given(
    hnp.arrays(hnp.unsigned_integer_dtypes(endianness="="), (3, 4, 2)), st.permutations([0, 1, 2])
)
def test_bytes_are_in_row_order_whatever_the_layout(values, axes):
    turned = values.transpose(axes)[::-1]
    assert as_bytes(turned).tobytes() == turned.tobytes()


def test_a_short_array_is_refused():
    with pytest.raises(GLError, match="reads 5 values, but the array holds 4"):
        as_values(NUMBERS, np.float32, 5)
    with pytest.raises(GLError, match="reads 17 bytes, but the array holds 16"):
        as_bytes(FLOATS, 17)


def test_an_offset_is_not_read_as_an_address():
    with pytest.raises(GLError, match="not an address"):
        as_bytes(ctypes.c_void_p(24), 4)


@pytest.mark.parametrize("data", [NUMBERS, "text", None, np.array([object()])])
def test_what_has_no_bytes_is_a_type_error(data):
    with pytest.raises(TypeError):
        as_bytes(data)


def test_integers_wrap_as_in_c():
    assert as_values([-1], np.uint32).tolist() == [0xFFFFFFFF]


def test_answers_fill_what_is_given():
    number, grid = ctypes.c_int(), np.zeros((2, 2)).T
    deliver(7, np.int32, ctypes.byref(number))
    deliver([1, 2, 3], np.int32, grid)
    assert (number.value, grid.tolist()) == (7, [[1, 2], [3, 0]])


@pytest.mark.parametrize("out", [bytes(8), bytearray(7), np.zeros(16, np.uint8)[::2]])
def test_memory_that_cannot_be_filled_is_refused(out):
    with pytest.raises(GLError):
        writable_bytes(out, 8)


@pytest.mark.parametrize(
    "text", ["naïve", "naïve".encode(), ctypes.create_string_buffer("naïve".encode(), 20)]
)
def test_text(text):
    assert (as_text(text), as_text(text, 2)) == ("naïve", "na")
