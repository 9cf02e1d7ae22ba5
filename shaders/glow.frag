#version 330
// Adds blurs of three widths together, while they are still small.
in vec2 uv;
uniform sampler2D tight, middle, wide;
uniform float strength;
out vec4 color;

void main() {
    color = 0.7 * texture(tight, uv) + 0.9 * texture(middle, uv) + 1.3 * texture(wide, uv);
    color *= strength;
}
