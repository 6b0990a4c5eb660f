#include "simt/launch.h"

#include <stdatomic.h>
#include <string.h>

#include "simt/group.h"
#include "simt/kernel_fault.h"
#include "simt/layout.h"

// The limits on the groups that are set aside at once. A GPU holds about as many.
enum { MAX_WAITING_GROUPS = 4096, MAX_WAITING_BYTES = 512 << 20 };
enum { CACHE_LINE = 64 };

#define NONE UINT64_MAX

// One core's part. Each has a cache line to itself, as all cores read all of them.
typedef struct {
    _Alignas(CACHE_LINE) _Atomic uint64_t ordinal; // No group before this one is running here.
    Group *group;
    LaunchOutcome outcome;
    uint64_t fault_ordinal;
} Worker;

struct Launch {
    LaunchPlan plan;
    GroupList groups;
    LaunchOutcome outcome;
    GQueue waiting; // Of Group. Only the worker whose turn it is uses this.
    unsigned worker_count;
    Worker *workers;
    _Atomic uint64_t next;      // The ordinal of the next group to start.
    _Atomic uint64_t cancelled; // Groups from this ordinal on are to stop.
};

// Setting up.

static uint64_t add_shared_array(Grid *grid, uint64_t *shared_size, uint64_t size) {
    *shared_size = round_up(*shared_size, SLOT_ALIGNMENT);
    const Region region = {group_region_address(grid->program, grid->group_regions->len), size,
                           SPACE_SHARED, .offset = (uint32_t)*shared_size};
    g_array_append_val(grid->group_regions, region);
    *shared_size += size;
    return region.address;
}

static bool bind_arguments(const LaunchPlan *plan, Grid *grid, GError **error) {
    const Program *program = grid->program;
    if (plan->argument_count != program->parameter_count)
        return refusal(error, "it takes %u arguments, but its launch gives %zu",
                       program->parameter_count, plan->argument_count);
    uint64_t shared_size = program->shared_size;
    for (unsigned i = 0; i < plan->argument_count; i++) {
        const uint64_t address =
            plan->arguments[i] ? 0 : add_shared_array(grid, &shared_size, plan->sizes[i]);
        const Region *parameter = &g_array_index(grid->group_regions, Region, i + 1);
        if (parameter->size != (plan->arguments[i] ? plan->sizes[i] : sizeof address))
            return refusal(error, "an argument has another size in the kernel than in its launch");
        memcpy(grid->parameters + parameter->offset,
               plan->arguments[i] ? plan->arguments[i] : &address, parameter->size);
    }
    // All `extern __shared__` arrays begin at the same place, after the others.
    if (grid->dynamic_shared_size > 0)
        shared_size = round_up(shared_size, SLOT_ALIGNMENT);
    for (unsigned i = 0; i < program->group_regions->len; i++) {
        Region *region = &g_array_index(grid->group_regions, Region, i);
        if (region->space == SPACE_SHARED && region->size == 0) {
            region->offset = (uint32_t)shared_size;
            region->size = grid->dynamic_shared_size;
        }
    }
    shared_size += grid->dynamic_shared_size;
    grid->shared_size = (uint32_t)shared_size;
    return shared_size <= plan->max_shared_size ||
           refusal(error, "it needs %s of shared memory in each group, and simt has %s",
                   format_bytes((double)shared_size).text,
                   format_bytes(plan->max_shared_size).text);
}

Launch *launch_new(const LaunchPlan *plan, GError **error) {
    const Program *program = plan->grid.program;
    g_autoptr(Launch) launch = g_new0(Launch, 1);
    launch->plan = *plan;
    launch->cancelled = NONE;
    launch->worker_count = plan->pool ? thread_pool_size() : 1;
    launch->workers = aligned_alloc(CACHE_LINE, launch->worker_count * sizeof(Worker));
    for (unsigned i = 0; i < launch->worker_count; i++)
        launch->workers[i] = (Worker){NONE, .fault_ordinal = NONE};

    Grid *grid = &launch->plan.grid;
    grid->group_regions = g_array_copy(program->group_regions);
    grid->parameters = g_malloc0(program->parameters_size + 1);
    const double threads = (double)grid->group_size[0] * grid->group_size[1] * grid->group_size[2];
    if (threads < 1 || threads > program->max_threads) {
        (void)refusal(error, "its groups have %.0f threads, and simt allows it %u", threads,
                      program->max_threads);
        return NULL;
    }
    grid->thread_count = (uint32_t)threads;
    return bind_arguments(plan, grid, error) ? g_steal_pointer(&launch) : NULL;
}

