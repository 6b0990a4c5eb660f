#include "debug/step_replay.h"

static bool finish_job(const StepReplay *replay, GError **error) {
    DeviceTime unused = {0};
    bool ok = true;
    for (const uint64_t done = queue_jobs_done(replay->queue);
         ok && queue_jobs_done(replay->queue) == done;)
        ok = queue_advance(replay->queue, replay->buffer_set, NULL, &unused, error);
    return ok;
}

static bool reach_launch(StepReplay *replay, GError **error) {
    while ((replay->launch = queue_job(replay->queue, 0)) &&
           replay->launch->kind != OPERATION_LAUNCH) {
        const Job *job = replay->launch;
        if (job->kind == OPERATION_CLEAR || job->kind == OPERATION_WRITE)
            g_hash_table_insert(replay->fills,
                                buffer_set_find(replay->buffer_set, job->buffer)->memory,
                                GUINT_TO_POINTER(replay->index + 1));
        if (!finish_job(replay, error))
            return false;
    }
    return true;
}

bool step_replay_begin(StepReplay *replay, const StepRecord *record, Device *device,
                       SimtModules *modules, GError **error) {
    *replay = (StepReplay){modules, buffer_set_new(device, record->sim, record->shapes, error),
                           queue_new((QueueOptions){.one_job_at_a_time = true}),
                           .fills = g_hash_table_new(NULL, NULL)};
    if (!replay->buffer_set || !buffer_set_fill(replay->buffer_set, record->contents, error) ||
        !buffer_set_fill_auxiliary(replay->buffer_set, record->auxiliary, error))
        return false;
    for (size_t i = 0; queue_job(record->jobs, i); i++)
        queue_copy_job(replay->queue, queue_job(record->jobs, i), replay->buffer_set);
    simt_modules_keep_variables(modules, false);
    return reach_launch(replay, error);
}

static bool has_side_effects(const Source *source) {
    return source->is_user_code && g_regex_match_simple("printf|__(device|managed)__[^;(){}]*[;=[]",
                                                        source->text, G_REGEX_RAW, 0);
}

// Returns false if simt cannot run the launch to its end.
static bool run_on_simt(const StepReplay *replay) {
    g_auto(Operands) operands = {0};
    g_auto(SimtReplay) dry = {0};
    if (!operands_read(&operands, replay->buffer_set, replay->launch, NULL, NULL) ||
        !simt_replay_prepare(&dry, replay->modules, &operands, NULL))
        return false;
    const Grid *grid = &dry.plan.grid;
    const uint32_t *count = grid->group_count;
    dry.plan.time_limit = 5;
    g_autoptr(Launch) launch = launch_new(&dry.plan, NULL);
    bool ok = launch &&
              launch_run(launch, (GroupList){.size = {count[0], count[1], count[2]},
                                             .count = group_total(grid)}) &&
              launch_finish(launch);
    for (unsigned i = 0; ok && i < operands.count; i++) {
        const Region *region = address_space_find(grid->module->symbols->space, dry.addresses[i]);
        ok = memory_transfer(OPERATION_WRITE, operands.at[i].buffer->memory, region->bytes,
                             region->size, NULL);
    }
    simt_modules_keep_variables(replay->modules, true);
    return ok;
}

bool step_replay_advance(StepReplay *replay, GError **error) {
    const Job *job = replay->launch;
    const Kernel *kernel = device_kernel(replay->buffer_set->device, &job->kernel, error);
    if (!kernel)
        return false;
    replay->index++;
    if (!has_side_effects(kernel->source))
        return finish_job(replay, error) && reach_launch(replay, error);
    if (!run_on_simt(replay))
        return refusal(error,
                       "kernel %s comes first in the step, and simt cannot run it to its end",
                       job->kernel.name);
    queue_skip(replay->queue);
    return reach_launch(replay, error);
}

bool step_replay_seek(StepReplay *replay, unsigned index, const char *kernel, GError **error) {
    g_autoptr(GPtrArray) seen = g_ptr_array_new();
    while (replay->launch && (replay->index < index ||
                              (kernel && !names_match(replay->launch->kernel.name, kernel)))) {
        const char *name = replay->launch->kernel.name;
        if (!g_ptr_array_find_with_equal_func(seen, name, g_str_equal, NULL))
            g_ptr_array_add(seen, (char *)name);
        if (!step_replay_advance(replay, error))
            return false;
    }
    if (replay->launch)
        return true;
    g_autofree char *names = names_join(NAMES(seen->pdata, seen->len));
    if (kernel && seen->len > 0)
        return refusal(error, "this step launches no kernel '%s'%s; it has: %s", kernel,
                       index > 0 ? " from there on" : "", names);
    return replay->index == 0 ? refusal(error, "this step launches no kernel")
                              : refusal(error, "this step has only %u launch%s", replay->index,
                                        plural_ending("launch", replay->index));
}

void step_replay_clear(StepReplay *replay) {
    g_clear_pointer(&replay->fills, g_hash_table_unref);
    g_clear_pointer(&replay->queue, queue_free);
    g_clear_pointer(&replay->buffer_set, buffer_set_free);
}
