#version 330
// Drops that melt into a ring. No triangle is involved: each pixel walks its ray to the surface.
in vec3 ray;
uniform vec3 eye;
uniform float time;
out vec4 color;

const vec3 SUN = normalize(vec3(0.7, 0.75, -0.1)), HAZE = vec3(0.72, 0.78, 0.86);
const float BOUND = 1.85, FLOOR = -1.5;

float melt(float a, float b) {
    float overlap = max(0.6 - abs(a - b), 0.0);
    return min(a, b) - overlap * overlap / 2.4;
}

// The distance from p to the nearest surface.
float shape(vec3 p) {
    vec3 q = vec3(p.x, mat2(0.87, -0.5, 0.5, 0.87) * p.yz);
    float d = length(vec2(length(q.xz) - 1.15, q.y)) - 0.22;
    for (float i = 0.0; i < 4.0; i++) {
        vec3 phase = time * vec3(0.7, 0.9, 0.5) + i * vec3(1.6, 2.3, 4.1) + 1.0;
        vec3 centre = vec3(0.85, 0.75, 0.7) * sin(phase);
        d = melt(d, length(p - centre) - 0.3 - 0.05 * i);
    }
    return d;
}

// Where a ray enters and leaves the sphere that holds the shape; nothing outside needs marching.
vec2 span(vec3 from, vec3 along) {
    float middle = -dot(from, along), gap = middle * middle - dot(from, from) + BOUND * BOUND;
    return gap < 0.0 ? vec2(1.0, 0.0) : vec2(max(middle - sqrt(gap), 0.0), middle + sqrt(gap));
}

float sunlight(vec3 p) {
    vec2 t = span(p, SUN);
    float light = 1.0;
    for (int i = 0; i < 16 && t.x < t.y && light > 0.0; i++) {
        float d = shape(p + (t.x + 0.05) * SUN);
        light = min(light, 14.0 * d / (t.x + 0.05));
        t.x += max(d, 0.12);
    }
    return smoothstep(0.0, 1.0, light);
}

vec3 surroundings(vec3 from, vec3 along, float sun) {
    if (along.y >= 0.0) return mix(HAZE, vec3(0.16, 0.34, 0.75), sqrt(along.y));
    float t = (FLOOR - from.y) / along.y;
    vec2 p = from.xz + t * along.xz, wave = abs(fract(0.5 * p) - 0.5) - 0.25;
    vec2 side = clamp(wave * 1000.0 * -along.y / t, -1.0, 1.0);
    vec3 tile = vec3(0.52 + 0.14 * side.x * side.y) * (1.0 - 0.9 / (2.0 + dot(p, p)));
    tile *= vec3(0.25, 0.32, 0.45) + sun * vec3(0.95, 0.82, 0.62);
    return mix(HAZE, tile, 1.0 / (1.0 + 0.0015 * t * t));
}

vec3 trace(vec3 along) {
    vec2 t = span(eye, along);
    float d = 1.0;
    for (int i = 0; i < 80 && t.x < t.y && d > 0.002; i++) {
        d = shape(eye + t.x * along);
        t.x += d;
    }
    bool hit = t.x < t.y;
    vec3 p = eye + along * (hit ? t.x : (FLOOR - eye.y) / min(along.y, -1e-4));
    float sun = sunlight(p);
    vec3 light;
    if (hit) {
        vec2 e = vec2(0.002, 0.0);
        vec3 n = normalize(vec3(shape(p + e.xyy), shape(p + e.yxy), shape(p + e.yyx)) - shape(p));
        vec3 bounced = reflect(along, n);
        vec3 paint = mix(vec3(0.75, 0.03, 0.12), vec3(1.0, 0.42, 0.03), smoothstep(-0.8, 1.0, p.y));
        light = paint * (0.22 + 0.1 * n.y + sun * max(dot(n, SUN), 0.0));
        float grazing = pow(1.0 - abs(dot(n, along)), 4.0);
        light = mix(light, surroundings(p, bounced, 1.0), 0.07 + 0.7 * grazing);
        light += sun * pow(max(dot(bounced, SUN), 0.0), 64.0);
    } else {
        light = surroundings(eye, along, sun);
    }
    return sqrt(light);
}

void main() {
    vec3 aside = 0.25 * (dFdx(ray) + dFdy(ray));  // two rays a pixel smooth the edges
    color = vec4(0.5 * (trace(normalize(ray + aside)) + trace(normalize(ray - aside))), 1.0);
}
