"""Classic GL's state, changed before each small object."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import count
from types import ModuleType

import numpy as np

from benchmarks import kit
from benchmarks.kit import Scene
from benchmarks.repeated.buffers import CUBE
from benchmarks.wide.habits import OBJECTS
from benchmarks.wide.tutorials import Model, listed_cube, scattered

Step = Callable[..., object]
"""It is given GL, and three random numbers from 0 to 1."""

_IDENTITY, _LABEL = np.eye(4, dtype=np.float32), kit.photo(16, 16, 1)
_LIT_BY_HAND = """varying vec3 normal;
void main() {
    vec4 diffuse = gl_FrontLightProduct[0].diffuse * max(normalize(normal).z, 0.0);
    gl_FragColor = gl_FrontLightModelProduct.sceneColor + diffuse;
}"""
_BY_INVERSE = """varying vec3 normal;
void main() {
    normal = (gl_ModelViewMatrixInverseTranspose * vec4(gl_Normal, 0.0)).xyz;
    gl_Position = ftransform();
}"""
_turns = count()


def texture_matrix(gl: ModuleType, r: float, g: float, _b: float) -> None:
    gl.glMatrixMode(gl.GL_TEXTURE)
    gl.glLoadIdentity()
    gl.glTranslatef(r, g, 0)
    gl.glMatrixMode(gl.GL_MODELVIEW)


def overlay_projection(gl: ModuleType, *_color: float) -> None:
    gl.glMatrixMode(gl.GL_PROJECTION)
    gl.glPushMatrix()
    gl.glLoadIdentity()
    gl.glOrtho(0, 640, 0, 480, -1, 1)
    gl.glPopMatrix()
    gl.glMatrixMode(gl.GL_MODELVIEW)


def push_everything(gl: ModuleType, *_color: float) -> None:
    gl.glPushAttrib(gl.GL_ALL_ATTRIB_BITS)
    gl.glDisable(gl.GL_LIGHTING)
    gl.glPopAttrib()


def push_arrays(gl: ModuleType, *_color: float) -> None:
    gl.glPushClientAttrib(gl.GL_CLIENT_VERTEX_ARRAY_BIT)
    gl.glEnableClientState(gl.GL_VERTEX_ARRAY)
    gl.glPopClientAttrib()


def moving_viewport(gl: ModuleType, r: float, g: float, _b: float) -> None:
    """Its depth range is never the same twice, though by too little to see."""
    gl.glViewport(int(100 * r), int(100 * g), 500, 380)
    gl.glDepthRange(0, 1 - next(_turns) * 1e-12)


def zoomed_label(gl: ModuleType, r: float, g: float, b: float) -> None:
    if r < 0.2:
        gl.glPixelZoom(2, 2)
        gl.glWindowPos2i(int(600 * g), int(440 * b))
        gl.glDrawPixels(16, 16, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, _LABEL)


def copied_pixels(gl: ModuleType, r: float, g: float, b: float) -> None:
    if r < 0.1:
        gl.glWindowPos2i(int(600 * g), int(440 * b))
        gl.glCopyPixels(300, 220, 32, 32, gl.GL_COLOR)


def eye_plane(gl: ModuleType, r: float, g: float, b: float) -> None:
    gl.glTexGenfv(gl.GL_S, gl.GL_EYE_PLANE, (r, g, b, 0))


def wrap_mode(gl: ModuleType, r: float, _g: float, _b: float) -> None:
    mode = gl.GL_REPEAT if r < 0.5 else gl.GL_CLAMP_TO_EDGE
    gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_WRAP_S, mode)


def stepped(step: Step, switches: str, gl: ModuleType) -> Model:
    cube = listed_cube(gl)
    kit.texture(gl, kit.pattern(32, 1))
    for name in switches.split():
        gl.glEnable(getattr(gl, f"GL_{name}"))

    def draw(r: float, g: float, b: float) -> None:
        step(gl, r, g, b)
        cube(r, g, b)

    return draw


def growing_point(gl: ModuleType) -> Model:
    def draw(r: float, g: float, b: float) -> None:
        gl.glPointSize(1 + 6 * r + next(_turns) * 1e-9)
        gl.glColor3f(r, g, b)
        gl.glBegin(gl.GL_POINTS)
        gl.glVertex3f(0, 0, 0)
        gl.glEnd()

    return draw


def interleaved_cube(gl: ModuleType) -> Model:
    rows = np.ascontiguousarray(CUBE[0][CUBE[1]][:, [3, 4, 5, 0, 1, 2]])

    def draw(*_color: float) -> None:
        gl.glInterleavedArrays(gl.GL_N3F_V3F, 0, rows)
        gl.glDrawArrays(gl.GL_TRIANGLES, 0, 36)

    return draw


def old_shaders(gl: ModuleType) -> Model:
    """They read built-in uniforms that GL works out from others."""
    kit.program(gl, _BY_INVERSE, _LIT_BY_HAND, version=120)
    return listed_cube(gl)


_STEPS: dict[str, tuple[Step, str]] = {
    "clip_planes": (lambda gl, *c: gl.glClipPlane(gl.GL_CLIP_PLANE0, (*c, 0.01)), "CLIP_PLANE0"),
    "fog_densities": (lambda gl, r, *_: gl.glFogf(gl.GL_FOG_DENSITY, r / 10), "FOG"),
    "scissors": (lambda gl, r, *_: gl.glScissor(0, 0, 640, 480 + int(99 * r)), "SCISSOR_TEST"),
    "transposed": (lambda gl, *_: gl.glMultTransposeMatrixf(_IDENTITY), ""),
    "texture_matrices": (texture_matrix, "TEXTURE_2D"),
    "eye_planes": (eye_plane, "TEXTURE_2D TEXTURE_GEN_S"),
    "wrap_modes": (wrap_mode, "TEXTURE_2D"),
    "projections": (overlay_projection, ""),
    "push_all": (push_everything, ""),
    "push_arrays": (push_arrays, ""),
    "new_viewports": (moving_viewport, ""),
    "zoomed_pixels": (zoomed_label, ""),
    "copied_pixels": (copied_pixels, ""),
}
_MODELS = {
    **{name: partial(stepped, *each) for name, each in _STEPS.items()},
    "point_sizes": growing_point,
    "interleaved": interleaved_cube,
    "old_shaders": old_shaders,
}
SCENES = {
    name: Scene(partial(scattered, make, OBJECTS), 640, 480) for name, make in _MODELS.items()
}
