"""Cases drawn by GLSL 3.30 programs from buffers."""

import ctypes

import numpy as np

from tests.differential import formats, geometry, states, targets, textures
from tests.differential.scene import optional

# Each kind of texture: its sampler's suffix, and how many coordinates it filters.
_SAMPLERS = {
    "1D": ("1D", 1), "2D": ("2D", 2), "3D": ("3D", 3), "CUBE_MAP": ("Cube", 3),
    "RECTANGLE": ("2DRect", 2), "1D_ARRAY": ("1DArray", 1), "2D_ARRAY": ("2DArray", 2),
}  # fmt: skip


def plain_shaders(s, gl, dice):
    """The pieces of source that later features replace or add to."""
    s.qualifier, s.vertex_code, s.declarations, s.fragment_code = "", "", "", ""
    s.geometry = ""


@optional(0.3)
def interpolation(s, gl, dice):
    s.qualifier = dice.word("flat flat noperspective")


@optional(0.25)
def sized_points(s, gl, dice):
    if s.mode == "POINTS":
        s.enable("PROGRAM_POINT_SIZE", "POINT_SPRITE")
        s.vertex_code += "gl_PointSize = 1.5 + 9.0 * color.g;"
        s.fragment_code += "result.rg = gl_PointCoord;"


@optional(0.12)
def clip_distances(s, gl, dice):
    s.enable("CLIP_DISTANCE0", "CLIP_DISTANCE1")
    s.vertex_code += "gl_ClipDistance[0] = color.r - 0.3; gl_ClipDistance[1] = 0.5 - position.y;"


@optional(0.15)
def built_in_inputs(s, gl, dice):
    s.fragment_code += dice.pick(
        "result.rg = gl_FragCoord.xy / 84.0;",
        "result.rg = gl_FragCoord.zw * 0.5;",
        "result.b = gl_FrontFacing ? 0.9 : 0.1;",
        "result.g = 0.5 + dFdx(gl_FragCoord.x) * 0.2 - dFdy(gl_FragCoord.y) * 0.4;",
    )


def _vector(values):
    return f"vec{len(values)}({', '.join(values)})" if len(values) > 1 else values[0]


def _look_up(dice, kind, size, shadow):
    """A GLSL expression that reads the texture `image` at the varying `uvw`."""
    axes, layered = _SAMPLERS[kind][1], kind.endswith("ARRAY")
    at = [f"uvw.{axis}" for axis in "xyz"[:axes]]
    if kind == "CUBE_MAP":
        at = [f"{axis} - 0.5" for axis in at]
    elif kind == "RECTANGLE":
        at = [f"{axis} * {n}.0" for axis, n in zip(at, size, strict=True)]
    at += [f"uvw.z * {size[-1]}.0"] * layered
    if shadow:
        return f"vec4(texture(image, {_vector([*at, *['0.0'] * (kind == '1D'), 'tint.a'])}))"
    offset = ("2", "ivec2(1, -2)", "ivec3(1, -2, 3)")[axes - 1]
    choices = [f"texture(image, {_vector(at)})"] * 3
    if kind != "RECTANGLE":
        gradient = _vector([f"{0.05 * (n + 1):.2f}" for n in range(axes)])
        choices += [
            f"texture(image, {_vector(at)}, 1.3)",
            f"textureLod(image, {_vector(at)}, tint.a * 3.0)",
            f"textureGrad(image, {_vector(at)}, {gradient}, {gradient} * 1.5)",
        ]
    if kind != "CUBE_MAP":
        choices.append(f"textureOffset(image, {_vector(at)}, {offset})")
        level = ", 0" * (kind != "RECTANGLE")
        fraction = f"fract(uvw.{'xyz'[: len(size)]})"
        whole = f"ivec{len(size)}" if len(size) > 1 else "int"
        choices.append(f"texelFetch(image, {whole}({fraction} * textureSize(image{level})){level})")
        if not layered:
            choices.append(f"textureProj(image, {_vector([*at, '1.0 + tint.a'])})")
    return dice.pick(*choices)


@optional(0.6)
def texture(s, gl, dice):
    if formats.prefix(s.colors[0]):
        return  # cutting filtered texels to integers would magnify their last bit
    kind = dice.pick("2D", "2D", "2D", *_SAMPLERS)
    name = dice.pick(*textures.COLOR_FORMATS)
    if dice.chance(0.12):
        name = dice.pick(*formats.INTEGERS)
    elif kind != "3D" and dice.chance(0.15):
        name, s.compares = dice.pick(*formats.DEPTHS), dice.chance(0.7)
    elif kind in ("2D", "CUBE_MAP") and dice.chance(0.08):
        name = dice.pick(*formats.RGTC)
    size = textures.make(s, gl, dice, kind, name)
    prefix = formats.prefix(name)
    s.declarations += f"uniform {prefix}sampler{_SAMPLERS[kind][0]}{'Shadow' * s.compares} image;"
    texel = _look_up(dice, kind, size, s.compares)
    s.fragment_code += f"result = vec4({texel}){' * 0.01' * bool(prefix)};"


