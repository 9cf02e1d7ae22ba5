"""Bake DejaVu Sans Mono into the sheet of distance fields that softgl.text draws from.

    python -m tools.make_font DejaVuSansMono.ttf        (needs scipy)

FreeType's pixels change between its versions, so it runs here, once, and not on users' machines.
"""

import sys

import numpy as np
from PIL import Image, ImageDraw, ImageFont, PngImagePlugin
from scipy.ndimage import distance_transform_edt

from softgl.kit.font import BASELINE, CELL_HEIGHT, CELL_WIDTH, EM, LEVELS_PER_TEXEL, MARGIN, SHEET

RANGES = (0x20, 0x7E), (0xA1, 0x17F), (0x391, 0x3A1), (0x3A3, 0x3CE), (0x400, 0x45F)
SIGNS = (0x2013, 0x2014), (0x2018, 0x2026), (0x20AC, 0x20AC), (0x2190, 0x2193), (0xFFFD, 0xFFFD)
MATHS = (0x2212, 0x2212), (0x221A, 0x221E), (0x2248, 0x2248), (0x2260, 0x2265)
FINE = 8


def field(font: ImageFont.FreeTypeFont, character: str) -> np.ndarray:
    canvas = Image.new("L", (CELL_WIDTH * FINE, CELL_HEIGHT * FINE))
    origin = MARGIN * FINE, BASELINE * FINE
    ImageDraw.Draw(canvas).text(origin, character, 255, font, anchor="ls")
    ink = np.asarray(canvas) > 127
    if not ink.any():
        return np.zeros((CELL_HEIGHT, CELL_WIDTH), np.uint8)
    inward = np.where(ink, distance_transform_edt(ink) - 0.5, 0.5 - distance_transform_edt(~ink))
    texels = inward.reshape(CELL_HEIGHT, FINE, CELL_WIDTH, FINE).mean((1, 3)) / FINE
    return np.rint(np.clip(128 + LEVELS_PER_TEXEL * texels, 0, 255)).astype(np.uint8)


def main() -> None:
    font = ImageFont.truetype(sys.argv[1], EM * FINE, layout_engine=ImageFont.Layout.BASIC)
    characters = [chr(n) for first, last in RANGES + SIGNS + MATHS for n in range(first, last + 1)]
    notes = PngImagePlugin.PngInfo()
    notes.add_itxt("characters", "".join(characters))
    sheet = np.concatenate([field(font, character) for character in characters])
    Image.fromarray(sheet).save(SHEET, pnginfo=notes, optimize=True)


if __name__ == "__main__":
    main()
