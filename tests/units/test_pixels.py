"""The codec against numpy's own conversions and the specification's formulas."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from softgl.units import formats
from softgl.units.formats import Kind, array, packed
from softgl.units.pixels import convert, pack, unpack
from tests.units.helpers import SRGB, STORAGE


def as_bytes(numbers):
    return np.ascontiguousarray(numbers)[..., None].view(np.uint8)


def reds(values):
    return np.repeat(np.asarray(values)[:, None], 4, 1)


def interesting(dtype):
    limits = np.iinfo(dtype)
    random = np.random.default_rng(0).integers(limits.min, limits.max, 500, dtype, endpoint=True)
    return np.append(random, np.array([limits.min, limits.min + 1, 0, 1, limits.max], dtype))


@pytest.mark.parametrize("dtype", ["u1", "u2", "u4", "i1", "i2", "i4"])
def test_integers_read_and_write_as_each_kind(dtype):
    numbers, signed = interesting(dtype), dtype[0] == "i"
    bits, limits = 8 * numbers.itemsize, np.iinfo(dtype)
    normalized, scaled, whole = (
        array("r", bits, kinds[signed])
        for kinds in (
            (Kind.UNORM, Kind.SNORM),
            (Kind.USCALED, Kind.SSCALED),
            (Kind.UINT, Kind.SINT),
        )
    )
    assert unpack(as_bytes(numbers), whole).tolist() == [[n, 0, 0, 1] for n in numbers.tolist()]
    assert (unpack(as_bytes(numbers), scaled)[:, 0] == numbers.astype(np.float32)).all()
    fractions = unpack(as_bytes(numbers), normalized)[:, 0]
    assert np.allclose(fractions, np.maximum(numbers / limits.max, -1), 1.3e-7, 0)
    assert fractions[-1] == 1

    floats = np.float32([*np.random.default_rng(1).uniform(-1.2, 1.2, 500), 0.5, np.inf, np.nan])
    nearest = np.rint(np.nan_to_num(floats.astype(float)).clip(-signed, 1) * limits.max)
    assert (pack(reds(floats), normalized).view(dtype)[:, 0] == nearest).all()
    for other in ("u4", "i4"):
        wide, source = interesting(other), array("r", 32, Kind.SINT if other == "i4" else Kind.UINT)
        limited = wide.astype(np.int64).clip(limits.min, limits.max)
        assert (convert(as_bytes(wide), source, whole).view(dtype)[:, 0] == limited).all()


def test_a_byte_read_as_a_float_and_truncated_is_the_byte():
    numbers = np.arange(256, dtype=np.uint8)
    fractions = unpack(as_bytes(numbers), array("r", 8, Kind.UNORM))[:, 0]
    assert ((fractions * np.float32(255)).astype(int) == numbers).all()


def test_halves_agree_with_numpy():
    half = array("r", 16, Kind.FLOAT)
    every = np.arange(2**16, dtype=np.uint16).view(np.float16)
    decoded = unpack(as_bytes(every), half)[:, 0]
    assert np.array_equal(decoded, every.astype(np.float32), equal_nan=True)
    floats = np.arange(0, 2**32, 2**12 * 5, dtype=np.uint32).view(np.float32)  # with exact ties
    with np.errstate(all="ignore"):
        nearest = np.where(np.isnan(floats), 0x7E00, floats.astype(np.float16).view(np.uint16))
    assert (pack(reds(floats), half).view(np.uint16)[:, 0] == nearest).all()


def test_doubles_round_to_floats():
    doubles = np.array([[1 / 3, -1e300, 2.5]])
    expected = [[np.float32(1 / 3), -np.inf, 2.5, 1]]
    assert unpack(doubles.view(np.uint8), array("rgb", 64, Kind.FLOAT)).tolist() == expected


def test_unsigned_small_floats():
    codes = np.arange(31 << 6, dtype=np.uint32)
    words = as_bytes(codes | codes << 11 | codes >> 1 << 22)
    color = unpack(words, formats.R11G11B10F)
    assert (color[:, 1] == (codes << 4).astype(np.uint16).view(np.float16)).all()
    assert (color[:, 2] == (codes >> 1 << 5).astype(np.uint16).view(np.float16)).all()
    assert (pack(color, formats.R11G11B10F) == words).all()
    extremes = reds([-1, -np.inf, 1e9, np.inf, np.nan])
    stored = unpack(pack(extremes, formats.R11G11B10F), formats.R11G11B10F)[:, 0]
    assert np.array_equal(stored, [0, 0, 65024, np.inf, np.nan], equal_nan=True)


@given(st.lists(st.floats(-1, 70000, width=32), min_size=3, max_size=3))
def test_shared_exponent_follows_the_specification(color):
    limited = np.clip(color, 0, 65408)
    exponent = max(-16, np.frexp(limited.max())[1] - 1 if limited.any() else -16) + 16
    exponent += np.floor(limited.max() / 2.0 ** (exponent - 24) + 0.5) == 512
    step = 2.0 ** (exponent - 24)
    stored = unpack(pack([*color, 0], formats.RGB9E5), formats.RGB9E5)
    assert stored.tolist() == [*(np.floor(limited / step + 0.5) * step), 1]


def test_srgb():
    numbers = reds(np.arange(256, dtype=np.uint8))
    x, linear = numbers[:, 0] / 255, unpack(numbers, SRGB)
    exact = np.where(x <= 0.04045, x / 12.92, ((x + 0.055) / 1.055) ** 2.4)
    assert abs(linear[:, 0] - exact).max() < 4e-5 and np.allclose(linear[:, 3], x)
    assert linear[[0, 255], 0].tolist() == [0, 1]
    assert (pack(linear, SRGB) == numbers).all()
    y = np.linspace(0, 1, 20_000)
    exact = np.where(y < 0.0031308, y * 12.92, 1.055 * y ** (1 / 2.4) - 0.055)
    assert abs(pack(reds(y), SRGB)[:, 0] - exact * 255).max() < 0.511


def test_packed_fields_and_shared_channels():
    rgb565 = packed("bgr", (5, 6, 5), Kind.UNORM)
    assert pack([1, 0.5, 0, 0], rgb565).view(np.uint16) == 31 << 11 | 32 << 5
    luminance_alpha = array("la", 8, Kind.UINT)
    assert unpack(np.uint8([7, 9]), luminance_alpha).tolist() == [7, 7, 7, 9]
    assert pack([1, 2, 3, 4], luminance_alpha).tolist() == [1, 4]
    depth = packed("xr", (8, 24), Kind.UNORM)
    assert pack(reds([1, 0.5]), depth).view(np.uint32)[:, 0].tolist() == [0xFFFFFF00, 0x80000000]


def test_conversion_is_a_decode_and_an_encode():
    rng = np.random.default_rng(2)
    others = [array(order, 8, Kind.UNORM) for order in ("rgb", "bgra", "l", "a", "la")]
    choices = [*STORAGE.values(), *others, array("bgr", 32, Kind.FLOAT), formats.RGB9E5]
    for source, destination, clamp in itertools.product(choices, choices, (False, True)):
        elements = pack(rng.uniform(-0.5, 1.5, (3, 5, 4)), source)
        color = unpack(elements, source)
        expected = pack(color.clip(0, 1) + 0 if clamp else color, destination)
        assert (convert(elements, source, destination, clamp) == expected).all()
