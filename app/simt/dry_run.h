// A dry run executes a launch on copies of its buffers, to check it or to count. If the launch is
// too large, it runs only some of the groups.
//
// A GPU may run groups in any order, so it could have run just those first. Nothing is seen in a
// sample that could not happen in the whole launch.
#ifndef SIMT_DRY_RUN_H
#define SIMT_DRY_RUN_H

#include "simt/launch.h"

enum { MAX_SAMPLED_GROUPS = (1 << 18) - 1 };

typedef struct DryRun DryRun;

// The module's variables start each run with the values that they have now.
DryRun *dry_run_new(const SimtModule *module);
void dry_run_free(DryRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DryRun, dry_run_free)

// Adds a buffer that starts each run with those contents, and returns its address.
uint64_t dry_run_add_buffer(DryRun *run, GBytes *contents);

// Lets the runs work on a buffer that is mapped already. dry_run_reset() puts its contents back.
void dry_run_borrow_buffer(DryRun *run, uint64_t address);

typedef struct {
    uint64_t instructions; // About how many may be executed in all, counted once for each warp.
    uint32_t seed;         // Picks the sample.
} Budget;

// Runs the groups of a new launch in order, as far as the budget allows: the first, the last, those
// at the edges of the grid, and a sample of the rest. If one waits for another, it runs them all.
void dry_run_sample(DryRun *run, Launch *launch, Budget budget);

// Puts the memory back as it was at first.
void dry_run_reset(DryRun *run);

// Resets the memory, and runs the same groups of another launch.
void dry_run_repeat(DryRun *run, Launch *launch);

// Returns the index in the grid of the group with that ordinal.
uint64_t dry_run_group_index(const DryRun *run, uint64_t ordinal);

// Returns a digest of all the memory as it is now, for the caller to free.
char *dry_run_digest(const DryRun *run);

// Whether a buffer started with a 64-bit value near that address, which could be a pointer to it.
bool dry_run_holds_pointer(const DryRun *run, uint64_t address);

// How much of a launch was run.
typedef struct {
    uint64_t groups;   // In the grid.
    uint64_t finished; // Run to their end.
    uint64_t started;
} GroupCoverage;

GroupCoverage launch_coverage(Launch *launch);

#endif
