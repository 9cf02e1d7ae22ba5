#version 330
in vec3 v_light;
out vec4 color;

void main() {
    vec2 offset = 2.0 * gl_PointCoord - 1.0;
    float falloff = max(1.0 - dot(offset, offset), 0.0);
    color = vec4(v_light * falloff * falloff * 2.0, 1.0);
}
