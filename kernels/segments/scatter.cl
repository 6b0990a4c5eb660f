// Scatters segments in the box, measures them, and turns them into glowing lines.
#include "lab/dice.h"
#include "segments/geometry.h"
#include "wide.h"

// From 0 to 1.
static inline float fraction(uint word) {
    return (float)(word >> 8) * 0x1p-24F;
}

// By its series, as sin() differs between devices. The angle is within a right angle of 0.
static inline float sine(float angle) {
    const float square = angle * angle;
    const float series =
        fma(fma(fma(fma(fma(-1 / 39916800.0F, square, 1 / 362880.0F), square, -1 / 5040.0F), square,
                    1 / 120.0F),
                square, -1 / 6.0F),
            square, 1.0F);
    return angle * series;
}

// As Archimedes found, every height on a sphere has the same area. So the height is uniform, and
// so is the angle round it. Two uniform angles would crowd the poles.
static inline Vector direction_of(uint height_word, uint angle_word) {
    const float right_angle = 1.57079633F;
    const float z = fma(2.0F, fraction(height_word), -1.0F);
    const float turn = fma(2.0F, fraction(angle_word << 1), -1.0F);
    const float radius = root(fma(-z, z, 1.0F));
    const Vector direction = {(angle_word >> 31 ? -radius : radius) *
                                  sine(right_angle * (1 - fabs(turn))),
                              radius * sine(right_angle * turn), z};
    return direction;
}

// A segment's age at a step. The segments take turns to be renewed.
static inline uint age_of(uint i, uint phase, uint lifetime) {
    return (i + phase) % lifetime;
}

kernel void scatter(global Segment *segments, Round round, float length, uint phase,
                    uint lifetime) {
    const uint thread = get_global_id(0);
    const Share own = share_of(&round, thread);
    Dice dice = dice_for(round.generator, &round, thread, WORDS_TO_A_SEGMENT * own.first);
    for (uint i = (uint)own.first; i < own.first + own.count; i++) {
        uint words[WORDS_TO_A_SEGMENT];
        for (uint k = 0; k < WORDS_TO_A_SEGMENT; k++)
            words[k] = roll(round.generator, &dice, &round);
        const Vector start = {fraction(words[0]), fraction(words[1]), fraction(words[2])};
        const Vector end = plus(start, length, direction_of(words[3], words[4]));
        const Segment segment = {{start.x, start.y, start.z}, {end.x, end.y, end.z}};
        if (age_of(i, phase, lifetime) == 0)
            segments[i] = segment;
    }
}

// The lengths come from the ends as they are stored, and not from the parameter. The last bundle is
// filled up with copies of the last segment.
kernel void measure(global Tally *tally, global Bundle *bundles, global const Segment *segments,
                    uint count) {
    const uint i = get_global_id(0);
    if (i / BUNDLE_SEGMENTS > (count - 1) / BUNDLE_SEGMENTS)
        return;
    const Segment segment = segments[min(i, count - 1)];
    const Vector span = span_of(segment);
    const Vector middle = plus(start_of(segment), 0.5F, span);
    const float length = root(dot_of(span, span));
    global Bundle *bundle = &bundles[i / BUNDLE_SEGMENTS];
    bundle->x[i % BUNDLE_SEGMENTS] = middle.x - floor(middle.x);
    bundle->y[i % BUNDLE_SEGMENTS] = middle.y - floor(middle.y);
    bundle->z[i % BUNDLE_SEGMENTS] = middle.z - floor(middle.z);
    bundle->radius[i % BUNDLE_SEGMENTS] = 0.5F * length;
    if (i < count)
        add_wide(tally->lengths, (ulong)(min(length, 1024.0F) * (1 / LENGTH_UNIT)));
}

// A line is its two ends, and a vertex of size 0 that parts it from the next.
kernel void draw_segments(global KsVertex *canvas, uint first, global const Segment *segments,
                          global const float *nearest, uint count, float contact, uint phase,
                          uint lifetime, float light) {
    const uint i = get_global_id(0);
    if (i >= count)
        return;
    const float life = ((float)age_of(i, phase, lifetime) + 0.5F) / (float)lifetime;
    const float fade = min(1.0F, 8 * min(life, 1 - life));
    const float dim = fade * light;
    const float bright = fade * sqrt(light); // The few that touch stand out of any crowd.
    const bool touches = nearest[i] < contact;
    const Vector span = span_of(segments[i]);
    const float stub = dot_of(span, span) < 1e-5F ? 0.004F : 0; // So that a point shows too.
    for (uint corner = 0; corner < 3; corner++) {
        global const float *end = corner == 0 ? segments[i].start : segments[i].end;
        const KsVertex cold = {end[0] - 0.5F,
                               end[1] - 0.5F,
                               end[2] - 0.5F + (corner == 0 ? 0 : stub),
                               corner < 2 ? 1.5F : 0,
                               0.3F * dim,
                               0.75F * dim,
                               1.7F * dim};
        const KsVertex lit = {cold.x,     cold.y,     cold.z,       1.4F * cold.size,
                              9 * bright, 5 * bright, 1.3F * bright};
        canvas[first + 3 * i + corner] = touches ? lit : cold;
    }
}

// Four edges along each axis.
kernel void draw_box(global KsVertex *canvas, uint first) {
    const uint i = get_global_id(0);
    if (i >= BOX_VERTICES)
        return;
    const uint axis = i / 12;
    float place[3];
    place[axis] = i % 3 == 0 ? -0.5F : 0.5F;
    place[(axis + 1) % 3] = i / 3 % 2 ? -0.5F : 0.5F;
    place[(axis + 2) % 3] = i / 6 % 2 ? -0.5F : 0.5F;
    const KsVertex vertex = {place[0], place[1], place[2], i % 3 < 2 ? 1.5F : 0, 0.5F, 0.55F, 0.7F};
    canvas[first + i] = vertex;
}
