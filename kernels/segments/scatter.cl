// The kernels that every rung uses: they scatter random segments in the box, compute their lengths
// and bounding spheres, and draw them as glowing lines.
#include "lab/rng.h"
#include "segments/geometry.h"
#include "wide.h"

// Converts a random word to a float from 0 up to 1.
static inline float unit_float(uint word) {
    return (float)(word >> 8) * 0x1p-24F;
}

// Returns the sine by its Taylor series, as sin() differs between devices. The angle must be
// between -pi/2 and pi/2.
static inline float portable_sin(float angle) {
    const float square = angle * angle;
    const float series =
        fma(fma(fma(fma(fma(-1 / 39916800.0F, square, 1 / 362880.0F), square, -1 / 5040.0F), square,
                    1 / 120.0F),
                square, -1 / 6.0F),
            square, 1.0F);
    return angle * series;
}

// Returns a unit vector that is uniform on the sphere. As Archimedes found, slices of a sphere with
// equal heights have equal areas. So the height z is uniform, and so is the azimuth. Two uniform
// angles would crowd the poles.
static inline Vector random_direction(uint height_word, uint angle_word) {
    const float right_angle = 1.57079633F;
    const float z = fma(2.0F, unit_float(height_word), -1.0F);
    const float azimuth = fma(2.0F, unit_float(angle_word << 1), -1.0F);
    const float radius = portable_sqrt(fma(-z, z, 1.0F));
    const Vector direction = {(angle_word >> 31 ? -radius : radius) *
                                  portable_sin(right_angle * (1 - fabs(azimuth))),
                              radius * portable_sin(right_angle * azimuth), z};
    return direction;
}

// Returns the steps since segment i was last scattered. The ages are staggered, so that only some
// segments are replaced in each step.
static inline uint age_of(uint i, uint phase, uint lifetime) {
    return (i + phase) % lifetime;
}

kernel void scatter(global Segment *segments, Round round, float length, uint phase,
                    uint lifetime) {
    const uint thread = get_global_id(0);
    const WorkRange range = thread_range(&round, thread);
    Rng rng = rng_init(round.generator, &round, thread, WORDS_PER_SEGMENT * range.first);
    for (uint i = (uint)range.first; i < range.first + range.count; i++) {
        uint words[WORDS_PER_SEGMENT];
        for (uint k = 0; k < WORDS_PER_SEGMENT; k++)
            words[k] = rng_next(round.generator, &rng, &round);
        const Vector start = {unit_float(words[0]), unit_float(words[1]), unit_float(words[2])};
        const Vector end = add_scaled(start, length, random_direction(words[3], words[4]));
        const Segment segment = {{start.x, start.y, start.z}, {end.x, end.y, end.z}};
        if (age_of(i, phase, lifetime) == 0)
            segments[i] = segment;
    }
}

// Sums the segments' lengths, and computes their bounding spheres. The lengths come from the stored
// ends, and not from the parameter. The last bundle is padded with copies of the last segment.
kernel void measure(global Tally *tally, global Bundle *bundles, global const Segment *segments,
                    uint count) {
    const uint i = get_global_id(0);
    if (i / BUNDLE_SEGMENTS > (count - 1) / BUNDLE_SEGMENTS)
        return;
    const Segment segment = segments[min(i, count - 1)];
    const Vector displacement = displacement_of(segment);
    const Vector middle = add_scaled(start_of(segment), 0.5F, displacement);
    const float length = portable_sqrt(dot_product(displacement, displacement));
    global Bundle *bundle = &bundles[i / BUNDLE_SEGMENTS];
    bundle->x[i % BUNDLE_SEGMENTS] = middle.x - floor(middle.x);
    bundle->y[i % BUNDLE_SEGMENTS] = middle.y - floor(middle.y);
    bundle->z[i % BUNDLE_SEGMENTS] = middle.z - floor(middle.z);
    bundle->radius[i % BUNDLE_SEGMENTS] = 0.5F * length;
    if (i < count)
        add_wide(tally->length_sum, (ulong)(min(length, 1024.0F) * (1 / LENGTH_UNIT)));
}

// Writes three vertices for each segment: its two ends, and one of size 0 that separates it from
// the next.
kernel void draw_segments(global KsVertex *canvas, uint first, global const Segment *segments,
                          global const float *nearest, uint count, float contact_distance,
                          uint phase, uint lifetime, float light) {
    const uint i = get_global_id(0);
    if (i >= count)
        return;
    const float life = ((float)age_of(i, phase, lifetime) + 0.5F) / (float)lifetime;
    const float fade = min(1.0F, 8 * min(life, 1 - life));
    const float dim = fade * light;
    // Segments in contact stand out, however many others there are.
    const float bright = fade * sqrt(light);
    const bool touches = nearest[i] < contact_distance;
    const Vector displacement = displacement_of(segments[i]);
    // Shows a zero length too.
    const float stub = dot_product(displacement, displacement) < 1e-5F ? 0.004F : 0;
    for (uint vertex_index = 0; vertex_index < 3; vertex_index++) {
        global const float *end = vertex_index == 0 ? segments[i].start : segments[i].end;
        const KsVertex plain_vertex = {end[0] - 0.5F,
                                       end[1] - 0.5F,
                                       end[2] - 0.5F + (vertex_index == 0 ? 0 : stub),
                                       vertex_index < 2 ? 1.5F : 0,
                                       0.3F * dim,
                                       0.75F * dim,
                                       1.7F * dim};
        const KsVertex touching_vertex = {
            plain_vertex.x, plain_vertex.y, plain_vertex.z, 1.4F * plain_vertex.size,
            9 * bright,     5 * bright,     1.3F * bright};
        canvas[first + 3 * i + vertex_index] = touches ? touching_vertex : plain_vertex;
    }
}

// Draws the box's twelve edges, four along each axis, with three vertices each.
kernel void draw_box(global KsVertex *canvas, uint first) {
    const uint i = get_global_id(0);
    if (i >= BOX_VERTICES)
        return;
    const uint axis = i / 12;
    float position[3];
    position[axis] = i % 3 == 0 ? -0.5F : 0.5F;
    position[(axis + 1) % 3] = i / 3 % 2 ? -0.5F : 0.5F;
    position[(axis + 2) % 3] = i / 6 % 2 ? -0.5F : 0.5F;
    const KsVertex vertex = {position[0], position[1], position[2], i % 3 < 2 ? 1.5F : 0,
                             0.5F,        0.55F,       0.7F};
    canvas[first + i] = vertex;
}
