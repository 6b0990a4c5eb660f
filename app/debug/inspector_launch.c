#include "debug/inspector_launch.h"

const KsBuffer inspector_copy = {"copy", "", KS_U8, KS_SCRATCH};

bool inspector_wants_single_jobs(const Inspector *inspector) {
    return inspector->is_open && inspector_settings(inspector)->changes;
}

static char *describe_launch(BufferSet *buffer_set, const Job *job) {
    const Kernel *kernel = device_kernel(buffer_set->device, &job->kernel, NULL);
    GString *text = g_string_new(job->kernel.name);
    for (size_t i = 0; kernel && i < kernel->signature->parameters->len; i++) {
        const KsArgument *argument = &job->arguments[i];
        const KernelParameter *parameter =
            &g_array_index(kernel->signature->parameters, KernelParameter, i);
        const KsBuffer *buffer = job_buffer(job, i);
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "(", parameter->name);
        if (buffer && !g_str_equal(buffer->name, parameter->name))
            g_string_append_printf(text, " = %s", buffer->name);
        else if (argument->type == KS_STRUCT)
            g_string_append_printf(text, ": %s", parameter->type_text);
        else if (!buffer)
            g_string_append_printf(
                text, " = %s%s",
                values_text((Values){argument->type, KS_SHAPE(1), argument->value}, 0).text,
                parameter->is_local ? " bytes" : "");
    }
    g_string_append(text, job->argument_count > 0 ? ") over " : "() over ");
    grid_append_sizes(text, job->grid.size, &job->grid);
    g_string_append(text, " items in groups of ");
    grid_append_sizes(text, job->grid.group, &job->grid);
    return g_string_free(text, FALSE);
}

static const KsBuffer *first_written(const Job *job) {
    for (size_t i = 0; i < job->argument_count; i++)
        if (job->writes >> i & 1)
            return job_buffer(job, i);
    return NULL;
}

bool inspector_before_job(Inspector *inspector, Engine *engine, const Job *job, bool is_stepped,
                          GError **error) {
    if (is_stepped) {
        const bool keeps_buffer =
            job_may_change(job, inspector_buffer(inspector)) || !first_written(job);
        inspector_mark(inspector, keeps_buffer ? inspector_buffer(inspector) : first_written(job),
                       SIZE_MAX);
    }
    if (job->kind == OPERATION_LAUNCH) {
        g_free(inspector->launch);
        inspector->launch = is_stepped ? describe_launch(engine_buffer_set(engine), job) : NULL;
    }
    const Buffer *buffer = buffer_set_find(engine_buffer_set(engine), inspector_buffer(inspector));
    if (!inspector_wants_single_jobs(inspector) || !job_may_change(job, buffer->declared))
        return true;
    g_autoptr(Queue) queue = queue_new((QueueOptions){0});
    KsRun run = engine_side_run(engine);
    run.queue = queue;
    // If there is no memory for a copy, the changes are not shown.
    const bool has_copy = buffer_set_auxiliary(engine_buffer_set(engine), &inspector_copy,
                                               KS_SHAPE(buffer->size), NULL) != NULL;
    if (has_copy)
        heat_map_copy(&run, &inspector_copy, buffer->declared, buffer->size);
    inspector->copied = has_copy ? buffer->declared : NULL;
    return run_complete(&run, error);
}

void inspector_record_job(Inspector *inspector, const Job *job) {
    const KsBuffer *buffer = inspector_buffer(inspector);
    const Coverage *known = &inspector->coverage;
    for (size_t i = 0; i < job->argument_count; i++)
        if (job_buffer(job, i) == buffer &&
            (job->writes >> i & 1 || known->buffer != buffer || !known->is_written))
            inspector->coverage = (Coverage){buffer, job->grid, job->writes >> i & 1};
}
