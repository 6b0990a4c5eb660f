// Counts what a kernel does, line by line, by the rules of NVIDIA's hardware.
//
// A request is one access by a warp. Global memory is fetched in sectors of 32 bytes. Shared memory
// has 32 banks of 4-byte words, and in one pass, or wavefront, each bank serves one word.
#ifndef SIMT_COUNTS_H
#define SIMT_COUNTS_H

#include "simt/dry_run.h"

// For each kind of access there are three counts in a row: its requests, their cost in sectors or
// wavefronts, and the least that the same bytes could cost.
typedef enum { REQUESTS, COST, IDEAL_COST } AccessCount;

typedef enum {
    COUNT_GLOBAL_LOADS = 0,
    COUNT_GLOBAL_STORES = 3,
    COUNT_SHARED_LOADS = 6,
    COUNT_SHARED_STORES = 9,
    COUNT_INSTRUCTIONS = 12, // Once for each warp, as are the branches and the barriers.
    COUNT_LANE_INSTRUCTIONS,
    COUNT_DIVERGENT_BRANCHES,
    COUNT_BARRIERS,
    COUNT_ATOMICS, // Once for each lane, as are the flops.
    COUNT_FLOPS,
    COUNT_KINDS
} CountKind;

typedef struct {
    uint64_t of[COUNT_KINDS];
} Counts;

// Returns a count's name as --json prints it, such as "global_load_sectors".
const char *count_name(size_t kind);

void counts_add(Counts *sum, const Counts *more);

// Runs a launch, or a sample of it, and adds to `lines`, which has Counts for each of the program's
// places. Returns the launch, for the caller to free, or NULL after a refusal.
Launch *count_launch(DryRun *run, LaunchPlan plan, Budget budget, Counts *lines, GError **error);

#endif
