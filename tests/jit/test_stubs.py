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
        st.sampled_from(["glMultMatrixf", "glLoadMatrixd", "glMultTransposeMatrixd"]),
        st.lists(_NUMBER, min_size=16, max_size=16).map(np.array),
    ),
    st.tuples(st.sampled_from(["glColor3b", "glNormal3i", "glColor3us"]), *[st.integers()] * 3),
    st.tuples(st.just("glClipPlane"), st.just(gl.GL_CLIP_PLANE1), st.tuples(*[_NUMBER] * 4)),
    st.tuples(st.just("glMatrixMode"), st.sampled_from([gl.GL_PROJECTION, gl.GL_TEXTURE])),
    st.just(("glActiveTexture", gl.GL_TEXTURE1)),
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


_STATE = {
    "NormalMatrix": "mat3",
    "NormalScale": "float",
    "ModelViewMatrixInverse": "mat4",
    "ProjectionMatrixTranspose": "mat4",
    "ModelViewProjectionMatrixInverseTranspose": "mat4",
    "FrontLightProduct[0].diffuse": "vec4",
    "BackLightModelProduct.sceneColor": "vec4",
}


@given(st.lists(_CALL, max_size=5))
def test_machine_code_and_python_give_the_same_bits(calls):
    tables = []
    for native in True, False:
        with softgl.Context(1, 1) as ctx:
            for name, *arguments in calls:
                ctx.classic.arm() if native else stubs.disarm()
                getattr(gl, name)(*arguments)
            state = [StateUniform(f"gl_{name}", kind, 0) for name, kind in _STATE.items()]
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


@pytest.mark.parametrize("seed", range(24))
def test_evaluated_vertices_have_the_same_bits_either_way(seed):
    sizes = {"COLOR_4": 4, "NORMAL": 3, "TEXTURE_COORD_2": 2, "VERTEX_3": 3, "VERTEX_4": 4}
    blocks = []
    for native in True, False:
        rng = np.random.default_rng(seed)
        with softgl.Context(1, 1) as ctx, pytest.MonkeyPatch.context() as patch:
            if not native:
                stubs.disarm()
                patch.setattr(stubs, "arm", lambda registers: None)
            given = []
            for axes in 1, 2, 2, 1:
                gl.glEnable(gl.GL_AUTO_NORMAL) if seed % 2 else gl.glDisable(gl.GL_AUTO_NORMAL)
                for name, size in sizes.items():
                    target = getattr(gl, f"GL_MAP{axes}_{name}")
                    points = rng.normal(size=(*rng.choice([1, 2, 4, 30], axes), size))
                    getattr(gl, f"glMap{axes}d")(target, *(0.25, 2, 1.5, -1)[: 2 * axes], points)
                    is_on = name == "VERTEX_3" or rng.random() < 0.5
                    gl.glEnable(target) if is_on else gl.glDisable(target)
                gl.glColor3f(0.5, 0.25, 1)
                gl.glBegin(gl.GL_POINTS)
                for place in rng.uniform(0, 2, (5, axes)):
                    getattr(gl, f"glEvalCoord{axes}f")(*place.tolist())
                    getattr(gl, f"glEvalCoord{axes}dv")(place)
                    getattr(gl, f"glEvalPoint{axes}")(*[1] * axes)
                    gl.glVertex2f(0, 0)
                given.append(ctx.classic.immediate.open_block().tobytes())
                gl.glEnd()
            blocks.append(given)
    assert all(blocks[0])
    assert blocks[0] == blocks[1]


