#include "simt/convergence_checks.h"

#include <string.h>

#include "simt/call_stack.h"
#include "simt/kernel_fault.h"

struct Convergence {
    const Grid *grid;
    unsigned row_length;   // The threads of a group, in whole warps.
    GHashTable *join_rows; // From a join's instruction to its row of `passes`.
    uint32_t *passes;      // How often each thread has passed each join.
    uint16_t *exit_places; // By thread: the line of its last return.
};

Convergence *convergence_new(const Grid *grid) {
    const unsigned row_length = grid->thread_count + -grid->thread_count % WARP_SIZE;
    GHashTable *rows = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < grid->program->instructions->len; i++)
        if (instruction_at(grid->program, i)->watch_flags & WATCH_JOIN)
            g_hash_table_insert(rows, GUINT_TO_POINTER(i),
                                GUINT_TO_POINTER(g_hash_table_size(rows)));
    Convergence *convergence = g_new(Convergence, 1);
    *convergence = (Convergence){grid, row_length, rows,
                                 g_new(uint32_t, (size_t)g_hash_table_size(rows) * row_length + 1),
                                 g_new0(uint16_t, row_length)};
    return convergence;
}

void convergence_free(Convergence *convergence) {
    g_hash_table_unref(convergence->join_rows);
    g_free(convergence->passes);
    g_free(convergence->exit_places);
    g_free(convergence);
}

void convergence_begin_group(Convergence *convergence) {
    memset(convergence->passes, 0,
           sizeof(uint32_t) * g_hash_table_size(convergence->join_rows) * convergence->row_length);
}

static uint32_t *passes_of(const Convergence *convergence, uint32_t join) {
    return convergence->passes +
           GPOINTER_TO_SIZE(g_hash_table_lookup(convergence->join_rows, GUINT_TO_POINTER(join))) *
               convergence->row_length;
}

void convergence_follow(Convergence *convergence, const Warp *warp, const Path *path, Lanes lanes) {
    const Instruction *instruction = path_instruction(warp, path);
    const unsigned first = thread_of(warp, 0);
    if (instruction->watch_flags & WATCH_JOIN) {
        uint32_t *passes = passes_of(convergence, path->next) + first;
        EACH_LANE (lane, path->lanes)
            passes[lane]++;
    }
    EACH_LANE (lane, instruction->watch_flags & WATCH_RETURN ? lanes : 0)
        convergence->exit_places[first + lane] = instruction->place;
}

// Whether a thread has branched round the instruction that a path is at, or round a call on the way
// to it.
static bool has_branched_round(const Convergence *convergence, unsigned thread, const Warp *warp,
                               Path path) {
    const unsigned waiting = thread_of(warp, first_lane(path.lanes));
    do {
        const uint32_t join = path_instruction(warp, &path)->join;
        if (join != NO_JOIN &&
            passes_of(convergence, join)[thread] > passes_of(convergence, join)[waiting])
            return true;
    } while (stack_unwind(warp, &path));
    return false;
}

static unsigned line_of(const Convergence *convergence, uint16_t place) {
    return g_array_index(convergence->grid->program->places, SourceLine, place).line;
}

// Returns what a thread that has exited does wrong, for the caller to free, or NULL if nothing.
static char *exit_problem(const Convergence *convergence, unsigned thread, const Warp *warp,
                          const Path *path, KernelFault *fault) {
    if (has_branched_round(convergence, thread, warp, *path))
        return g_strdup("branches round it");
    if (convergence->grid->module->source.is_cuda_c)
        return NULL;
    fault->other = convergence->exit_places[thread];
    return g_strdup_printf(
        "returns in line %u, which OpenCL does not allow; what it has not written stays unwritten",
        line_of(convergence, fault->other));
}

bool convergence_check_barrier(const Convergence *convergence, Group *group) {
    const Warp *first_warp = group->warps;
    while (first_warp->path_count == 0)
        first_warp++;
    const Path *first = &first_warp->paths[0];
    KernelFault fault = {FAULT_DIVERGENT_BARRIER, .place = path_place(first_warp, first),
                         .thread = thread_id(first_warp, first_lane(first->lanes))};
    for (const Warp *warp = group->warps; warp < group->warps + group->warp_count; warp++) {
        g_autofree char *problem = NULL;
        unsigned culprit = 0;
        for (const Path *path = warp->paths; !problem && path < warp->paths + warp->path_count;
             path++) {
            if (path->next == first->next && path->calls == first->calls)
                continue;
            fault.other = path_place(warp, path);
            problem = g_strdup_printf("waits at another one, in line %u",
                                      line_of(convergence, fault.other));
            culprit = first_lane(path->lanes);
        }
        EACH_LANE (lane, warp->present & ~warp->live)
            if (!problem && (problem = exit_problem(convergence, thread_of(warp, lane), first_warp,
                                                    first, &fault)))
                culprit = lane;
        fault.other_thread = thread_id(warp, culprit);
        if (problem)
            return kernel_fault_set(
                &group->fault, fault,
                "has a barrier that only some threads reach: %s waits in line %u, but %s %s",
                lane_phrase(first_warp, first_lane(first->lanes)).text,
                line_of(convergence, fault.place), lane_phrase(warp, culprit).text, problem);
    }
    return true;
}

// Returns why a lane's mask is wrong, or NULL. `culprit` gets the lane that it is wrong about.
static const char *mask_problem(const Convergence *convergence, const Meeting *meeting,
                                unsigned lane, unsigned *culprit) {
    const Warp *warp = meeting->warp;
    const Lanes mask = meeting->masks[lane];
    *culprit = lane;
    if (!(mask >> lane & 1))
        return "is not in it, though it makes the call";
    EACH_LANE (other, mask & warp->present) {
        *culprit = other;
        const bool is_here = meeting->lanes >> other & 1;
        if (is_here && meeting->masks[other] != mask)
            return "is in it, but gives another mask";
        if (!is_here &&
            (warp->live >> other & 1 ||
             has_branched_round(convergence, thread_of(warp, other), warp, *meeting->path)))
            return "is in it, but does not make the call";
    }
    return NULL;
}

bool convergence_check_collective(const Convergence *convergence, const Meeting *meeting) {
    const Warp *warp = meeting->warp;
    for (Lanes left = meeting->lanes; left;) {
        const unsigned lane = first_lane(left);
        unsigned culprit = 0;
        const char *problem = mask_problem(convergence, meeting, lane, &culprit);
        if (problem)
            return kernel_fault_set(
                &warp->group->fault,
                (KernelFault){FAULT_BAD_MASK, .place = path_place(warp, meeting->path),
                              .thread = thread_id(warp, lane)},
                "uses a wrong mask: %s gives 0x%08x, and lane %u %s", lane_phrase(warp, lane).text,
                meeting->masks[lane], culprit, problem);
        left &= ~meeting->masks[lane];
    }
    return true;
}
