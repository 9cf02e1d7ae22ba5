import multiprocessing
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import softgl
from softgl import gl
from tests.hashed_scenes import hashes, stored
from tests.raster import scenes


def test_contexts_in_several_threads_draw_at_once():
    with ThreadPoolExecutor(3) as executor:
        assert list(executor.map(lambda _: hashes(), range(6))) == [stored()] * 6


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_starts_threads_of_its_own():
    expected = hashes()
    with multiprocessing.get_context("fork").Pool(1, softgl.set_threads, (2,)) as pool:
        assert pool.apply_async(hashes).get(60) == expected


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
