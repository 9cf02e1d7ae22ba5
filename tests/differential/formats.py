"""Format names for the cases to choose from, with what a case must know of each."""

import re

import numpy as np


def _sized(endings):
    return [base + ending for base in ("R", "RG", "RGB", "RGBA") for ending in endings.split()]


NORMALIZED = [*_sized("8 16"), "RGB10_A2", "RGB565", "RGBA4", "RGB5_A1", "SRGB8_ALPHA8"]
FLOATS = [*_sized("16F 32F"), "R11F_G11F_B10F"]
SIGNED = _sized("8_SNORM 16_SNORM")
INTEGERS = [*_sized("8I 16I 32I 8UI 16UI 32UI"), "RGB10_A2UI"]
LEGACY = ["ALPHA8", "LUMINANCE8", "LUMINANCE8_ALPHA8", "INTENSITY8", "LUMINANCE16", "ALPHA16"]
UNRENDERABLE = ["SRGB8", "RGB9_E5", "SLUMINANCE8", "SLUMINANCE8_ALPHA8"]
RGTC = [
    f"COMPRESSED_{sign}{base}" for sign in ("", "SIGNED_") for base in ("RED_RGTC1", "RG_RGTC2")
]
DEPTHS = [
    "DEPTH_COMPONENT16",
    "DEPTH_COMPONENT24",
    "DEPTH_COMPONENT32F",
    "DEPTH24_STENCIL8",
    "DEPTH32F_STENCIL8",
]

_STEPS = {
    "RGB10_A2": (1 / 1023, 1 / 1023, 1 / 1023, 1 / 3),
    "RGB565": 1 / 31,
    "RGBA4": 1 / 15,
    "RGB5_A1": (1 / 31, 1 / 31, 1 / 31, 0),
    "R11F_G11F_B10F": 1 / 32,
    "RGB9_E5": 1 / 256,
}


def prefix(name):
    """GLSL's prefix for the format's vectors and samplers."""
    return "u" if name.endswith("UI") else "i" if re.search(r"\dI$", name) else ""


def step(name):
    """The distance between neighbouring values, for values up to 1."""
    if name in _STEPS:
        return np.array(_STEPS[name])
    if name in RGTC:
        return np.array(2 / 127)
    bits = int(re.search(r"\d+", name)[0])
    if name.endswith("F"):
        bits = {16: 10, 32: 23}[bits]
    return np.array(0 if prefix(name) else 1 / (2 ** (bits - ("SNORM" in name)) - 1))


def client_layout(name):
    """The format, type and numpy type in which the cases upload and read an internal format."""
    if name in DEPTHS:
        return "DEPTH_COMPONENT", "FLOAT", np.float32
    return {
        "": ("RGBA", "FLOAT", np.float32),
        "i": ("RGBA_INTEGER", "INT", np.int32),
        "u": ("RGBA_INTEGER", "UNSIGNED_INT", np.uint32),
    }[prefix(name)]
