#include "simt/group.h"

#include <string.h>

#include "simt/call_stack.h"
#include "simt/kernel_fault.h"
#include "simt/warp.h"

static uint32_t *special_register(const Warp *warp, unsigned index) {
    return (uint32_t *)(warp->files[FILE_SPECIAL] + (size_t)index * ROW_32);
}

static void warp_init(Warp *warp, Group *group, unsigned index) {
    const Grid *grid = group->grid;
    const unsigned missing = WARP_SIZE - MIN(grid->thread_count - index * WARP_SIZE, WARP_SIZE);
    *warp = (Warp){group, index, .present = ALL_LANES >> missing};
    warp->files[FILE_CONSTANTS] = grid->program->constants->data;
    warp->files[FILE_SPECIAL] = aligned_alloc(ROW_32, (size_t)SPECIAL_COUNT * ROW_32);
    stack_reserve(warp, (StackFrame){0}, function_at(grid->program, 0), 0);
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        unsigned thread = thread_of(warp, lane);
        for (unsigned axis = 0; axis < 3; axis++) {
            special_register(warp, SPECIAL_THREAD + axis)[lane] = thread % grid->group_size[axis];
            special_register(warp, SPECIAL_GROUP_SIZE + axis)[lane] = grid->group_size[axis];
            special_register(warp, SPECIAL_GROUP_COUNT + axis)[lane] = grid->group_count[axis];
            thread /= grid->group_size[axis];
        }
        special_register(warp, SPECIAL_LANE)[lane] = lane;
        special_register(warp, SPECIAL_WARP)[lane] = index;
        special_register(warp, SPECIAL_DYNAMIC_SHARED_SIZE)[lane] = grid->dynamic_shared_size;
    }
}

Group *group_new(const Grid *grid, Observer *observer) {
    const unsigned warp_count = (grid->thread_count - 1) / WARP_SIZE + 1;
    Group *group = g_malloc(sizeof(Group) + warp_count * sizeof(Warp));
    *group = (Group){grid, .observer = observer, .shared = g_malloc(grid->shared_size + 1),
                     .warp_count = warp_count};
    for (unsigned i = 0; i < warp_count; i++)
        warp_init(&group->warps[i], group, i);
    return group;
}

void group_free(Group *group) {
    for (Warp *warp = group->warps; warp < group->warps + group->warp_count; warp++) {
        for (RegisterFile file = FILE_SPECIAL; file < REGISTER_FILES; file++)
            free(warp->files[file]);
        g_free(warp->stacks);
    }
    if (group->observer)
        group->observer->free(group->observer);
    kernel_fault_clear(&group->fault);
    g_free(group->shared);
    g_free(group);
}

void group_begin(Group *group, const uint32_t index[3]) {
    memcpy(group->index, index, sizeof group->index);
    memset(group->shared, 0, group->grid->shared_size);
    forward_progress_reset(&group->progress);
    for (Warp *warp = group->warps; warp < group->warps + group->warp_count; warp++) {
        for (unsigned axis = 0; axis < 3; axis++) {
            uint32_t *row = special_register(warp, SPECIAL_GROUP + axis);
            const uint32_t value = index[axis];
            EVERY_LANE (lane)
                row[lane] = value;
        }
        if (warp->stacks)
            memset(warp->stacks, 0, (size_t)WARP_SIZE * warp->stack_size);
        warp->live = warp->present;
        warp->paths[0] = (Path){warp->present};
        warp->path_count = 1;
        warp->executed = warp->pause_at = warp->polled = warp->polled_before = 0;
        warp->polling_iterations = warp->idle_iterations = 0;
    }
    if (group->observer && group->observer->begin_group)
        group->observer->begin_group(group->observer, group);
}

// What the threads at a barrier bring to it.
typedef struct {
    unsigned fences;
    unsigned threads, true_predicates;
} Arrivals;

