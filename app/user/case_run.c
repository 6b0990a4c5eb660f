#include "user/case_run.h"

#include <string.h>

#include "debug/simt_replay.h"
#include "simt/checker.h"
#include "simt/kernel_fault.h"

enum { MAX_LAUNCHES = 10000 };

// The engine queues the teacher's launches. These hooks leave each one out, and run the
// submission's kernel of the same name in its place.
typedef struct {
    EngineHooks hooks;
    const Submission *submission;
    uint64_t max_instructions, instructions;
    CaseRun *run;
    FILE *output;
    bool is_stepping, skips_job;
} Substitute;

static void note_fault(CaseRun *run, Launch *launch) {
    const KernelFault *fault = &launch_outcome(launch)->fault;
    const Grid *grid = launch_grid(launch);
    if (run->fault || !fault->text)
        return;
    run->fault = kernel_fault_message(fault, grid, &(Fault){0});
    if (fault->thread.is_known)
        run->faulty = (ElementWriter){run->launches->len,
                                      (uint32_t)group_index(grid->group_count, fault->thread.group),
                                      (uint16_t)fault->thread.thread, fault->place};
}

static bool stop(CaseRun *run, char *why) {
    if (run->fault)
        g_free(why);
    else
        run->fault = why;
    run->was_stopped = true;
    return true;
}

static Launch *meter_launch(Substitute *substitute, const SimtReplay *replay,
                            const Operands *operands, GError **error) {
    CaseRun *run = substitute->run;
    MeteredBuffer buffers[MAX_ARGUMENTS];
    for (unsigned i = 0; i < operands->count; i++) {
        const Buffer *buffer = operands->at[i].buffer;
        const ElementLog *log = &run->logs[buffer - operands->buffer_set->buffers];
        buffers[i] = (MeteredBuffer){replay->addresses[i], type_size(buffer->declared->type),
                                     log->reads, log->writers};
    }
    LaunchPlan plan = replay->plan;
    const MeteredLaunch metered = {plan.grid, g_new0(LineMeter, plan.grid.program->places->len)};
    g_array_append_val(run->launches, metered);
    plan.grid.output = substitute->output;
    plan.max_shared_size = DEFAULT_MAX_SHARED_SIZE;
    return run_metered(plan,
                       &(Meter){run->launches->len, substitute->max_instructions,
                                &substitute->instructions, buffers, operands->count, metered.lines},
                       error);
}

// The launch is known to end by now. A student who marks everything volatile still needs barriers.
static void check_for_faults(const Substitute *substitute, SimtReplay *replay,
                             const Operands *operands) {
    CheckedBuffer buffers[MAX_ARGUMENTS];
    for (unsigned i = 0; i < operands->count; i++)
        buffers[i] = (CheckedBuffer){replay->addresses[i]};
    replay->plan.grid.ignores_shared_volatile = true;
    replay->plan.max_instructions = 2 * substitute->max_instructions;
    dry_run_reset(replay->run);
    g_autoptr(Launch) launch = check_launch(replay->run, replay->plan, (Budget){UINT64_MAX},
                                            buffers, operands->count, NULL);
    if (launch)
        note_fault(substitute->run, launch);
}

static bool run_submitted_kernel(Substitute *substitute, BufferSet *buffer_set, const Job *job,
                                 GError **error) {
    const Submission *submission = substitute->submission;
    CaseRun *run = substitute->run;
    if (run->launches->len == MAX_LAUNCHES)
        return stop(run, g_strdup_printf("the step's loop is still going after %s launches",
                                         count_text(MAX_LAUNCHES).text));
    g_auto(Operands) operands = {0};
    if (!operands_read(&operands, buffer_set, job, NULL, error))
        return false;
    g_auto(SimtReplay) replay = {0};
    g_autoptr(GError) why = NULL;
    g_autoptr(Launch) launch = simt_replay_bind(&replay, submission->module,
                                                source_find(submission->source, job->kernel.name),
                                                &operands, UINT32_MAX, &why)
                                   ? meter_launch(substitute, &replay, &operands, &why)
                                   : NULL;
    if (!launch)
        return stop(run, g_strdup_printf("kernel %s cannot be launched: %s", job->kernel.name,
                                         why->message));
    for (unsigned i = 0; i < operands.count; i++) {
        const Region *region = address_space_find(submission->space, replay.addresses[i]);
        if (!memory_transfer(OPERATION_WRITE, operands.at[i].buffer->memory, region->bytes,
                             region->size, error))
            return false;
    }
    note_fault(run, launch);
    if (launch_outcome(launch)->fault.text)
        return stop(run, NULL);
    check_for_faults(substitute, &replay, &operands);
    return true;
}

// An element's writer goes where its value goes.
static void follow_transfer(CaseRun *run, BufferSet *buffer_set, const Job *job) {
    const Buffer *buffer = buffer_set_find(buffer_set, job->buffer);
    ElementLog *log = &run->logs[buffer - buffer_set->buffers];
    if (job->kind == OPERATION_CLEAR) {
        memset(log->writers, 0, shape_count(buffer->shape) * sizeof *log->writers);
        return;
    }
    ElementLog *other = &run->logs[buffer_set_find(buffer_set, job->other) - buffer_set->buffers];
    ElementWriter *writers = log->writers;
    log->writers = other->writers;
    other->writers = writers;
}

