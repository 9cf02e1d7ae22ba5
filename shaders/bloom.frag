#version 330
in vec2 uv;
uniform sampler2D scene, glow;
out vec4 color;

void main() {
    vec3 sharp = texelFetch(scene, ivec2(gl_FragCoord.xy), 0).rgb;
    vec3 soft = texture(glow, uv).rgb + vec3(0.02, 0.02, 0.05);
    color = vec4(sharp + soft - sharp * soft, 1.0);  // like adding, but it never clips
}
