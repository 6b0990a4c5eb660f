// Matching every particle against the target, for a CPU: slide a box instead of counting it afresh.
//
// The boxes of neighbouring particles cover nearly the same pixels. So the particles are lined up
// by place, and a thread goes along the line with one histogram. It takes out the pixels that the
// box leaves and adds those that it enters: the cost is the box's edge, not its area.
#include "tracker/match.h"

enum { DIGITS = 256, BAND_HEIGHT = 4, TALLIES = 4 };

// A particle's band, or its place along the band. The line turns round at the end of each.
// Places are counted from the first particle, and wrap round, as unsigned numbers do.
static inline uint digit_of(global const Particle *particles, uint i, bool by_band) {
    const uint band = particles[i].now.y / (BAND_HEIGHT * ONE_PIXEL);
    const uint along = DIGITS / 2 + (particles[i].now.x - particles[0].now.x) / ONE_PIXEL;
    const uint onward = band % 2 ? DIGITS - along : along;
    return (by_band ? band : onward) % DIGITS;
}

// A counting sort. Equal digits keep their order.
static inline void sort_by_digit(global uint *to, global const uint *from,
                                 global const Particle *particles, uint count, bool by_band) {
    uint starts[DIGITS + 1];
    for (int digit = 0; digit <= DIGITS; digit++)
        starts[digit] = 0;
    for (uint i = 0; i < count; i++)
        starts[digit_of(particles, i, by_band) + 1]++;
    for (int digit = 1; digit < DIGITS; digit++)
        starts[digit] += starts[digit - 1];
    for (uint i = 0; i < count; i++)
        to[starts[digit_of(particles, from[i], by_band)]++] = from[i];
}

// One thread lines the particles up, as a plough goes over a field. A cloud wider than the digits
// reach gets a worse order, which only costs time.
kernel void line_up(global uint *line, global const Particle *particles, uint count) {
    for (uint i = 0; i < count; i++)
        line[i] = i;
    sort_by_digit(line + MOST_PARTICLES, line, particles, count, false);
    sort_by_digit(line, line + MOST_PARTICLES, particles, count, true);
}

// Adds `change` for each pixel of some rows, or of some columns. Neighbours often share a bin, so
// they go to different tallies, counts[tally][bin], and one addition need not wait for the last.
static inline void tally(int *counts, int change, global const uchar *first, int lines,
                         long line_stride, int length, long stride) {
    for (int line = 0; line < lines; line++) {
        global const uchar *pixels = first + line * line_stride;
        int i = 0;
        for (; i + TALLIES <= length; i += TALLIES)
            for (int j = 0; j < TALLIES; j++)
                counts[j * BINS + pixels[(i + j) * stride]] += change;
        for (; i < length; i++)
            counts[pixels[i * stride]] += change;
    }
}

// The pixels of `box` that are above, below, left and right of `core`, which lies within it.
static inline void tally_rim(int *counts, int change, KsBox box, KsBox core,
                             global const uchar *bins, long width) {
    const int below = core.y + core.height;
    const int right = core.x + core.width;
    tally(counts, change, bins + box.y * width + box.x, core.y - box.y, width, box.width, 1);
    tally(counts, change, bins + below * width + box.x, box.y + box.height - below, width,
          box.width, 1);
    tally(counts, change, bins + core.y * width + box.x, core.x - box.x, 1, core.height, width);
    tally(counts, change, bins + core.y * width + right, box.x + box.width - right, 1, core.height,
          width);
}

static inline KsBox overlap_of(KsBox a, KsBox b) {
    const int left = max(a.x, b.x);
    const int top = max(a.y, b.y);
    const KsBox overlap = {left, top, max(min(a.x + a.width, b.x + b.width) - left, 0),
                           max(min(a.y + a.height, b.y + b.height) - top, 0)};
    return overlap;
}

kernel void match_sliding(global uint *matches, global const Particle *particles, uint count,
                          global const uint *line, global const uchar *bins,
                          global const uint *target, Sizes sizes) {
    const uint first = get_global_id(0) * SLIDE_LENGTH;
    const long width = sizes.frame_width;
    int counts[TALLIES * BINS] = {0};
    KsBox counted = {0, 0, 0, 0};
    for (uint place = first; place < min(first + SLIDE_LENGTH, count); place++) {
        const KsBox box = box_of(particles[line[place]].now, sizes);
        const KsBox kept = overlap_of(counted, box);
        if (kept.width * kept.height > counted.width * counted.height / 2) {
            tally_rim(counts, -1, counted, kept, bins, width);
            tally_rim(counts, 1, box, kept, bins, width);
        } else {
            for (int i = 0; i < TALLIES * BINS; i++)
                counts[i] = 0;
            tally(counts, 1, bins + box.y * width + box.x, box.height, width, box.width, 1);
        }
        counted = box;

        uint match = 0;
        for (int bin = 0; bin < BINS; bin++) {
            int sum = 0;
            for (int j = 0; j < TALLIES; j++)
                sum += counts[j * BINS + bin];
            match += bin_match(sum, box, target[bin], sizes);
        }
        matches[line[place]] = match;
    }
}
