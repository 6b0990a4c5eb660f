// The image itself: speckled shapes, added noise, and the range of greys worth showing.
#include "random.h"
#include "snake/fill.h"
#include "snake/logarithm.h"

// One-look speckle, as in a radar image: each grey is drawn from the exponential law of its
// region's mean. A thread makes SPAN pixels of a row.
kernel void make_speckle(global ushort *greys, global const Node *outline, int nodes,
                         uint mean_inside, uint mean_outside, KsRandom key, Rules rules) {
    const int left = (int)get_global_id(0) * SPAN;
    const int y = (int)get_global_id(1);
    if (left >= rules.width || y >= rules.height)
        return;
    const ulong inside = inside_bits(outline, nodes, left, y, 1);
    const ulong first = (ulong)y * rules.width + left;
    const int count = min((int)SPAN, rules.width - left);
    for (int i = 0; i < count; i += 4) {
        const RandomBlock block = random_block(key, first + i, 0);
        for (int j = 0; j < 4 && i + j < count; j++) {
            // Minus the logarithm of a uniform number, out of 2^24.
            const long draw = (32 * log_steps[0] - logarithm(block.word[j] | 1)) >> (LOG_BITS - 24);
            const long mean = inside >> (i + j) & 1 ? mean_inside : mean_outside;
            greys[first + i + j] = (ushort)min((draw * mean + (1 << 23)) >> 24, (long)LEVELS - 1);
        }
    }
}

// The sum of eight uniform numbers is close to normal. `scale` is out of 2^24.
kernel void add_noise(global ushort *greys, long scale, KsRandom key, Rules rules) {
    const int x = (int)get_global_id(0);
    const int y = (int)get_global_id(1);
    if (x >= rules.width || y >= rules.height)
        return;
    const ulong pixel = (ulong)y * rules.width + x;
    const RandomBlock block = random_block(key, pixel, 0);
    long draw = -4 * 0xFFFFL;
    for (int j = 0; j < 4; j++)
        draw += (block.word[j] & 0xFFFF) + (block.word[j] >> 16);
    const long noise = (draw * scale + (1 << 23)) >> 24;
    greys[pixel] = (ushort)clamp(greys[pixel] + noise, 0L, (long)LEVELS - 1);
}

kernel void count_levels(global uint *levels, global const ushort *greys, int columns, int rows,
                         Rules rules) {
    const int column = (int)get_global_id(0);
    const int row = (int)get_global_id(1);
    if (column >= columns || row >= rows)
        return;
    const long x = rules.roi.x + column * rules.roi.width / columns;
    const long y = rules.roi.y + row * rules.roi.height / rows;
    atomic_inc(&levels[greys[y * rules.width + x]]);
}

// The first level from `level` on, in a direction, that more than `spared` samples have reached.
static inline uint level_past(global const uint *levels, int level, int direction, uint spared) {
    for (uint passed = levels[level]; passed <= spared; passed += levels[level])
        level += direction;
    return (uint)level;
}

// A few stray pixels must not turn all the others grey, unless they are all that there is to see.
kernel void find_stretch(global Stretch *stretch, global const uint *levels, uint samples) {
    const uint strays = samples / 400;
    const uint median = level_past(levels, 0, 1, samples / 2);
    const Stretch all = {level_past(levels, 0, 1, 0), level_past(levels, LEVELS - 1, -1, 0),
                         median};
    const Stretch most = {level_past(levels, (int)all.black, 1, strays),
                          level_past(levels, (int)all.white, -1, strays), median};
    *stretch = most.black < most.white ? most : all;
}
