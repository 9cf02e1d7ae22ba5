"""Labels over a picture."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence

import numpy as np

from softgl import gl
from softgl.kit import font
from softgl.kit.pictures import Pixels
from softgl.kit.textures import plain_unpacking

_LARGEST_SIZE = 1024
_SWITCHES = (
    "ALPHA_TEST", "COLOR_LOGIC_OP", "COLOR_SUM", "DEPTH_TEST", "FOG", "FRAGMENT_PROGRAM_ARB",
    "FRAMEBUFFER_SRGB", "RASTERIZER_DISCARD", "SAMPLE_ALPHA_TO_COVERAGE", "SAMPLE_ALPHA_TO_ONE",
    "SAMPLE_COVERAGE", "SCISSOR_TEST", "STENCIL_TEST",
)  # fmt: skip
_TEXTURE_TARGETS = "1D", "2D", "3D", "CUBE_MAP", "RECTANGLE"


def text(
    string: object, x: float, y: float, size: float = 16, color: Sequence[float] = (1, 1, 1)
) -> None:
    """Draw text whose top left corner is (x, y) pixels from the viewport's top left corner.

    `size` is the font's size in pixels, and `color` is RGB or RGBA from 0 to 1. GL's state is
    left as it was.
    """
    if not 0 < size <= _LARGEST_SIZE:
        raise ValueError(f"the size of text is above 0 and at most {_LARGEST_SIZE}, not {size}")
    if len(color) not in (3, 4) or not all(0 <= channel <= 1 for channel in color):
        raise ValueError(f"a color is 3 or 4 numbers from 0 to 1, not {color}")
    left, bottom, width, height = (int(edge) for edge in gl.glGetIntegerv(gl.GL_VIEWPORT))
    advance, line_height = font.cell_size(size)
    lines = unicodedata.normalize("NFC", str(string)).expandtabs(4).splitlines()
    skipped = max(0, -round(x)) // advance
    start = round(x) + skipped * advance
    room = max(0, -((start - width) // advance))
    tops = range(round(y), height, line_height)
    visible = [
        (top, shown)
        for top, line in zip(tops, lines, strict=False)
        if top + line_height > 0 and (shown := line[skipped : skipped + room])
    ]
    program = int(gl.glGetIntegerv(gl.GL_CURRENT_PROGRAM))
    gl.glPushAttrib(gl.GL_ALL_ATTRIB_BITS)
    try:
        gl.glUseProgram(0)
        _blend_only()
        with plain_unpacking():
            for top, line in visible:
                pixels = _line(line, advance, line_height, color)
                gl.glWindowPos2i(left + start, bottom + height - top - line_height)
                shape = pixels.shape[1], line_height
                gl.glDrawPixels(*shape, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels)
    finally:
        gl.glPopAttrib()
        gl.glUseProgram(program)


def _line(line: str, advance: int, height: int, color: Sequence[float]) -> Pixels:
    ink = np.hstack([font.glyph(character, advance, height) for character in line])[::-1]
    pixels = np.empty((*ink.shape, 4), np.uint8)
    pixels[..., :3] = [round(255 * channel) for channel in color[:3]]
    pixels[..., 3] = ink if len(color) == 3 else np.rint(ink * float(color[3]))
    return pixels


def _blend_only() -> None:
    """Switch off everything that acts on glDrawPixels, and blend by alpha."""
    for switch in _SWITCHES:
        gl.glDisable(getattr(gl, f"GL_{switch}"))
    for unit in range(int(gl.glGetIntegerv(gl.GL_MAX_TEXTURE_UNITS))):
        gl.glActiveTexture(gl.GL_TEXTURE0 + unit)
        for target in _TEXTURE_TARGETS:
            gl.glDisable(getattr(gl, f"GL_TEXTURE_{target}"))
    gl.glPixelZoom(1, 1)
    gl.glColorMask(True, True, True, True)
    gl.glEnable(gl.GL_BLEND)
    gl.glBlendEquation(gl.GL_FUNC_ADD)
    over = gl.GL_ONE_MINUS_SRC_ALPHA
    gl.glBlendFuncSeparate(gl.GL_SRC_ALPHA, over, gl.GL_ONE, over)
