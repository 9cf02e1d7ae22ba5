"""The model viewer, which is also `softgl view`: python demos/model.py [MODEL] [-o out.png]

It draws with shaders/model.vert and shaders/model.frag; its loop is in softgl/cli/viewer.py.
"""

import sys

from softgl.cli import main

sys.exit(main(["view", *sys.argv[1:]]))
