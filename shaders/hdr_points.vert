#version 330 core
// Projects a KsVertex through the 3D camera, for a point or the end of a line. Its light is spread
// in a Gaussian splat, which is never narrower than a pixel can show: a smaller one is widened and
// dimmed, so that stars do not twinkle as they move.

layout(location = 0) in vec4 position_and_size;
layout(location = 1) in vec3 light;

uniform vec4 right, up, depth; // The view matrix. See Camera3d in app/render/camera3d.h.
uniform vec2 focal_length;     // Along x and y, in clip space.
uniform float zoom;
uniform vec2 target_size; // In pixels.

out Splat {
    vec3 peak;   // A point's brightness in its middle.
    vec3 light;  // A line's brightness.
    float sigma; // In pixels.
} splat;

const float near_plane = 0.02;
const float min_sigma = 0.6;
const float sigmas_across = 6;

void main() {
    vec4 position = vec4(position_and_size.xyz, 1);
    float distance = dot(depth, position);
    gl_Position = vec4(focal_length * vec2(dot(right, position), dot(up, position)), 0, distance);

    // Nearer points grow and brighten, though less than real ones would, or they would dazzle.
    float nearness = clamp(zoom / distance, 0.05, 40);
    float true_sigma = 0.0005 * target_size.y * position_and_size.w;
    splat.sigma = max(true_sigma * min(pow(nearness, 0.3), 2), min_sigma);
    float spread = 2 * splat.sigma / target_size.y;
    splat.peak =
        light * pow(nearness, 1.25) * smoothstep(0, 0.3, distance) / (6.283 * spread * spread);
    splat.light = light * true_sigma / splat.sigma;
    gl_PointSize = sigmas_across * splat.sigma;

    // Discard a vertex that is behind the near plane, has no size, or has a NaN for either.
    if (!(distance > near_plane && position_and_size.w > 0)) {
        gl_Position = vec4(2, 2, 2, 1);
        splat.sigma = 0;
    }
}
