#version 330
// The surroundings that the reflections demo draws once, into its cube map.
in vec3 ray;
out vec4 color;

const vec3 SUN = normalize(vec3(-0.85, 0.13, -0.75));

float ripples(vec2 p) {
    float sum = 0.0, weight = 0.5;
    for (int i = 0; i < 5; i++) {
        sum += weight * sin(p.x + 1.3 * sin(p.y));
        p = mat2(1.6, 1.2, -1.2, 1.6) * p + 1.7;
        weight *= 0.5;
    }
    return sum;
}

vec3 sky(vec3 d) {
    float sunward = max(dot(d, SUN), 0.0), low = exp(-5.0 * d.y);
    vec3 haze = mix(vec3(0.75, 0.36, 0.32), vec3(1.2, 0.55, 0.16), sunward);
    vec3 light = mix(vec3(0.04, 0.13, 0.40), haze, low);
    float cloud = smoothstep(0.1, 0.8, ripples(vec2(1.6, 2.6) * d.xz / (d.y + 0.12)));
    light = mix(light, haze * 1.1 + 0.1, 0.7 * cloud * smoothstep(0.03, 0.25, d.y));
    light += vec3(1.0, 0.6, 0.25) * (0.4 * pow(sunward, 40.0) + 3.0 * pow(sunward, 1500.0));
    for (float range = 3.0; range > 0.0; range--) {
        float outline = ripples(normalize(d.xz) * (6.0 - range) + 9.0 * range);
        float ridge = range * (0.026 + 0.024 * outline);
        vec3 rock = mix(vec3(0.02, 0.02, 0.05), haze * vec3(0.7, 0.6, 1.1), 0.07 * range * range);
        light = mix(rock, light, smoothstep(-0.002, 0.002, d.y - ridge));
    }
    return light;
}

void main() {
    vec3 d = normalize(ray);
    if (d.y < 0.0) {  // a lake mirrors the sky
        float wave = ripples(vec2(3.0, 5.0) * d.xz / (0.04 - d.y));
        vec3 mirrored = sky(normalize(vec3(d.x, -d.y * (1.0 + 0.25 * wave), d.z)));
        color.rgb = mix(vec3(0.005, 0.02, 0.04), mirrored, 0.15 + 0.7 * exp(4.0 * d.y));
    } else {
        color.rgb = sky(d);
    }
    color = vec4(sqrt(color.rgb), 1.0);
}
