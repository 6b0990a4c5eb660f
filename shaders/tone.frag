#version 330 core
// From light to the screen. A galaxy's core is thousands of times brighter than its tails, so
// brightness is compressed as astronomers do it: linearly when faint, and logarithmically when
// bright. The hue is kept until the light burns out to white.

uniform sampler2D sharp, haze;
uniform vec3 background;

in vec2 texel; // From 0 to 1.
out vec4 colour;

const float haze_share = 0.36;
const float knee = 0.25;  // Where linear gives way to logarithmic.
const float white = 120;

void main() {
    vec3 light = 0.7 * texelFetch(sharp, ivec2(texel * textureSize(sharp, 0)), 0).rgb +
                 haze_share * texture(haze, texel).rgb;
    float strongest = max(max(light.r, light.g), max(light.b, 1e-9));
    float level = min(log2(1 + strongest / knee) / log2(white / knee), 1);
    vec3 hue = light / strongest;

    // Dithering hides the bands in faint haze.
    float noise = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5;
    float cover = 1 - pow(1 - level, 2.2) + noise / 255;
    vec3 on_dark = mix(hue, vec3(1), smoothstep(0.35, 1, level));
    vec3 on_light = hue * hue * mix(0.7, 0.12, level);
    colour = vec4(mix(background, background.g < 0.5 ? on_dark : on_light, cover), 1);
}
