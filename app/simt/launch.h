// Runs a launch's groups on all cores.
//
// The groups are started in order, and run side by side. Before one uses an atomic or a volatile
// access on global memory, or prints, it waits until all earlier groups have finished. So a kernel
// without data races gives the same result on any number of cores, and a group that waits for an
// earlier one never waits long. One that waits for a later group is set aside until that has run.
#ifndef SIMT_LAUNCH_H
#define SIMT_LAUNCH_H

#include "base/thread_pool.h"
#include "simt/execution.h"

enum { DEFAULT_MAX_SHARED_SIZE = 48 << 10 }; // What any NVIDIA GPU gives a group unasked.

typedef struct {
    Grid grid; // Without the fields that launch_new() fills in.

    // The bytes of each argument. A pointer is an address in the module's space. NULL stands for a
    // pointer to that many bytes of shared memory, as in OpenCL.
    void *const *arguments;
    const size_t *sizes;
    size_t argument_count;
    uint32_t max_shared_size;

    ThreadPool *pool;          // NULL for only the calling thread.
    double time_limit;         // The seconds that a group may make no progress. 0 for no limit.
    uint64_t max_instructions; // A group is abandoned after this many. 0 for no limit.

    // Makes the observer for one Group, on any thread. It may be NULL.
    Observer *(*new_observer)(void *context, const Grid *grid);
    void *observer_context;
} LaunchPlan;

typedef struct Launch Launch;

// Refuses a launch that does not fit the kernel or the limits. The arguments are copied.
Launch *launch_new(const LaunchPlan *plan, GError **error);
void launch_free(Launch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Launch, launch_free)

// Some of a grid's groups: a box of them, or else a list of their indices in the whole grid. Either
// way x varies fastest.
typedef struct {
    uint32_t first[3], size[3];
    const uint64_t *indices; // NULL for the box.
    uint64_t count;
} GroupList;

// Converts between a group's index in the whole grid and its coordinates.
void group_coordinates(const uint32_t count[3], uint64_t index, uint32_t coordinates[3]);

static inline uint64_t group_index(const uint32_t count[3], const uint32_t coordinates[3]) {
    return ((uint64_t)coordinates[2] * count[1] + coordinates[1]) * count[0] + coordinates[0];
}

static inline uint64_t group_total(const Grid *grid) {
    return (uint64_t)grid->group_count[0] * grid->group_count[1] * grid->group_count[2];
}

// Runs `count` groups from the index `first` on, as launch_run() does.
bool launch_run_range(Launch *launch, uint64_t first, uint64_t count);

// Runs those groups, apart from any that must wait for groups to come. It may be called again with
// more. Returns false if the launch cannot go on, after a fault or an abandoned group.
bool launch_run(Launch *launch, GroupList groups);

// Runs the groups that are still waiting, and returns as launch_run() does.
bool launch_finish(Launch *launch);

// Frees the groups and their observers, after which only the outcome and the grid may be used.
void launch_release_groups(Launch *launch);

typedef struct {
    uint64_t started, exited, abandoned; // Counts of groups.
    uint64_t instructions;
    bool has_waited;   // A group has waited for another.
    KernelFault fault; // That of the earliest group that has one.
} LaunchOutcome;

LaunchOutcome *launch_outcome(Launch *launch);
const Grid *launch_grid(const Launch *launch);

#endif
