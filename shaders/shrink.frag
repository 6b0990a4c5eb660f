#version 330 core
// Shrinks a picture by any factor: the mean over a grid of samples, each of which blends four
// texels.

uniform sampler2D picture;
uniform vec2 cell; // The part of the picture that one pixel stands for.
uniform int samples; // Along each side.

in vec2 texel; // From 0 to 1.
out vec4 colour;

void main() {
    vec4 sum = vec4(0);
    for (int y = 0; y < samples; y++)
        for (int x = 0; x < samples; x++)
            sum += textureLod(picture, texel + cell * ((vec2(x, y) + 0.5) / samples - 0.5), 0);
    colour = sum / (samples * samples);
}
