"""Rows of lanes for native routines, and the formats that the tests run over."""

import numpy as np

from softgl.jit import abi
from softgl.units import formats
from softgl.units.formats import Kind, array, packed
from softgl.units.pixels import pack

HALF = array("rgba", 16, Kind.FLOAT)
SRGB = array("rgba", 8, Kind.SRGB)
RGB10A2 = packed("rgba", (10, 10, 10, 2), Kind.UNORM)


def rows(count, dtype=np.float32):
    return np.zeros((count, abi.ROW_WORDS), dtype)


def address(array):
    return array.ctypes.data


def random_texels(rng, shape, format):
    """Bytes whose channels are finite and of modest size."""
    if format.kind in (Kind.FLOAT, Kind.SHARED_EXPONENT):
        return pack(rng.uniform(0, 1, (*shape, 4)), format)
    return rng.integers(0, 256, (*shape, format.size), np.uint8)


def same_bits(a, b):
    """Equal words, where any NaN equals any other."""
    both_nan = np.isnan(a.view(np.float32)) & np.isnan(b.view(np.float32))
    return bool(((a.view(np.uint32) == b.view(np.uint32)) | both_nan).all())


STORAGE = {
    "rgba8": formats.RGBA8,
    "rgbx8": formats.RGBX8,
    "r8": array("r", 8, Kind.UNORM),
    "rg8": array("rg", 8, Kind.UNORM),
    "srgb": SRGB,
    "rgba8_snorm": array("rgba", 8, Kind.SNORM),
    "rgba16": array("rgba", 16, Kind.UNORM),
    "rgb10a2": RGB10A2,
    "r16f": array("r", 16, Kind.FLOAT),
    "rgba16f": HALF,
    "rg32f": array("rg", 32, Kind.FLOAT),
    "rgba32f": formats.RGBA32F,
    "r11g11b10f": formats.R11G11B10F,
}
