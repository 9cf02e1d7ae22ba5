#version 330
in vec3 v_position, v_normal;
uniform sampler2DShadow shadow_map;
uniform mat4 sun_camera;
uniform vec3 sun, eye, tint;
out vec4 color;

void main() {
    vec3 n = normalize(v_normal);
    // Stepping off the surface keeps it from shadowing itself. Each look-up filters four texels.
    vec3 at = vec3(sun_camera * vec4(v_position + 0.03 * n, 1.0)) * 0.5 + 0.5;
    vec3 reach = vec3(0.5 / 1024.0, 0.5 / 1024.0, 0.0);
    float lit = 0.5 * (texture(shadow_map, at + reach) + texture(shadow_map, at - reach));
    float direct = lit * max(dot(n, sun), 0.0);
    float gleam = pow(max(dot(n, normalize(sun + normalize(eye - v_position))), 0.0), 64.0);
    vec3 sky = mix(vec3(0.20, 0.15, 0.12), vec3(0.16, 0.21, 0.33), 0.5 + 0.5 * n.y);
    color = vec4(sqrt(tint * sky + (tint + 0.6 * gleam) * direct * vec3(1.25, 1.05, 0.8)), 1.0);
}
