import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from softgl.testing import assert_matches, compare

pictures = arrays(np.uint8, (3, 4, 4))


@given(pictures, pictures, st.integers(0, 254), st.integers(0, 12))
def test_the_figures_are_those_of_a_plain_loop(first, second, levels, pixels):
    pairs = zip(first.reshape(-1, 4).tolist(), second.reshape(-1, 4).tolist(), strict=True)
    errors = [max(abs(x - y) for x, y in zip(a, b, strict=True)) for a, b in pairs]
    exceeding = sum(error > levels for error in errors)
    result = compare(first, second, levels, pixels)
    assert (result.largest, result.exceeding) == (max(errors), exceeding)
    assert bool(result) == (exceeding <= pixels)
    assert (result.difference()[..., 0] == 255).sum() == exceeding


def test_no_tolerance_excuses_another_size():
    result = compare(np.zeros((2, 3)), np.zeros((3, 2)), levels=254, pixels=100)
    assert not result
    assert str(result) == "the size is 3x2, but 2x3 was expected"
    assert result.difference().shape == (3, 3, 4)


@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGB", "RGBA", "I;16"])
def test_a_file_matches_however_it_is_stored(mode, tmp_path):
    grey = np.arange(0, 240, 10, dtype=np.uint8).reshape(4, 6)
    stored = (
        Image.fromarray(grey * np.uint16(257))
        if mode == "I;16"
        else Image.fromarray(grey).convert(mode)
    )
    stored.save(tmp_path / "grey.png")
    assert compare(grey / 255, tmp_path / "grey.png")
    assert not compare(grey + 1, tmp_path / "grey.png")


def test_alpha_counts():
    with pytest.raises(AssertionError, match=r"4 of 4 pixels .* largest difference is 255"):
        assert_matches(np.zeros((2, 2, 4), np.uint8), np.zeros((2, 2, 3), np.uint8))


@pytest.mark.parametrize(
    ("picture", "tolerance", "message"),
    [
        (np.full((2, 2), 3.0), {}, "from 0 to 1, but this one has 3 to 3"),
        (np.full((2, 2), np.nan), {}, "nan"),
        (np.full((2, 2), 256), {}, "from 0 to 255"),
        (np.zeros((3, 8, 8)), {}, r"shaped \(3, 8, 8\)"),
        (None, {}, "not of object"),
        (np.zeros((2, 2)), {"levels": -1}, "levels"),
        (np.zeros((2, 2)), {"pixels": 0.01}, "count of pixels"),
    ],
)
def test_bad_arguments_are_named(picture, tolerance, message):
    with pytest.raises(ValueError, match=message):
        compare(picture, np.zeros((2, 2)), **tolerance)
