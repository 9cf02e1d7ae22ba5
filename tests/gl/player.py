"""Seeded sequences of state changes and draws, played in the quickest way or the plainest."""

import contextlib
import ctypes
import warnings
from random import Random

import numpy as np

import softgl
from softgl import debug, gl
from softgl.gl import dirty
from softgl.gl.settings import KnownSettings

VERTEX = """#version 130
uniform vec2 shift;
void main() { gl_Position = ftransform() + vec4(shift, 0, 0); gl_TexCoord[0] = gl_Vertex; }"""
FRAGMENT = """#version 130
uniform sampler2D picture;
uniform vec4 tint;
void main() { gl_FragColor = tint * texture(picture, gl_TexCoord[0].xy); }"""
FROM_A_BLOCK = """#version 330 compatibility
layout(std140) uniform Block { vec4 shade; };
uniform vec4 tint;
void main() { gl_FragColor = shade * tint; }"""
PROGRAMS = (VERTEX, FRAGMENT), (None, FRAGMENT), (VERTEX, FROM_A_BLOCK)
ASSEMBLY = "MOV result.color, program.local[0];", "TEX result.color, 0.2, texture[0], 2D;"
CORNERS = np.float32([[0, 0], [0.5, 0], [0, 0.5], [0.5, 0.5]])
TEXTURE, ARB, RGBA = gl.GL_TEXTURE_2D, gl.GL_FRAGMENT_PROGRAM_ARB, (gl.GL_RGBA, gl.GL_UNSIGNED_BYTE)
STRIP, VERTICES, INDICES = gl.GL_TRIANGLE_STRIP, gl.GL_ARRAY_BUFFER, gl.GL_ELEMENT_ARRAY_BUFFER
SIDE = 32


def texels(seed):
    return np.random.default_rng(seed).integers(60, 256, (SIDE, SIDE, 4), np.uint8)


