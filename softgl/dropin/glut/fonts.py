"""GLUT's bitmap and stroke fonts. A font is the name of its constant; LICENSE has their makers."""

from __future__ import annotations

import json
from ctypes import string_at
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from OpenGL.error import GLUTError

from softgl import gl
from softgl.gl.entry import current
from softgl.gl.images.pixel_store import TIGHT

Text = str | bytes


@cache
def _fonts() -> dict[str, Any]:
    return dict(json.loads(Path(__file__).with_name("fonts.json").read_bytes()))


def _font(font: object, kind: str) -> Any:
    """It has a height, and glyphs by code: an advance, and rows of bits or strips of points."""
    if not (isinstance(font, str) and font.startswith(kind) and font in _fonts()):
        raise GLUTError(f"{font!r} is not one of the {kind}_* fonts")
    return _fonts()[font]


def _codes(text: Any) -> bytes:
    """The fonts are Latin-1."""
    if isinstance(text, str):
        return text.encode("latin-1", "replace")
    return (text if isinstance(text, bytes) else string_at(text)).partition(b"\0")[0]


def _code(character: Any) -> int:
    character = getattr(character, "value", character)  # programs pass c_int(ord(c))
    return ord(character) if isinstance(character, str | bytes) else int(character)


def _glyph(font: Any, code: int) -> Any:
    return font["glyphs"][code] if 0 < code < len(font["glyphs"]) else (0, "")


def _longest_line(font: Any, text: Text) -> float:
    lines = _codes(text).split(b"\n")
    return float(max(sum(_glyph(font, code)[0] for code in line) for line in lines))


def _draw_bitmaps(font: Any, codes: bytes | list[int], breaks_lines: bool) -> None:
    store, height, x = current.context.pixel_store, font["height"], 0
    left, bottom = font["origin"]
    unpacking, store.unpack = store.unpack, TIGHT
    try:
        for code in codes:
            width, rows = _glyph(font, code)
            if breaks_lines and code == ord("\n"):
                gl.glBitmap(0, 0, 0, 0, -x, -height, None)
                x = 0
            elif rows:
                gl.glBitmap(width, height, left, bottom, width, 0, bytes.fromhex(rows))
                x += width
    finally:
        store.unpack = unpacking


def _draw_strokes(font: Any, codes: bytes | list[int], breaks_lines: bool) -> None:
    x = 0.0
    for code in codes:
        advance, strips = _glyph(font, code)
        if breaks_lines and code == ord("\n"):
            gl.glTranslatef(-x, -font["height"], 0)
            x = 0.0
            continue
        for strip in strips:
            gl.glBegin(gl.GL_LINE_STRIP)
            for point in strip:
                gl.glVertex2f(*point)
            gl.glEnd()
        gl.glTranslatef(advance, 0, 0)
        x += advance


def ink(name: str, text: str) -> NDArray[np.bool_]:
    """The pixels that a line of bitmap text covers, top row first."""
    font = _font(name, "GLUT_BITMAP")
    cells = [np.zeros((font["height"], 0), np.uint8)]
    for width, rows in (_glyph(font, code) for code in _codes(text)):
        bits = np.frombuffer(bytes.fromhex(rows), np.uint8).reshape(font["height"], -(-width // 8))
        cells.append(np.unpackbits(bits, axis=1)[::-1, :width])
    return np.hstack(cells).astype(bool)


def glutBitmapCharacter(font: str, character: Any) -> None:
    _draw_bitmaps(_font(font, "GLUT_BITMAP"), [_code(character)], False)


def glutBitmapString(font: str, string: Text) -> None:
    _draw_bitmaps(_font(font, "GLUT_BITMAP"), _codes(string), True)


def glutBitmapWidth(font: str, character: Any) -> int:
    return int(_glyph(_font(font, "GLUT_BITMAP"), _code(character))[0])


def glutBitmapLength(font: str, string: Text) -> int:
    return int(_longest_line(_font(font, "GLUT_BITMAP"), string))


def glutBitmapHeight(font: str) -> int:
    return int(_font(font, "GLUT_BITMAP")["height"])


def glutStrokeCharacter(font: str, character: Any) -> None:
    _draw_strokes(_font(font, "GLUT_STROKE"), [_code(character)], False)


def glutStrokeString(font: str, string: Text) -> None:
    _draw_strokes(_font(font, "GLUT_STROKE"), _codes(string), True)


def glutStrokeWidth(font: str, character: Any) -> int:
    return int(_glyph(_font(font, "GLUT_STROKE"), _code(character))[0] + 0.5)


def glutStrokeLength(font: str, string: Text) -> int:
    return int(_longest_line(_font(font, "GLUT_STROKE"), string) + 0.5)


def glutStrokeHeight(font: str) -> float:
    return float(_font(font, "GLUT_STROKE")["height"])
