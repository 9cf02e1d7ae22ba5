#version 330
in vec3 ray;
uniform samplerCube surroundings;
out vec4 color;

void main() {
    color = texture(surroundings, ray);
}
