#include "debug/step_record.h"

static StepRecord *empty_record(const Engine *engine) {
    const BufferSet *buffer_set = engine_buffer_set(engine);
    StepRecord *record = g_rc_box_new(StepRecord);
    *record = (StepRecord){engine_sim(engine),
                           engine_rung(engine),
                           engine_is_starting(engine) && !engine_sim(engine)->independent_steps
                               ? 0
                               : engine_inspected_step(engine),
                           .shapes = g_new0(KsShape, buffer_set->count + 1),
                           contents_new(engine_sim(engine)),
                           queue_new((QueueOptions){0})};
    for (size_t i = 0; i < buffer_set->count; i++)
        record->shapes[i] = buffer_set->buffers[i].shape;
    return record;
}

static bool launches_kernel(const Queue *queue, const char *name) {
    for (size_t i = 0; queue_job(queue, i); i++)
        if (g_strcmp0(queue_job(queue, i)->kernel.name, name) == 0)
            return true;
    return false;
}

// A rung's own kernels are those of its file. If another rung has the same file, as in a sketch,
// they are those that the other does not launch. This returns the first launch of the busiest.
static unsigned find_main_launch(Engine *engine, const StepRecord *record) {
    const KsRung *rung = record->rung;
    const KsRung *other = rung > record->sim->rungs ? rung - 1 : rung + 1;
    g_autoptr(Queue) others = queue_new((QueueOptions){0});
    if (record->sim->rungs_count > 1 && other->program == rung->program)
        engine_queue_step(engine, engine_buffer_set(engine), other, others, NULL);
    unsigned main = 0;
    const char *main_kernel = NULL;
    double most = 0;
    bool has_own = false;
    const Job *job = NULL;
    for (unsigned i = 0, index = 0; (job = queue_job(record->jobs, i)) && !job->continuation; i++) {
        if (job->kind != OPERATION_LAUNCH)
            continue;
        const uint32_t *size = job->grid.size;
        const double work = job->grid.timer == CHECK_TIMER
                                ? 0
                                : (double)size[0] * size[1] * size[2] * job->grid.effort;
        const bool is_own = rung->program &&
                            g_str_equal(job->kernel.program->path, rung->program->path) &&
                            !launches_kernel(others, job->kernel.name);
        if (is_own == has_own ? work > most : is_own) {
            main = g_strcmp0(main_kernel, job->kernel.name) == 0 ? main : index;
            main_kernel = job->kernel.name;
            most = work;
            has_own = is_own;
        }
        index++;
    }
    return main;
}

StepRecord *step_record_new(Engine *engine, GError **error) {
    BufferSet *buffer_set = engine_buffer_set(engine);
    g_autoptr(StepRecord) record = empty_record(engine);
    g_autoptr(Queue) next_step = queue_new((QueueOptions){0});
    const Queue *jobs = engine_is_mid_step(engine) ? engine_step_queue(engine) : next_step;
    if (jobs == next_step && !engine_queue_inspected_step(engine, next_step, error))
        return NULL;
    record->is_whole = engine_progress(engine) == 0;
    for (size_t i = 0; queue_job(jobs, i); i++)
        queue_copy_job(record->jobs, queue_job(jobs, i), buffer_set);
    record->main_launch = find_main_launch(engine, record);
    for (size_t i = 0; i < buffer_set->count; i++)
        if (!(record->contents->pdata[i] = buffer_read(&buffer_set->buffers[i], error)))
            return NULL;
    record->auxiliary = queue_copy_auxiliary(record->jobs, buffer_set, error);
    return record->auxiliary ? g_steal_pointer(&record) : NULL;
}

StepRecord *step_record_of_launch(const Engine *engine, const Operands *operands) {
    StepRecord *record = empty_record(engine);
    queue_copy_job(record->jobs, operands->job, operands->buffer_set);
    for (size_t i = 0; i < record->sim->buffers_count; i++) {
        const int operand = operands_find(operands, record->sim->buffers[i]);
        record->contents->pdata[i] = operand < 0 ? NULL : g_bytes_ref(operands->at[operand].before);
    }
    record->auxiliary = auxiliary_copies_new();
    for (unsigned i = 0; i < operands->count; i++) {
        const BufferOperand *operand = &operands->at[i];
        const AuxiliaryCopy copy = {operand->declared, operand->buffer->shape, operand->before};
        if (g_ptr_array_find(operands->buffer_set->auxiliary, operand->buffer, NULL)) {
            g_bytes_ref(copy.contents);
            g_array_append_val(record->auxiliary, copy);
        }
    }
    return record;
}

StepRecord *step_record_ref(StepRecord *record) {
    return g_rc_box_acquire(record);
}

static void step_record_clear(void *data) {
    const StepRecord *record = data;
    g_free(record->shapes);
    g_ptr_array_unref(record->contents);
    queue_free(record->jobs);
    if (record->auxiliary)
        g_array_unref(record->auxiliary);
}

void step_record_unref(StepRecord *record) {
    g_rc_box_release_full(record, step_record_clear);
}

unsigned step_record_launch_count(const StepRecord *record) {
    unsigned count = 0;
    const Job *job = NULL;
    for (size_t i = 0; (job = queue_job(record->jobs, i)) && !job->continuation; i++)
        count += job->kind == OPERATION_LAUNCH;
    return job ? 0 : count;
}