class Player:
    """A plain one calls no stub, validates from nothing, and finishes after every call."""

    def __init__(self, ctx, is_plain):
        self.ctx, self.is_plain, self.draws, self.log = ctx, is_plain, 0, []
        self.programs = [self.link(*sources) for sources in PROGRAMS]
        for name in 3, 2, 1:
            gl.glActiveTexture(gl.GL_TEXTURE0 + (name - 1) % 2)
            gl.glBindTexture(TEXTURE, name)
            gl.glTexParameteri(TEXTURE, gl.GL_TEXTURE_MIN_FILTER, gl.GL_NEAREST)
            gl.glTexImage2D(TEXTURE, 0, gl.GL_RGBA, SIDE, SIDE, 0, *RGBA, texels(name))
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, gl.glGenFramebuffers(1))
        gl.glFramebufferTexture2D(gl.GL_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, TEXTURE, 2, 0)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, 0)
        for array in gl.glGenVertexArrays(1), 0:
            gl.glBindVertexArray(array)
            gl.glBindBuffer(VERTICES, 1 + array)
            gl.glBufferData(VERTICES, CORNERS * (1 - array / 3), gl.GL_STATIC_DRAW)
            gl.glVertexPointer(2, gl.GL_FLOAT, 0, None)
            gl.glEdgeFlagPointer(8, None)
            gl.glEnableClientState(gl.GL_VERTEX_ARRAY)
            gl.glBindBuffer(INDICES, 3)
        gl.glBufferData(INDICES, np.uint16([0, 1, 2, 3]), gl.GL_STATIC_DRAW)
        for target, name in (gl.GL_UNIFORM_BUFFER, 4), (gl.GL_TRANSFORM_FEEDBACK_BUFFER, 5):
            gl.glBindBufferBase(target, 0, name)
            gl.glBufferData(target, np.linspace(1, 0, 64, dtype=np.float32), gl.GL_STATIC_DRAW)
        for name in 1, 2:
            gl.glBindProgramARB(ARB, name)
            self.assemble(name - 1)
            self.compile(name, gl.GL_COMPILE)
        gl.glGenSamplers(1)
        gl.glSamplerParameteri(1, gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR)
        gl.glSelectBuffer(64)
        gl.glPrimitiveRestartIndex(3)
        gl.glBlendFunc(gl.GL_SRC_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA)
        gl.glAlphaFunc(gl.GL_GREATER, 0.5)
        gl.glClipPlane(gl.GL_CLIP_PLANE0, (1, 1, 0, 0.5))
        self.within("query", gl.GL_POINTS)

    @staticmethod
    def link(vertex, fragment):
        program = gl.compileProgram(
            *([gl.compileShader(vertex, gl.GL_VERTEX_SHADER)] if vertex else []),
            gl.compileShader(fragment, gl.GL_FRAGMENT_SHADER),
        )
        if vertex:
            gl.glTransformFeedbackVaryings(program, 1, ["gl_Position"], gl.GL_INTERLEAVED_ATTRIBS)
            gl.glLinkProgram(program)
        return program

    def call(self, name, *arguments):
        ctx, function = self.ctx, getattr(gl, name)
        if self.is_plain:
            function = getattr(getattr(function, "__self__", None), "fallback", function)
        try:
            return function(*arguments)
        except gl.GLError as error:
            self.log.append((name, error.err))
        finally:
            if self.is_plain and not (ctx.classic.builder or ctx.classic.recorder.registers.inside):
                ctx.flush()
                ctx.drawing.forget()
                ctx.drawing.known_settings, ctx.dirty = KnownSettings(), dirty.EVERYTHING

    def do(self, method, *arguments):
        if method.startswith("gl"):
            self.call(method, *arguments)
        else:
            getattr(self, method)(*arguments)

    def elsewhere(self, *change):
        """In another context, which has bound the same objects."""
        names = [
            gl.glGetIntegerv(name)
            for name in (
                gl.GL_CURRENT_PROGRAM,
                gl.GL_TEXTURE_BINDING_2D,
                gl.GL_ARRAY_BUFFER_BINDING,
            )
        ]
        with softgl.Context(1, 1, share=self.ctx):
            gl.glUseProgram(names[0])
            gl.glBindTexture(TEXTURE, names[1])
            gl.glBindBuffer(VERTICES, names[2])
            self.do(*change)

    def assemble(self, number):
        text = f"!!ARBfp1.0\n{ASSEMBLY[number]}\nEND"
        self.call("glProgramStringARB", ARB, gl.GL_PROGRAM_FORMAT_ASCII_ARB, len(text), text)
        self.call("glProgramLocalParameter4fARB", ARB, 0, 1, self.draws % 4 / 3, 0, 1)

    def compile(self, name, mode, *change):
        self.call("glNewList", name, mode)
        self.call("glRectf", 0, 0, 0.4, 0.3)
        if change:
            self.do(*change)
        self.call("glCallList", 1) if name == 2 else self.call("glRectf", 0, 0, -0.1, -0.2)
        self.call("glEndList")

    def use(self, number):
        self.call("glUseProgram", [0, *self.programs][number])

    def relink(self, number):
        self.call("glLinkProgram", self.programs[number])

    def replace(self, number):
        self.call("glDeleteProgram", self.programs[number])
        self.programs[number] = self.link(*PROGRAMS[number])

    def uniform(self, name, call, *arguments):
        if program := gl.glGetIntegerv(gl.GL_CURRENT_PROGRAM):
            self.call(call, gl.glGetUniformLocation(program, name), *arguments)

    def shift_texture(self, distance):
        self.call("glMatrixMode", gl.GL_TEXTURE)
        self.call("glLoadIdentity")
        self.call("glTranslatef", distance, 0, 0)
        self.call("glMatrixMode", gl.GL_MODELVIEW)

    def write_mapped(self, target, values):
        if address := self.call("glMapBufferRange", target, 0, values.nbytes, gl.GL_MAP_WRITE_BIT):
            ctypes.memmove(address, values.tobytes(), values.nbytes)
            self.call("glUnmapBuffer", target)

    def read(self):
        self.log.append(self.call("glReadPixels", 0, 0, SIDE, SIDE, *RGBA))

    def within(self, what, way):
        """Draw between a pair of calls, and note what they found."""
        call, feedback = self.call, gl.GL_TRANSFORM_FEEDBACK_BUFFER
        if what == "query":
            call("glBeginQuery", gl.GL_SAMPLES_PASSED, 1)
            self.draw(way)
            call("glEndQuery", gl.GL_SAMPLES_PASSED)
            self.log.append(call("glGetQueryObjectiv", 1, gl.GL_QUERY_RESULT))
        elif what == "condition":
            call("glBeginConditionalRender", 1, gl.GL_QUERY_WAIT)
            self.draw(way)
            call("glEndConditionalRender")
        elif what == "feedback":
            call("glBeginTransformFeedback", gl.GL_LINES if way == gl.GL_LINES else gl.GL_TRIANGLES)
            self.draw(way)
            call("glEndTransformFeedback")
            self.log.append(call("glGetBufferSubData", feedback, 0, 256).tobytes())
        elif what == "selection":
            call("glRenderMode", gl.GL_SELECT)
            self.draw(way)
            self.log.append([tuple(hit)[:2] for hit in call("glRenderMode", gl.GL_RENDER)])
        elif what == "capture":
            with contextlib.nullcontext() if self.is_plain else debug.capture():
                self.draw(way)
        else:  # so many that drawing starts before they end
            for _ in range(70):
                self.draw(way)

    def draw(self, way):
        self.draws += 1
        self.call("glLoadIdentity")
        self.call(
            "glTranslatef", self.draws % 7 / 4 - 1, self.draws % 5 / 3 - 1, self.draws % 3 / 4
        )
        self.uniform("tint", "glUniform4f", 1, self.draws % 3 / 2, 1, 0.7)
        if isinstance(way, tuple):
            self.call(*way)
            return
        self.call("glBegin", way)
        for number, corner in enumerate(CORNERS.tolist()):
            self.call("glTexCoord2f", *corner)
            self.call(*(("glVertex2f", *corner) if way else ("glArrayElement", number)))
        self.call("glEnd")