static bool before_job(EngineHooks *hooks, Engine *engine, const Job *job,
                       G_GNUC_UNUSED bool is_side_job, GError **error) {
    Substitute *substitute = (Substitute *)hooks;
    CaseRun *run = substitute->run;
    BufferSet *buffer_set = engine_buffer_set(engine);
    substitute->skips_job = substitute->is_stepping && job->kind == OPERATION_LAUNCH;
    if (substitute->is_stepping && (job->kind == OPERATION_CLEAR || job->kind == OPERATION_SWAP))
        follow_transfer(run, buffer_set, job);
    if (substitute->skips_job && !run_submitted_kernel(substitute, buffer_set, job, error))
        return false;
    return !run->was_stopped || (snapshot_fill(run->results, buffer_set, SNAPSHOT_ALL, error) &&
                                 failure(error, "%s", run->fault));
}

static bool skips_job(const EngineHooks *hooks) {
    return ((const Substitute *)hooks)->skips_job;
}

static bool wants_single_jobs(G_GNUC_UNUSED const EngineHooks *hooks) {
    return true;
}

static Engine *start_case(EngineContext context, const TestCase *test_case, GError **error) {
    g_autoptr(Engine) engine = engine_new(context, test_case->scene, NULL, "simt", error);
    return engine && engine_reach_step_end(engine, error) &&
                   buffer_set_fill(engine_buffer_set(engine), test_case->loads, error)
               ? g_steal_pointer(&engine)
               : NULL;
}

static bool run_reference(CaseRun *run, EngineContext context, GError **error) {
    const GPtrArray *expected = run->test_case->expected;
    g_autoptr(Engine) engine = start_case(context, run->test_case, error);
    if (!engine || !snapshot_fill(run->inputs, engine_buffer_set(engine), SNAPSHOT_ALL, error) ||
        !engine_step(engine, error) || !buffer_set_fill(engine_buffer_set(engine), expected, error))
        return false;
    return snapshot_fill(run->wanted, engine_buffer_set(engine), SNAPSHOT_ALL, error);
}

static bool run_submission(Substitute *substitute, EngineContext context, GError **error) {
    CaseRun *run = substitute->run;
    context.hooks = &substitute->hooks;
    g_autoptr(Engine) engine = start_case(context, run->test_case, error);
    if (!engine)
        return false;
    dry_run_reset(substitute->submission->variables);
    substitute->is_stepping = true;
    g_autoptr(GError) why = NULL;
    if (!engine_step(engine, &why) &&
        !run->was_stopped) // The kernels have given a loop no end, or a grid no size.
        stop(run, g_strdup(why->message));
    return run->results->contents->pdata[0] ||
           snapshot_fill(run->results, engine_buffer_set(engine), SNAPSHOT_ALL, error);
}

CaseRun *case_run_new(EngineContext context, const Assignment *assignment,
                      const TestCase *test_case, const Submission *submission, GError **error) {
    const Scene *scene = test_case->scene;
    g_autoptr(CaseRun) run = g_new(CaseRun, 1);
    *run = (CaseRun){test_case,
                     scene_layout(scene, NULL),
                     snapshot_new(scene_copy(scene), 0),
                     snapshot_new(scene_copy(scene), 1),
                     snapshot_new(scene_copy(scene), 1),
                     g_array_new(FALSE, FALSE, sizeof(MeteredLaunch))};
    for (size_t i = 0; i < scene->sim->buffers_count; i++)
        run->logs[i] = (ElementLog){g_new0(uint32_t, shape_count(run->shapes[i])),
                                    g_new0(ElementWriter, shape_count(run->shapes[i]))};
    if (!run_reference(run, context, error))
        return NULL;
    Substitute substitute = {default_engine_hooks, submission, assignment->max_instructions,
                             .run = run};
    substitute.hooks.wants_single_jobs = wants_single_jobs;
    substitute.hooks.before_job = before_job;
    substitute.hooks.skips_job = skips_job;
    size_t size = 0;
    substitute.output = open_memstream(&run->printed, &size);
    const bool ok = run_submission(&substitute, context, error);
    fclose(substitute.output);
    return ok ? g_steal_pointer(&run) : NULL;
}

void case_run_free(CaseRun *run) {
    for (unsigned i = 1; i <= run->launches->len; i++)
        g_free(case_run_launch(run, i)->lines);
    for (size_t i = 0; i < MAX_BUFFERS; i++) {
        g_free(run->logs[i].reads);
        g_free(run->logs[i].writers);
    }
    g_array_unref(run->launches);
    snapshot_free(run->inputs);
    snapshot_free(run->wanted);
    snapshot_free(run->results);
    g_free(run->shapes);
    g_free(run->fault);
    free(run->printed);
    g_free(run);
}

Values case_run_values(const CaseRun *run, const Snapshot *snapshot, size_t buffer) {
    return (Values){snapshot->scene->sim->buffers[buffer]->type, run->shapes[buffer],
                    g_bytes_get_data(snapshot->contents->pdata[buffer], NULL)};
}
