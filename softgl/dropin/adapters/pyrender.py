"""pyrender, which draws through PyOpenGL: off screen it needs no window, and so no pyglet."""

from __future__ import annotations

import sys
from importlib import import_module
from typing import Any

from softgl.dropin import hooks


def postpone_viewer(viewer: Any) -> None:
    """Importing pyglet's windows takes longer than a first picture."""
    if hasattr(sys.modules["pyrender"], "OffscreenRenderer"):  # the package has finished loading
        hooks.run_original(viewer)
    else:
        viewer.Viewer = None


def load_viewer_on_demand(pyrender: Any) -> None:
    def load(name: str) -> Any:
        if name not in ("Viewer", "viewer"):
            raise AttributeError(f"module 'pyrender' has no attribute {name!r}")
        pyrender.Viewer = import_module("pyrender.viewer").Viewer
        return getattr(pyrender, name)

    if vars(pyrender).get("Viewer", True) is None:
        del pyrender.Viewer, pyrender.viewer, sys.modules["pyrender.viewer"]
        pyrender.__getattr__ = load


def windowless_platform(module: Any) -> None:
    """With no PYOPENGL_PLATFORM, pyrender would open a hidden window just for its context."""
    module.PygletPlatform = import_module("pyrender.platforms.egl").EGLPlatform
