"""Ready-made shapes: `from softgl.shapes import glutSolidTeapot`, or `softgl.shapes.torus()`."""

from softgl.kit.shapes import *
