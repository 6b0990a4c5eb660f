#version 330 core
// A KsVertex through the lens. Its light is spread in a Gaussian, which is never narrower than a
// pixel can show: a smaller one is widened and dimmed, so that stars do not twinkle as they move.

layout(location = 0) in vec4 place_and_size;
layout(location = 1) in vec3 light;

uniform vec4 right, up, depth; // See Lens.
uniform vec2 focus;
uniform float zoom;
uniform vec2 pixels; // The size of the target.

out Glow {
    vec3 peak;   // A point's brightness in its middle.
    vec3 light;  // A line's.
    float sigma; // In pixels.
} glow;

const float nearest_depth = 0.02;
const float least_sigma = 0.6;
const float sigmas_across = 6;

void main() {
    vec4 place = vec4(place_and_size.xyz, 1);
    float distance = dot(depth, place);
    gl_Position = vec4(focus * vec2(dot(right, place), dot(up, place)), 0, distance);

    // Nearer points grow and brighten, though less than real ones would, or they would dazzle.
    float nearness = clamp(zoom / distance, 0.05, 40);
    float true_sigma = 0.0005 * pixels.y * place_and_size.w;
    glow.sigma = max(true_sigma * min(pow(nearness, 0.3), 2), least_sigma);
    float spread = 2 * glow.sigma / pixels.y;
    glow.peak = light * pow(nearness, 1.25) * smoothstep(0, 0.3, distance) / (6.283 * spread * spread);
    glow.light = light * true_sigma / glow.sigma;
    gl_PointSize = sigmas_across * glow.sigma;

    if (!(distance > nearest_depth && place_and_size.w > 0)) { // Also if either is NaN.
        gl_Position = vec4(2, 2, 2, 1);
        glow.sigma = 0;
    }
}
