"""llvmpipe in a process of its own, which is where its libraries can be chosen."""

import pickle
import subprocess
import sys
from pathlib import Path

from benchmarks import backends


class Unavailable(Exception):
    pass


class Peer:
    """Runs a function while the caller goes on: `ask`, then `answer`."""

    def __init__(self):
        self._process = subprocess.Popen(
            [sys.executable, "-m", __spec__.name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=Path(__file__).parents[2],
            # With its disk cache on, Mesa dies now and then of a bus error as it compiles.
            env=backends.peer_environment() | {"MESA_SHADER_CACHE_DISABLE": "true"},
        )
        try:
            self.name = self.answer()
        except EOFError:
            self.name = "the process that looked for it died"
        if not self.name.startswith("llvmpipe"):
            self.close()
            raise Unavailable(self.name)

    def ask(self, function, *arguments):
        pickle.dump((function, arguments), self._process.stdin)
        self._process.stdin.flush()

    def answer(self):
        return pickle.load(self._process.stdout)

    def close(self):
        self._process.communicate()


def _send(value):
    pickle.dump(value, sys.stdout.buffer)
    sys.stdout.buffer.flush()


def _serve():
    try:
        with backends.open_context("llvmpipe", 1, 1) as gl:
            _send(b", ".join(map(gl.glGetString, (gl.GL_RENDERER, gl.GL_VERSION))).decode())
    except Exception as error:  # PyOpenGL raises many kinds when a library is missing
        _send(f"{type(error).__name__}: {error}")
    while sys.stdin.buffer.peek():
        function, arguments = pickle.load(sys.stdin.buffer)
        _send(function(*arguments))


if __name__ == "__main__":
    _serve()
