"""One random case: the dice that decide it, and what its features tell each other.

A case is a list of features. Each rolls dice of its own, so leaving one out changes no other, and
a disagreement can be reduced to the features that cause it.
"""

import zlib
from typing import NamedTuple

import numpy as np

WIDTH, HEIGHT = 84, 72  # more than one tile each way


class Dice:
    def __init__(self, seed, name):
        self.rng = np.random.default_rng([seed, zlib.crc32(name.encode())])

    def chance(self, probability=0.5):
        return bool(self.rng.random() < probability)

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def word(self, words):
        return self.pick(*words.split())

    def integer(self, lowest, highest):
        return int(self.rng.integers(lowest, highest + 1))

    def real(self, low=0.0, high=1.0):
        return round(float(self.rng.uniform(low, high)), 3)

    def reals(self, shape, low=0.0, high=1.0):
        return self.rng.uniform(low, high, shape).astype(np.float32)


class Picture(NamedTuple):
    """Values shaped (..., channels), and how far off one may be before its pixel differs."""

    values: np.ndarray
    tolerance: float | np.ndarray


def optional(probability):
    """A feature that only some cases have."""

    def mark(feature):
        feature.probability = probability
        return feature

    return mark


class Scene:
    def __init__(self, gl, seed, skipped):
        self.gl, self.seed, self.skipped = gl, seed, skipped
        self.features = []
        self.pictures, self.background = {}, {}
        self.colors = ["RGBA8"]  # the format of each draw buffer
        self.depth = "DEPTH24_STENCIL8"
        self.framebuffer = self.samples = 0
        self.mode = "TRIANGLES"
        self.outlined = self.two_sided_stencil = self.compares = False
        self.line_width = 1.0
        self.attributes = {}
        self.stray_pixels = 0  # more pixels that may differ, where the specification says so
        self.stray_share = 0.0  # the same, as a share of those drawn
        self.roundings = 1
        self.slack = 0.0  # how much more each colour may differ

    def enum(self, name):
        return getattr(self.gl, "GL_" + name)

    def enable(self, *names):
        for name in names:
            self.gl.glEnable(self.enum(name))

    def dice(self, name):
        return Dice(self.seed, name)

    def run(self, *features):
        for feature in features:
            name, dice = feature.__name__, self.dice(feature.__name__)
            if hasattr(feature, "probability"):
                if not dice.chance(feature.probability) or name in self.skipped:
                    continue
                self.features.append(name)
            feature(self, self.gl, dice)
