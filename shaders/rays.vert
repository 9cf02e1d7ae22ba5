#version 330
// For softgl.fullscreen(): the direction in which each pixel looks, drawn behind everything.
layout(location = 0) in vec2 corner;
uniform mat4 view, projection;
out vec3 ray;

void main() {
    ray = vec3(corner / vec2(projection[0][0], projection[1][1]), -1.0) * mat3(view);
    gl_Position = vec4(corner, 0.99999, 1.0);
}
