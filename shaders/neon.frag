#version 330
// Dark metal, with pulses of light that run round it.
in vec3 v_position, v_normal;
uniform mat4 model;
uniform vec3 eye, tint;
uniform float time;
out vec4 color;

void main() {
    vec3 local = normalize(v_position * mat3(model));
    float facing = abs(dot(normalize(v_normal), normalize(eye - v_position)));
    float pulse = smoothstep(-0.5, 0.9, sin(6.0 * local.x * local.y + 3.0 * local.z + 2.0 * time));
    color = vec4(mix(0.22 * tint * (0.3 + facing), tint + 0.6 * facing * facing, pulse), 1.0);
}
