#version 330 core
// Blurs a texture while it is halved or doubled in size, for the bloom. It samples a ring round the
// pixel, as a square of samples would show in the bloom round a bright star.

uniform sampler2D source;
uniform float weight;
uniform float radius; // In texels.

in vec2 texel; // From 0 to 1.
out vec4 colour;

const vec2 ring[5] = vec2[](vec2(1, 0), vec2(0.309, 0.951), vec2(-0.809, 0.588),
                            vec2(-0.809, -0.588), vec2(0.309, -0.951));

void main() {
    vec2 step_size = radius / textureSize(source, 0);
    vec4 sum = 2 * texture(source, texel);
    for (int i = 0; i < 5; i++)
        sum += texture(source, texel + step_size * ring[i]);
    colour = weight / 7 * sum;
}
