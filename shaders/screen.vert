#version 330
// For softgl.fullscreen(): uv goes from 0 to 1 across the viewport.
layout(location = 0) in vec2 corner;
out vec2 uv;

void main() {
    uv = corner * 0.5 + 0.5;
    gl_Position = vec4(corner, 0.0, 1.0);
}
