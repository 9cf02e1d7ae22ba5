"""The kernels' machine code: from the cache, or else compiled by child processes, side by side.

Compiling elsewhere keeps numba, its memory and its settings out of the user's process.
"""

from __future__ import annotations

import functools
import marshal
import os
import sys
from pathlib import Path

from softgl.jit import cache
from softgl.jit.native import Routine
from softgl.jit.target import target
from softgl.lanes import U64

# The modules of softgl.raster.kernels that become one object file each, and their entry points.
UNITS = {
    "geometry": ("chunk_task", "capture"),
    "setup": ("set_up_task",),
    "shading": ("shade_task",),
    "tiles": ("tile_task",),
    "schedule": ("run_pass", "serve", "dismiss"),
}
_SOURCES = "raster/**/*.py", "jit/abi.py", "jit/target.py", "isa/interface.py"


class Kernels:
    """The entry points: `addresses` of all, and functions for those that Python calls."""

    def __init__(self, objects: list[bytes]) -> None:
        self._units = dict(zip(UNITS, map(Routine, objects, UNITS.values()), strict=True))
        self.addresses = {
            n: at for unit in self._units.values() for n, at in unit.addresses.items()
        }
        self.run_pass = self._units["schedule"].callable((U64,) * 5, "run_pass")
        self.serve = self._units["schedule"].callable((U64,) * 2, "serve")
        self.dismiss = self._units["schedule"].callable((U64,), "dismiss")
        self.capture = self._units["geometry"].callable((U64,) * 7, "capture")


def _compile_elsewhere(unit: str, folder: str) -> None:
    import subprocess

    environment = {
        name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")
    }
    # numba only translates; the optimiser runs once, over each whole unit.
    environment.update(
        NUMBA_OPT="0", PYTHONPATH=os.pathsep.join([str(Path(__file__).parents[2]), *sys.path])
    )
    command = [sys.executable, "-m", "softgl.raster.compiler", unit]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False)
    if done.returncode:
        reason = done.stderr.decode(errors="replace")
        raise RuntimeError(f"softgl could not compile its rasterizer:\n{reason}")


def _compile() -> bytes:
    import tempfile
    from concurrent.futures import ThreadPoolExecutor

    if sys.stderr and sys.stderr.isatty():
        print("softgl: compiling the rasterizer for this CPU (once; about 10 s)", file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as executor:
        list(executor.map(_compile_elsewhere, UNITS, [folder] * len(UNITS)))
        return marshal.dumps([Path(folder, unit).read_bytes() for unit in UNITS])


@functools.cache
def kernels() -> Kernels:
    key = target(), cache.source_digest(*_SOURCES), sys.version_info[:2]
    return Kernels(marshal.loads(cache.fetch("kernels", key, _compile)))
