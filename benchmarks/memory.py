"""Print resident memory over many contexts, frames and shaders; once caches are full it is level.

Each job runs in a process of its own. The shaders are compiled into a temporary disk cache.
"""

from __future__ import annotations

import argparse
import multiprocessing
import os
import tempfile
from collections.abc import Iterator

import numpy as np
import psutil

import softgl
from softgl import gl

VERTEX = "#version 330\nin vec2 p; out vec2 uv; void main() { gl_Position = vec4(uv = p, 0, 1); }"
FRAGMENT = """#version 330
uniform sampler2D image; in vec2 uv; out vec4 color;
void main() { color = texture(image, uv) + %d.0 / 65536.0; }"""
TRIANGLE = np.float32([[-1, -1], [1, -1], [0, 1]])
TEXELS = np.full((16, 16, 4), 128, np.uint8)
READINGS = 5


def use_program(number: int) -> int:
    shaders = (
        gl.compileShader(VERTEX, gl.GL_VERTEX_SHADER),
        gl.compileShader(FRAGMENT % number, gl.GL_FRAGMENT_SHADER),
    )
    gl.glUseProgram(program := gl.compileProgram(*shaders))
    for shader in shaders:
        gl.glDeleteShader(shader)
    return program


def draw_frame(context: softgl.Context) -> None:
    """With a texture and a buffer that last only as long as the frame."""
    gl.glClear(gl.GL_COLOR_BUFFER_BIT | gl.GL_DEPTH_BUFFER_BIT)
    gl.glBindTexture(gl.GL_TEXTURE_2D, texture := gl.glGenTextures(1))
    gl.glTexImage2D(
        gl.GL_TEXTURE_2D, 0, gl.GL_RGBA8, 16, 16, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, TEXELS
    )
    gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR)
    gl.glBindBuffer(gl.GL_ARRAY_BUFFER, buffer := gl.glGenBuffers(1))
    gl.glBufferData(gl.GL_ARRAY_BUFFER, TRIANGLE, gl.GL_STREAM_DRAW)
    gl.glEnableVertexAttribArray(0)
    gl.glVertexAttribPointer(0, 2, gl.GL_FLOAT, False, 0, None)
    gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3)
    gl.glDeleteTextures(1, [texture])
    gl.glDeleteBuffers(1, [buffer])
    assert context.pixels()[context.height // 2, context.width // 2, 0] >= 128


def contexts(count: int) -> Iterator[None]:
    for _ in range(count):
        with softgl.Context(256, 256) as context:
            use_program(0)
            draw_frame(context)
        yield


def frames(count: int) -> Iterator[None]:
    with softgl.Context(32, 32) as context:
        use_program(0)
        for _ in range(count):
            draw_frame(context)
            yield


def shaders(count: int) -> Iterator[None]:
    with softgl.Context(32, 32) as context, tempfile.TemporaryDirectory() as folder:
        for number in range(count):
            program = use_program(number)
            draw_frame(context)
            gl.glDeleteProgram(program)
            os.environ["SOFTGL_CACHE_DIR"] = folder  # now that the kernels are loaded
            yield


JOBS = {"contexts": (contexts, 1000), "frames": (frames, 100_000), "shaders": (shaders, 3000)}


def measure(name: str) -> None:
    job, count = JOBS[name]
    readings = [
        f"{psutil.Process().memory_info().rss / 2**20:7.1f}"
        for done, _ in enumerate(job(count), 1)
        if done % (count // READINGS) == 0
    ]
    print(f"{count:7} {name:8}", *readings, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=JOBS)
    only = parser.parse_args().only
    print(f"MiB resident after each 1/{READINGS} of the job", flush=True)
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        pool.map(measure, [only] if only else JOBS, chunksize=1)


if __name__ == "__main__":
    main()