@optional(0.12)
def discarding(s, gl, dice):
    s.fragment_code += "if (tint.b < 0.45) discard;"


@optional(0.1)
def depth_output(s, gl, dice):
    gl.glDisable(gl.GL_SAMPLE_ALPHA_TO_ONE)  # which llvmpipe ignores in such a shader
    s.fragment_code += "gl_FragDepth = tint.g * 1.2 - 0.1;"


def _outputs(s):
    """Integer targets get few values, so that few pixels lie where one turns into the next."""
    for index, name in enumerate(s.colors):
        kind, value = f"{formats.prefix(name)}vec4", f"result.{'rgbargb'[index : index + 4]}"
        value = f"{kind}({value} * 2.9)" if formats.prefix(name) else value
        yield f"layout(location = {index}) out {kind} out{index};", f"out{index} = {value};"


# For each mode: its input layout, and the mode that adds neighbours to it, with that one's layout.
_TAKEN = {
    "POINTS": ("points", "POINTS", "points"),
    "LINES": ("lines", "LINES_ADJACENCY", "lines_adjacency"),
    "LINE_STRIP": ("lines", "LINE_STRIP_ADJACENCY", "lines_adjacency"),
    "LINE_LOOP": ("lines", "LINE_LOOP", "lines"),
    "TRIANGLES": ("triangles", "TRIANGLES_ADJACENCY", "triangles_adjacency"),
    "TRIANGLE_STRIP": ("triangles", "TRIANGLE_STRIP_ADJACENCY", "triangles_adjacency"),
    "TRIANGLE_FAN": ("triangles", "TRIANGLE_FAN", "triangles"),
}


@optional(0.2)
def geometry_shader(s, gl, dice):
    """It draws the kind of primitive that it takes, in strips whose lengths vary.

    llvmpipe loses vertices in a loop that it cannot unroll, and does not start gl_PrimitiveIDIn
    again for each part of a glMultiDrawArrays, so neither is used.
    """
    if s.mode not in _TAKEN:
        return
    taken, with_neighbours, neighbours = _TAKEN[s.mode]
    drawn = {"points": "points", "lines": "line_strip", "triangles": "triangle_strip"}[taken]
    if dice.chance(0.4):
        s.mode, taken = with_neighbours, neighbours
    copies = "tint = tint_in[k]; uvw = uvw_in[k];"
    if "gl_PointSize" in s.vertex_code:
        copies += "gl_PointSize = gl_in[k].gl_PointSize;"
    for n in range(2 * ("gl_ClipDistance" in s.vertex_code)):
        copies += f"gl_ClipDistance[{n}] = gl_in[k].gl_ClipDistance[{n}];"
    s.stray_pixels *= 4
    s.geometry = f"""#version 330
        layout({taken}) in; layout({drawn}, max_vertices = {dice.pick(8, 8, 40)}) out;
        {s.qualifier} in vec4 tint_in[]; in vec3 uvw_in[];
        {s.qualifier} out vec4 tint; out vec3 uvw;
        void main() {{
            int n = int(uvw_in[0].x * 9.0 + 9.0);
            for (int i = 0; i < 8; i++) if (i < {dice.integer(3, 6)} + n % 3) {{
                int k = i % gl_in.length();
                gl_Position = gl_in[k].gl_Position;
                gl_Position.xy += gl_Position.w * vec2(0.053, -0.037) * i;
                {copies} EmitVertex();
                if (i == {dice.integer(1, 4)} + n % 2) EndPrimitive();
            }}
        }}"""


