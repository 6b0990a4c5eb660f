#version 330 core
// Blurs a picture while it is halved or doubled, by samples on a ring round the middle. A square of
// samples would show in the glow round a bright star.

uniform sampler2D picture;
uniform float weight;
uniform float radius; // In texels.

in vec2 texel; // From 0 to 1.
out vec4 colour;

const vec2 ring[5] = vec2[](vec2(1, 0), vec2(0.309, 0.951), vec2(-0.809, 0.588),
                            vec2(-0.809, -0.588), vec2(0.309, -0.951));

void main() {
    vec2 reach = radius / textureSize(picture, 0);
    vec4 sum = 2 * texture(picture, texel);
    for (int i = 0; i < 5; i++)
        sum += texture(picture, texel + reach * ring[i]);
    colour = weight / 7 * sum;
}
