#version 330
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
uniform mat4 model, camera;
out vec3 v_position, v_normal;

void main() {
    v_position = vec3(model * vec4(position, 1.0));
    v_normal = mat3(model) * normal;
    gl_Position = camera * vec4(v_position, 1.0);
}
