import numpy as np
import pytest

from softgl.jit import abi
from softgl.jit.fetch import fetch_routine
from softgl.units.formats import Kind, array, packed
from softgl.units.pixels import unpack
from tests.units.helpers import address, rows, same_bits


@pytest.mark.parametrize(
    "format",
    [
        *(array(order, 32, Kind.FLOAT) for order in ("r", "rg", "rgb", "rgba")),
        array("rgb", 64, Kind.FLOAT),
        array("rgb", 16, Kind.FLOAT),
        array("bgra", 8, Kind.UNORM),
        array("rgb", 8, Kind.SNORM),
        array("rg", 32, Kind.UNORM),
        array("rg", 32, Kind.USCALED),
        array("rgb", 16, Kind.SINT),
        packed("rgba", (10, 10, 10, 2), Kind.SSCALED),
    ],
)
def test_fetch_decodes_each_lanes_element_or_the_last(format):
    rng, stride, count = np.random.default_rng(0), format.size + 3, 101
    memory = rng.integers(0, 256, 50 * stride + abi.SLACK_BYTES, np.uint8)
    stream = np.array([(address(memory), stride, 49)], abi.STREAM)
    elements, results = rows(1, np.uint32), rows(4)
    elements[0, :count] = [*rng.integers(0, 50, count - 3), 50, 2**31, 2**32 - 1]
    fetch_routine(format).callable(abi.FETCH)(*map(address, (stream, elements, results)), count)
    chosen = memory[: 50 * stride].reshape(50, stride)[elements[0, :count].clip(0, 49)]
    assert same_bits(results[:, :count].T, unpack(chosen[:, : format.size], format))