def either(*start, of):
    """Changes that undo one another."""
    return [(*start, *(each if type(each) is tuple else (each,))) for each in of]


def enums(names):
    return [getattr(gl, f"GL_{name}") for name in names.split()]


_SWITCHES = """TEXTURE_2D TEXTURE_2D BLEND LIGHTING LIGHT0 SCISSOR_TEST COLOR_MATERIAL CULL_FACE FOG
    PRIMITIVE_RESTART RASTERIZER_DISCARD DEPTH_TEST ALPHA_TEST CLIP_PLANE0 FRAGMENT_PROGRAM_ARB
    POLYGON_OFFSET_FILL LINE_SMOOTH DEPTH_CLAMP"""
_AT_FIRST = "TEXTURE_2D BLEND SCISSOR_TEST PRIMITIVE_RESTART"
_BITS = [getattr(gl, name) for name in dir(gl.enums) if name.endswith("_BIT")]
_MASKS = sorted({bit for bit in _BITS if bit <= gl.GL_SCISSOR_BIT} | {gl.GL_MULTISAMPLE_BIT})
_UPLOAD = "glTexImage2D", TEXTURE, 0
_COLORS = (0.2, 1, 0.5, 0.4), (0.9, 0.3, 0.5, 0.8)
_LONG = np.resize(CORNERS * 0.8, (5000, 2))
_ORDERS = [np.uint16(each) for each in ([0, 1, 2, 3], [3, 1, 2, 1], [1, 0, 3, 2, 0])]
_IN_LISTS = [
    *([("glEnable", switch), ("glDisable", switch)] for switch in enums(_SWITCHES)),
    either("glColor4f", of=_COLORS),
    either("glBindTexture", TEXTURE, of=(0, 1, 2, 3)),
    either("glMaterialfv", gl.GL_FRONT, gl.GL_AMBIENT, of=[(color,) for color in _COLORS]),
    either("glLineWidth", of=(1, 3)),
    either("glPointSize", of=(1, 3)),
    either("glPolygonOffset", 0, of=(0, 4e6)),
    either("glBlendColor", of=_COLORS),
    either(
        "glBlendFunc", of=[(gl.GL_CONSTANT_COLOR, gl.GL_ONE), (gl.GL_SRC_ALPHA, gl.GL_SRC_COLOR)]
    ),
    either("shift_texture", of=(0, 0.3)),
    either("glShadeModel", of=enums("FLAT SMOOTH")),
    either("glFrontFace", of=enums("CW CCW")),
    either("glPolygonMode", gl.GL_FRONT, of=enums("LINE FILL")),
    either("glTexEnvi", gl.GL_TEXTURE_ENV, gl.GL_TEXTURE_ENV_MODE, of=enums("MODULATE REPLACE")),
    either("glBindProgramARB", ARB, of=(0, 1, 2)),
    either("use", of=(0, 0, 1, 2, 3)),
]
_SHARED = [
    either(*_UPLOAD, of=[(f, SIDE, SIDE, 0, *RGBA, texels(f)) for f in enums("RGBA RGB")]),
    either("glTexSubImage2D", TEXTURE, 0, 0, 0, 9, 9, *RGBA, of=map(texels, (8, 9))),
    either("glTexParameteri", TEXTURE, gl.GL_TEXTURE_MIN_FILTER, of=(gl.GL_LINEAR, 0x2702)),
    either("glBufferSubData", VERTICES, 0, of=(CORNERS, CORNERS / 2)),
    either("glBufferData", VERTICES, of=[(CORNERS * n, gl.GL_STREAM_DRAW) for n in (1, 0.7)]),
    either("glBufferData", VERTICES, of=[(_LONG[:n], gl.GL_STREAM_DRAW) for n in (5, 400, 5000)]),
    either("write_mapped", VERTICES, of=(CORNERS, CORNERS / 2)),
    either("uniform", "picture", "glUniform1i", of=(0, 1)),
    either("uniform", "shift", "glUniform2fv", 1, of=([0, 0.1], [0.2, 0])),
    either("relink", of=range(3)),
]
CHANGES = [
    *_IN_LISTS,
    *_SHARED,
    *(either("elsewhere", of=changes) for changes in _SHARED),
    *[[("glPopAttrib",), ("glPopAttrib",), *either("glPushAttrib", of=(0x7FFFFFFF, 0x2041))]] * 3,
    *[[("glPopAttrib",)] * 14 + either("glPushAttrib", of=_MASKS)] * 5,
    [("glPopClientAttrib",), ("glPushClientAttrib", gl.GL_CLIENT_VERTEX_ARRAY_BIT)],
    either("glActiveTexture", of=enums("TEXTURE0 TEXTURE1")),
    either("glBindSampler", 0, of=(0, 1)),
    either("glBindFramebuffer", gl.GL_FRAMEBUFFER, of=(0, 1)),
    either("glBindVertexArray", of=(0, 1)),
    [(f"gl{verb}ClientState", gl.GL_EDGE_FLAG_ARRAY) for verb in ("Enable", "Disable")],
    either("glScissor", of=[(left, 4, 20, 20) for left in (0, 9)]),
    either("glViewport", of=[(left, 0, 28, 32) for left in (0, 4)]),
    either("glDepthRange", of=[(0, 1), (0.8, 0.3)]),
    either("glBufferSubData", INDICES, 6, of=np.uint16([[0], [3]])),
    either("glBufferData", INDICES, of=[(each, gl.GL_STREAM_DRAW) for each in _ORDERS]),
    either("write_mapped", gl.GL_UNIFORM_BUFFER, of=np.float32(_COLORS)),
    either("glBufferSubData", gl.GL_UNIFORM_BUFFER, 0, of=np.float32(_COLORS)),
    either("glBindBufferRange", gl.GL_UNIFORM_BUFFER, 0, 4, of=((0, 16), (96, 16))),
    either("glClear", of=enums("DEPTH_BUFFER_BIT STENCIL_BUFFER_BIT")),
    either("assemble", of=(0, 1)),
    either("replace", of=range(3)),
    [("glDeleteTextures", 1, [3]), ("glCopyTexSubImage2D", TEXTURE, 0, 0, 0, 5, 5, 20, 20)],
    [("read",)],
]
DRAWS = (
    *either("glCallList", of=(1, 2)),
    ("glRectf", 0, 0, 0.3, 0.4),
    ("glDrawArrays", STRIP, 0, 4),
    ("glDrawArrays", gl.GL_TRIANGLES, 1, 3),
    ("glDrawElements", STRIP, 4, gl.GL_UNSIGNED_SHORT, None),
    ("glDrawPixels", 5, 5, *RGBA, texels(0)),
    ("glBitmap", 5, 5, 0, 0, 1, 1, texels(0)),
    *enums("TRIANGLE_STRIP QUADS LINES POINTS"),
)
PAIRS = "query", "condition", "feedback", "selection", "capture", "many"