static Arrivals count_arrivals(const Group *group) {
    Arrivals arrivals = {0};
    for (const Warp *warp = group->warps; warp < group->warps + group->warp_count; warp++) {
        for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
            const Instruction *barrier = path_instruction(warp, path);
            const uint32_t *predicates = path_operand(warp, path, barrier->sources[0]);
            const uint32_t *fences = path_operand(warp, path, barrier->sources[1]);
            arrivals.fences |= fences[first_lane(path->lanes)];
            EACH_LANE (lane, barrier->mode == BARRIER_PLAIN ? 0 : path->lanes) {
                arrivals.threads++;
                arrivals.true_predicates += predicates[lane] & 1;
            }
        }
    }
    return arrivals;
}

// As on the hardware, threads that have exited are not waited for, and any barrier will do.
static bool release_barrier(Group *group) {
    const Arrivals arrivals = count_arrivals(group);
    Observer *observer = group->observer;
    if (observer && observer->barrier && !observer->barrier(observer, group, arrivals.fences))
        return false;
    for (Warp *warp = group->warps; warp < group->warps + group->warp_count; warp++) {
        for (Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
            const Instruction *barrier = path_instruction(warp, path);
            uint32_t *results = path_operand(warp, path, barrier->results[0]);
            EACH_LANE (lane, barrier->mode == BARRIER_PLAIN ? 0 : path->lanes)
                results[lane] = barrier->mode == BARRIER_COUNT ? arrivals.true_predicates
                                : barrier->mode == BARRIER_AND
                                    ? arrivals.true_predicates == arrivals.threads
                                    : arrivals.true_predicates > 0;
            path->state = PATH_READY;
            path->next++;
        }
    }
    return true;
}

GroupStatus group_run(Group *group) {
    Observer *observer = group->observer;
    for (;;) {
        if (observer && observer->begin_round && !observer->begin_round(observer, group))
            return GROUP_STOPPED;
        const uint64_t changes_before = group->changes;
        unsigned statuses = 0; // A bit for each WarpStatus.
        for (unsigned i = 0; i < group->warp_count; i++) {
            const WarpStatus status = warp_run(&group->warps[i]);
            if (status == WARP_STOPPED)
                return GROUP_STOPPED;
            statuses |= 1U << status;
        }
        if (statuses & 1U << WARP_PAUSED)
            return GROUP_PAUSED;
        if (statuses & 1U << WARP_WAITING)
            return group->changes == changes_before ? GROUP_WAITING : GROUP_PAUSED;
        if (statuses == 1U << WARP_EXITED)
            return GROUP_EXITED;
        if (!release_barrier(group))
            return GROUP_STOPPED;
    }
}

uint64_t group_executed(const Group *group) {
    uint64_t total = 0;
    for (unsigned i = 0; i < group->warp_count; i++)
        total += group->warps[i].executed;
    return total;
}

size_t group_memory_size(const Group *group) {
    const Warp *warp = &group->warps[0];
    return group->grid->shared_size +
           group->warp_count * (sizeof *warp + warp->file_sizes[FILE_32] +
                                warp->file_sizes[FILE_64] + (size_t)WARP_SIZE * warp->stack_size);
}

// The lanes to blame are ones that are running, and not those that wait for them at a barrier.
void group_report_hang(Group *group, double time_limit, bool is_waiting) {
    const Warp *warp = NULL;
    const Path *blamed = NULL;
    for (const Warp *at = group->warps; at < group->warps + group->warp_count; at++) {
        for (const Path *path = at->paths; path < at->paths + at->path_count; path++) {
            if (!blamed || path->state < blamed->state ||
                (at == warp && path->state == blamed->state && path->next < blamed->next)) {
                blamed = path;
                warp = at;
            }
        }
    }
    if (blamed)
        kernel_fault_set(
            &group->fault, (KernelFault){FAULT_HANG, .place = path_place(warp, blamed)},
            "has made no progress for %s s, with %s %s; look for an endless loop, or raise "
            "--time-limit",
            format_exact(time_limit).text, lane_phrase(warp, first_lane(blamed->lanes)).text,
            is_waiting ? "waiting for memory that nothing changes" : "in this loop");
}
