#include "debug/simt_checks.h"

#include <string.h>

#include "core/run.h"
#include "simt/checker.h"
#include "simt/kernel_fault.h"
#include "simt/last_writer.h"

// Budgets, in instructions of warps. A kernel's first launch gets a few seconds. Each later one
// gets a little, and another sample. A trial must not hold up an edit.
enum { FIRST_BUDGET = 1 << 26, LATER_BUDGET = 1 << 22, TRIAL_BUDGET = 1 << 21 };
enum { MAX_GROUP_INSTRUCTIONS = 1 << 23 }; // A longer group may well never end.

typedef struct {
    uint32_t launches;
    bool has_warned;
} KernelHistory;

struct SimtChecks {
    SimtModules *modules;
    GHashTable *histories; // From a digest of a kernel's source and its name, to its KernelHistory.
};

SimtChecks *simt_checks_new(void) {
    SimtChecks *checks = g_new(SimtChecks, 1);
    *checks = (SimtChecks){simt_modules_new(PTX_TO_CHECK),
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return checks;
}

void simt_checks_free(SimtChecks *checks) {
    simt_modules_free(checks->modules);
    g_hash_table_unref(checks->histories);
    g_free(checks);
}

void simt_checks_restart(SimtChecks *checks) {
    g_hash_table_remove_all(checks->histories);
}

// An edit makes it a new kernel.
static KernelHistory *history_of(SimtChecks *checks, const Operands *operands) {
    const KsKernel *named = &operands->job->kernel;
    const Kernel *kernel = device_kernel(operands->buffer_set->device, named, NULL);
    g_autofree char *key =
        g_strdup_printf("%u %s", kernel ? g_str_hash(kernel->source->text) : 0, named->name);
    KernelHistory *history = g_hash_table_lookup(checks->histories, key);
    if (!history)
        g_hash_table_insert(checks->histories, g_steal_pointer(&key),
                            history = g_new0(KernelHistory, 1));
    return history;
}

// Returns the first line of an error, for the caller to free.
static char *reason_in(const GError *error) {
    const char *start = error->message + strspn(error->message, "\n");
    return g_strndup(start, strcspn(start, "\n"));
}

static char *describe_coverage(const char *kernel, GroupCoverage coverage) {
    if (coverage.finished < coverage.started)
        return g_strdup_printf(
            "kernel %s runs too long to check in full: %s of its %s groups were checked to their "
            "end, and %s in part",
            kernel, count_text(coverage.finished).text, count_text(coverage.groups).text,
            count_text(coverage.started - coverage.finished).text);
    return g_strdup_printf(
        "kernel %s is too large to check in full: %s of its %s groups were checked, namely the "
        "first, the last, those at the edges and a sample of the rest",
        kernel, count_text(coverage.finished).text, count_text(coverage.groups).text);
}

static FaultSite site_of(const KernelFault *fault, const Grid *grid) {
    FaultSite site = {{fault->thread, fault->other_thread}};
    for (int i = 0; i < 2; i++) {
        const SourceLine place =
            g_array_index(grid->program->places, SourceLine, i == 0 ? fault->place : fault->other);
        g_strlcpy(site.files[i], place.file ? place.file : "", sizeof site.files[i]);
        site.lines[i] = place.line;
    }
    const Region *region = address_space_find(grid->module->symbols->space, fault->address);
    const uint64_t index = fault->address >> grid->program->range_bits;
    if (!region && index > 0 && index < grid->group_regions->len)
        region = &g_array_index(grid->group_regions, Region, index);
    const char *name = region ? array_info(grid, region).name : NULL;
    g_strlcpy(site.array, name ? name : "", sizeof site.array);
    site.offset = region ? fault->address - region->address : 0;
    return site;
}

// The inspector opens at the element that the fault concerns, or at the nearest one in bounds.
static void set_diagnostic(Diagnostic *diagnostic, const SimtReplay *replay,
                           const Operands *operands, Launch *launch, bool is_unsafe) {
    const KernelFault *fault = &launch_outcome(launch)->fault;
    const Region *region =
        address_space_find(replay->plan.grid.module->symbols->space, fault->address);
    const KsBuffer *declared = NULL;
    size_t index = SIZE_MAX;
    for (unsigned i = 0; region && i < operands->count; i++) {
        const Buffer *buffer = operands->at[i].buffer;
        if (replay->addresses[i] != region->address)
            continue;
        declared = buffer->declared;
        const size_t byte = fault->address < region->address ? 0 : fault->address - region->address;
        index = MIN(declared->type == KS_BITS ? 0 : byte / type_size(declared->type),
                    shape_count(buffer->shape) - 1);
    }
    Fault record;
    g_autofree char *message = kernel_fault_message(fault, launch_grid(launch), &record);
    if (diagnostic->text)
        return;
    diagnostic_set(diagnostic, record, declared, index, "%s%s", message,
                   is_unsafe ? "\nThis launch was left out." : "");
    diagnostic->site = site_of(fault, launch_grid(launch));
}

static Launch *run_checker(SimtReplay *replay, const Operands *operands, uint32_t launches_before,
                           GError **error) {
    CheckedBuffer buffers[MAX_ARGUMENTS];
    for (unsigned i = 0; i < operands->count; i++)
        buffers[i] = (CheckedBuffer){replay->addresses[i], !operands->at[i].may_change,
                                     operands->at[i].unwritten};
    const Budget budget = {launches_before == 0 ? FIRST_BUDGET : LATER_BUDGET, launches_before};
    replay->plan.max_instructions = MIN(budget.instructions, MAX_GROUP_INSTRUCTIONS);
    g_autoptr(Launch) launch =
        check_launch(replay->run, replay->plan, budget, buffers, operands->count, error);
    if (launch && simt_replay_followed_pointer(replay, &launch_outcome(launch)->fault)) {
        (void)refusal(error, "it follows a pointer that an earlier launch has stored");
        return NULL;
    }
    return g_steal_pointer(&launch);
}

CheckExtent simt_check(SimtChecks *checks, Operands *operands, Diagnostic *diagnostic,
                       char **warnings) {
    const char *name = operands->job->kernel.name;
    KernelHistory *history = history_of(checks, operands);
    g_autoptr(GError) why = NULL;
    g_auto(SimtReplay) replay = {0};
    g_autoptr(Launch) launch = simt_replay_prepare(&replay, checks->modules, operands, &why)
                                   ? run_checker(&replay, operands, history->launches++, &why)
                                   : NULL;
    if (!launch) {
        g_autofree char *reason = reason_in(why);
        if (!history->has_warned)
            warning_add(warnings,
                        "kernel %s is checked only by its results, as simt cannot run it: %s", name,
                        reason);
        history->has_warned = true;
        return CHECKED_NOTHING;
    }
    const KernelFault *fault = &launch_outcome(launch)->fault;
    if (fault->text) {
        const bool is_unsafe = fault->kind != FAULT_RACE && fault->kind != FAULT_UNINITIALISED;
        set_diagnostic(diagnostic, &replay, operands, launch, is_unsafe);
        return is_unsafe ? FOUND_UNSAFE : CHECKED_SAMPLE;
    }
    const GroupCoverage coverage = launch_coverage(launch);
    if (coverage.finished == coverage.groups)
        return CHECKED_ALL;
    g_autofree char *description = describe_coverage(name, coverage);
    if (!history->has_warned)
        warning_add(warnings, "%s", description);
    history->has_warned = true;
    return CHECKED_SAMPLE;
}

void simt_name_writer(SimtChecks *checks, const Operands *operands, Diagnostic *diagnostic) {
    const int operand = operands_find(operands, diagnostic->buffer);
    g_auto(SimtReplay) replay = {0};
    if (operand < 0 || !simt_replay_prepare(&replay, checks->modules, operands, NULL))
        return;
    replay.plan.max_instructions = FIRST_BUDGET;
    const uint64_t address =
        replay.addresses[operand] + diagnostic->index * type_size(diagnostic->buffer->type);
    g_auto(KernelFault) writer = {0};
    g_autoptr(Launch) launch =
        find_last_writer(replay.run, replay.plan, (Budget){FIRST_BUDGET}, address, &writer, NULL);
    if (!writer.text)
        return;
    writer.kind = diagnostic->fault.kind;
    diagnostic->site = site_of(&writer, launch_grid(launch));
    g_autofree char *lines = kernel_fault_lines(&writer, launch_grid(launch), &diagnostic->fault);
    g_autofree char *message = diagnostic->text;
    diagnostic->text = g_strdup_printf("%s; %s writes it%s", message, writer.text, lines);
}

bool simt_try(SimtModules *modules, BufferSet *buffer_set, const Job *job, char **warnings,
              GError **error) {
    g_auto(Operands) operands = {0};
    if (!operands_read(&operands, buffer_set, job, NULL, error))
        return false;
    g_autoptr(GError) why = NULL;
    g_auto(SimtReplay) replay = {0};
    g_autoptr(Launch) launch = NULL;
    if (simt_replay_prepare(&replay, modules, &operands, &why)) {
        replay.plan.max_instructions = TRIAL_BUDGET / 2;
        replay.plan.grid.read_margin = GUARD_ZONE_SIZE; // No GPU notices such a read.
        launch = launch_new(&replay.plan, &why);
    }
    if (!launch) {
        g_autofree char *reason = reason_in(why);
        warning_add(warnings, "kernel %s was not tried on simt first: %s", job->kernel.name,
                    reason);
        return true;
    }
    dry_run_sample(replay.run, launch, (Budget){TRIAL_BUDGET});
    const KernelFault *fault = &launch_outcome(launch)->fault;
    if (!fault->text || simt_replay_followed_pointer(&replay, fault))
        return true;
    kernel_fault_to_error(fault, launch_grid(launch), error);
    g_autofree char *line = g_strdup_printf("simt found this before it could reach %s.",
                                            device_info(buffer_set->device)->id);
    error_append_line(error, line);
    return false;
}
