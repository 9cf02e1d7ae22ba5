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

# The object files, which compile side by side, and for each entry point its module in `kernels`.
UNITS = {
    "geometry": {"chunk_task": "geometry", "vertex_task": "geometry"},
    "tiles": {
        "tile_task": "tiles",
        "run_job": "schedule",
        "run_tasks": "schedule",
        "finish": "schedule",
        "look_up": "watch",
        "serve": "schedule",
        "dismiss": "schedule",
    },
}
OUTPUT_MARK = b"softgl object file\n"  # a start-up hook may print before the compiler does
_SOURCES = "raster/**/*.py", "jit/abi.py", "jit/target.py", "jit/compiler.py", "isa/interface.py"


class Kernels:
    """The tasks' addresses, and the entry points that Python calls."""

    def __init__(self, objects: list[bytes]) -> None:
        geometry, tiles = map(Routine, objects, map(tuple, UNITS.values()))
        self._geometry = geometry  # the callables keep the other
        self.chunk_task, self.vertex_task = geometry.address, geometry.addresses["vertex_task"]
        self.tile_task, self.look_up = tiles.address, tiles.addresses["look_up"]
        # These let go of the GIL themselves, and raise what a signal handler has raised.
        self.run_job = tiles.callable((U64,) * 5, "run_job", keeps_gil=True)
        self.run_tasks = tiles.callable((U64,) * 4, "run_tasks", keeps_gil=True)
        self.finish = tiles.callable((U64,), "finish", keeps_gil=True)
        self.serve = tiles.callable((U64,) * 2, "serve")
        self.dismiss = tiles.callable((U64,), "dismiss")


def _compile_elsewhere(unit: str) -> bytes:
    import subprocess

    environment = {
        name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")
    }
    # numba only translates; the optimiser runs once, over each whole unit.
    environment.update(
        NUMBA_OPT="0", PYTHONPATH=os.pathsep.join([str(Path(__file__).parents[2]), *sys.path])
    )
    command = [sys.executable, "-P", "-m", "softgl.raster.compiler", unit]
    done = subprocess.run(command, env=environment, capture_output=True, check=False)
    if done.returncode:
        reason = done.stderr.decode(errors="replace")
        raise RuntimeError(f"softgl could not compile its rasterizer:\n{reason}")
    return done.stdout.rpartition(OUTPUT_MARK)[2]


def _compile() -> bytes:
    from concurrent.futures import ThreadPoolExecutor

    if sys.stderr and sys.stderr.isatty():
        print(
            "softgl: compiling the rasterizer for this CPU (once; a few seconds)", file=sys.stderr
        )
    with ThreadPoolExecutor() as executor:
        return marshal.dumps(list(executor.map(_compile_elsewhere, UNITS)))


@functools.cache
def kernels() -> Kernels:
    key = target(), cache.source_digest(*_SOURCES), sys.version_info[:2]
    return Kernels(marshal.loads(cache.fetch("kernels", key, _compile)))
