#version 330
// One direction of a Gaussian blur. Sampling between texels gives nine taps for the price of five.
in vec2 uv;
uniform sampler2D source;
uniform vec2 reach;
out vec4 color;

void main() {
    color = 0.2270 * texture(source, uv)
          + 0.3162 * (texture(source, uv + 1.3846 * reach) + texture(source, uv - 1.3846 * reach))
          + 0.0703 * (texture(source, uv + 3.2308 * reach) + texture(source, uv - 3.2308 * reach));
}
