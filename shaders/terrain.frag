#version 330
in vec2 uv;
in vec3 ray;
uniform sampler2D island;
uniform vec3 haze;
out vec4 color;

void main() {
    color = vec4(mix(haze, texture(island, uv).rgb, exp2(-0.16 * dot(ray, ray))), 1.0);
}
