#version 330 core
// A star: a bell curve, close to a Gaussian, that ends at the edge of its sprite.

in Glow {
    vec3 peak;
    vec3 light;
    float sigma;
} glow;

out vec4 colour;

void main() {
    vec2 offset = 2 * gl_PointCoord - 1;
    float bell = max(1 - dot(offset, offset), 0);
    bell *= bell;
    colour = vec4(glow.peak * bell * bell, 0);
}
