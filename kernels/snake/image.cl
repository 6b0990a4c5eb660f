// The kernels that prepare the image: they generate speckled shapes, add noise, and find a contrast
// stretch for display.
#include "random.h"
#include "snake/fill.h"
#include "snake/logarithm.h"

// Generates single-look speckle, as in a radar image: each grey is drawn from the exponential
// distribution with its region's mean. A thread makes SPAN_PIXELS pixels of a row.
kernel void make_speckle(global ushort *greys, global const Node *outline, int nodes,
                         uint mean_inside, uint mean_outside, KsRandom key, Rules rules) {
    const int left = (int)get_global_id(0) * SPAN_PIXELS;
    const int y = (int)get_global_id(1);
    if (left >= rules.width || y >= rules.height)
        return;
    const ulong inside = inside_bits(outline, nodes, left, y, 1);
    const ulong first = (ulong)y * rules.width + left;
    const int count = min((int)SPAN_PIXELS, rules.width - left);
    for (int i = 0; i < count; i += 4) {
        const RandomBlock block = random_block(key, first + i, 0);
        for (int j = 0; j < 4 && i + j < count; j++) {
            // Minus the logarithm of a uniform number, out of 2^24.
            const long deviate =
                (32 * log_steps[0] - fixed_log(block.word[j] | 1)) >> (LOG_BITS - 24);
            const long mean = inside >> (i + j) & 1 ? mean_inside : mean_outside;
            greys[first + i + j] =
                (ushort)min((deviate * mean + (1 << 23)) >> 24, (long)LEVELS - 1);
        }
    }
}

// Adds nearly Gaussian noise, as the sum of eight uniform numbers. `scale` is out of 2^24.
kernel void add_noise(global ushort *greys, long scale, KsRandom key, Rules rules) {
    const int x = (int)get_global_id(0);
    const int y = (int)get_global_id(1);
    if (x >= rules.width || y >= rules.height)
        return;
    const ulong pixel = (ulong)y * rules.width + x;
    const RandomBlock block = random_block(key, pixel, 0);
    long deviate = -4 * 0xFFFFL;
    for (int j = 0; j < 4; j++)
        deviate += (block.word[j] & 0xFFFF) + (block.word[j] >> 16);
    const long noise = (deviate * scale + (1 << 23)) >> 24;
    greys[pixel] = (ushort)clamp(greys[pixel] + noise, 0L, (long)LEVELS - 1);
}

// Builds a histogram of the greys, from a grid of samples in the region of interest.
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

// Walks the histogram from `level` in `direction`, and returns the level at which it has passed
// more than `skipped` samples.
static inline uint quantile_level(global const uint *levels, int level, int direction,
                                  uint skipped) {
    for (uint passed = levels[level]; passed <= skipped; passed += levels[level])
        level += direction;
    return (uint)level;
}

// Ignores the darkest and the brightest 1/400 of the samples, so that a few outliers do not flatten
// the contrast. If that leaves a single grey, the outliers are all there is to see, and they count.
kernel void find_stretch(global Stretch *stretch, global const uint *levels, uint samples) {
    const uint outliers = samples / 400;
    const uint median = quantile_level(levels, 0, 1, samples / 2);
    const Stretch full = {quantile_level(levels, 0, 1, 0),
                          quantile_level(levels, LEVELS - 1, -1, 0), median};
    const Stretch trimmed = {quantile_level(levels, (int)full.black, 1, outliers),
                             quantile_level(levels, (int)full.white, -1, outliers), median};
    *stretch = trimmed.black < trimmed.white ? trimmed : full;
}
