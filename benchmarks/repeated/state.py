"""State that changes, or is asked for, before each draw with a GLSL 3.30 program."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import count
from types import ModuleType

from benchmarks import glsl, kit
from benchmarks.kit import Draw, Scene
from benchmarks.wide import calls
from benchmarks.wide.habits import OBJECTS, placed

Step = Callable[[ModuleType, int], object]
"""It is given a number that is never the same twice."""


def blend_color(gl: ModuleType, n: int) -> None:
    gl.glEnable(gl.GL_BLEND)
    gl.glBlendFunc(gl.GL_CONSTANT_ALPHA, gl.GL_ONE_MINUS_CONSTANT_ALPHA)
    gl.glBlendColor(0, 0, 0, 0.5 + n * 1e-9)


def polygon_offset(gl: ModuleType, n: int) -> None:
    gl.glEnable(gl.GL_POLYGON_OFFSET_FILL)
    gl.glPolygonOffset(1, n % 50)


def masks(gl: ModuleType, n: int) -> None:
    gl.glColorMask(True, n % 2, True, True)
    gl.glDepthMask(n % 5 > 0)


def saved_state(gl: ModuleType, _n: int) -> None:
    for name in gl.GL_CURRENT_PROGRAM, gl.GL_VIEWPORT, gl.GL_TEXTURE_BINDING_2D:
        gl.glGetIntegerv(name)
    gl.glIsEnabled(gl.GL_BLEND)


def stepped(step: Step, gl: ModuleType) -> Callable[[], None]:
    cube, numbers = calls.small_cube(gl), count()

    def draw() -> None:
        step(gl, next(numbers))
        cube()

    return draw


def queried(gl: ModuleType) -> Callable[[], None]:
    """Each cube's samples are counted, and the count is waited for."""
    cube, query = calls.small_cube(gl), int(gl.glGenQueries(2)[0])

    def draw() -> None:
        gl.glBeginQuery(gl.GL_SAMPLES_PASSED, query)
        cube()
        gl.glEndQuery(gl.GL_SAMPLES_PASSED)
        gl.glGetQueryObjectuiv(query, gl.GL_QUERY_RESULT)

    return draw


def textured(change: str, gl: ModuleType) -> Callable[[], None]:
    cube, numbers, samplers = calls.small_cube(gl), count(), gl.glGenSamplers(2)
    albedo = gl.glGetUniformLocation(gl.glGetIntegerv(gl.GL_CURRENT_PROGRAM), "albedo")
    for unit in 3, 2, 1, 0:
        kit.texture(gl, kit.pattern(32, unit), unit)
    gl.glSamplerParameteri(samplers[0], gl.GL_TEXTURE_MIN_FILTER, gl.GL_NEAREST)
    magnify = partial(gl.glTexParameteri, gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MAG_FILTER)
    step = {
        "unit": lambda n: gl.glUniform1i(albedo, n % 4),
        "sampler": lambda n: gl.glBindSampler(0, samplers[n % 2]),
        "filter": lambda n: magnify(gl.GL_NEAREST + n % 2),
    }[change]

    def draw() -> None:
        step(next(numbers) % OBJECTS)
        cube()

    return draw


def with_textures(change: str, gl: ModuleType, width: int, height: int) -> Draw:
    return placed(partial(textured, change), gl, width, height, glsl.TEXTURED)


_STEPS: dict[str, Step] = {
    "blend_colors": blend_color,
    "polygon_offsets": polygon_offset,
    "write_masks": masks,
    "depth_ranges": lambda gl, n: gl.glDepthRange(0, 1 - n % 50 / 1000),
    "saved_state": saved_state,
    "finishes": lambda gl, _n: gl.glFinish(),
    "picks": lambda gl, _n: gl.glReadPixels(320, 240, 1, 1, gl.GL_DEPTH_COMPONENT, gl.GL_FLOAT),
}
_BUILDS = {
    **{name: partial(placed, partial(stepped, step)) for name, step in _STEPS.items()},
    **{f"{each}s": partial(with_textures, each) for each in ("unit", "sampler", "filter")},
    "waited_queries": partial(placed, queried),
}
SCENES = {name: Scene(build, 640, 480) for name, build in _BUILDS.items()}
