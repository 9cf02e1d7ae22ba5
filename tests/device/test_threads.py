import _thread
import ctypes
import gc
import multiprocessing
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import softgl
from softgl import gl
from softgl.device import threads
from softgl.jit.stubs import records
from softgl.raster import layout
from tests.hashed_scenes import hashes, stored


def test_contexts_in_several_threads_draw_at_once():
    with ThreadPoolExecutor(3) as executor:
        assert list(executor.map(lambda _: hashes(), range(6))) == [stored()] * 6


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_starts_threads_of_its_own():
    expected = hashes()
    with multiprocessing.get_context("fork").Pool(1, softgl.set_threads, (2,)) as pool:
        assert pool.apply_async(hashes).get(60) == expected


def leave_a_pass_running():
    """Add one to each pixel of a texture 200 times, and turn to the default framebuffer."""
    gl.glBindTexture(gl.GL_TEXTURE_2D, 1)
    gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, gl.GL_RGBA8, 512, 512, 0, gl.GL_RGBA, gl.GL_FLOAT, None)
    gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, gl.glGenFramebuffers(1))
    gl.glFramebufferTexture2D(gl.GL_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, gl.GL_TEXTURE_2D, 1, 0)
    gl.glViewport(0, 0, 512, 512)
    gl.glEnable(gl.GL_BLEND)
    gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE)
    gl.glColor4ub(1, 1, 1, 1)
    for _ in range(200):
        gl.glRectf(-1, -1, 1, 1)
        gl.glTranslatef(0, 0, 0)  # which makes each a draw of its own
    gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, 0)
    gl.glClear(gl.GL_COLOR_BUFFER_BIT)
    assert threads._pool.behind


def texels():
    found = gl.glGetTexImage(gl.GL_TEXTURE_2D, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE)
    return set(np.unique(np.frombuffer(found, np.uint8)).tolist())


@pytest.fixture
def three_threads():
    softgl.set_threads(3)
    yield
    softgl.set_threads(None)


@pytest.mark.parametrize("between", [lambda: None, lambda: softgl.set_threads(2)])
def test_a_read_waits_for_the_pass_that_was_left_running(three_threads, ctx, between):
    leave_a_pass_running()
    between()
    assert texels() == {200}


def test_a_write_waits_for_it_too(three_threads, ctx):
    leave_a_pass_running()
    given = gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, np.full((512, 512, 4), 7, np.uint8)
    gl.glTexSubImage2D(gl.GL_TEXTURE_2D, 0, 0, 0, 512, 512, *given)
    gl.glFinish()
    assert texels() == {7}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_fork_waits_for_it_too(three_threads, ctx):
    leave_a_pass_running()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(texels).get(60) == {200}


def test_a_handler_that_runs_after_softgls_at_exit_sees_the_whole_picture():
    script = """if True:
        import atexit
        atexit.register(lambda: print(texels()))
        from tests.device.test_threads import *
        softgl.set_threads(3)
        softgl.Context(8, 8)
        leave_a_pass_running()"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=Path(__file__).parents[2], capture_output=True
    )
    assert (done.stdout.strip(), done.stderr) == (b"{200}", b"")


def test_drawing_goes_on_if_the_system_refuses_threads(monkeypatch, three_threads):
    def refuse(_thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    assert hashes() == stored()


def test_a_context_may_be_dropped_while_its_pass_runs(three_threads):
    with softgl.Context(8, 8):
        leave_a_pass_running()
    gc.collect()
    assert hashes() == stored()


@pytest.mark.parametrize("count", [1, 3])
def test_ctrl_c_stops_a_long_pass_that_has_no_loop(count):
    softgl.set_threads(count)
    with softgl.Context(2048, 2048) as ctx:
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFunc(gl.GL_SRC_ALPHA, gl.GL_ONE)
        gl.glEnableClientState(gl.GL_VERTEX_ARRAY)
        gl.glVertexPointer(2, gl.GL_FLOAT, 0, np.float32([[-1, -1], [3, -1], [-1, 3]]))
        gl.glDrawArraysInstanced(gl.GL_TRIANGLES, 0, 3, 10_000_000)  # hours of work
        threading.Timer(0.2, _thread.interrupt_main).start()
        with pytest.raises(KeyboardInterrupt):
            ctx.flush()
    assert hashes() == stored()
    softgl.set_threads(None)


def test_the_stubs_and_the_kernels_agree_on_a_draw():
    assert ctypes.sizeof(layout.Draw) == records.DRAW_BYTES
    assert layout.Draw.scissor.offset == records.Draw.dials.offset
    for name in dict(records.Draw._fields_).keys() - {"rest_of_binding", "dials", "zeros"}:
        assert getattr(layout.Draw, name).offset == getattr(records.Draw, name).offset
