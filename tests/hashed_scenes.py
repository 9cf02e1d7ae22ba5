"""Scenes that cover every stage, and the hashes that they must have on every machine.

`python -m tests.hashed_scenes` checks them with nothing but softgl installed; `--update` stores
them. Inputs come from integers and softgl's own matrices, never from numpy's sines or products.
"""

import hashlib
import json
import sys
from pathlib import Path

import numpy as np

import softgl
from softgl import gl, glu, shapes
from tests.raster import scenes

HASHES = Path(__file__).with_name("hashes.json")
WIDTH, HEIGHT = 150, 100


def noise(*shape):
    """Numbers from 0 to 1 that depend on no library's generator."""
    stream = hashlib.shake_128(repr(shape).encode()).digest(2 * int(np.prod(shape)))
    return np.frombuffer(stream, "<u2").reshape(shape) / 65536


def soup(count, spread):
    """Vertices in clip space, some of them behind the eye."""
    return 2 * noise(count // 3, 1, 4) + spread * noise(count // 3, 3, 4) - [1, 1, 1, 0.1]


def float_bytes():
    return scenes.read(WIDTH, HEIGHT).tobytes() + scenes.read_depth(WIDTH, HEIGHT).tobytes()


def clipping_and_depth():
    scenes.float_target(WIDTH, HEIGHT)
    scenes.use_program("color = value + gl_FragCoord * dFdx(value);")
    gl.glEnable(gl.GL_DEPTH_TEST)
    scenes.draw(soup(9000, 0.2), noise(9000, 4))
    return float_bytes()


def built_in_functions():
    scenes.float_target(WIDTH, HEIGHT)
    scenes.add_up()
    scenes.use_program("""
        vec4 x = 40.0 * value - 20.0;
        color = sin(x) + cos(x.yzwx) * exp2(x / 8.0) + log(value + 0.1) + pow(abs(x), value.wzyx);
        color += atan(x, x.wxyz) + acos(value * 0.9) + tanh(x);
        color += normalize(x) * inversesqrt(abs(x) + 1.0);
        color += vec4(ivec4(x * 1e9) / ivec4(x) % 7);
        color += vec4(uvec4(x * x) << uvec4(value * 64.0) & 15u);
        for (int i = 0; i < 20 && color.x < x.y; i++) color += mod(color.yzwx, 1.7);""")
    scenes.draw(soup(300, 0.9), noise(300, 4))
    return float_bytes()


def textures():
    scenes.float_target(WIDTH, HEIGHT)
    scenes.add_up()
    program = softgl.Program.compile(
        scenes.VERTEX % "smooth",
        """#version 330
        in vec4 value; out vec4 color; uniform sampler2D image;
        void main() {
            color = texture(image, 5.0 * value.xy - 2.0) + textureLod(image, value.zw, 1.3);
        }""",
    )
    program.use()
    formats = gl.GL_RGBA8, gl.GL_SRGB8_ALPHA8, gl.GL_RGBA16F, gl.GL_R11F_G11F_B10F
    wraps = gl.GL_REPEAT, gl.GL_MIRRORED_REPEAT, gl.GL_CLAMP_TO_BORDER, gl.GL_CLAMP_TO_EDGE
    for number, (layout, wrap) in enumerate(zip(formats, wraps, strict=True)):
        gl.glBindTexture(gl.GL_TEXTURE_2D, gl.glGenTextures(1))
        texels = noise(37, 64, 4).astype(np.float32)
        gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, layout, 64, 37, 0, gl.GL_RGBA, gl.GL_FLOAT, texels)
        gl.glGenerateMipmap(gl.GL_TEXTURE_2D)
        gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR_MIPMAP_LINEAR)
        gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_WRAP_S, wrap)
        gl.glTexParameterf(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MAX_ANISOTROPY_EXT, 1 + 7 * (number & 1))
        scenes.draw(soup(300, 0.9), noise(300, 4))
    return float_bytes()


def multisampled_blending():
    scenes.use_program("color = value; if (value.x < 0.2) discard;")
    for switch in gl.GL_BLEND, gl.GL_DEPTH_TEST, gl.GL_STENCIL_TEST:
        gl.glEnable(switch)
    gl.glBlendFunc(gl.GL_SRC_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA)
    gl.glStencilFunc(gl.GL_GREATER, 5, 0xFF)
    gl.glStencilOp(gl.GL_KEEP, gl.GL_INCR, gl.GL_INCR)
    for mode in gl.GL_TRIANGLES, gl.GL_LINES, gl.GL_POINTS:
        scenes.draw(soup(900, 0.4), noise(900, 4), mode)
    return softgl.current_context().pixels().tobytes()


def points_and_lines():
    scenes.float_target(WIDTH, HEIGHT)
    scenes.use_program("color = value + gl_PointCoord.xyxy;")
    gl.glEnable(gl.GL_DEPTH_TEST)
    gl.glPointSize(3.5)
    gl.glLineWidth(2)
    gl.glPolygonMode(gl.GL_BACK, gl.GL_LINE)
    for mode in gl.GL_POINTS, gl.GL_LINES, gl.GL_TRIANGLES:
        scenes.draw(soup(600, 0.3), noise(600, 4), mode)
    return float_bytes()


def fixed_function():
    for switch in gl.GL_DEPTH_TEST, gl.GL_LIGHTING, gl.GL_LIGHT0, gl.GL_FOG, gl.GL_TEXTURE_2D:
        gl.glEnable(switch)
    softgl.load_texture(noise(8, 8, 3))
    gl.glFogf(gl.GL_FOG_DENSITY, 0.1)
    gl.glMaterialfv(gl.GL_FRONT, gl.GL_SPECULAR, (1, 1, 1, 1))
    gl.glMaterialf(gl.GL_FRONT, gl.GL_SHININESS, 20)
    gl.glMatrixMode(gl.GL_PROJECTION)
    glu.gluPerspective(40, WIDTH / HEIGHT, 1, 20)
    gl.glMatrixMode(gl.GL_MODELVIEW)
    glu.gluLookAt(1, 2, 4, 0, 0, 0, 0, 1, 0)
    gl.glRotatef(25, 0.2, 1, 0.1)
    shapes.glutSolidTeapot(1)
    softgl.text("softgl", 4, 4)
    context = softgl.current_context()
    return context.pixels().tobytes() + context.depth().tobytes()


SCENES = (
    clipping_and_depth,
    built_in_functions,
    textures,
    multisampled_blending,
    points_and_lines,
    fixed_function,
)


def hashes():
    found = {}
    for scene in SCENES:
        with softgl.Context(WIDTH, HEIGHT, samples=4):
            drawn = scene()
        assert len(set(drawn)) > 200, f"{scene.__name__} drew next to nothing"
        found[scene.__name__] = hashlib.sha256(drawn).hexdigest()[:16]
    return found


def stored():
    return json.loads(HASHES.read_text())


if __name__ == "__main__":
    found = hashes()
    if "--update" in sys.argv:
        HASHES.write_text(json.dumps(found, indent=2) + "\n")
    for name, digest in found.items():
        print(f"{name:24}{digest}  {'ok' if digest == stored().get(name) else 'DIFFERS'}")
    sys.exit(found != stored())
