// Counts what a kernel does, line by line, by the rules of NVIDIA's hardware.
//
// A request is one access by a warp. Global memory is fetched in sectors of 32 bytes. Shared memory
// has 32 banks of 4-byte words, and in one pass, or wavefront, each bank serves one word.
#ifndef SIMT_COUNTS_H
#define SIMT_COUNTS_H

#include "simt/dry_run.h"

enum { SECTOR_SIZE = 32, BANKS = 32, WORD_SIZE = 4, WAVEFRONT_SIZE = BANKS * WORD_SIZE };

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
    COUNT_GLOBAL_ATOMICS,
    COUNT_FLOPS,
    COUNT_KINDS
} CountKind;

typedef struct {
    uint64_t of[COUNT_KINDS];
} Counts;

// Returns a count's name as --json prints it, such as "global_load_sectors".
const char *count_name(size_t kind);

void counts_add(Counts *sum, const Counts *more);

// These count one access, and one instruction that has WATCH_ISSUED, as an Observer is given them.
void counts_add_access(Counts *sum, const Access *access);
void counts_add_instruction(Counts *sum, const Instruction *instruction, const Path *path,
                            Lanes lanes);

// Returns one count of loads and stores together, in global memory or in shared memory.
static inline uint64_t counts_of_space(const Counts *counts, Space space, AccessCount which) {
    const uint64_t *of = counts->of + which;
    return space == SPACE_SHARED ? of[COUNT_SHARED_LOADS] + of[COUNT_SHARED_STORES]
                                 : of[COUNT_GLOBAL_LOADS] + of[COUNT_GLOBAL_STORES];
}

// Returns the share of the lanes that were active, from 0 to 1.
static inline double counts_lane_use(const Counts *counts) {
    const double offered = WARP_SIZE * (double)counts->of[COUNT_INSTRUCTIONS];
    return offered > 0 ? (double)counts->of[COUNT_LANE_INSTRUCTIONS] / offered : 1;
}

// Runs a launch, or a sample of it, and adds to `lines`, which has Counts for each of the program's
// places. Returns the launch, for the caller to free, or NULL after a refusal.
Launch *count_launch(DryRun *run, LaunchPlan plan, Budget budget, Counts *lines, GError **error);

// Whether a cost is far enough above its ideal to point out.
static inline bool is_wasteful(uint64_t cost, uint64_t ideal) {
    return 10 * cost > 11 * ideal;
}

#endif
