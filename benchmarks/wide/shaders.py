"""Shader sources of the wide benchmark (GLSL 3.30, without the version line)."""

LEAVES = """
in vec2 v_uv;
in vec3 v_tint;
uniform sampler2D sprite;
out vec4 color;
void main() {
    vec4 texel = texture(sprite, v_uv);
    if (texel.a < 0.5) discard;
    color = vec4(texel.rgb * v_tint, 1);
}"""

TINT = """
uniform vec3 tint;
out vec4 color;
void main() { color = vec4(tint, 1); }"""

GEOMETRY_PASS = """
in vec3 v_position, v_normal;
in vec2 v_uv;
uniform sampler2D albedo;
layout(location = 0) out vec4 position;
layout(location = 1) out vec4 normal;
layout(location = 2) out vec4 color;
void main() {
    position = vec4(v_position, 1);
    normal = vec4(normalize(v_normal), 0);
    color = texture(albedo, v_uv);
}"""

LIGHT_PASS = """
in vec2 v_uv;
uniform sampler2D positions, normals, colors;
uniform vec3 lights[8];
out vec4 color;
void main() {
    vec3 p = texture(positions, v_uv).xyz, n = texture(normals, v_uv).xyz, sum = vec3(0.1);
    for (int i = 0; i < 8; i++) {
        vec3 l = lights[i] - p;
        sum += max(dot(n, normalize(l)), 0.0) * 8.0 / (1.0 + dot(l, l));
    }
    color = vec4(sum * texture(colors, v_uv).rgb, 1);
}"""

TONE_MAP = """
in vec2 v_uv;
uniform sampler2D source;
out vec4 color;
void main() {
    vec3 light = texture(source, v_uv).rgb;
    color = vec4(pow(light / (light + 1.0), vec3(1.0 / 2.2)), 1);
}"""

SKY = """
in vec2 v_uv;
uniform samplerCube sky;
uniform float turn;
out vec4 color;
void main() {
    vec2 p = (v_uv - 0.5) * vec2(1.8, 1.0);
    color = texture(sky, vec3(p.x * cos(turn) + sin(turn), p.y, cos(turn) - p.x * sin(turn)));
}"""

MIRROR = """
in vec3 v_position, v_normal;
uniform samplerCube sky;
uniform vec3 eye;
out vec4 color;
void main() {
    color = texture(sky, reflect(normalize(v_position - eye), normalize(v_normal))) * 0.8;
}"""

VOLUME = """
in vec2 v_uv;
uniform sampler3D density;
uniform float turn;
out vec4 color;
void main() {
    vec3 p = vec3(v_uv, 0), ray = normalize(vec3(v_uv - 0.5 + 0.2 * sin(turn), 2)) / 48.0;
    color = vec4(0);
    for (int i = 0; i < 48 && color.a < 0.95; i++, p += ray) {
        float d = texture(density, p).r;
        color += (1.0 - color.a) * 0.12 * d * vec4(d, p.z, 1.0 - d, 1);
    }
}"""

SKINNED = """
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec4 joints;
layout(location = 4) in vec4 weights;
uniform mat4 view_projection, bones[32];
uniform vec3 eye;
out vec3 v_normal;
void main() {
    mat4 skin = mat4(0);
    for (int i = 0; i < 4; i++) skin += weights[i] * bones[int(joints[i])];
    vec3 p = (skin * vec4(position, 1)).xyz, n = normalize(mat3(skin) * normal), lit = vec3(-0.8);
    for (int i = 1; i < 5; i++) p += n * 0.04 / i * sin(dot(uv, vec2(3 * i, 6.2832 * i)));
    for (int i = 0; i < 4; i++) {
        vec3 l = normalize(6.0 * vec3(cos(1.6 * i), 1, sin(1.6 * i)) - p);
        float shine = pow(max(dot(n, normalize(l + normalize(eye - p))), 0.0), 30.0);
        lit += vec3(0.5, 0.1 * i, 0.3) * max(dot(n, l), 0.0) + 0.4 * shine;
    }
    v_normal = lit;
    gl_Position = view_projection * vec4(p, 1);
}"""

PICTURE = """
in vec2 v_uv;
uniform sampler2D source;
out vec4 color;
void main() { color = texture(source, v_uv); }"""

DIFFUSE = """
in vec2 v_uv;
uniform sampler2D source;
out vec4 color;
void main() {
    color = 0.25 * (textureOffset(source, v_uv, ivec2(1, 0))
                  + textureOffset(source, v_uv, ivec2(-1, 0))
                  + textureOffset(source, v_uv, ivec2(0, 1))
                  + textureOffset(source, v_uv, ivec2(0, -1)));
}"""

MODEL = """
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
uniform mat4 view_projection, model;
out vec3 v_position, v_normal;
void main() {
    v_position = (model * vec4(position, 1)).xyz;
    v_normal = mat3(model) * normal;
    gl_Position = view_projection * vec4(v_position, 1);
}"""

MODEL_BLOCK = MODEL.replace(
    "uniform mat4 view_projection, model;",
    "uniform mat4 view_projection;\nlayout(std140) uniform Object { mat4 model; };",
)

RECTANGLE = """
uniform vec4 rectangle;
out vec2 v_uv;
void main() {
    v_uv = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = vec4(rectangle.xy + v_uv * rectangle.zw, 0, 1);
}"""

GLYPH = """
layout(location = 0) in vec4 corner;
out vec2 v_uv;
void main() {
    v_uv = corner.zw;
    gl_Position = vec4(corner.xy, 0, 1);
}"""

TINTED = """
in vec2 v_uv;
uniform sampler2D source;
uniform vec4 tint;
out vec4 color;
void main() { color = tint * texture(source, v_uv); }"""
