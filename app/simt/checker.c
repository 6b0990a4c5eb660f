#include "simt/checker.h"

#include "simt/call_stack.h"
#include "simt/convergence_checks.h"
#include "simt/kernel_fault.h"

// What all groups share.
typedef struct {
    LaunchMemory *memory;
    Releases releases;
    atomic_bool has_undefined_shuffle;
    KernelFault undefined_shuffle; // The first.
} LaunchChecker;

typedef struct {
    Observer observer;
    LaunchChecker *launch;
    Ordering ordering;
    GroupMemory *memory;
    Convergence *convergence;
} GroupChecker;

static void begin_group(Observer *observer, Group *group) {
    GroupChecker *checker = (GroupChecker *)observer;
    ordering_begin_group(&checker->ordering, group->ordinal);
    convergence_begin_group(checker->convergence);
}

static bool follow_instruction(Observer *observer, const Warp *warp, const Path *path,
                               Lanes lanes) {
    convergence_follow(((GroupChecker *)observer)->convergence, warp, path, lanes);
    return true;
}

static bool check_access(Observer *observer, const Access *access) {
    group_memory_check(((GroupChecker *)observer)->memory, access);
    return true;
}

static bool follow_fence(Observer *observer, const Warp *warp, Lanes lanes, FenceScope scope) {
    return ordering_fence(&((GroupChecker *)observer)->ordering, warp, lanes, scope);
}

static bool check_barrier(Observer *observer, Group *group, unsigned fences) {
    GroupChecker *checker = (GroupChecker *)observer;
    return convergence_check_barrier(checker->convergence, group) &&
           ordering_barrier(&checker->ordering, fences);
}

static bool check_collective(Observer *observer, const Meeting *meeting) {
    GroupChecker *checker = (GroupChecker *)observer;
    LaunchChecker *launch = checker->launch;
    if (meeting->undefined && !launch->has_undefined_shuffle &&
        !atomic_exchange(&launch->has_undefined_shuffle, true)) {
        const unsigned lane = first_lane(meeting->undefined);
        kernel_fault_set(
            &launch->undefined_shuffle,
            (KernelFault){FAULT_BAD_MASK, .place = path_place(meeting->warp, meeting->path),
                          .thread = thread_id(meeting->warp, lane)},
            "uses the value of a lane that takes no part in a shuffle: %s reads lane %u, and the "
            "results depend on what it gets",
            lane_phrase(meeting->warp, lane).text, meeting->sources[lane]);
    }
    return convergence_check_collective(checker->convergence, meeting) &&
           ordering_collective(&checker->ordering, meeting);
}

static void group_checker_free(Observer *observer) {
    GroupChecker *checker = (GroupChecker *)observer;
    ordering_clear(&checker->ordering);
    group_memory_free(checker->memory);
    convergence_free(checker->convergence);
    g_free(checker);
}

static Observer *group_checker_new(void *context, const Grid *grid) {
    LaunchChecker *launch = context;
    GroupChecker *checker = g_new(GroupChecker, 1);
    *checker =
        (GroupChecker){{WATCH_JOIN | WATCH_RETURN, begin_group, follow_instruction, check_access,
                        follow_fence, check_collective, check_barrier, group_checker_free},
                       launch,
                       .convergence = convergence_new(grid)};
    ordering_init(&checker->ordering, grid->thread_count,
                  grid->program->is_ordered ? &launch->releases : NULL);
    checker->memory = group_memory_new(launch->memory, grid, &checker->ordering);
    return &checker->observer;
}

// A shuffle from a lane that takes no part is common, and harmless if the value is thrown away. So
// it is a fault only if another value in its place changes the results.
static bool depends_on_undefined_value(DryRun *run, LaunchPlan plan) {
    plan.new_observer = NULL;
    plan.grid.undefined_value = 0x5A5A5A5A; // It is large as an integer, and as a float.
    g_autofree char *before = dry_run_digest(run);
    g_autoptr(Launch) launch = launch_new(&plan, NULL);
    dry_run_repeat(run, launch);
    g_autofree char *after = dry_run_digest(run);
    const LaunchOutcome *outcome = launch_outcome(launch);
    return outcome->fault.text || (outcome->abandoned == 0 && !g_str_equal(before, after));
}

// Runs a sample, or with no budget the same groups as last time.
static Launch *check_once(DryRun *run, LaunchPlan plan, const Budget *budget,
                          const CheckedBuffer *buffers, size_t buffer_count, GError **error) {
    LaunchChecker checker = {0};
    plan.new_observer = group_checker_new;
    plan.observer_context = &checker;
    Launch *launch = launch_new(&plan, error);
    if (!launch)
        return NULL;
    g_autoptr(LaunchMemory) memory = checker.memory =
        launch_memory_new(run, launch_grid(launch), buffers, buffer_count);
    releases_init(&checker.releases);
    if (budget)
        dry_run_sample(run, launch, *budget);
    else
        dry_run_repeat(run, launch);
    launch_release_groups(launch);
    releases_clear(&checker.releases);

    LaunchOutcome *outcome = launch_outcome(launch);
    launch_memory_take_fault(memory, &outcome->fault);
    if (!outcome->fault.text && outcome->abandoned == 0 && checker.has_undefined_shuffle &&
        depends_on_undefined_value(run, plan))
        outcome->fault = checker.undefined_shuffle;
    else
        kernel_fault_clear(&checker.undefined_shuffle);
    if (!outcome->fault.text)
        launch_memory_mark_written(memory);
    return launch;
}

Launch *check_launch(DryRun *run, LaunchPlan plan, Budget budget, const CheckedBuffer *buffers,
                     size_t buffer_count, GError **error) {
    if (plan.grid.program->is_ordered)
        plan.pool = NULL;
    g_autoptr(Launch) launch = check_once(run, plan, &budget, buffers, buffer_count, error);
    if (!launch || !launch_outcome(launch)->fault.text || !plan.pool)
        return g_steal_pointer(&launch);
    // Which access meets which depends on the cores' timing. One core always reports the same pair.
    plan.pool = NULL;
    g_autoptr(Launch) again = check_once(run, plan, NULL, buffers, buffer_count, NULL);
    return launch_outcome(again)->fault.text ? g_steal_pointer(&again) : g_steal_pointer(&launch);
}
