"""What the feature scenes are built from. They run on softgl and on llvmpipe alike."""

import ctypes

import numpy as np

from benchmarks import backends

SIZE = 64
SCENES = {}

_VERTEX = """#version 330
    layout(location = 0) in vec4 position; layout(location = 1) in vec4 color;
    {qualifier} out vec4 tint; out vec2 uv; {declarations}
    void main() {{ gl_Position = position; tint = color; uv = position.xy * 0.5 + 0.5; {code} }}"""
_FRAGMENT = """#version 330
    {qualifier} in vec4 tint; in vec2 uv; layout(location = 0) out vec4 result; {declarations}
    void main() {{ result = tint; {code} }}"""

RED, GREEN, BLUE = (1, 0.2, 0.1, 1), (0.2, 0.9, 0.2, 1), (0.2, 0.4, 1, 1)
YELLOW, WHITE = (1, 0.9, 0.1, 1), (1, 1, 1, 1)
PALETTE = np.float32([RED, GREEN, BLUE, YELLOW])
TRIANGLE = np.float32([[-0.83, -0.71], [0.87, -0.52], [-0.11, 0.86]])


def scene(levels=3, pixels=8):
    """Register a scene, with how far llvmpipe's picture of it may be from softgl's."""

    def register(function):
        function.tolerance = levels, pixels
        SCENES[function.__name__] = function
        return function

    return register


def render(backend, function):
    """The scene's picture as RGB, top row first."""
    with backends.open_context(backend, SIZE, SIZE) as gl:
        gl.glClearColor(0.1, 0.1, 0.15, 1)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT | gl.GL_DEPTH_BUFFER_BIT | gl.GL_STENCIL_BUFFER_BIT)
        stage = Stage(gl)
        stage.program()
        function(stage, gl)
        assert gl.glGetError() == 0
        return backends.read_rgba(gl, SIZE, SIZE)[::-1, :, :3].copy()


def ring(count, radius=0.8, turn=0.1):
    angles = turn + np.arange(count) * 2 * np.pi / count
    return np.round(radius * np.stack([np.cos(angles), np.sin(angles)], -1), 3)


