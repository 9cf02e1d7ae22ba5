"""`softgl info` and `softgl warm`: the device and its cache of compiled code."""

from __future__ import annotations

import sys
from argparse import Namespace

import softgl
from softgl.kit.scripts import Commands

_LIMITS = {
    "texture size": "GL_MAX_TEXTURE_SIZE",
    "framebuffer size": "GL_MAX_RENDERBUFFER_SIZE",
    "samples": "GL_MAX_SAMPLES",
    "draw buffers": "GL_MAX_DRAW_BUFFERS",
    "texture units": "GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS",
    "attributes": "GL_MAX_VERTEX_ATTRIBS",
}


def register(commands: Commands) -> None:
    info = commands.add_parser("info", help="report the device")
    info.add_argument("--extensions", action="store_true", help="list GL's extensions instead")
    info.set_defaults(run=_info)
    commands.add_parser("warm", help="fill the cache of compiled code").set_defaults(run=_warm)


def _info(args: Namespace) -> None:
    from importlib.metadata import version

    from softgl import gl
    from softgl.device.threads import thread_count
    from softgl.jit.target import target

    with softgl.Context(1, 1):
        if args.extensions:
            print(*sorted(gl.glGetString(gl.GL_EXTENSIONS).decode().split()), sep="\n")
            return
        limits = (f"{name} {gl.glGetIntegerv(getattr(gl, enum))}" for name, enum in _LIMITS.items())
        libraries = (f"{name} {version(name)}" for name in ("numpy", "numba", "llvmlite"))
        rows = {
            "Renderer": gl.glGetString(gl.GL_RENDERER).decode(),
            "OpenGL": gl.glGetString(gl.GL_VERSION).decode(),
            "GLSL": gl.glGetString(gl.GL_SHADING_LANGUAGE_VERSION).decode(),
            "CPU": target().cpu,
            "Threads": thread_count(),
            "Limits": ", ".join(limits),
            "Cache": _cache(),
            "Python": f"{sys.version.split()[0]} with {', '.join(libraries)}",
        }
    for name, value in rows.items():
        print(f"{name + ':':10}{value}")


def _warm(args: Namespace) -> None:
    import tempfile

    from softgl.jit import cache

    # Drawing shrugs off a cache that cannot be written, but here writing it is the whole point.
    cache.folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=cache.folder()).close()
    softgl.warm()
    print(f"The cache is warm: {_cache()}")


def _cache() -> str:
    from softgl.jit import cache

    sizes = [size for path in cache.folder().glob("*") if (size := path.stat().st_size)]
    return f"{cache.folder()} ({len(sizes)} entries, {sum(sizes) / 1e6:.1f} MB)"