static void free_group(void *group) {
    group_free(group);
}

void launch_release_groups(Launch *launch) {
    for (unsigned i = 0; i < launch->worker_count; i++)
        g_clear_pointer(&launch->workers[i].group, group_free);
    g_queue_clear_full(&launch->waiting, free_group);
}

void launch_free(Launch *launch) {
    launch_release_groups(launch);
    free(launch->workers);
    kernel_fault_clear(&launch->outcome.fault);
    g_array_unref(launch->plan.grid.group_regions);
    g_free(launch->plan.grid.parameters);
    g_free(launch);
}

LaunchOutcome *launch_outcome(Launch *launch) {
    return &launch->outcome;
}

const Grid *launch_grid(const Launch *launch) {
    return &launch->plan.grid;
}

// Running.

static bool await_turn(Group *group) {
    const Launch *launch = group->scheduler;
    for (unsigned i = 0; i < launch->worker_count; i++)
        while (launch->workers[i].ordinal < group->ordinal && group->ordinal < launch->cancelled)
            g_thread_yield();
    group->progress.has_advanced = true; // The wait does not count against it.
    return group->ordinal < launch->cancelled;
}

static void cancel_from(Launch *launch, uint64_t ordinal) {
    for (uint64_t known = launch->cancelled; ordinal < known;)
        atomic_compare_exchange_weak(&launch->cancelled, &known, ordinal);
}

// Runs a group until it is over, and returns true. Or returns false if it is waiting for another.
static bool advance(Launch *launch, Worker *worker, Group *group) {
    const LaunchPlan *plan = &launch->plan;
    LaunchOutcome *outcome = &worker->outcome;
    GroupStatus status = GROUP_PAUSED;
    while (group->ordinal < launch->cancelled && (status = group_run(group)) != GROUP_EXITED &&
           status != GROUP_STOPPED) {
        if (plan->time_limit > 0 &&
            forward_progress_at_pause(&group->progress) > plan->time_limit) {
            group_report_hang(group, plan->time_limit, status == GROUP_WAITING);
            break;
        }
        if (plan->max_instructions > 0 && group_executed(group) > plan->max_instructions)
            break;
        // Only a group that has taken its turn can be polling global memory.
        if (status == GROUP_WAITING && !group->await_turn) {
            outcome->has_waited = true;
            return false;
        }
    }
    outcome->instructions += group_executed(group);
    outcome->exited += status == GROUP_EXITED;
    outcome->abandoned += status != GROUP_EXITED;
    // An abandoned group may hold a lock, or owe others a result.
    if (group->fault.text || (status != GROUP_EXITED && plan->grid.program->is_ordered))
        cancel_from(launch, group->ordinal + 1);
    if (group->fault.text && !outcome->fault.text) {
        worker->fault_ordinal = group->ordinal;
        outcome->fault = group->fault;
        group->fault = (KernelFault){0};
    }
    return true;
}

static void run_longest_waiting(Launch *launch, Worker *worker) {
    Group *group = g_queue_pop_head(&launch->waiting);
    if (advance(launch, worker, group))
        group_free(group);
    else
        g_queue_push_tail(&launch->waiting, group);
}

// Runs the waiting groups in turn, until no more than `count` are left.
static void run_waiting(Launch *launch, Worker *worker, size_t count) {
    while (launch->waiting.length > count && launch->cancelled == NONE)
        run_longest_waiting(launch, worker);
}

