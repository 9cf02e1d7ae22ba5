import numpy as np
import pytest
from PIL import Image

import softgl
from softgl import gl

VERTEX = """#version 330
layout(location = 0) in vec2 corner;
out vec2 uv;
void main() { uv = corner * 0.5 + 0.5; gl_Position = vec4(corner, 0, 1); }"""
FRAGMENT = """#version 330
in vec2 uv;
uniform sampler2D picture;
uniform mat4 mixer = mat4(1);
out vec4 color;
void main() { color = mixer * texture(picture, uv); }"""
PICTURE = np.arange(4 * 2 * 3, dtype=np.uint8).reshape(4, 2, 3) * 10


def show(texture, **uniforms):
    softgl.Program.compile(VERTEX, FRAGMENT).use(picture=texture, **uniforms)
    softgl.fullscreen().draw()


@pytest.mark.parametrize("form", ["array", "floats", "image", "file", "photo on its side"])
def test_a_texture_is_upright(make_context, tmp_path, form):
    ctx = make_context(2, 4)
    Image.fromarray(PICTURE).save(tmp_path / "plain.png")
    turned = Image.Exif()
    turned[0x0112] = 6
    Image.fromarray(np.rot90(PICTURE)).save(tmp_path / "photo.png", exif=turned)
    forms = {
        "array": PICTURE,
        "floats": PICTURE / 255,
        "image": Image.fromarray(PICTURE),
        "file": tmp_path / "plain.png",
        "photo on its side": str(tmp_path / "photo.png"),
    }
    gl.glPixelStorei(gl.GL_UNPACK_SKIP_ROWS, 1)
    show(softgl.load_texture(forms[form]))
    assert np.array_equal(ctx.pixels()[..., :3], PICTURE)


def test_a_texture_has_mipmaps(make_context):
    ctx = make_context(2, 2)
    show(softgl.load_texture(np.arange(32)[:, None] % np.full(32, 8) == 0))
    assert np.abs(ctx.pixels()[..., :3] - 255 / 8).max() <= 1


def test_a_target_keeps_what_is_drawn_and_matrices_are_row_major(make_context):
    ctx = make_context(2, 4)
    target = softgl.Target(gl.GL_RGBA8, depth=True)
    with target.drawing(9, 9):
        assert list(gl.glGetIntegerv(gl.GL_VIEWPORT)) == [0, 0, 9, 9]
    with target.drawing(2, 4):
        show(softgl.load_texture(PICTURE), mixer=np.eye(4)[[1, 2, 0, 3]])
    assert not ctx.pixels().any()
    show(target.texture)
    assert np.array_equal(ctx.pixels()[..., :3], PICTURE[..., [1, 2, 0]])


def test_a_wrong_uniform_is_named(ctx):
    program = softgl.Program.compile(VERTEX, FRAGMENT)
    with pytest.raises(ValueError, match=r"no uniform 'mixre', only \['mixer', 'picture'\]"):
        program.use(mixre=1)
    with pytest.raises(ValueError, match="takes 16 numbers, not 9"):
        program.use(mixer=np.eye(3))
