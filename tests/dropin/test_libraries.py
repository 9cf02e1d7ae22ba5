"""Programs for PyOpenGL, moderngl and pyrender, each in a process under `softgl run`."""

import sys
from importlib.util import find_spec

import pytest

from tests.dropin.running import ROOT, output, run, write

PROGRAMS = ROOT / "tests" / "dropin" / "programs"


def needs(module):
    return pytest.mark.skipif(find_spec(module) is None, reason=f"{module} is not installed")


@pytest.mark.parametrize(
    "library",
    [
        pytest.param("pyopengl", marks=needs("OpenGL")),
        pytest.param("moderngl", marks=needs("moderngl")),
        pytest.param("pyrender", marks=needs("pyrender")),
    ],
)
def test_cases(library, tmp_path):
    settings = "-c", write(tmp_path / "pytest.ini", ""), "--noconftest", "-p", "no:cacheprovider"
    cases = PROGRAMS / f"{library}_cases.py"
    done = run("-m", "pytest", *settings, cases, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    assert " passed" in output(done)
    assert "past softgl" not in done.stderr


@needs("OpenGL")
def test_pyopengl_draws_the_same_bytes_as_softgl_gl():
    output(run(PROGRAMS / "same_bytes.py", 5))


@needs("OpenGL")
@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_pyopengl_gives_reasons_and_loads_no_gl_library(tmp_path):
    script = """
        import os, re, softgl
        os.environ["PYOPENGL_PLATFORM"] = "osmesa"
        from OpenGL import EGL, GL, GLU, error, osmesa

        softgl.Context(4, 4)
        assert not GL.glDispatchCompute
        for call in (
            lambda: GL.glDispatchCompute(1, 1, 1),
            lambda: GL.glDepthFunc(GL.GL_BLEND),
            lambda: GL.glBufferData(GL.GL_ARRAY_BUFFER, 4, None, GL.GL_STATIC_DRAW),
        ):
            try:
                call()
            except error.Error as refusal:
                print(*getattr(refusal, "__notes__", [refusal]))
        assert not re.search(r"/lib(GL|EGL|OSMesa|glut|OpenGL)", open("/proc/self/maps").read())
    """
    absent, straight, by_table = output(run(write(tmp_path / "script.py", script))).splitlines()
    assert "glDispatchCompute" in absent
    assert "glDepthFunc: GL_BLEND is not a valid" in straight
    assert "glBufferData: " in by_table


@needs("OpenGL")
def test_without_error_checking_pyopengl_leaves_errors_for_glGetError(tmp_path):
    script = """
        import OpenGL, softgl
        OpenGL.ERROR_CHECKING = False
        from OpenGL import GL

        softgl.Context(4, 4)
        GL.glPopMatrix()
        first = GL.glGetError()
        GL.glGenTextures(1), GL.glMapBuffer(1, 1)
        print(first == GL.GL_STACK_UNDERFLOW, GL.glGetError() == GL.GL_INVALID_ENUM)
    """
    assert output(run(write(tmp_path / "script.py", script))) == "True True\n"


@needs("moderngl")
def test_moderngl_is_told_what_softgl_lacks(tmp_path):
    script = """
        import moderngl, softgl

        softgl.Context(4, 4)
        ctx = moderngl.create_context()
        print(ctx.screen.size)
        for call in ctx.memory_barrier, lambda: moderngl.create_context(430, standalone=True):
            try:
                call()
            except Exception as error:
                print(error)
    """
    size, call, version = output(run(write(tmp_path / "script.py", script))).splitlines()
    assert size == "(4, 4)"
    assert "glMemoryBarrier" in call
    assert "asks for OpenGL 4.3" in version
