"""Shader sources of the benchmark scenes (GLSL 3.30, without the version line)."""

MESH = """
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
uniform mat4 view_projection;
uniform vec3 offset;
out vec3 v_position, v_normal;
out vec2 v_uv;
void main() {
    v_position = position + offset;
    v_normal = normal;
    v_uv = uv;
    gl_Position = view_projection * vec4(v_position, 1.0);
}"""

INSTANCED = MESH.replace("uniform vec3 offset;", "layout(location = 3) in vec3 offset;")

BLINN = """
in vec3 v_position, v_normal;
uniform vec3 eye, tint;
out vec4 color;
void main() {
    vec3 n = normalize(v_normal), l = normalize(vec3(4, 8, 5) - v_position);
    vec3 h = normalize(l + normalize(eye - v_position));
    color = vec4(tint * (0.15 + max(dot(n, l), 0.0)) + 0.5 * pow(max(dot(n, h), 0.0), 40.0), 1);
}"""

TEXTURED = """
in vec3 v_normal;
in vec2 v_uv;
uniform sampler2D albedo;
out vec4 color;
void main() {
    color = vec4(texture(albedo, v_uv).rgb * (0.7 + 0.3 * dot(v_normal, vec3(0.4, 0.8, 0.3))), 1);
}"""

PBR = """
in vec3 v_position, v_normal;
in vec2 v_uv;
uniform sampler2D albedo, material;
uniform vec3 eye, lights[4];
out vec4 color;
const float PI = 3.14159265;
float masking(float cosine, float k) { return cosine / (cosine * (1.0 - k) + k); }
void main() {
    vec3 base = pow(texture(albedo, v_uv).rgb, vec3(2.2));
    vec2 rough_metal = texture(material, v_uv).rg * vec2(0.7, 0.6);
    vec3 n = normalize(v_normal), v = normalize(eye - v_position), sum = 0.04 * base;
    vec3 f0 = mix(vec3(0.04), base, rough_metal.y);
    float a2 = pow(rough_metal.x, 4.0), k = pow(rough_metal.x + 1.0, 2.0) / 8.0;
    for (int i = 0; i < 4; i++) {
        vec3 to_light = lights[i] - v_position, l = normalize(to_light), h = normalize(l + v);
        float nl = max(dot(n, l), 0.0), nv = max(dot(n, v), 0.001), nh = max(dot(n, h), 0.0);
        float d = nh * nh * (a2 - 1.0) + 1.0;
        vec3 f = f0 + (1.0 - f0) * pow(clamp(1.0 - dot(h, v), 0.0, 1.0), 5.0);
        vec3 specular = f * a2 / (PI * d * d) * masking(nl, k) * masking(nv, k)
                      / (4.0 * nl * nv + 0.001);
        vec3 diffuse = (1.0 - f) * (1.0 - rough_metal.y) * base / PI;
        sum += (diffuse + specular) * nl * 220.0 / dot(to_light, to_light);
    }
    color = vec4(pow(sum / (sum + 1.0), vec3(1.0 / 2.2)), 1);
}"""

DEPTH_ONLY = "void main() {}"

SHADOWED = """
in vec3 v_position, v_normal;
uniform sampler2DShadow shadow_map;
uniform mat4 light_projection;
out vec4 color;
void main() {
    vec3 n = normalize(v_normal);
    vec4 clip = light_projection * vec4(v_position + 0.05 * n, 1.0);
    vec3 at = clip.xyz / clip.w * 0.5 + 0.5;
    float lit = 0.0;
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++)
            lit += texture(shadow_map, at + vec3(vec2(x, y) / 1024.0, -0.001)) / 9.0;
    float facing = max(dot(n, normalize(vec3(4, 12, 5))), 0.0);
    color = vec4(vec3(0.9, 0.8, 0.6) * (0.2 + lit * facing), 1);
}"""

FULLSCREEN = """
out vec2 v_uv;
void main() {
    v_uv = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
    gl_Position = vec4(v_uv * 2.0 - 1.0, 0, 1);
}"""

RAYMARCH = """
in vec2 v_uv;
uniform float time;
out vec4 color;
float world(vec3 p) {
    vec3 cell = vec3(mod(p.x, 3.0) - 1.5, p.y, mod(p.z, 3.0) - 1.5);
    float ball = length(cell) - 0.8 + 0.05 * sin(5.0 * p.x + time) * sin(5.0 * p.y);
    float ground = p.y + 0.8, blend = clamp(0.5 + (ground - ball) / 0.8, 0.0, 1.0);
    return mix(ground, ball, blend) - 0.4 * blend * (1.0 - blend);
}
void main() {
    vec3 origin = vec3(0.2, 2.2, time);
    vec3 ray = normalize(vec3((v_uv - vec2(0.5, 0.9)) * vec2(1.8, 1), 1));
    float t = 0.0;
    for (int i = 0; i < 64; i++) {
        float d = world(origin + t * ray);
        if (d < 0.002 || t > 30.0) break;
        t += d;
    }
    vec3 p = origin + t * ray;
    vec2 e = vec2(0.01, 0);
    vec3 n = normalize(vec3(world(p + e.xyy), world(p + e.yxy), world(p + e.yyx)) - world(p));
    vec3 lit = vec3(0.9, 0.6, 0.4) * (0.2 + max(dot(n, normalize(vec3(1, 2, -1))), 0.0));
    color = vec4(mix(vec3(0.5, 0.7, 0.9), lit, t > 30.0 ? 0.0 : exp(-0.006 * t * t)), 1);
}"""

BLUR = """
in vec2 v_uv;
uniform sampler2D source;
uniform vec2 step_size;
out vec4 color;
const float WEIGHTS[5] = float[](0.227, 0.195, 0.122, 0.054, 0.016);
void main() {
    color = WEIGHTS[0] * texture(source, v_uv);
    for (int i = 1; i < 5; i++)
        color += WEIGHTS[i] * (texture(source, v_uv + i * step_size)
                             + texture(source, v_uv - i * step_size));
}"""

BILLBOARD = """
layout(location = 0) in vec3 centre;
layout(location = 1) in vec3 tint;
uniform mat4 view_projection;
out vec2 v_uv;
out vec3 v_tint;
void main() {
    v_uv = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    v_tint = tint;
    gl_Position = view_projection * vec4(centre, 1) + vec4((v_uv - 0.5) * vec2(0.6, 1.07), 0, 0);
}"""

SPRITE = """
in vec2 v_uv;
in vec3 v_tint;
uniform sampler2D sprite;
out vec4 color;
void main() { color = texture(sprite, v_uv) * vec4(v_tint, 0.5); }"""

NORMAL_COLOR = """
in vec3 v_normal;
out vec4 color;
void main() { color = vec4(v_normal * 0.5 + 0.5, 1); }"""
