#version 330
// Makes an island, once: its colour, with sunlight and shadows, and its height in alpha.
in vec2 uv;
uniform float seed;
out vec4 color;

const vec3 SUN = normalize(vec3(0.75, 0.38, -0.2));

float chance(vec2 cell) {
    uvec2 bits = uvec2(ivec2(cell) + 4096) * uvec2(1597334677u, 3812015801u);
    return float((bits.x ^ bits.y) * 1597334677u >> 8) / 16777216.0;
}

float bumps(vec2 p) {
    vec2 cell = floor(p), f = smoothstep(0.0, 1.0, p - cell), e = vec2(1.0, 0.0);
    return mix(mix(chance(cell), chance(cell + e), f.x),
               mix(chance(cell + e.yx), chance(cell + 1.0), f.x), f.y);
}

// Sharp ridges; the higher the ground, the rougher it gets.
float height(vec2 at, int octaves) {
    vec2 p = 5.0 * at + 17.0 * seed;
    float sum = 0.0, weight = 0.5;
    for (int i = 0; i < octaves; i++) {
        float ridge = 1.0 - abs(2.0 * bumps(p) - 1.0);
        sum += weight * ridge * ridge;
        weight *= 0.3 + 0.28 * ridge;
        p = mat2(1.6, 1.2, -1.2, 1.6) * p;
    }
    return 0.17 * (sum + 0.3) * smoothstep(0.0, 0.52, 0.52 - length(at - 0.5)) - 0.022;
}

void main() {
    float h = height(uv, 7), e = 0.001, sun = 1.0;
    vec3 n = normalize(vec3(h - height(uv + vec2(e, 0), 7), e, h - height(uv + vec2(0, e), 7)));
    for (float t = 0.012; t < 0.3; t *= 1.3)
        sun = min(sun, 0.6 + 9.0 * (max(h, 0.0) + t * SUN.y - height(uv + t * SUN.xz, 3)) / t);
    float patches = bumps(90.0 * uv), level = h + 0.012 * patches;
    vec3 ground = mix(vec3(0.13, 0.24, 0.04), vec3(0.03, 0.10, 0.03),
                      smoothstep(0.012, 0.04, level));
    ground = mix(ground, vec3(0.24, 0.20, 0.17), smoothstep(0.36, 0.53, 1.0 - n.y + 3.0 * h));
    ground = mix(ground, vec3(0.9), smoothstep(0.125, 0.135, level + 0.06 * n.y));
    ground = mix(vec3(0.68, 0.56, 0.34), ground, smoothstep(0.002, 0.005, h));
    if (h < 0.0) {
        ground = mix(vec3(0.15, 0.65, 0.6), vec3(0.012, 0.13, 0.3), sqrt(min(h / -0.021, 1.0)));
        n = vec3(0.0, 1.0, 0.0);
    }
    vec3 light = vec3(0.2, 0.28, 0.42) * n.y
               + vec3(1.7, 1.4, 1.0) * max(dot(n, SUN), 0.0) * max(sun, 0.0);
    color = vec4(sqrt(ground * light), 5.0 * h);
}
