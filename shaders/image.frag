#version 330 core
// Draws an image layer. Each texel holds a colour, or a value from 0 to 1 for the colour map.

uniform sampler2D source;
uniform bool in_colour;
uniform float texel_pixels; // The size of a texel on screen, in pixels. At least 1.

// The background's colour, and in alpha how far to fade to it. Alpha is 0 except for the copies
// round a periodic image, which are drawn in slate blue.
uniform vec4 fade;

in vec2 texel;
out vec4 colour;

// Lightness rises evenly from stop to stop, so the order holds for colour-blind viewers too.
vec3 colour_map(float value) {
    vec3 rgb = vec3(0.078, 0.125, 0.318);
    rgb = mix(rgb, vec3(0.420, 0.235, 0.525), clamp(3 * value, 0, 1));
    rgb = mix(rgb, vec3(0.835, 0.435, 0.400), clamp(3 * value - 1, 0, 1));
    return mix(rgb, vec3(1.000, 0.780, 0.380), clamp(3 * value - 2, 0, 1));
}

void main() {
    // Blend only within a pixel of the seam between texels, so that large ones are crisp squares.
    vec2 seam = floor(texel + 0.5);
    vec2 at = seam + clamp((texel - seam) * texel_pixels, -0.5, 0.5);
    vec4 sampled = texture(source, at / textureSize(source, 0));
    float value = sampled.r;
    vec3 slate = mix(vec3(0.10, 0.14, 0.32), vec3(0.66, 0.72, 0.95), value);
    vec3 mapped = in_colour ? mix(fade.rgb, sampled.rgb, sampled.a) : colour_map(value);
    colour = vec4(fade.a > 0 ? mix(slate, fade.rgb, fade.a) : mapped, 1);
}
