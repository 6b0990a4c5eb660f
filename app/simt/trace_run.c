#include "simt/trace_run.h"

#include <stdatomic.h>

#include "base/system.h"

// In instructions of warps, for the other groups.
enum { EARLIER_BUDGET = 1 << 22, WAITING_BUDGET = 1 << 28, MAX_GROUP_INSTRUCTIONS = 1 << 27 };
enum { MAX_WAVE = 4096 };

// Runs the groups before `end` in ever larger waves. Returns whether the budget allowed them all.
static bool run_until(Launch *launch, uint64_t end, uint64_t budget) {
    const LaunchOutcome *outcome = launch_outcome(launch);
    while (outcome->started < end && outcome->instructions < budget) {
        const uint64_t wave = MIN(outcome->started / 2 + 1, MAX_WAVE);
        if (!launch_run_range(launch, outcome->started, MIN(wave, end - outcome->started)))
            return false;
    }
    return outcome->started == end;
}

typedef struct {
    bool has_waited, lacks_earlier;
} OtherGroups;

static OtherGroups run_earlier_groups(LaunchPlan plan, uint64_t index) {
    plan.max_instructions = EARLIER_BUDGET;
    g_autoptr(Launch) launch = plan.grid.program->is_ordered ? launch_new(&plan, NULL) : NULL;
    const bool has_run_all = !launch || run_until(launch, index, EARLIER_BUDGET);
    return (OtherGroups){launch && launch_outcome(launch)->has_waited, !has_run_all};
}

// Runs the group alone, or among all the others. `has_waited` gets whether any waited for another.
static Trace *record(LaunchPlan plan, const TraceRequest *request, bool runs_all, bool *has_waited,
                     TraceMatch *match, GError **error) {
    g_autoptr(Launch) sizing = launch_new(&plan, error);
    if (!sizing)
        return NULL;
    TraceRecorder *recorder = trace_recorder_new(request, launch_grid(sizing));
    plan.pool = NULL;
    plan.max_instructions = MAX_GROUP_INSTRUCTIONS;
    plan.new_observer = trace_recorder_observer;
    plan.observer_context = recorder;
    g_autoptr(Launch) launch = launch_new(&plan, NULL);
    if (!runs_all)
        launch_run_range(launch, group_index(plan.grid.group_count, request->group), 1);
    else if (run_until(launch, group_total(&plan.grid), WAITING_BUDGET))
        launch_finish(launch);
    *has_waited |= launch_outcome(launch)->has_waited;
    return trace_recorder_finish(recorder, match);
}

Trace *trace_run(DryRun *run, LaunchPlan plan, const TraceRequest *request, TraceMatch *match,
                 GError **error) {
    dry_run_reset(run);
    OtherGroups others =
        run_earlier_groups(plan, group_index(plan.grid.group_count, request->group));
    g_autoptr(Trace) alone = record(plan, request, false, &others.has_waited, match, error);
    if (!alone)
        return NULL;
    alone->lacks_earlier = others.lacks_earlier;
    if (!others.has_waited)
        return g_steal_pointer(&alone);
    dry_run_reset(run);
    TraceMatch other_match;
    g_autoptr(Trace) together = record(plan, request, true, &others.has_waited, &other_match, NULL);
    if (together->total_ticks == 0) { // The groups before it took too long.
        alone->is_unfinished = alone->lacks_earlier = true;
        return g_steal_pointer(&alone);
    }
    *match = other_match;
    return g_steal_pointer(&together);
}

// Finding a group.

typedef struct {
    Observer observer;
    const GroupSearch *search;
    _Atomic uint64_t *end; // One more than the highest index of a group that has been found.
} Watchpoint;

static bool watch_access(Observer *observer, const Access *access) {
    const Watchpoint *watchpoint = (Watchpoint *)observer;
    const Group *group = access->warp->group;
    const uint64_t offset = watchpoint->search->address - access->region.address;
    if (offset >= access->region.size ||
        (watchpoint->search->needs_write && access->instruction->kind == DO_LOAD))
        return true;
    const uint64_t end = group_index(group->grid->group_count, group->index) + 1;
    if (watchpoint->search->end_group > 0 && end > watchpoint->search->end_group)
        return true;
    EACH_LANE (lane, access->lanes)
        for (uint64_t known = *watchpoint->end;
             offset - access->offsets[lane] < access->size && known < end;)
            atomic_compare_exchange_weak(watchpoint->end, &known, end);
    return true;
}

static void ignore_stray_access(G_GNUC_UNUSED Observer *observer,
                                G_GNUC_UNUSED const Access *access, G_GNUC_UNUSED unsigned lane,
                                G_GNUC_UNUSED uint64_t address) {
}

static void watchpoint_free(Observer *observer) {
    g_free(observer);
}

static Observer *watchpoint_copy(void *watchpoint, G_GNUC_UNUSED const Grid *grid) {
    return g_memdup2(watchpoint, sizeof(Watchpoint));
}

// Runs all the groups, or as many as the time allows. Where their order cannot matter, it begins at
// the end, and stops at the first that is found. Returns whether the search is complete.
static bool search_all(Launch *launch, const _Atomic uint64_t *found, double deadline) {
    const bool is_ordered = launch_grid(launch)->program->is_ordered;
    const uint64_t total = group_total(launch_grid(launch));
    for (uint64_t done = 0; done < total && (is_ordered || *found == 0);) {
        const uint64_t count = MIN(MIN(done / 4 + thread_pool_size(), MAX_WAVE), total - done);
        if (now() > deadline ||
            !launch_run_range(launch, is_ordered ? done : total - done - count, count))
            return false;
        done += count;
    }
    return launch_finish(launch);
}

GroupSearchResult find_group(DryRun *run, LaunchPlan plan, GroupSearch search, uint32_t group[3]) {
    _Atomic uint64_t end = 0;
    Watchpoint watchpoint = {
        {.access = watch_access, .free = watchpoint_free, .stray_access = ignore_stray_access},
        &search,
        &end};
    plan.new_observer = watchpoint_copy;
    plan.observer_context = &watchpoint;
    plan.max_instructions = MAX_GROUP_INSTRUCTIONS;
    plan.time_limit = search.seconds;
    if (!plan.grid.program->has_atomics) {
        dry_run_reset(run);
        g_autoptr(Launch) launch = launch_new(&plan, NULL);
        for (size_t i = 0; launch && i < search.guess_count && end == 0; i++)
            launch_run_range(launch, search.guesses[i], 1);
    }
    bool is_complete = false;
    if (end == 0) {
        dry_run_reset(run);
        g_autoptr(Launch) launch = launch_new(&plan, NULL);
        is_complete = launch && search_all(launch, &end, now() + search.seconds);
    }
    group_coordinates(plan.grid.group_count, end - 1, group);
    return end > 0 ? GROUP_FOUND : is_complete ? GROUP_IS_NONE : GROUP_NOT_FOUND_IN_TIME;
}
