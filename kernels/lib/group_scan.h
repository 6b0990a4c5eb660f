// A prefix sum across a work group of 256 threads, for use inside a kernel.
//
// It adds values of any type. Before you include this file, define that type as Summand, and
// add_summands() as the sum of two. A Summand that is all zeros must add nothing.
#ifndef LIB_GROUP_SCAN_H
#define LIB_GROUP_SCAN_H

enum {
    SEGMENT = 16, // The group's threads form SEGMENT segments of SEGMENT threads.
    GROUP_SCAN_SCRATCH = SEGMENT * SEGMENT + SEGMENT,
};

typedef struct {
    Summand before; // The sum over the lower-numbered threads.
    Summand all;
} Scan;

// An exclusive scan of one value from each thread of the group. One thread scans each segment, and
// then every thread adds up the segments' sums. `scratch` holds GROUP_SCAN_SCRATCH values.
static inline Scan scan_group(local Summand *scratch, Summand own) {
    const Summand zero = {0};
    const int thread = (int)get_local_id(0);
    // The slots are transposed, to avoid bank conflicts.
    const int slot = thread % SEGMENT * SEGMENT + thread / SEGMENT;
    local Summand *segment_sums = &scratch[GROUP_SCAN_SCRATCH - SEGMENT];
    barrier(CLK_LOCAL_MEM_FENCE);
    scratch[slot] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (thread < SEGMENT) {
        Summand sum = zero;
        for (int i = 0; i < SEGMENT; i++) {
            const Summand next = scratch[i * SEGMENT + thread];
            scratch[i * SEGMENT + thread] = sum;
            sum = add_summands(sum, next);
        }
        segment_sums[thread] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    Scan scan = {scratch[slot], zero};
    for (int segment = 0; segment < SEGMENT; segment++) {
        if (segment == thread / SEGMENT)
            scan.before = add_summands(scan.before, scan.all);
        scan.all = add_summands(scan.all, segment_sums[segment]);
    }
    return scan;
}

#endif
