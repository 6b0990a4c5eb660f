#version 330 core
// An image layer: a number from 0 to 1 in each texel, shown through a colour map, or a colour.

uniform sampler2D picture;
uniform bool in_colour;
uniform float texel_pixels; // How large a texel is on screen, and at least 1.
uniform vec4 veil;          // The background, and how far a copy, which is in slate, fades to it.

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
    vec4 found = texture(picture, at / textureSize(picture, 0));
    float value = found.r;
    vec3 slate = mix(vec3(0.10, 0.14, 0.32), vec3(0.66, 0.72, 0.95), value);
    vec3 own = in_colour ? mix(veil.rgb, found.rgb, found.a) : colour_map(value);
    colour = vec4(veil.a > 0 ? mix(slate, veil.rgb, veil.a) : own, 1);
}