def steps(seed):
    """A few kinds of change and of draw, so that each state is met again, by several ways."""
    random, made = Random(seed), []
    pick, changes, ways = random.choice, random.sample(CHANGES, 9), random.sample(DRAWS, 3)
    changes += random.sample(_IN_LISTS, 3)
    made += [("glEnable", switch) for switch in enums(_AT_FIRST) if random.random() < 0.5]
    made.append(("use", pick((0, 0, 1, 2, 3))))
    for _ in range(40):
        made += [pick(pick(changes)) for _ in range(pick((0, 1, 1, 2, 3)))]
        if random.random() < 0.05:
            mode = pick((gl.GL_COMPILE, gl.GL_COMPILE_AND_EXECUTE))
            made.append(("compile", pick((1, 2)), mode, *pick(pick(_IN_LISTS))))
        way = pick(ways)
        made.append(("within", pick(PAIRS), way) if random.random() < 0.1 else ("draw", way))
    return made


def play(steps, is_plain):
    """All that could be seen: the errors, what was read on the way, and the picture."""
    with softgl.Context(SIDE, SIDE) as ctx, warnings.catch_warnings(action="ignore"):
        player = Player(ctx, is_plain)
        for step in steps:
            player.do(*step)
        return [*player.log, ctx.pixels().tobytes()]
