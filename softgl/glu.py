"""GLU's names: `from softgl.glu import *`."""

from softgl.kit.glu import *
