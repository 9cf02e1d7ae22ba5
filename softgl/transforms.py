"""The usual 4 x 4 matrices, and those of a calibrated camera."""

from softgl.kit.transforms import *  # noqa: F403
