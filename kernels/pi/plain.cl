// Estimates pi by Monte Carlo: throws random darts at a square, and counts those within its quarter
// circle. Each thread throws its darts one by one, and adds its count to the total at the end.
//
// The last two kernels keep and draw some of the darts, for every rung.
#include "real.h"

#include "pi/darts.h"

static inline uint count_hits(uint type, uint generator, const Round *round, uint thread) {
    const WorkRange range = thread_range(round, thread);
    Rng rng = rng_init(generator, round, thread, 2 * range.first);
    uint hits = 0;
    for (uint i = 0; i < range.count; i++) {
        const uint x = rng_next(generator, &rng, round);
        const uint y = rng_next(generator, &rng, round);
        hits += is_hit(type, x, y);
    }
    return hits;
}

kernel void throw_plain(global uint *hits, Round round, uint arithmetic) {
    const uint thread = get_global_id(0);
    uint thread_hits = 0;
    WITH_GENERATOR(round.generator, WITH_TYPE(arithmetic, thread_hits = count_hits(
                                                              type, generator, &round, thread)));
    add_wide(hits, thread_hits);
}

// Converts a random word to a coordinate from 0 to 1, with the precision that `type` has.
static inline float coordinate_of(uint type, uint word) {
    return type == TYPE_INT32 ? (float)top_15_bits(word) * 0x1p-15F
                              : fabs((float)(int)word) * 0x1p-31F;
}

// Throws the first few darts of some threads again, and stores them in a ring buffer for the
// picture.
kernel void keep_darts(global Dart *darts, Round round, uint type, uint first, uint sampled_threads,
                       uint per_thread) {
    const uint sample = get_global_id(0);
    if (sample >= sampled_threads)
        return;
    const uint thread = (uint)((ulong)sample * round.threads / sampled_threads);
    Rng rng = rng_init(round.generator, &round, thread, 2 * thread_range(&round, thread).first);
    for (uint i = 0; i < per_thread; i++) {
        const uint x = rng_next(round.generator, &rng, &round);
        const uint y = rng_next(round.generator, &rng, &round);
        const Dart dart = {coordinate_of(type, x), coordinate_of(type, y),
                           (float)(MISSED + is_hit(type, x, y))};
        darts[(first + sample * per_thread + i) % KEPT_DARTS] = dart;
    }
}

// Draws the kept darts from the oldest to the newest. Newer ones are larger and brighter.
kernel void draw_darts(global KsMark *canvas, uint first, global const Dart *darts, uint oldest,
                       float thickness) {
    const uint i = get_global_id(0);
    if (i >= KEPT_DARTS)
        return;
    const Dart dart = darts[(oldest + i) % KEPT_DARTS];
    const float recency = (float)(i + 1) / KEPT_DARTS;
    const uint opacity = dart.outcome == NOT_THROWN ? 0 : (uint)(255 * sqrt(recency));
    const float x = PICTURE_MARGIN + dart.x;
    const float y = PICTURE_MARGIN + 1 - dart.y;
    const KsColour colour =
        dart.outcome == HIT ? KS_RGBA(245, 160, 40, opacity) : KS_RGBA(60, 140, 250, opacity);
    const KsMark mark = {x, y, x, y, thickness * (0.7F + 0.3F * recency), colour};
    canvas[first + i] = mark;
}
