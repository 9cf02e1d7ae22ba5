"""Installs softgl in a worker process: `softgl.install()` puts this folder on PYTHONPATH."""

import os
import sys
from importlib import import_module
from importlib.machinery import PathFinder

_HERE = os.path.dirname(__file__)  # noqa: PTH120 (pathlib is slow to import)
sys.path[:] = [folder for folder in sys.path if folder != _HERE]

# Another Python that the program starts may lack softgl's dependencies.
if os.environ.get("SOFTGL_INSTALLED_IN") == sys.prefix:
    sys.path.insert(0, _HERE.rsplit(os.sep, 3)[0])
    try:
        import softgl
    finally:
        del sys.path[0]
    softgl.install()

if PathFinder.find_spec("sitecustomize"):  # the environment's own, which this file hides
    del sys.modules["sitecustomize"]
    import_module("sitecustomize")
