// Throws darts at a square, and counts those within its quarter circle. Each thread throws its
// share one by one, and adds its count to the total at the end.
#include "real.h"

#include "pi/darts.h"

static inline uint count_hits(uint type, uint generator, const Round *round, uint thread) {
    const Share share = share_of(round, thread);
    Dice dice = dice_for(generator, round, thread, 2 * share.first);
    uint hits = 0;
    for (uint i = 0; i < share.count; i++) {
        const uint x = roll(generator, &dice, round);
        const uint y = roll(generator, &dice, round);
        hits += is_hit(type, x, y);
    }
    return hits;
}

kernel void throw_plain(global uint *hits, Round round, uint arithmetic) {
    const uint thread = get_global_id(0);
    uint own = 0;
    WITH_GENERATOR(round.generator,
                   WITH_TYPE(arithmetic, own = count_hits(type, generator, &round, thread)));
    add_wide(hits, own);
}

static inline float place_of(uint type, uint word) {
    return type == TYPE_INT32 ? (float)coarse(word) * 0x1p-15F : fabs((float)(int)word) * 0x1p-31F;
}

// Throws the first few darts of some threads once more, and keeps them in a ring for the picture.
kernel void keep_darts(global Dart *darts, Round round, uint type, uint first, uint keepers,
                       uint each) {
    const uint keeper = get_global_id(0);
    if (keeper >= keepers)
        return;
    const uint thread = (uint)((ulong)keeper * round.threads / keepers);
    Dice dice = dice_for(round.generator, &round, thread, 2 * share_of(&round, thread).first);
    for (uint i = 0; i < each; i++) {
        const uint x = roll(round.generator, &dice, &round);
        const uint y = roll(round.generator, &dice, &round);
        const Dart dart = {place_of(type, x), place_of(type, y),
                           (float)(MISSED + is_hit(type, x, y))};
        darts[(first + keeper * each + i) % KEPT_DARTS] = dart;
    }
}

// From the oldest to the newest, which are larger and brighter.
kernel void draw_darts(global KsMark *canvas, uint first, global const Dart *darts, uint oldest,
                       float thickness) {
    const uint i = get_global_id(0);
    if (i >= KEPT_DARTS)
        return;
    const Dart dart = darts[(oldest + i) % KEPT_DARTS];
    const float youth = (float)(i + 1) / KEPT_DARTS;
    const uint opacity = dart.outcome == NOT_THROWN ? 0 : (uint)(255 * sqrt(youth));
    const float x = MARGIN + dart.x;
    const float y = MARGIN + 1 - dart.y;
    const KsColour colour =
        dart.outcome == HIT ? KS_RGBA(245, 160, 40, opacity) : KS_RGBA(60, 140, 250, opacity);
    const KsMark mark = {x, y, x, y, thickness * (0.7F + 0.3F * youth), colour};
    canvas[first + i] = mark;
}
