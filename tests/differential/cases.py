"""Drawing a numbered case on one implementation, and judging two outcomes."""

import traceback
import warnings
from typing import NamedTuple

import numpy as np

from benchmarks import backends
from tests.differential import classic, modern, transfers
from tests.differential.scene import HEIGHT, WIDTH, Scene

FAMILIES = classic, modern, classic, modern, transfers

# A value that changes in steps (a texel's edge, a test's threshold, a primitive's outline) may
# step one pixel sooner or later, since GL asks for only so much precision.
STRAY_PIXELS = 2
STRAY_SHARE = 0.01  # of the pixels that were drawn


class Outcome(NamedTuple):
    pictures: dict
    features: list
    summary: str
    error: str
    stray_pixels: int  # how many may differ
    is_blank: bool  # the tests and masks let nothing be drawn


def draw(backend, seed, skipped=(), wrap=lambda gl: gl):
    family = FAMILIES[seed % len(FAMILIES)]
    with backends.open_context(backend, WIDTH, HEIGHT) as gl, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        scene, error = Scene(wrap(gl), seed, skipped), ""
        try:
            scene.run(*family.FEATURES)
            assert not (code := gl.glGetError()), f"glGetError gives {code:#x}"
        except Exception:
            error = traceback.format_exc()
    summary = family.__name__.rpartition(".")[2]
    stray_pixels, is_blank = 0, False
    if family is not transfers and not error:
        summary += f" {scene.mode} into {'+'.join(scene.colors)}"
        pairs = ((scene.pictures[name], before) for name, before in scene.background.items())
        drawn = max((after.values != before.values).any(-1).sum() for after, before in pairs)
        stray_pixels = (
            STRAY_PIXELS + scene.stray_pixels + int((STRAY_SHARE + scene.stray_share) * drawn)
        )
        is_blank = not drawn
    return Outcome(scene.pictures, scene.features, summary, error, stray_pixels, is_blank)


def differing(ours, theirs):
    """Which pixels differ by more than the tolerance, which grows with values above 1."""
    a, b = ours.values.astype(np.float64), theirs.values.astype(np.float64)
    with np.errstate(invalid="ignore"):
        near = np.abs(a - b) <= theirs.tolerance * np.maximum(np.abs(b), 1)
    return ~(near | (a == b)).all(-1)


def disagreement(ours, theirs):
    """What sets the outcomes apart, or "" if they agree."""
    for name, outcome in (("softgl", ours), ("llvmpipe", theirs)):
        if outcome.error:
            return f"{name} raised {outcome.error.strip().splitlines()[-1][:200]}"
    for name, picture in theirs.pictures.items():
        count = differing(ours.pictures[name], picture).sum()
        if count > theirs.stray_pixels:
            return f"{name}: {count} pixels differ, and {theirs.stray_pixels} may"
    return ""
