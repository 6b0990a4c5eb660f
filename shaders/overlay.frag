#version 330 core
// Copies an overlay texture, such as text or a plot, to the screen pixel for pixel.

uniform sampler2D source;

in vec2 texel;
out vec4 colour;

void main() {
    colour = texelFetch(source, ivec2(texel), 0);
}
