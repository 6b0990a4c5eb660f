#version 330 core
// Text and plots, pixel for pixel.

uniform sampler2D picture;

in vec2 texel;
out vec4 colour;

void main() {
    colour = texelFetch(picture, ivec2(texel), 0);
}
