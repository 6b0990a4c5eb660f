#include "debug/profiler.h"

#include <string.h>

#include "simt/kernel_fault.h"

// In instructions of warps: a second or two for a launch, and some more for one very long group.
enum { PROFILE_BUDGET = 1 << 26, MAX_GROUP_INSTRUCTIONS = 1 << 28 };

static void line_clear(void *data) {
    const LineProfile *line = data;
    g_free(line->file);
    g_free(line->text);
}

static void kernel_clear(void *data) {
    const KernelProfile *kernel = data;
    g_free(kernel->name);
    g_array_unref(kernel->lines);
}

Profiler *profiler_new(void) {
    Profiler *profiler = g_new(Profiler, 1);
    *profiler = (Profiler){simt_modules_new(PTX_TO_COUNT),
                           g_array_new(FALSE, FALSE, sizeof(KernelProfile))};
    g_array_set_clear_func(profiler->kernels, kernel_clear);
    return profiler;
}

void profiler_free(Profiler *profiler) {
    simt_modules_free(profiler->modules);
    g_array_unref(profiler->kernels);
    g_free(profiler);
}

static KernelProfile *profile_of(Profiler *profiler, const KsKernel *named) {
    GArray *kernels = profiler->kernels;
    for (KernelProfile *kernel = (KernelProfile *)kernels->data;
         kernel && kernel < (KernelProfile *)kernels->data + kernels->len; kernel++)
        if (kernel->program == named->program && g_str_equal(kernel->name, named->name))
            return kernel;
    const KernelProfile added = {g_strdup(named->name), named->program,
                                 .lines = g_array_new(FALSE, FALSE, sizeof(LineProfile))};
    g_array_set_clear_func(added.lines, line_clear);
    g_array_append_val(kernels, added);
    return &g_array_index(kernels, KernelProfile, kernels->len - 1);
}

static void add_line(KernelProfile *kernel, const Source *source, SourceLine place,
                     const Counts *counts) {
    counts_add(&kernel->total, counts);
    for (unsigned i = 0; i < kernel->lines->len; i++) {
        LineProfile *line = &g_array_index(kernel->lines, LineProfile, i);
        if (line->line == place.line && g_str_equal(line->file, place.file)) {
            counts_add(&line->counts, counts);
            return;
        }
    }
    const LineProfile line = {g_strdup(place.file), place.line,
                              source_line(source, place.file, place.line), *counts};
    g_array_append_val(kernel->lines, line);
}

// Returns the sum of one count over the four kinds of access.
static uint64_t access_total(const Counts *counts, AccessCount which) {
    return counts_of_space(counts, SPACE_GLOBAL, which) +
           counts_of_space(counts, SPACE_SHARED, which);
}

uint64_t counts_excess(const Counts *counts) {
    return access_total(counts, COST) - access_total(counts, IDEAL_COST);
}

// Wasted memory traffic comes first, then idle lanes, and then sheer cost.
static int compare_lines(const void *a, const void *b) {
    uint64_t keys[2][4];
    for (int i = 0; i < 2; i++) {
        const Counts *counts = &((const LineProfile *)(i == 0 ? a : b))->counts;
        keys[i][0] = counts_excess(counts);
        keys[i][1] =
            WARP_SIZE * counts->of[COUNT_INSTRUCTIONS] - counts->of[COUNT_LANE_INSTRUCTIONS];
        keys[i][2] = access_total(counts, COST);
        keys[i][3] = counts->of[COUNT_INSTRUCTIONS];
    }
    for (size_t key = 0; key < G_N_ELEMENTS(keys[0]); key++)
        if (keys[0][key] != keys[1][key])
            return keys[0][key] > keys[1][key] ? -1 : 1;
    return (int)((const LineProfile *)a)->line - (int)((const LineProfile *)b)->line;
}

// Code that the compiler gives no line counts towards the kernel's first.
static void add_lines(KernelProfile *kernel, const Grid *grid, const Counts *lines) {
    g_autofree char *file = g_strdup(grid->signature ? grid->signature->place : "");
    char *colon = strrchr(file, ':');
    const SourceLine definition = {file,
                                   colon ? (unsigned)g_ascii_strtoull(colon + 1, NULL, 10) : 0};
    if (colon)
        *colon = '\0';
    const GArray *places = grid->program->places;
    for (unsigned i = 0; i < places->len; i++)
        if (lines[i].of[COUNT_INSTRUCTIONS] > 0)
            add_line(kernel, &grid->module->source,
                     i == 0 ? definition : g_array_index(places, SourceLine, i), &lines[i]);
    g_array_sort(kernel->lines, compare_lines);
}

// `replay` is NULL if the plan's addresses are the device's own.
static bool count(Profiler *profiler, const KsKernel *named, DryRun *run, LaunchPlan plan,
                  const SimtReplay *replay, GError **error) {
    plan.max_instructions = MAX_GROUP_INSTRUCTIONS;
    plan.time_limit = profiler->time_limit > 0 ? profiler->time_limit : plan.time_limit;
    g_autofree Counts *lines = g_new0(Counts, plan.grid.program->places->len);
    g_autoptr(Launch) launch = count_launch(run, plan, (Budget){PROFILE_BUDGET}, lines, error);
    if (!launch)
        return false;
    const KernelFault *fault = &launch_outcome(launch)->fault;
    if (replay && simt_replay_followed_pointer(replay, fault))
        return refusal(error,
                       "kernel %s follows a pointer that an earlier launch has stored, so it "
                       "cannot be profiled; store an index",
                       named->name);
    KernelProfile *kernel = profile_of(profiler, named);
    const GroupCoverage coverage = launch_coverage(launch);
    kernel->launches++;
    kernel->groups += coverage.groups;
    kernel->groups_traced += coverage.started;
    kernel->groups_cut_short += coverage.started - coverage.finished;
    add_lines(kernel, launch_grid(launch), lines);
    return !fault->text || kernel_fault_to_error(fault, launch_grid(launch), error);
}

bool profiler_count(Profiler *profiler, BufferSet *buffer_set, const Job *job, GError **error) {
    g_auto(Operands) operands = {0};
    g_auto(SimtReplay) replay = {0};
    return operands_read(&operands, buffer_set, job, NULL, error) &&
           simt_replay_prepare(&replay, profiler->modules, &operands, error) &&
           count(profiler, &job->kernel, replay.run, replay.plan, &replay, error);
}

bool profiler_count_plan(Profiler *profiler, DryRun *run, LaunchPlan plan, GError **error) {
    return count(profiler, &(KsKernel){NULL, plan.grid.program->name}, run, plan, NULL, error);
}
