#version 330 core
// Blurs a picture while it is halved or doubled. Each of four samples blends four texels.

uniform sampler2D picture;
uniform float weight;

in vec2 texel; // From 0 to 1.
out vec4 colour;

void main() {
    vec2 reach = 0.75 / textureSize(picture, 0);
    vec2 other = vec2(reach.x, -reach.y);
    colour = weight / 4 * (texture(picture, texel + reach) + texture(picture, texel - reach) +
                           texture(picture, texel + other) + texture(picture, texel - other));
}