// Each time that the queue has doubled, all of its groups get another try.
static void set_aside(Launch *launch, Worker *worker, Group *group) {
    const size_t max_waiting =
        MIN(MAX_WAITING_GROUPS, MAX_WAITING_BYTES / group_memory_size(group));
    g_queue_push_tail(&launch->waiting, group);
    const unsigned length = launch->waiting.length;
    for (unsigned i = 0; (length & (length - 1)) == 0 && i < length && launch->cancelled == NONE;
         i++)
        run_longest_waiting(launch, worker);
    run_waiting(launch, worker, max_waiting);
}

void group_coordinates(const uint32_t count[3], uint64_t index, uint32_t coordinates[3]) {
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t length = MAX(count[axis], 1);
        coordinates[axis] = (uint32_t)(index % length);
        index /= length;
    }
}

static void run_group(Launch *launch, Worker *worker, uint64_t ordinal) {
    const LaunchPlan *plan = &launch->plan;
    const GroupList *groups = &launch->groups;
    const uint64_t position = ordinal - launch->outcome.started;
    uint32_t index[3];
    group_coordinates(groups->indices ? plan->grid.group_count : groups->size,
                      groups->indices ? groups->indices[position] : position, index);
    for (int axis = 0; axis < 3; axis++)
        index[axis] += groups->first[axis];

    if (!worker->group)
        worker->group = group_new(
            &plan->grid,
            plan->new_observer ? plan->new_observer(plan->observer_context, &plan->grid) : NULL);
    Group *group = worker->group;
    group->ordinal = ordinal;
    group->scheduler = launch;
    group->await_turn = await_turn;
    group_begin(group, index);
    if (!advance(launch, worker, group))
        set_aside(launch, worker, g_steal_pointer(&worker->group));
}

static void run_worker(const void *data, unsigned index) {
    Launch *launch = (Launch *)data;
    Worker *worker = &launch->workers[index];
    const uint64_t end = launch->outcome.started + launch->groups.count;
    worker->ordinal = 0; // Others must not overtake the group that it is about to take.
    for (uint64_t ordinal; (ordinal = launch->next++) < MIN(end, launch->cancelled);) {
        worker->ordinal = ordinal;
        run_group(launch, worker, ordinal);
    }
    worker->ordinal = NONE;
}

// Adds the workers' outcomes to the launch's, and returns whether it can go on.
static bool collect_outcomes(Launch *launch) {
    LaunchOutcome *total = &launch->outcome;
    uint64_t fault_ordinal = NONE;
    for (Worker *worker = launch->workers; worker < launch->workers + launch->worker_count;
         worker++) {
        total->exited += worker->outcome.exited;
        total->abandoned += worker->outcome.abandoned;
        total->instructions += worker->outcome.instructions;
        total->has_waited |= worker->outcome.has_waited;
        if (worker->outcome.fault.text && worker->fault_ordinal < fault_ordinal) {
            fault_ordinal = worker->fault_ordinal;
            kernel_fault_clear(&total->fault);
            total->fault = worker->outcome.fault;
        } else {
            kernel_fault_clear(&worker->outcome.fault);
        }
        worker->outcome = (LaunchOutcome){0};
    }
    return launch->cancelled == NONE;
}

bool launch_run(Launch *launch, GroupList groups) {
    launch->groups = groups;
    launch->next = launch->outcome.started;
    if (launch->worker_count > 1 && groups.count > 1)
        thread_pool_run(launch->plan.pool, (unsigned)MIN(launch->worker_count, groups.count),
                        run_worker, launch);
    else
        run_worker(launch, 0);
    launch->outcome.started += groups.count;
    return collect_outcomes(launch);
}

bool launch_run_range(Launch *launch, uint64_t first, uint64_t count) {
    g_autofree uint64_t *indices = g_new(uint64_t, count + 1);
    for (uint64_t i = 0; i < count; i++)
        indices[i] = first + i;
    return launch_run(launch, (GroupList){.indices = indices, .count = count});
}

bool launch_finish(Launch *launch) {
    run_waiting(launch, &launch->workers[0], 0);
    return collect_outcomes(launch);
}
