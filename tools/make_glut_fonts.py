"""Write softgl/dropin/glut/fonts.json from the tables in an installed freeglut 3 for X11."""

import json
from ctypes import CDLL, POINTER, Structure, c_char_p, c_float, c_int, c_ubyte
from ctypes.util import find_library
from pathlib import Path

BITMAPS = {
    "8_BY_13": "Fixed8x13",
    "9_BY_15": "Fixed9x15",
    **{f"HELVETICA_{size}": f"Helvetica{size}" for size in (10, 12, 18)},
    **{f"TIMES_ROMAN_{size}": f"TimesRoman{size}" for size in (10, 24)},
}
STROKES = {"ROMAN": "Roman", "MONO_ROMAN": "MonoRoman"}


def structure(**fields):
    return type("Table", (Structure,), {"_fields_": list(fields.items())})


def pointers(kind):
    return POINTER(POINTER(kind))


Bitmap = structure(
    name=c_char_p, count=c_int, height=c_int, glyphs=pointers(c_ubyte), origin=c_float * 2
)
Strip = structure(count=c_int, points=POINTER(c_float * 2))
Letter = structure(advance=c_float, count=c_int, strips=POINTER(Strip))
Stroke = structure(name=c_char_p, count=c_int, height=c_float, glyphs=pointers(Letter))


def bitmap(font):
    glyphs = [
        (glyph[0], bytes(glyph[1 : 1 + -(-glyph[0] // 8) * font.height]).hex())
        for glyph in font.glyphs[: font.count]
    ]
    return {"height": font.height, "origin": list(font.origin), "glyphs": glyphs}


def letter(glyph):
    strips = [
        [[round(value, 4) for value in point] for point in strip.points[: strip.count]]
        for strip in glyph.strips[: glyph.count]
    ]
    return round(glyph.advance, 4), strips


def stroke(font):
    glyphs = [letter(glyph[0]) if glyph else (0, []) for glyph in font.glyphs[: font.count]]
    return {"height": round(font.height, 4), "glyphs": glyphs}


def main():
    glut, fonts = CDLL(find_library("glut")), {}
    for name, symbol in BITMAPS.items():
        fonts[f"GLUT_BITMAP_{name}"] = bitmap(Bitmap.in_dll(glut, f"fgFont{symbol}"))
    for name, symbol in STROKES.items():
        fonts[f"GLUT_STROKE_{name}"] = stroke(Stroke.in_dll(glut, f"fgStroke{symbol}"))
    path = Path(__file__).parents[1] / "softgl/dropin/glut/fonts.json"
    path.write_text(json.dumps(fonts, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