def chequer(size, squares=4):
    """An RGBA picture of the palette's colours, dark on every other square."""
    y, x = np.indices((size, size)) * squares // size
    colors = PALETTE[2 * x // squares + 2 * (2 * y // squares)]
    return np.where(((x + y) % 2)[..., None], colors, colors * np.float32([0.3, 0.3, 0.3, 1]))


class Stage:
    def __init__(self, gl):
        self.gl = gl
        gl.glBindVertexArray(gl.glGenVertexArrays(1))

    def enum(self, name):
        return getattr(self.gl, "GL_" + name)

    def enable(self, *names):
        for name in names:
            self.gl.glEnable(self.enum(name))

    def program(self, code="", declarations="", vertex=("", ""), qualifier="", captured=None):
        gl = self.gl
        handle = gl.glCreateProgram()
        for kind, template, (statements, globals_) in (
            (gl.GL_VERTEX_SHADER, _VERTEX, vertex),
            (gl.GL_FRAGMENT_SHADER, _FRAGMENT, (code, declarations)),
        ):
            shader = gl.glCreateShader(kind)
            source = template.format(code=statements, declarations=globals_, qualifier=qualifier)
            gl.glShaderSource(shader, source)
            gl.glCompileShader(shader)
            gl.glAttachShader(handle, shader)
        if captured:
            names = (ctypes.c_char_p * 1)(captured)
            pointer = ctypes.cast(names, ctypes.POINTER(ctypes.POINTER(ctypes.c_char)))
            gl.glTransformFeedbackVaryings(handle, 1, pointer, gl.GL_INTERLEAVED_ATTRIBS)
        gl.glLinkProgram(handle)
        gl.glUseProgram(handle)
        return handle

    def buffer(self, target, array):
        name = self.gl.glGenBuffers(1)
        self.gl.glBindBuffer(self.enum(target), name)
        self.gl.glBufferData(self.enum(target), array.nbytes, array, self.gl.GL_STATIC_DRAW)
        return name

    def attribute(self, index, array, type="FLOAT", size=None):
        self.buffer("ARRAY_BUFFER", array)
        self.gl.glVertexAttribPointer(index, size or array.shape[1], self.enum(type), True, 0, None)
        self.gl.glEnableVertexAttribArray(index)

    def vertices(self, positions, colors=PALETTE):
        """The colours repeat for as long as is needed."""
        self.attribute(0, np.array(positions, np.float32))
        self.attribute(1, np.resize(np.float32(colors), (len(positions), 4)))

    def draw(self, mode, positions, colors=PALETTE):
        self.vertices(positions, colors)
        self.gl.glDrawArrays(self.enum(mode), 0, len(positions))

    def cover(self, colors=PALETTE):
        self.draw("TRIANGLE_STRIP", [[-1, -1], [1, -1], [-1, 1], [1, 1]], colors)

    def show(self, expression, sampler="sampler2D"):
        """Cover the viewport with an expression of `uv` and the sampler `image`."""
        self.program(f"result = vec4({expression});", f"uniform {sampler} image;")
        self.cover()

    def cells(self, items, across=2):
        """Give each item a square of the picture as its viewport."""
        side = SIZE // across
        for number, item in enumerate(items):
            self.gl.glViewport(number % across * side, number // across * side, side, side)
            yield item
        self.gl.glViewport(0, 0, SIZE, SIZE)

    def parameters(self, kind="2D", **values):
        for name, value in values.items():
            pname = self.enum("TEXTURE_" + name.upper())
            self.gl.glTexParameteri(self.enum("TEXTURE_" + kind), pname, self.enum(value))

    def texture(self, texels, internal="RGBA8", kind="2D", filter="NEAREST", layout="RGBA FLOAT"):
        gl, target = self.gl, self.enum("TEXTURE_" + kind)
        gl.glBindTexture(target, name := gl.glGenTextures(1))
        self.parameters(kind, min_filter=filter, mag_filter=filter)
        faces = enumerate(texels, gl.GL_TEXTURE_CUBE_MAP_POSITIVE_X)
        for image_target, image in faces if kind == "CUBE_MAP" else [(target, texels)]:
            size, enums = image.shape[-2::-1], map(self.enum, layout.split())
            define = getattr(gl, f"glTexImage{len(size)}D")
            define(image_target, 0, self.enum(internal), *size, 0, *enums, image)
        return name

    def offscreen(self, *formats, size=SIZE):
        """Draw to a new texture of each format; returns the textures."""
        gl = self.gl
        textures = [self.texture(np.zeros((size, size, 4), np.float32), each) for each in formats]
        points = np.arange(len(formats), dtype=np.uint32) + gl.GL_COLOR_ATTACHMENT0
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, gl.glGenFramebuffers(1))
        for point, name in zip(points.tolist(), textures, strict=True):
            gl.glFramebufferTexture2D(gl.GL_FRAMEBUFFER, point, gl.GL_TEXTURE_2D, name, 0)
        gl.glDrawBuffers(len(points), points)
        gl.glViewport(0, 0, size, size)
        return textures

    def multisampled(self, size=SIZE):
        gl, target = self.gl, self.gl.GL_TEXTURE_2D_MULTISAMPLE
        gl.glBindTexture(target, name := gl.glGenTextures(1))
        gl.glTexImage2DMultisample(target, 4, gl.GL_RGBA8, size, size, True)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, gl.glGenFramebuffers(1))
        gl.glFramebufferTexture(gl.GL_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, name, 0)
        gl.glViewport(0, 0, size, size)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)

    def onscreen(self):
        self.gl.glBindFramebuffer(self.gl.GL_FRAMEBUFFER, 0)
        self.gl.glViewport(0, 0, SIZE, SIZE)

    def resolve(self):
        gl, whole = self.gl, (0, 0, SIZE, SIZE)
        gl.glBindFramebuffer(gl.GL_DRAW_FRAMEBUFFER, 0)
        gl.glBlitFramebuffer(*whole, *whole, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST)
        self.onscreen()
