#version 330 core
// Tone mapping takes the summed light into the range of the screen. A galaxy's core is thousands of
// times brighter than its tails, so brightness is compressed as astronomers do it: linearly when
// faint, and logarithmically when bright. The hue is kept until the light saturates to white.

uniform sampler2D hdr, bloom;
uniform vec3 background;

in vec2 texel; // From 0 to 1.
out vec4 colour;

const float bloom_weight = 0.36;
const float knee = 0.25; // Where linear gives way to logarithmic.
const float white = 120; // About the brightness that becomes full white.

void main() {
    vec3 light = 0.7 * texelFetch(hdr, ivec2(texel * textureSize(hdr, 0)), 0).rgb +
                 bloom_weight * texture(bloom, texel).rgb;
    float max_channel = max(max(light.r, light.g), max(light.b, 1e-9));
    float level = min(log2(1 + max_channel / knee) / log2(white / knee), 1);
    vec3 hue = light / max_channel;

    // Dithering hides the banding in faint bloom.
    float noise = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5;
    float coverage = 1 - pow(1 - level, 2.2) + noise / 255;
    vec3 on_dark = mix(hue, vec3(1), smoothstep(0.35, 1, level));
    vec3 on_light = hue * hue * mix(0.7, 0.12, level);
    colour = vec4(mix(background, background.g < 0.5 ? on_dark : on_light, coverage), 1);
}
