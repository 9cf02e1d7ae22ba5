import gc
import inspect
import io
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import softgl
from softgl import gl
from tests.gl.helpers import GREEN, RED, colors, corners, feed, rectangle, refused, use_program


def clear(*color):
    gl.glClearColor(*color)
    gl.glClear(gl.GL_COLOR_BUFFER_BIT)


def test_importing_softgl_loads_nothing_heavy():
    code = "import softgl, sys; print({'numpy', 'numba', 'llvmlite', 'glfw'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_star_import_gives_only_gl_names():
    assert {"glClear", "GL_TRIANGLES", "GLError", "compileProgram"} <= set(gl.__all__)
    assert not {"np", "gl", "entry_point", "glsl"} & set(gl.__all__)


def test_entry_points_have_gls_signatures():
    assert list(inspect.signature(gl.glViewport).parameters) == ["x", "y", "width", "height"]
    with pytest.raises(TypeError, match="glViewport"):
        gl.glViewport(0, 0)


@pytest.mark.parametrize(
    ("name", "arguments"), [("glClear", [0]), ("glUniform1f", [0, 0]), ("glBindVertexArray", [0])]
)
def test_each_thread_has_its_own_current_context(ctx, name, arguments):
    with ThreadPoolExecutor(1) as pool, pytest.raises(gl.GLError, match=f"{name}: .*no current"):
        pool.submit(getattr(gl, name), *arguments).result()


def test_names_may_come_in_ctypes_and_numpy_boxes(ctx):
    array, buffer, size = gl.GLuint(), np.zeros(1, np.uint32), gl.GLint()
    gl.glGenVertexArrays(1, array)
    gl.glGenBuffers(1, buffer)
    gl.glBindVertexArray(array)
    gl.glBindBuffer(gl.GL_ARRAY_BUFFER, buffer)
    gl.glBufferData(gl.GL_ARRAY_BUFFER, 2 * gl.sizeof(gl.GLfloat), None, gl.GL_STATIC_DRAW)
    gl.glGetBufferParameteriv(gl.GLenum(gl.GL_ARRAY_BUFFER), gl.GL_BUFFER_SIZE, size)
    assert (gl.glGetIntegerv(gl.GL_VERTEX_ARRAY_BINDING), size.value) == (array.value, 8)
    gl.glDeleteVertexArrays(1, array)
    assert not gl.glIsVertexArray(array)


def test_a_float_for_an_integer_is_a_type_error_that_names_the_call(ctx):
    use_program()
    feed(0, corners())
    with pytest.raises(TypeError, match=r"glDrawArrays: .*integer"):
        gl.glDrawArrays(gl.GL_TRIANGLES, 0, 9 / 3)


def test_threads_draw_into_their_own_contexts_at_once():
    def paint(level):
        with softgl.Context(16, 16) as ctx:
            use_program()
            for step in range(level + 1):
                rectangle((step, 0, 0, 255))
            return colors(ctx)

    levels = [100, 150, 200, 250]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(paint, levels)) == [{(level, 0, 0, 255)} for level in levels]


def test_a_with_block_closes_and_restores(ctx):
    with softgl.Context(4, 4) as inner:
        assert softgl.current_context() is inner
    assert inner.closed
    assert softgl.current_context() is ctx
    inner.close()
    with pytest.raises(gl.GLError, match="closed"):
        inner.pixels()


def test_a_context_that_nothing_refers_to_is_freed_at_once(ctx):
    gc.disable()
    try:
        dropped = weakref.ref(softgl.Context(4, 4))
        use_program()
        rectangle(RED)
        ctx.make_current()
        assert dropped() is None
    finally:
        gc.enable()


@pytest.mark.parametrize("arguments", [(0, 4), (4, -1), (16385, 4), (4, 4, 8), (4, 4, -1)])
def test_a_bad_size_is_refused_and_the_current_context_stays(ctx, arguments):
    with pytest.raises(gl.GLError):
        softgl.Context(*arguments)
    assert softgl.current_context() is ctx


def test_pixels_and_depth_are_fresh_and_top_row_first(make_context):
    ctx = make_context(6, 4)
    use_program()
    gl.glEnable(gl.GL_DEPTH_TEST)
    gl.glClear(gl.GL_DEPTH_BUFFER_BIT)
    rectangle(RED, bottom=0, z=-0.5)
    ctx.pixels()[:] = 9
    pixels, depth = ctx.pixels(), ctx.depth()
    assert (pixels.shape, pixels.flags.c_contiguous, depth.dtype) == ((4, 6, 4), True, np.float32)
    assert pixels[:, 0, 0].tolist() == [255, 255, 0, 0]
    assert depth[:, 0].tolist() == [0.25, 0.25, 1, 1]


def test_pictures_are_opaque_unless_asked(ctx, tmp_path):
    clear(1, 0, 0, 0)
    ctx.save(tmp_path / "opaque.PNG")
    ctx.save(tmp_path / "clear.png", alpha=True)
    files = tmp_path / "opaque.PNG", io.BytesIO(ctx._repr_png_()), tmp_path / "clear.png"
    found = [Image.open(file).convert("RGBA").getpixel((0, 0)) for file in files]
    assert found == [RED, RED, (255, 0, 0, 0)]


def test_a_save_that_fails_keeps_the_old_file(ctx, tmp_path):
    (path := tmp_path / "old.jpg").write_bytes(b"old")
    with pytest.raises(OSError, match="JPEG"):
        ctx.save(path, alpha=True)
    assert path.read_bytes() == b"old"


def test_resizing_takes_a_whole_viewport_along(ctx):
    use_program()
    rectangle(RED)
    gl.glScissor(1, 2, 3, 4)
    ctx.resize(100, 70)
    rectangle(GREEN)
    assert (ctx.pixels().shape, colors(ctx)) == ((70, 100, 4), {GREEN})
    assert gl.glGetIntegerv(gl.GL_SCISSOR_BOX).tolist() == [1, 2, 3, 4]


def test_shared_contexts_share_objects_but_not_state(ctx, make_context):
    program, buffer = use_program(), feed(0, corners())
    gl.glVertexAttrib4f(1, 1, 0, 0, 1)
    gl.glDrawArrays(gl.GL_TRIANGLE_STRIP, 0, 4)
    make_context(share=ctx)
    assert gl.glIsProgram(program)
    assert gl.glGetIntegerv(gl.GL_CURRENT_PROGRAM) == 0
    gl.glBindBuffer(gl.GL_ARRAY_BUFFER, buffer)
    gl.glBufferData(gl.GL_ARRAY_BUFFER, np.tile(corners(right=0), (2, 1)), gl.GL_STATIC_DRAW)
    ctx.make_current()
    gl.glVertexAttrib4f(1, 0, 1, 0, 1)
    gl.glDrawArrays(gl.GL_TRIANGLE_STRIP, 0, 4)
    assert colors(ctx) == {RED, GREEN}
    make_context()
    with refused(gl.GL_INVALID_VALUE):
        gl.glUseProgram(program)
