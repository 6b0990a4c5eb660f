// Tells a long loop from an endless one. simt is thousands of times slower than a GPU, so time
// alone would call a correct kernel hung if one of its groups has much to do, as in a grid-stride
// loop.
//
// A group makes progress when it accesses an array beyond the part that it has covered so far.
// Arrays are finite, so an endless loop stops doing that.
#ifndef SIMT_FORWARD_PROGRESS_H
#define SIMT_FORWARD_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_TRACKED_ARRAYS = 16 }; // Accesses to any further ones do not count.

typedef struct {
    uint64_t array;           // Its address.
    uint64_t lowest, highest; // Offsets into it.
} CoveredRange;

typedef struct {
    bool is_tracking; // Most groups exit before their first pause, and are spared the work.
    bool has_advanced;
    double last_advance; // By now().
    unsigned range_count;
    CoveredRange ranges[MAX_TRACKED_ARRAYS];
} ForwardProgress;

static inline void forward_progress_reset(ForwardProgress *progress) {
    progress->is_tracking = false;
    progress->range_count = 0;
}

// Call this for an access to global memory, if `is_tracking` is set.
void forward_progress_note(ForwardProgress *progress, uint64_t array, uint64_t offset);

// Call this at each pause of the group. Returns the seconds since it last made progress.
double forward_progress_at_pause(ForwardProgress *progress);

#endif
