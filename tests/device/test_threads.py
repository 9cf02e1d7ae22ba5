import hashlib
import multiprocessing
import os
import platform
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import softgl
from softgl import gl
from tests.raster import scenes

SHADER = """
color = 0.5 + 0.5 * sin(9.0 * value + pow(abs(dFdx(value)), vec4(0.3)));
for (int i = 0; float(i) < 5.0 * min(value.x, 1.0); i++) color.y = sqrt(color.y) * 0.9;"""


def picture_hash():
    """Opaque, blended and killed fragments, clipped and multisampled."""
    rng = np.random.default_rng(3)
    centres = rng.uniform(-1, 1, (3000, 1, 4))
    positions = centres + rng.normal(size=(3000, 3, 4)) * 0.05 + [0, 0, 0, 1]
    with softgl.Context(300, 200, samples=4) as context:
        gl.glEnable(gl.GL_DEPTH_TEST)
        gl.glBlendFunc(gl.GL_SRC_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA)
        scenes.load(positions, rng.random((9000, 4)))
        for part, ending in enumerate(("", "if (color.x < 0.3) discard;", "")):
            scenes.use_program(SHADER + ending)
            (gl.glEnable if part == 2 else gl.glDisable)(gl.GL_BLEND)
            gl.glDrawArrays(gl.GL_TRIANGLES, 3000 * part, 3000)
        assert len(np.unique(context.pixels())) > 200
        return hashlib.sha256(context.pixels().tobytes() + context.depth().tobytes()).hexdigest()


def hash_elsewhere(**environment):
    script = "from tests.device.test_threads import picture_hash; print(picture_hash())"
    command = [sys.executable, "-c", script]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def test_the_bytes_do_not_depend_on_the_thread_count():
    hashes = set()
    try:
        for count in (1, 2, 7):
            softgl.set_threads(count)
            hashes.add(picture_hash())
    finally:
        softgl.set_threads(None)
    assert len(hashes) == 1


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="an x86 CPU name")
def test_the_bytes_do_not_depend_on_the_cpu():
    assert hash_elsewhere(SOFTGL_CPU="x86-64").stdout.strip() == picture_hash()


@pytest.mark.parametrize("name", ["SOFTGL_THREADS", "SOFTGL_CPU"])
def test_a_bad_setting_is_named(name):
    message = hash_elsewhere(**{name: "plenty"}).stderr.splitlines()[-1]
    assert name in message
    assert "plenty" in message


def test_contexts_in_several_threads_draw_at_once():
    with ThreadPoolExecutor(3) as executor:
        assert set(executor.map(lambda _: picture_hash(), range(6))) == {picture_hash()}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_starts_threads_of_its_own():
    expected = picture_hash()
    with multiprocessing.get_context("fork").Pool(1, softgl.set_threads, (2,)) as pool:
        assert pool.apply_async(picture_hash).get(60) == expected


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
def test_ctrl_c_stops_an_endless_shader(ctx):
    triangle = [[-1, -1, 0, 1], [3, -1, 0, 1], [-1, 3, 0, 1]]
    scenes.use_program("color = value; while (color.x > 0.0) color.y += 1.0;")
    scenes.draw(triangle)
    threading.Timer(0.3, signal.pthread_kill, (threading.get_ident(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        gl.glFinish()
    scenes.use_program()
    scenes.draw(triangle)
    assert (ctx.pixels() == 255).all()
