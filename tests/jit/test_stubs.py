import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import softgl
from softgl import gl
from softgl.gl.classic import uniforms
from softgl.jit import stubs
from softgl.lang.link.results import StateUniform

_NUMBER = st.one_of(st.floats(-1e4, 1e4), st.integers(-720, 720))
_CALL = st.one_of(
    st.tuples(st.sampled_from(["glTranslatef", "glScaled"]), _NUMBER, _NUMBER, _NUMBER),
    st.tuples(st.just("glRotatef"), _NUMBER, _NUMBER, _NUMBER, _NUMBER),
    st.tuples(
        st.sampled_from(["glMultMatrixf", "glLoadMatrixd"]),
        st.lists(_NUMBER, min_size=16, max_size=16).map(np.array),
    ),
    st.tuples(st.sampled_from(["glColor3b", "glNormal3i", "glColor3us"]), *[st.integers()] * 3),
    st.just(("glLoadIdentity",)),
)


@pytest.fixture(autouse=True)
def loaded():
    stubs.load()


def python_calls(action):
    """How many Python functions `action` enters, besides itself."""
    events = []
    sys.setprofile(lambda _frame, event, _argument: events.append(event))
    action()
    sys.setprofile(None)
    return events.count("call") - 1


@given(st.lists(_CALL, max_size=5))
def test_machine_code_and_python_give_the_same_bits(calls):
    tables = []
    for native in True, False:
        with softgl.Context(1, 1) as ctx:
            for name, *arguments in calls:
                ctx.classic.arm() if native else stubs.disarm()
                getattr(gl, name)(*arguments)
            state = [StateUniform("gl_NormalMatrix", "mat3", 0)]
            reader = uniforms.state_reader(ctx, state, (16, 17))
            gathered = reader() if native else reader.func.__self__.fallback(*reader.args)
            tables.append(np.frombuffer(gathered + ctx.classic.table.floats.tobytes(), "f"))
    assert np.array_equal(*tables, equal_nan=True)


def test_the_usual_calls_run_no_python(ctx):
    corner, listed = np.zeros(3), [0, 0.5, 1]

    geometry = gl.GLGeometrySOFTGL(gl.GL_POINTS, [listed])

    def one_object():
        gl.glPushMatrix()
        gl.glRotatef(10, 0, 0, 1)
        gl.glMaterialfv(gl.GL_FRONT, gl.GL_DIFFUSE, (1, 0, 0, 1))
        gl.glDrawGeometrySOFTGL(geometry)
        for mode in gl.GL_TRIANGLES, gl.GL_LINE_LOOP:
            gl.glBegin(mode)
            gl.glColor3ub(1, 2, 3)
            gl.glVertex3f(0, 0.5, 1)
            gl.glVertex3fv(corner)
            gl.glVertex(listed)
            gl.glEnd()
        gl.glPopMatrix()

    counts = [python_calls(one_object) for _ in range(4)]
    assert counts[0] > 0
    assert counts[2:] == [0, 0]


def test_no_reference_is_leaked_or_lost(ctx):
    values, array, bad = (0.25, 0.5, 0.75), np.ones(3), [1, 1, object()]
    before = [sys.getrefcount(each) for each in (values, array, bad[2])]
    for _ in range(100):
        gl.glColor3fv(values)
        gl.glColor3fv(array)
        with pytest.raises(TypeError):
            gl.glColor3fv(bad)
    assert [sys.getrefcount(each) for each in (values, array, bad[2])] == before


def test_a_thread_reaches_only_its_own_context(ctx):
    barrier = threading.Barrier(2)

    def work(level):
        with pytest.raises(gl.GLError, match="no current context"):
            gl.glColor3f(0, 0, 0)
        with softgl.Context(1, 1):
            for _ in range(20):
                gl.glColor3f(level, 0, 0)
                barrier.wait(60)
                gl.glTranslatef(level, 0, 0)
            return gl.glGetFloatv(gl.GL_CURRENT_COLOR)[0], gl.glGetFloatv(gl.GL_MODELVIEW_MATRIX)[
                3, 0
            ]

    gl.glColor3f(7, 0, 0)
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(work, [1, 2])) == [(1, 20), (2, 40)]
    assert gl.glGetFloatv(gl.GL_CURRENT_COLOR)[0] == 7


def test_names_imported_early_switch_to_machine_code():
    program = """
import sys, softgl
from softgl.gl import glColor3f
ctx, entered = softgl.Context(1, 1), []
for _ in range(1000):
    glColor3f(1, 0, 0)
sys.setprofile(lambda frame, event, _: entered.append(event))
glColor3f(1, 0, 0)
assert entered == ["c_call", "c_return"], entered
"""
    subprocess.run([sys.executable, "-c", program], check=True)
