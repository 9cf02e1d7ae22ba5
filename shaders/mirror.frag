#version 330
in vec3 v_position, v_normal;
uniform samplerCube surroundings;
uniform vec3 eye, tint;
out vec4 color;

void main() {
    vec3 n = normalize(v_normal), ray = normalize(v_position - eye);
    float grazing = pow(1.0 - abs(dot(n, ray)), 4.0);  // at a glancing angle, all metals are silver
    color = vec4(texture(surroundings, reflect(ray, n)).rgb * mix(tint, vec3(1.1), grazing), 1.0);
}
