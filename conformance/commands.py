"""The commands of a `.shader_test` file's [test] section."""

from __future__ import annotations

from types import ModuleType

import numpy as np

from conformance import probes, programs, textures, vertices
from conformance.literals import array, enum, integer, integers, reals
from conformance.uniforms import Uniforms
from conformance.workers import Failure

LONGEST_COMMAND = 3  # words


class Commands:
    """`draw rect ARGS` runs `do_draw_rect(*ARGS)`; the longest name that exists is used."""

    def __init__(self, gl: ModuleType, size: tuple[int, int]) -> None:
        self.gl = gl
        self.uniforms: Uniforms | None = None
        self.generic = False  # whether rectangles go to `piglit_vertex`, not to gl_Vertex
        self.window = size
        self.sizes = {"draw": size, "read": size}
        self.clear_bits = 0
        self.tolerance = [probes.TOLERANCE] * 4
        self.textures: dict[int, textures.Texture] = {}

    def run(self, words: list[str]) -> None:
        for length in range(min(LONGEST_COMMAND, len(words)), 0, -1):
            if method := getattr(self, "_".join(["do", *words[:length]]), None):
                method(*words[length:])
                return
        raise Failure("the runner does not know this command")

    # Programs and their inputs

    def do_link_success(self) -> None:
        """The script only runs once the program has linked."""

    def do_uniform(self, type_name: str, name: str, *values: str) -> None:
        assert self.uniforms
        self.uniforms.assign(type_name, name, array(type_name, values))

    def do_active_uniform(self, name: str, parameter: str, value: str) -> None:
        assert self.uniforms
        expected = enum(self.gl, value) if value.startswith("GL_") else integer(value)
        got = self.uniforms.query(name, enum(self.gl, parameter))
        if got != expected:
            raise Failure(f"{parameter} of {name}: expected {expected}, got {got}")

    def do_parameter(self, kind: str, index: str, *values: str) -> None:
        gl = self.gl
        target = programs.assembly_target(gl, "vertex" if kind.endswith("vp") else "fragment")
        if kind.startswith("env"):
            gl.glProgramEnvParameter4fvARB(target, int(index), array("vec4", values))
        else:
            gl.glProgramLocalParameter4fvARB(target, int(index), array("vec4", values))

    def do_color(self, *rgba: str) -> None:
        self.gl.glColor4f(*reals(rgba))

    def do_texcoord(self, unit: str, *strq: str) -> None:
        self.gl.glMultiTexCoord4f(self.gl.GL_TEXTURE0 + int(unit), *reals(strq))

    def do_texture(self, kind: str, *words: str) -> None:
        texture = textures.create(self.gl, kind, list(words))
        self.textures[texture.unit] = texture

    def do_texparameter(self, target: str, name: str, *values: str) -> None:
        textures.set_parameter(self.gl, target, name, list(values))

    # Fixed-function state

    def do_enable(self, capability: str) -> None:
        self.gl.glEnable(enum(self.gl, capability))

    def do_disable(self, capability: str) -> None:
        self.gl.glDisable(enum(self.gl, capability))

    def do_clip_plane(self, index: str, *equation: str) -> None:
        self.gl.glClipPlane(self.gl.GL_CLIP_PLANE0 + int(index), np.array(reals(equation)))

    def do_frontface(self, winding: str) -> None:
        self.gl.glFrontFace(enum(self.gl, winding))

    def do_hint(self, target: str, mode: str) -> None:
        self.gl.glHint(enum(self.gl, target), enum(self.gl, mode))

    def do_light(self, index: str, parameter: str, type_name: str, *values: str) -> None:
        gl = self.gl
        gl.glLightfv(gl.GL_LIGHT0 + int(index), enum(gl, parameter), array(type_name, values))

    def do_polygon_mode(self, face: str, mode: str) -> None:
        self.gl.glPolygonMode(enum(self.gl, face), enum(self.gl, mode))

    def do_provoking_vertex(self, which: str) -> None:
        self.gl.glProvokingVertex(enum(self.gl, f"{which}_vertex_convention"))

    def do_shade_model(self, model: str) -> None:
        self.gl.glShadeModel(enum(self.gl, model))

    def do_ortho(self, *bounds: str) -> None:
        width, height = self.sizes["draw"]
        self._reset_matrices()
        self.gl.glOrtho(*(reals(bounds) or (0, width, 0, height)), -1, 1)
        self.gl.glMatrixMode(self.gl.GL_MODELVIEW)

    def do_frustum(self, *bounds: str) -> None:
        self._reset_matrices()
        self.gl.glFrustum(*reals(bounds))
        self.gl.glMatrixMode(self.gl.GL_MODELVIEW)

    def _reset_matrices(self) -> None:
        for mode in (self.gl.GL_MODELVIEW, self.gl.GL_PROJECTION):
            self.gl.glMatrixMode(mode)
            self.gl.glLoadIdentity()

    # Clearing and drawing

    def do_clear_color(self, *rgba: str) -> None:
        self.gl.glClearColor(*reals(rgba))
        self.clear_bits |= self.gl.GL_COLOR_BUFFER_BIT

    def do_clear_depth(self, depth: str) -> None:
        self.gl.glClearDepth(float(depth))
        self.clear_bits |= self.gl.GL_DEPTH_BUFFER_BIT

    def do_clear(self) -> None:
        self.gl.glClear(self.clear_bits)

    def do_draw_rect(self, *rect: str) -> None:
        vertices.draw_rect(self.gl, self.generic, reals(rect[:4]))

    def do_draw_rect_tex(self, *rects: str) -> None:
        vertices.draw_rect(self.gl, self.generic, reals(rects[:4]), reals(rects[4:8]))

    def do_draw_rect_ortho(self, *pixels: str) -> None:
        rect = 2 * np.array(reals(pixels)) / (self.window * 2) - (1, 1, 0, 0)
        vertices.draw_rect(self.gl, self.generic, rect.tolist())

    def do_draw_instanced_rect(self, count: str, *rect: str) -> None:
        vertices.draw_rect(self.gl, self.generic, reals(rect), instances=int(count))

    def do_draw_arrays(self, mode: str, first: str, count: str) -> None:
        self.gl.glDrawArrays(enum(self.gl, mode), int(first), int(count))

    def do_draw_arrays_instanced(self, mode: str, *first_count_instances: str) -> None:
        self.gl.glDrawArraysInstanced(enum(self.gl, mode), *integers(first_count_instances))

    # Framebuffers

    def do_fb_tex_2d(self, *units: str) -> None:
        gl = self.gl
        attached = [self.textures.get(unit) for unit in integers(units)]  # -1 leaves a gap
        points = [gl.GL_COLOR_ATTACHMENT0 + i for i in range(len(attached))]
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, gl.glGenFramebuffers(1))
        for point, texture in zip(points, attached, strict=True):
            if texture:
                handle = texture.handle
                gl.glFramebufferTexture2D(gl.GL_FRAMEBUFFER, point, gl.GL_TEXTURE_2D, handle, 0)
                self.sizes["draw"] = self.sizes["read"] = (texture.size[0], texture.size[1])
        gl.glDrawBuffers(len(points), np.array(points, np.uint32))
        self._require_complete()

    def do_fb_ms(self, internal: str, *width_height_samples: str) -> None:
        gl = self.gl
        width, height, samples = integers(width_height_samples)
        target, buffer = gl.GL_RENDERBUFFER, gl.glGenRenderbuffers(1)
        gl.glBindRenderbuffer(target, buffer)
        gl.glRenderbufferStorageMultisample(target, samples, enum(gl, internal), width, height)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, gl.glGenFramebuffers(1))
        gl.glFramebufferRenderbuffer(gl.GL_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, target, buffer)
        self.sizes["draw"] = self.sizes["read"] = (width, height)
        self._require_complete()

    def do_fb_draw_winsys(self) -> None:
        self.gl.glBindFramebuffer(self.gl.GL_DRAW_FRAMEBUFFER, 0)
        self.sizes["draw"] = self.window

    def do_fb_read_winsys(self) -> None:
        self.gl.glBindFramebuffer(self.gl.GL_READ_FRAMEBUFFER, 0)
        self.sizes["read"] = self.window

    def do_blit_color(self, filtering: str) -> None:
        gl, source, destination = self.gl, self.sizes["read"], self.sizes["draw"]
        mask = gl.GL_COLOR_BUFFER_BIT
        gl.glBlitFramebuffer(0, 0, *source, 0, 0, *destination, mask, enum(gl, filtering))

    def _require_complete(self) -> None:
        status = self.gl.glCheckFramebufferStatus(self.gl.GL_FRAMEBUFFER)
        if status != self.gl.GL_FRAMEBUFFER_COMPLETE:
            raise Failure(f"the framebuffer is incomplete ({int(status):#x})")

    # Probes; `channels` is "rgb" or "rgba"

    def do_tolerance(self, *rgba: str) -> None:
        self.tolerance[: len(rgba)] = reals(rgba)

    def do_probe(self, channels: str, x: str, y: str, *color: str) -> None:
        self._probe([integer(x), integer(y), 1, 1], channels, color)

    def do_probe_all(self, channels: str, *color: str) -> None:
        self._probe([0, 0, *self.sizes["read"]], channels, color)

    def do_probe_rect(self, channels: str, *words: str) -> None:
        self._probe(integers(words[:4]), channels, words[4:])

    def do_relative_probe(self, channels: str, *words: str) -> None:
        x, y = self._to_pixels(words[:2])
        width, height = self.sizes["read"]
        self._probe([min(x, width - 1), min(y, height - 1), 1, 1], channels, words[2:])

    def do_relative_probe_rect(self, channels: str, *words: str) -> None:
        self._probe(self._to_pixels(words[:4]), channels, words[4:])

    def do_probe_depth(self, x: str, y: str, depth: str) -> None:
        probes.depth(self.gl, integer(x), integer(y), float(depth))

    def do_probe_warn(self, *_: str) -> None:
        """Advice on quality, which fails no case."""

    def _to_pixels(self, fractions: tuple[str, ...]) -> list[int]:
        scale = np.resize(np.array(self.sizes["read"], np.float32), len(fractions))
        return [int(value) for value in array("float", fractions) * scale]

    def _probe(self, rect: list[int], channels: str, color: tuple[str, ...]) -> None:
        probes.color(self.gl, rect, reals(color[: len(channels)]), self.tolerance)
