#version 330
// A flat grid, lifted by the island's texture. Its rim is pulled out to make the open sea.
layout(location = 0) in vec2 place;
uniform sampler2D island;
uniform mat4 camera;
uniform vec3 eye;
out vec2 uv;
out vec3 ray;

void main() {
    vec2 centred = place - 0.5;
    if (max(abs(centred.x), abs(centred.y)) == 0.5) centred *= 24.0;
    uv = centred + 0.5;
    ivec2 texel = ivec2(place * vec2(textureSize(island, 0) - 1));
    vec3 position = vec3(centred.x, texelFetch(island, texel, 0).a / 5.0, centred.y);
    ray = position - eye;
    gl_Position = camera * vec4(position, 1.0);
}
