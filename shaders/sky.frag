#version 330
in vec3 ray;
uniform vec3 haze;
out vec4 color;

void main() {
    color = vec4(mix(vec3(0.25, 0.47, 0.85), haze, exp2(-9.0 * max(normalize(ray).y, 0.0))), 1.0);
}
