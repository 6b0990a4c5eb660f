// How well a particle's box matches the target. The match is the Bhattacharyya coefficient: the sum
// of sqrt(p * q) over the bins, where p and q are a bin's fractions of the two boxes' pixels.
#ifndef TRACKER_MATCH_H
#define TRACKER_MATCH_H

#include "tracker/layout.h"

// Returns a box's extent along one axis, clipped to the frame: its first pixel, and the one after
// its last. The extent is at least one pixel.
static inline int2 span_of(int centre, int scale, int first_length, int frame_length) {
    const long half_length = (long)first_length * scale * (ONE_PIXEL / 2) / ONE_SCALE;
    const long low = (centre - half_length + ONE_PIXEL / 2) / ONE_PIXEL;
    const long high = (centre + half_length + ONE_PIXEL / 2) / ONE_PIXEL;
    const long first = clamp(low, 0L, frame_length - 1L);
    return (int2)((int)first, (int)clamp(high, first + 1, (long)frame_length));
}

static inline KsBox box_of(Pose pose, Sizes sizes) {
    const int2 across = span_of(pose.x, pose.scale, sizes.box_width, sizes.frame_width);
    const int2 down = span_of(pose.y, pose.scale, sizes.box_height, sizes.frame_height);
    const KsBox box = {across.x, down.x, across.y - across.x, down.y - down.x};
    return box;
}

// Returns floor(sqrt(square)) exactly. A float's square root may be slightly off, and differently
// on each device, so it serves only as a first guess.
static inline uint integer_sqrt(ulong square) {
    ulong root = (ulong)sqrt((float)square);
    while (root * root > square)
        root--;
    while ((root + 1) * (root + 1) <= square)
        root++;
    return (uint)root;
}

// Returns one bin's term of the match.
static inline uint bin_match(uint count, KsBox box, uint target_count, Sizes sizes) {
    if (count == 0 || target_count == 0)
        return 0;
    const uint target_area = sizes.box_width * sizes.box_height;
    const ulong p = (ulong)count * ONE_MATCH / ((ulong)box.width * box.height);
    const ulong q = (ulong)min(target_count, target_area) * ONE_MATCH / target_area;
    return integer_sqrt(p * q);
}

#endif
