#version 330 core
// Downsamples a texture by any factor. Each pixel is the mean over a grid of bilinear samples.

uniform sampler2D source;
uniform vec2 footprint; // The part of the source that one output pixel covers.
uniform int samples;    // Along each side.

in vec2 texel; // From 0 to 1.
out vec4 colour;

void main() {
    vec4 sum = vec4(0);
    for (int y = 0; y < samples; y++)
        for (int x = 0; x < samples; x++)
            sum += textureLod(source, texel + footprint * ((vec2(x, y) + 0.5) / samples - 0.5), 0);
    colour = sum / (samples * samples);
}