@pytest.mark.parametrize("in_list", [False, True])
def test_evaluation_runs_no_python_until_the_maps_change(ctx, in_list):
    def point():
        gl.glEvalCoord1f(0.5)

    def block():
        gl.glBegin(gl.GL_POINTS)
        counts = [python_calls(point) for _ in range(3)]
        gl.glEnd()
        return counts[-1]

    gl.glOrtho(-0.5, 63.5, 63.5, -0.5, -1, 1)
    gl.glMap1f(gl.GL_MAP1_VERTEX_3, 0, 1, [(0, 0, 0), (20, 0, 0)])
    gl.glMap1f(gl.GL_MAP1_VERTEX_4, 0, 1, [(0, 0, 0, 1), (40, 0, 0, 1)])
    gl.glEnable(gl.GL_MAP1_VERTEX_3)
    assert block() == 0
    if in_list:
        gl.glNewList(1, gl.GL_COMPILE_AND_EXECUTE)
    gl.glPushAttrib(gl.GL_ENABLE_BIT)
    gl.glEnable(gl.GL_MAP1_VERTEX_4)
    block()
    gl.glPopAttrib()
    gl.glTranslatef(1, 0, 0)
    block()
    gl.glDisable(gl.GL_MAP1_VERTEX_3)
    gl.glTranslatef(1, 0, 0)
    block()
    if in_list:
        gl.glEndList()
    assert np.flatnonzero(ctx.pixels()[0, :, 0]).tolist() == [10, 11, 20]


@pytest.mark.parametrize(("format", "channels"), [(gl.GL_RED, 1), (gl.GL_RG, 2), (gl.GL_RGBA, 4)])
@pytest.mark.parametrize("target", [gl.GL_TEXTURE_2D, gl.GL_TEXTURE_CUBE_MAP_NEGATIVE_Y])
def test_small_sub_images_land_where_they_should(ctx, target, format, channels):
    rng, layout = np.random.default_rng(1), (format, gl.GL_UNSIGNED_BYTE)
    expected = np.zeros((24, 24, channels), np.uint8)
    gl.glTexImage2D(target, 0, format, 24, 24, 0, *layout, expected)
    gl.glPixelStorei(gl.GL_UNPACK_ROW_LENGTH, 16)
    gl.glPixelStorei(gl.GL_UNPACK_SKIP_PIXELS, 2)
    gl.glPixelStorei(gl.GL_UNPACK_SKIP_ROWS, 1)
    forms = np.array, bytes, np.asfortranarray, np.int32, np.ndarray.tolist
    for n in range(40):
        x, y, columns, rows = rng.integers((0, 0, 1, 1), 13).tolist()
        sheet = rng.integers(0, 256, (13, 16, channels), np.uint8)
        gl.glTexSubImage2D(target, 0, x, y, columns, rows, *layout, forms[n % 5](sheet))
        expected[y : y + rows, x : x + columns] = sheet[1 : 1 + rows, 2 : 2 + columns]
    for x, y in (-1, 0), (0, -1), (21, 0), (0, 21):
        with pytest.raises(gl.GLError, match="does not fit"):
            gl.glTexSubImage2D(target, 0, x, y, 4, 4, *layout, sheet)
    with pytest.raises(gl.GLError, match="the array holds"):
        gl.glTexSubImage2D(target, 0, 0, 0, 4, 4, *layout, bytes(70 * channels - 1))
    assert gl.glGetError() == gl.GL_INVALID_VALUE
    assert bytes(gl.glGetTexImage(target, 0, *layout)) == expected.tobytes()


def test_scissored_clears_fill_their_boxes_in_order(ctx):
    rng, expected = np.random.default_rng(1), np.zeros((64, 64, 4), np.uint8)
    gl.glClear(gl.GL_COLOR_BUFFER_BIT)
    gl.glEnable(gl.GL_SCISSOR_TEST)
    for n in range(300):
        x, y, width, height = rng.integers((-8, -8, 0, 0), (70, 70, 20, 20)).tolist()
        color, channels = rng.integers(0, 256, 4), [True, n % 3 > 0, True, True]
        gl.glScissor(x, y, width, height)
        gl.glColorMask(*channels)
        gl.glClearColor(*color / 255)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)
        box = expected[max(y, 0) : max(y + height, 0), max(x, 0) : max(x + width, 0)]
        box[..., channels] = color[channels]
    assert np.array_equal(ctx.pixels()[::-1], expected)
