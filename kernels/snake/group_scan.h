// A prefix sum of tallies across a work group.
#ifndef SNAKE_GROUP_SCAN_H
#define SNAKE_GROUP_SCAN_H

#include "snake/layout.h"

enum { SEGMENT = 16 }; // The group's threads form SEGMENT segments of SEGMENT threads.

typedef struct {
    Tally before; // The sum over the lower-numbered threads.
    Tally all;
} Scan;

// An exclusive scan (prefix sum) of one tally from each thread of the group. One thread scans each
// segment, and then every thread adds up the segments' sums. `scratch` must hold GROUP_SIZE +
// SEGMENT tallies.
static inline Scan scan_group(local Tally *scratch, Tally own) {
    const int thread = (int)get_local_id(0);
    // The slots are transposed, to avoid bank conflicts.
    const int slot = thread % SEGMENT * SEGMENT + thread / SEGMENT;
    local Tally *segment_sums = scratch + GROUP_SIZE;
    barrier(CLK_LOCAL_MEM_FENCE);
    scratch[slot] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (thread < SEGMENT) {
        Tally sum = {0, 0, 0};
        for (int i = 0; i < SEGMENT; i++) {
            const Tally next = scratch[i * SEGMENT + thread];
            scratch[i * SEGMENT + thread] = sum;
            sum = tally_add(sum, next);
        }
        segment_sums[thread] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    Scan scan = {scratch[slot], {0, 0, 0}};
    for (int segment = 0; segment < SEGMENT; segment++) {
        if (segment == thread / SEGMENT)
            scan.before = tally_add(scan.before, scan.all);
        scan.all = tally_add(scan.all, segment_sums[segment]);
    }
    return scan;
}

#endif
