#version 330
// Each star follows an ellipse, turned a little more than the one inside it. Where the ellipses
// crowd together there are spiral arms, which stay while the stars pass through.
layout(location = 0) in vec4 chance;  // four random numbers from 0 to 1
uniform mat4 camera;
uniform float time, height, twist;
out vec3 v_light;

void main() {
    float radius = 0.03 + 2.3 * chance.x * (0.35 + 0.65 * chance.x);
    float angle = 6.2832 * chance.y + 0.35 * time / (0.3 + radius), turn = twist * radius;
    vec2 orbit = radius * vec2(cos(angle), 0.7 * sin(angle));
    orbit = mat2(cos(turn), sin(turn), -sin(turn), cos(turn)) * orbit;
    vec3 scatter = fract(chance.zwz * vec3(97.0, 89.0, 1.0)) + fract(chance.wzw * 311.0) - 1.0;
    vec3 spread = vec3(0.05 + 0.04 * radius, 0.03 + 0.2 * exp(-3.0 * radius), 0.05 + 0.04 * radius);
    gl_Position = camera * vec4(vec3(orbit.x, 0.0, orbit.y) + spread * scatter, 1.0);

    float arm = 0.5 + 0.5 * sin(2.0 * angle - 1.0), fade = 1.0 - smoothstep(1.2, 2.4, radius);
    vec3 hue = mix(vec3(1.0, 0.62, 0.3), vec3(0.3, 0.5, 1.0), smoothstep(0.1, 1.0, radius));
    bool cloud = chance.w < 0.05;
    if (chance.w > 0.97 && radius > 0.6) hue = vec3(3.0, 0.9, 1.6) * arm;
    v_light = hue * fade * (cloud ? 0.04 : 0.22) * mix(0.4, 0.8 + 1.2 * arm, min(radius, 1.0));
    float size = (cloud ? 0.22 : 0.016) * height / gl_Position.w;
    gl_PointSize = clamp(size, 2.0, 48.0);
    v_light *= min(size * size / 4.0, 1.0);  // a star drawn larger than it is must be dimmer
}
