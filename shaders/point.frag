#version 330 core
// Shades a point with a bell curve, close to a Gaussian, that reaches 0 at the edge of its sprite.

in Splat {
    vec3 peak;
    vec3 light;
    float sigma;
} splat;

out vec4 colour;

void main() {
    vec2 offset = 2 * gl_PointCoord - 1;
    float bell = max(1 - dot(offset, offset), 0);
    bell *= bell;
    colour = vec4(splat.peak * bell * bell, 0);
}
