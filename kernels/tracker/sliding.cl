// Matches every particle against the target, for a CPU, with a sliding-window histogram.
//
// The boxes of neighbouring particles cover nearly the same pixels. So the particles are sorted by
// position, and a thread goes through them in order with one histogram. It subtracts the pixels
// that the box leaves and adds those that it enters, so the cost grows with the box's perimeter,
// not its area.
#include "tracker/match.h"

enum { PLACES = 1 << SERPENTINE_BITS / 2, BAND_HEIGHT = 4, COPIES = 4 };

// Gives each particle a key that sorts them into serpentine order: its horizontal band, and then
// its place along that band. Alternate bands run in opposite directions. Places are relative to the
// first particle, and wrap around, so a very wide cloud gets a worse order, which costs only time.
kernel void key_by_position(global uint *keys, global uint *order, global const Particle *particles,
                            uint count) {
    const uint i = get_global_id(0);
    if (i >= count)
        return;
    const uint band = particles[i].current.y / (BAND_HEIGHT * ONE_PIXEL);
    const uint along = PLACES / 2 + (particles[i].current.x - particles[0].current.x) / ONE_PIXEL;
    keys[i] = band % PLACES * PLACES + (band % 2 ? PLACES - along : along) % PLACES;
    order[i] = i;
}

// Adds `change` to the bin of each pixel in some rows, or in some columns. Neighbouring pixels
// often share a bin, so they go to different copies, counts[copy][bin], and one addition need not
// wait for the previous one.
static inline void count_lines(int *counts, int change, global const uchar *first, int lines,
                               long line_stride, int length, long stride) {
    for (int line = 0; line < lines; line++) {
        global const uchar *pixels = first + line * line_stride;
        int i = 0;
        for (; i + COPIES <= length; i += COPIES)
            for (int j = 0; j < COPIES; j++)
                counts[j * BINS + pixels[(i + j) * stride]] += change;
        for (; i < length; i++)
            counts[pixels[i * stride]] += change;
    }
}

// Counts the pixels of `box` that are above, below, left and right of `inner`, which lies within
// it.
static inline void count_border(int *counts, int change, KsBox box, KsBox inner,
                                global const uchar *bins, long width) {
    const int below = inner.y + inner.height;
    const int right = inner.x + inner.width;
    count_lines(counts, change, bins + box.y * width + box.x, inner.y - box.y, width, box.width, 1);
    count_lines(counts, change, bins + below * width + box.x, box.y + box.height - below, width,
                box.width, 1);
    count_lines(counts, change, bins + inner.y * width + box.x, inner.x - box.x, 1, inner.height,
                width);
    count_lines(counts, change, bins + inner.y * width + right, box.x + box.width - right, 1,
                inner.height, width);
}

static inline KsBox intersection_of(KsBox a, KsBox b) {
    const int left = max(a.x, b.x);
    const int top = max(a.y, b.y);
    const KsBox overlap = {left, top, max(min(a.x + a.width, b.x + b.width) - left, 0),
                           max(min(a.y + a.height, b.y + b.height) - top, 0)};
    return overlap;
}

kernel void match_sliding(global uint *matches, global const Particle *particles, uint count,
                          global const uint *order, global const uchar *bins,
                          global const uint *target, Sizes sizes) {
    const uint first = get_global_id(0) * PARTICLES_PER_THREAD;
    const long width = sizes.frame_width;
    int counts[COPIES * BINS] = {0};
    KsBox previous_box = {0, 0, 0, 0};
    for (uint rank = first; rank < min(first + PARTICLES_PER_THREAD, count); rank++) {
        const KsBox box = box_of(particles[order[rank]].current, sizes);
        const KsBox overlap = intersection_of(previous_box, box);
        if (overlap.width * overlap.height > previous_box.width * previous_box.height / 2) {
            count_border(counts, -1, previous_box, overlap, bins, width);
            count_border(counts, 1, box, overlap, bins, width);
        } else {
            for (int i = 0; i < COPIES * BINS; i++)
                counts[i] = 0;
            count_lines(counts, 1, bins + box.y * width + box.x, box.height, width, box.width, 1);
        }
        previous_box = box;

        uint match = 0;
        for (int bin = 0; bin < BINS; bin++) {
            int sum = 0;
            for (int j = 0; j < COPIES; j++)
                sum += counts[j * BINS + bin];
            match += bin_match(sum, box, target[bin], sizes);
        }
        matches[order[rank]] = match;
    }
}
