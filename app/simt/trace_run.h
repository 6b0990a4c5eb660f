// Runs a launch for a trace of one of its groups. Other groups run only where they can make a
// difference to it: the earlier ones if groups meet through atomics, and all if they wait for each
// other. Each call starts from the dry run's first contents.
#ifndef SIMT_TRACE_RUN_H
#define SIMT_TRACE_RUN_H

#include "simt/dry_run.h"
#include "simt/trace_recorder.h"

// Returns the trace, for the caller to unref, or NULL after a refusal. If the request has a filter,
// the trace has no window to speak of, and `match` gets the result.
Trace *trace_run(DryRun *run, LaunchPlan plan, const TraceRequest *request, TraceMatch *match,
                 GError **error);

typedef struct {
    uint64_t address;
    bool needs_write;
    const uint64_t *guesses; // The indices of groups to try first.
    size_t guess_count;
    double seconds;     // How long the search may take.
    uint64_t end_group; // Unless this is 0, only groups with a lower index count.
} GroupSearch;

typedef enum { GROUP_FOUND, GROUP_IS_NONE, GROUP_NOT_FOUND_IN_TIME } GroupSearchResult;

// Finds the last group that accesses an address, or one of the guesses if the kernel has no
// atomics.
GroupSearchResult find_group(DryRun *run, LaunchPlan plan, GroupSearch search, uint32_t group[3]);

#endif
