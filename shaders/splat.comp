#version 430 core
// Adds the light of points to the pixels round them, with atomics. It places and dims a point as
// hdr_points.vert does. Most points are tiny, and are shared out among just four pixels.

layout(local_size_x = 128) in;

struct Vertex { // A KsVertex.
    float x, y, z, size, red, green, blue;
};
layout(std430, binding = 0) readonly buffer Vertices { Vertex vertices[]; };
layout(std430, binding = 1) buffer Sums { uint sums[]; }; // [row, column, channel]

uniform vec4 right, up, depth;
uniform vec2 focal_length;
uniform float zoom;
uniform vec2 target_size;
uniform uint first, count;

const float near_plane = 0.02;
const float fixed_point = 65536; // As in splat_sums.comp.
const float max_tiny_size = 1.6;
const float max_radius = 8;
const float light_in_bell = 0.9; // point.frag draws this much of a point's light.

// Integers add up to the same in any order. Rounding by `dither` keeps the faintest light on
// average. A sum that overflows gets its top bit set, which is still far brighter than white.
void add_light(ivec2 pixel, vec3 light, float dither) {
    if (any(lessThan(pixel, ivec2(0))) || any(greaterThanEqual(pixel, ivec2(target_size))))
        return;
    uvec3 amounts = uvec3(clamp(light * fixed_point + dither, 0.0, 1e9));
    int at = 3 * (pixel.y * int(target_size.x) + pixel.x);
    uvec3 before;
    for (int channel = 0; channel < 3; channel++)
        before[channel] = atomicAdd(sums[at + channel], amounts[channel]);
    for (int channel = 0; channel < 3; channel++)
        if (before[channel] > ~amounts[channel])
            atomicOr(sums[at + channel], 1u << 31);
}

void main() {
    if (gl_GlobalInvocationID.x >= count)
        return;
    Vertex point = vertices[first + gl_GlobalInvocationID.x];
    vec4 position = vec4(point.x, point.y, point.z, 1);
    float distance = dot(depth, position);
    vec2 on_screen = focal_length * vec2(dot(right, position), dot(up, position)) / distance;
    if (!(distance > near_plane && point.size > 0 && all(lessThan(abs(on_screen), vec2(1.1)))))
        return;
    float nearness = clamp(zoom / distance, 0.05, 40.0);
    vec3 light = vec3(point.red, point.green, point.blue) * pow(nearness, 1.25) *
                 smoothstep(0.0, 0.3, distance) * light_in_bell * target_size.y * target_size.y / 4;
    vec2 centre = (on_screen + 1) / 2 * target_size - 0.5;
    float dither = float(gl_GlobalInvocationID.x * 2654435769u >> 8) / (1 << 24);

    float radius = min(0.0015 * target_size.y * point.size * min(pow(nearness, 0.3), 2.0), max_radius);
    if (point.size <= max_tiny_size || radius < 2) {
        for (int corner = 0; corner < 4; corner++) {
            vec2 pixel = floor(centre) + vec2(corner % 2, corner / 2);
            vec2 overlap = 1 - abs(pixel - centre);
            add_light(ivec2(pixel), light * overlap.x * overlap.y, dither);
        }
        return;
    }
    vec3 peak = light * 5 / (3.1416 * radius * radius);
    for (float y = ceil(centre.y - radius); y < centre.y + radius; y++) {
        for (float x = ceil(centre.x - radius); x < centre.x + radius; x++) {
            vec2 offset = (vec2(x, y) - centre) / radius;
            float bell = 1 - dot(offset, offset);
            if (bell > 0)
                add_light(ivec2(x, y), peak * bell * bell * bell * bell, dither);
        }
    }
}