def program(s, gl, dice):
    declarations, assignments = map("".join, zip(*_outputs(s), strict=True))
    vertex = f"""#version 330
        layout(location = 0) in vec4 position;
        layout(location = 1) in vec4 color;
        layout(location = 2) in vec3 coordinates;
        {s.qualifier} out vec4 tint; out vec3 uvw;
        void main() {{
            gl_Position = position + gl_InstanceID * vec4(0.13, -0.11, 0.07, 0.0);
            tint = color; uvw = coordinates; {s.vertex_code}
        }}"""
    fragment = f"""#version 330
        {s.qualifier} in vec4 tint; in vec3 uvw; {s.declarations} {declarations}
        void main() {{ vec4 result = tint; {s.fragment_code} {assignments} }}"""
    stages = {gl.GL_VERTEX_SHADER: vertex, gl.GL_FRAGMENT_SHADER: fragment}
    if s.geometry:
        stages[gl.GL_VERTEX_SHADER] = vertex.replace("tint", "tint_in").replace("uvw", "uvw_in")
        stages[gl.GL_GEOMETRY_SHADER] = s.geometry
    handle = gl.glCreateProgram()
    for kind, source in stages.items():
        shader = gl.glCreateShader(kind)
        gl.glShaderSource(shader, source)
        gl.glCompileShader(shader)
        assert gl.glGetShaderiv(shader, gl.GL_COMPILE_STATUS), gl.glGetShaderInfoLog(shader)
        gl.glAttachShader(handle, shader)
    gl.glLinkProgram(handle)
    gl.glUseProgram(handle)


def _buffer(gl, target, array):
    gl.glBindBuffer(target, gl.glGenBuffers(1))
    gl.glBufferData(target, array.nbytes, array.tobytes(), gl.GL_STATIC_DRAW)


def _colors(s, gl, dice):
    """The colours in one of the attribute types, with the size and type that describe them."""
    colors = s.attributes["color"]
    kind = dice.word("FLOAT FLOAT HALF_FLOAT DOUBLE UNSIGNED_BYTE UNSIGNED_SHORT SHORT INT packed")
    if kind == "packed" and s.mode == "QUADS":  # two bits of alpha would not lie in a plane
        kind = "FLOAT"
    if kind == "packed":
        fields = (colors * [1023, 1023, 1023, 3.9]).astype(np.uint32) << np.uint32([0, 10, 20, 30])
        packed = fields.sum(1, np.uint32)
        return packed, dice.pick(4, gl.GL_BGRA), gl.GL_UNSIGNED_INT_2_10_10_10_REV
    code = {"FLOAT": "f4", "HALF_FLOAT": "f2", "DOUBLE": "f8", "UNSIGNED_BYTE": "u1"}.get(kind)
    dtype = np.dtype(code or {"UNSIGNED_SHORT": "u2", "SHORT": "i2", "INT": "i4"}[kind])
    scale = 1 if dtype.kind == "f" else np.iinfo(dtype).max
    return (colors.astype(np.float64) * scale).astype(dtype), dice.pick(4, 4, 3), s.enum(kind)


def vertex_arrays(s, gl, dice):
    gl.glBindVertexArray(gl.glGenVertexArrays(1))
    floats = [s.attributes[name].astype(np.float32) for name in ("position", "coordinates")]
    arrays = (floats[0], 4, gl.GL_FLOAT), _colors(s, gl, dice), (floats[1], 3, gl.GL_FLOAT)
    for index, (array, size, kind) in enumerate(arrays):
        _buffer(gl, gl.GL_ARRAY_BUFFER, array)
        gl.glVertexAttribPointer(index, size, kind, True, array.strides[0], ctypes.c_void_p(0))
        gl.glEnableVertexAttribArray(index)


def draw(s, gl, dice):
    mode, count = s.enum(s.mode), len(s.attributes["position"])
    way = dice.word("arrays arrays elements instanced base restart multi")
    if way == "arrays":
        gl.glDrawArrays(mode, 0, count)
    elif way == "instanced":
        s.stray_pixels *= 3
        gl.glDrawArraysInstanced(mode, 0, count, 3)
    elif way == "multi":
        gl.glMultiDrawArrays(
            mode, np.int32([0, 4]), np.int32([min(count, 4), max(count - 4, 0)]), 2
        )
    else:
        dtype, kind = dice.pick(("u1", "BYTE"), ("u2", "SHORT"), ("u4", "INT"))
        base = 4 * (way == "base" and count > 6)
        indices = np.arange(count - base, dtype=dtype)
        if way == "restart":
            s.enable("PRIMITIVE_RESTART")
            gl.glPrimitiveRestartIndex(200)
            indices = np.insert(indices, min(4, count), 200)
        _buffer(gl, gl.GL_ELEMENT_ARRAY_BUFFER, indices)
        gl.glDrawElementsBaseVertex(mode, len(indices), s.enum("UNSIGNED_" + kind), None, base)


FEATURES = (
    targets.color_format, targets.integer_format, *targets.FORMATS[1:], *targets.SET_UP,
    *geometry.SHAPING, *states.ALL, geometry.line_ends,
    plain_shaders, interpolation, clip_distances, texture, sized_points, built_in_inputs,
    discarding, depth_output, geometry_shader, program, vertex_arrays, draw, targets.read_back,
)  # fmt: skip
