#include "simt/last_writer.h"

#include "simt/call_stack.h"
#include "simt/kernel_fault.h"

typedef struct {
    Observer observer;
    uint64_t address;
    KernelFault *writer;
} Watchpoint;

static bool watch_access(Observer *observer, const Access *access) {
    const Watchpoint *watchpoint = (Watchpoint *)observer;
    const uint64_t offset = watchpoint->address - access->region.address;
    EACH_LANE (lane, access->instruction->kind != DO_LOAD && offset < access->region.size
                         ? access->lanes
                         : 0) {
        if (offset - access->offsets[lane] >= access->size)
            continue;
        kernel_fault_clear(watchpoint->writer);
        kernel_fault_set(watchpoint->writer,
                         (KernelFault){.place = path_place(access->warp, access->path),
                                       .address = watchpoint->address,
                                       .thread = thread_id(access->warp, lane)},
                         "%s", lane_phrase(access->warp, lane).text);
    }
    return true;
}

static void watchpoint_free(Observer *observer) {
    g_free(observer);
}

static Observer *watchpoint_copy(void *watchpoint, G_GNUC_UNUSED const Grid *grid) {
    return g_memdup2(watchpoint, sizeof(Watchpoint));
}

Launch *find_last_writer(DryRun *run, LaunchPlan plan, Budget budget, uint64_t address,
                         KernelFault *writer, GError **error) {
    Watchpoint watchpoint = {{.access = watch_access, .free = watchpoint_free}, address, writer};
    plan.new_observer = watchpoint_copy;
    plan.observer_context = &watchpoint;
    plan.pool = NULL; // "Last" means nothing across cores.
    Launch *launch = launch_new(&plan, error);
    if (launch)
        dry_run_sample(run, launch, budget);
    return launch;
}
