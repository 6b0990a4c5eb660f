// The profiler counts what each kernel's lines do, by a dry run of every launch on simt.
#ifndef DEBUG_PROFILER_H
#define DEBUG_PROFILER_H

#include "debug/simt_replay.h"
#include "simt/counts.h"

typedef struct {
    char *file;
    unsigned line;
    char *text;
    Counts counts;
} LineProfile;

// The sums over all of a kernel's launches.
typedef struct {
    char *name;
    const KsProgram *program;
    uint64_t launches, groups, groups_traced;
    uint64_t groups_cut_short; // Those of the traced groups that did not run to their end.
    Counts total;
    GArray *lines; // Of LineProfile, with the most wasteful first.
} KernelProfile;

typedef struct {
    SimtModules *modules;
    GArray *kernels;   // Of KernelProfile, in the order of their first launches.
    double time_limit; // The seconds after which a group counts as hanging. 0 for no limit.
} Profiler;

Profiler *profiler_new(void);
void profiler_free(Profiler *profiler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profiler, profiler_free)

// Call this before a launch runs. Fails if the launch has a fault that stops it.
bool profiler_count(Profiler *profiler, BufferSet *buffer_set, const Job *job, GError **error);

// As profiler_count(), for a launch that is on simt already. It leaves the memory changed.
bool profiler_count_plan(Profiler *profiler, DryRun *run, LaunchPlan plan, GError **error);

// Returns the sectors and wavefronts that some counts have beyond their ideals.
uint64_t counts_excess(const Counts *counts);

#endif
