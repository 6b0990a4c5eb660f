#include "debug/debugger.h"

#include "core/device_placement.h"
#include "core/drawing.h"
#include "debug/guard_zones.h"
#include "debug/inspector_draw.h"
#include "debug/inspector_launch.h"
#include "debug/simt_checks.h"
#include "debug/trace_causes.h"

enum { MAX_TRIALS = 4 }; // For each kernel.
enum { MAX_RECORDED_BYTES = 256 << 20 };

// Prefixes the diagnostic's text with the step in which it was found.
static void add_step_to_diagnostic(Debugger *debugger, const Engine *engine) {
    g_autofree char *text = debugger->diagnostic.text;
    if (engine_sim(engine)->independent_steps)
        debugger->diagnostic.text = g_strdup_printf(
            "in %s %" G_GUINT64_FORMAT ", %s", engine_sim(engine)->step_name, debugger->step, text);
    else if (engine_is_starting(engine))
        debugger->diagnostic.text = g_strconcat("at the start, ", text, NULL);
    else
        debugger->diagnostic.text = g_strdup_printf(
            "%s step %" G_GUINT64_FORMAT ", %s",
            engine_is_mid_step(engine) && engine_is_preparing(engine) ? "before" : "in",
            engine_steps(engine) + 1, text);
}

static Check *check_for(const Debugger *debugger, const Job *job) {
    return debugger->check ? debugger->check : job->has_faulted ? debugger->fault_check : NULL;
}

static bool try_on_simt(Debugger *debugger, Engine *engine, const Job *job, GError **error) {
    BufferSet *buffer_set = engine_buffer_set(engine);
    if (debugger->trial == TRY_NEVER || check_for(debugger, job) || !job_can_be_replayed(job) ||
        engine_device(engine)->is_simt)
        return true;
    const Kernel *kernel = device_kernel(buffer_set->device, &job->kernel, NULL);
    g_autofree char *name = g_strconcat(job->kernel.program->path, " ", job->kernel.name, NULL);
    const unsigned times = GPOINTER_TO_UINT(g_hash_table_lookup(debugger->tried, name));
    if (!kernel || !kernel->is_user_code || times >= MAX_TRIALS)
        return true;
    g_hash_table_insert(debugger->tried, g_steal_pointer(&name), GUINT_TO_POINTER(times + 1));
    return simt_try(debugger->trial_modules, buffer_set, job, engine_side_run(engine).warning,
                    error);
}

static bool before_job(EngineHooks *hooks, Engine *engine, const Job *job, bool is_side_job,
                       GError **error) {
    Debugger *debugger = (Debugger *)hooks;
    BufferSet *buffer_set = engine_buffer_set(engine);
    const bool is_stepped = debugger->launches_wanted > 0 && job->kind == OPERATION_LAUNCH;
    const bool had_diagnostic = debugger->diagnostic.text != NULL;
    const CheckedJob checked = {buffer_set,  job,
                                is_side_job, &debugger->diagnostic,
                                engine,      engine_side_run(engine).warning};
    Check *check = check_for(debugger, job);
    debugger->skips_job = false;
    const bool ok = try_on_simt(debugger, engine, job, error) &&
                    (is_side_job || !debugger->inspector.is_open ||
                     inspector_before_job(&debugger->inspector, engine, job, is_stepped, error)) &&
                    (is_side_job || !debugger->profiler || !job_can_be_replayed(job) ||
                     job->grid.timer == CHECK_TIMER ||
                     profiler_count(debugger->profiler, buffer_set, job, error)) &&
                    (!check || check_before(check, checked, &debugger->skips_job, error));
    if (debugger->diagnostic.text && !had_diagnostic)
        add_step_to_diagnostic(debugger, engine);
    return ok;
}

static bool skips_job(const EngineHooks *hooks) {
    return ((const Debugger *)hooks)->skips_job;
}

static bool after_job(EngineHooks *hooks, Engine *engine, const Job *job, bool is_side_job,
                      GError **error) {
    Debugger *debugger = (Debugger *)hooks;
    Diagnostic *diagnostic = &debugger->diagnostic;
    const bool had_diagnostic = diagnostic->text != NULL;
    if (!is_side_job && job->kind == OPERATION_LAUNCH && debugger->launches_wanted > 0)
        debugger->holds = --debugger->launches_wanted == 0;
    const bool ok = (debugger->checking == CHECK_NOTHING ||
                     guard_zones_check(engine_buffer_set(engine), job, diagnostic, error)) &&
                    (!debugger->check || check_after(debugger->check,
                                                     (CheckedJob){engine_buffer_set(engine), job,
                                                                  is_side_job, diagnostic, engine},
                                                     error));
    if (diagnostic->text && !had_diagnostic)
        add_step_to_diagnostic(debugger, engine);
    return ok;
}

static void slice_timed(EngineHooks *hooks, const Job *job, bool is_first_slice, double seconds) {
    Debugger *debugger = (Debugger *)hooks;
    static const Job drawing = {OPERATION_LAUNCH, .kernel.name = "heat map"};
    const bool is_heat_map = is_heat_map_job(job);
    if (job->grid.timer == CHECK_TIMER)
        return;
    timing_record_job(&debugger->timing, is_heat_map ? &drawing : job,
                      is_first_slice && !is_heat_map, seconds);
    if (debugger->inspector.is_open && !is_heat_map)
        inspector_record_job(&debugger->inspector, job);
}

static void end_comparison(Debugger *debugger, GError *why) {
    g_prefix_error(&why, "the comparison with %s has ended: ", debugger->reference->device->id);
    g_clear_error(&debugger->dropped);
    debugger->dropped = why;
    debugger_use_reference(debugger, NULL);
}

static void note_next_step(const Debugger *debugger, const Engine *engine) {
    Heartbeat *heartbeat = registry_setup(debugger->registry)->heartbeat;
    if (heartbeat)
        heartbeat->step =
            engine_is_starting(engine) && engine_steps(engine) == 0 ? 0 : engine_steps(engine) + 1;
}

static bool before_step(EngineHooks *hooks, Engine *engine, bool is_step, GError **error) {
    Debugger *debugger = (Debugger *)hooks;
    const bool has_new_rung = debugger->tried_rung && debugger->tried_rung != engine_rung(engine);
    if (has_new_rung && debugger->trial == TRY_NEVER)
        debugger->trial = TRY_FOR_GPUS;
    if (debugger->trial == TRY_FOR_GPUS)
        debugger->tried_rung = engine_rung(engine);
    if (debugger->trial == TRY_FOR_GPUS && !engine_device(engine)->is_gpu)
        debugger->trial = TRY_NEVER;
    if (engine_sim(engine)->independent_steps == 0)
        g_clear_pointer(&debugger->fault_check, check_free);
    else if (!debugger->fault_check)
        debugger->fault_check = check_new();
    note_next_step(debugger, engine);
    debugger->step = engine_steps(engine) + is_step;
    if (debugger->inspector.is_open)
        inspector_attach(&debugger->inspector, engine_sim(engine), NULL);
    debugger->inspector.marked = NULL;
    if (engine_timer(engine)->steps_averaged < 2)
        timing_restart(&debugger->timing);

    GError *why = NULL;
    if (debugger->reference && !is_step)
        reference_invalidate(debugger->reference);
    else if (debugger->reference && !(reference_prepare(debugger->reference, engine, &why) &&
                                      reference_begin(debugger->reference, engine, &why)))
        end_comparison(debugger, why);

    const KsSim *sim = engine_sim(engine);
    const double default_tolerance =
        fmax(rung_tolerance(sim, engine_rung(engine)),
             rung_tolerance(sim, debugger->reference ? debugger->reference->rung : NULL));
    const double tolerance = isnan(debugger->tolerance) ? default_tolerance : debugger->tolerance;
    if (debugger->reference)
        debugger->reference->tolerance = tolerance;
    return !debugger->check ||
           check_begin(debugger->check, engine_buffer_set(engine), tolerance, error);
}

static bool will_record(const Debugger *debugger, const Engine *engine) {
    const BufferSet *buffer_set = engine_buffer_set(engine);
    size_t size = 0;
    for (size_t i = 0; i < buffer_set->count; i++)
        size += buffer_set->buffers[i].size;
    return debugger->records_steps && size <= MAX_RECORDED_BYTES;
}

static void queued(EngineHooks *hooks, Engine *engine) {
    Debugger *debugger = (Debugger *)hooks;
    debugger_forget_step(debugger);
    if (will_record(debugger, engine) && engine_is_mid_step(engine))
        debugger->last_step = step_record_new(engine, NULL);
}

static bool run_extra_slice(EngineHooks *hooks, G_GNUC_UNUSED Engine *engine) {
    Debugger *debugger = (Debugger *)hooks;
    if (!debugger->reference || queue_is_empty(debugger->reference->queue))
        return false;
    GError *why = NULL;
    if (!reference_advance(debugger->reference, &why))
        end_comparison(debugger, why);
    return true;
}

static void after_step(EngineHooks *hooks, Engine *engine) {
    Debugger *debugger = (Debugger *)hooks;
    GError *why = NULL;
    if (debugger->trial == TRY_FOR_GPUS)
        debugger->trial = TRY_NEVER;
    if (!debugger->reference || debugger->diagnostic.text)
        return;
    if (!reference_compare(debugger->reference, engine, &debugger->diagnostic, &why))
        end_comparison(debugger, why);
    else if (debugger->diagnostic.text)
        add_step_to_diagnostic(debugger, engine);
}

static bool wants_single_jobs(const EngineHooks *hooks) {
    const Debugger *debugger = (const Debugger *)hooks;
    return debugger->checking != CHECK_NOTHING || debugger->launches_wanted > 0 ||
           debugger->trial != TRY_NEVER || debugger->profiler || debugger->fault_check ||
           inspector_wants_single_jobs(&debugger->inspector);
}

// Each run of batches ends with a single step, which is enough for the inspector and the source
// panel.
static bool allows_batches(EngineHooks *hooks, const Engine *engine) {
    const Debugger *debugger = (const Debugger *)hooks;
    note_next_step(debugger, engine);
    return !wants_single_jobs(hooks) && !debugger->reference && !will_record(debugger, engine) &&
           !debugger->timing.shown.is_open;
}

Debugger *debugger_new(DeviceRegistry *registry, Checking checking) {
    Debugger *debugger = g_new0(Debugger, 1);
    debugger->hooks = (EngineHooks){NULL,      allows_batches,  wants_single_jobs, before_job,
                                    skips_job, after_job,       slice_timed,       before_step,
                                    queued,    run_extra_slice, after_step};
    debugger->registry = registry;
    debugger->checking = checking;
    debugger->tolerance = NAN;
    tracer_init(&debugger->tracer);
    debugger->check = checking == CHECK_EVERYTHING ? check_new() : NULL;
    debugger->trial_modules = simt_modules_new(PTX_TO_RUN);
    debugger->tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    registry_setup(registry)->has_guard_zones = checking != CHECK_NOTHING;
    return debugger;
}

void debugger_free(Debugger *debugger) {
    g_clear_pointer(&debugger->check, check_free);
    g_clear_pointer(&debugger->fault_check, check_free);
    g_clear_pointer(&debugger->reference, reference_free);
    simt_modules_free(debugger->trial_modules);
    g_hash_table_unref(debugger->tried);
    inspector_clear(&debugger->inspector);
    tracer_clear(&debugger->tracer);
    source_panel_clear(&debugger->source_panel);
    debugger_forget_step(debugger);
    g_clear_pointer(&debugger->diagnostic.record, step_record_unref);
    g_free(debugger->diagnostic.text);
    g_clear_error(&debugger->dropped);
    g_free(debugger);
}

void debugger_try_on_simt(Debugger *debugger, Trial trial) {
    debugger->trial = trial;
    g_hash_table_remove_all(debugger->tried);
}

void debugger_use_reference(Debugger *debugger, ReferenceRun *reference) {
    g_clear_pointer(&debugger->reference, reference_free);
    debugger->reference = reference;
    debugger->hooks.reference_device =
        reference && !reference->rung_name ? reference->device : NULL;
}

bool debugger_begin_comparing(Debugger *debugger, Engine *engine, GError **error) {
    const bool changes_rung =
        engine_rung(engine) !=
        placement_rung(engine_context(engine), engine_device(engine), engine_scene(engine));
    if ((!changes_rung || engine_change(engine, engine_scene(engine), false, error)) &&
        (!debugger->reference || (changes_rung && engine_has_pending_settings(engine)) ||
         reference_prepare(debugger->reference, engine, error)))
        return true;
    debugger_use_reference(debugger, NULL);
    return false;
}

void debugger_show_comparison(Debugger *debugger, const Engine *engine) {
    if (debugger->reference)
        debugger->inspector.is_open =
            inspector_attach(&debugger->inspector, engine_sim(engine), NULL);
}

void debugger_record_step(Debugger *debugger, Engine *engine) {
    if (engine_timer(engine)->step.is_from_batch)
        return;
    timing_record_step(&debugger->timing, engine, wants_single_jobs(&debugger->hooks));
    const Timing *timing = &debugger->timing;
    if (debugger->source_panel.report.is_open && timing->recent_work > 0)
        source_panel_set_time(&debugger->source_panel, engine,
                              engine_work(engine) * timing->recent_kernel_seconds /
                                  timing->recent_work);
}

void debugger_forget_step(Debugger *debugger) {
    g_clear_pointer(&debugger->last_step, step_record_unref);
}

bool debugger_refresh(Debugger *debugger, Engine *engine, bool follows_steps, GError **error) {
    const bool is_between_steps = !engine_is_mid_step(engine);
    if (engine_has_failed(engine) || !(is_between_steps || debugger->holds))
        return true;
    if (is_between_steps)
        source_panel_refresh(&debugger->source_panel, engine, debugger->tracer.modules);
    return tracer_refresh(&debugger->tracer, engine, follows_steps ? ~0U : ~(unsigned)CHANGED_STEP,
                          error);
}

char *debugger_take_diagnostic(Debugger *debugger, Engine *engine, bool traces) {
    Diagnostic *diagnostic = &debugger->diagnostic;
    if (traces && diagnostic->record)
        trace_fault(&debugger->tracer, engine, diagnostic, NULL);
    g_clear_pointer(&diagnostic->record, step_record_unref);
    diagnostic->site = (FaultSite){0};
    if (inspector_attach(&debugger->inspector, engine_sim(engine), NULL))
        inspector_mark(&debugger->inspector, diagnostic->buffer, diagnostic->index);
    debugger->launches_wanted = 0;
    debugger->holds = !engine_is_preparing(engine);
    return g_steal_pointer(&debugger->diagnostic.text);
}

void debugger_release(Debugger *debugger) {
    debugger->launches_wanted = 0;
    debugger->holds = false;
    Inspector *inspector = &debugger->inspector;
    if (debugger->stepping_shows_changes)
        inspector_settings(inspector)->changes = debugger->stepping_shows_changes = false;
    g_clear_pointer(&inspector->launch, g_free);
}

void debugger_invalidate(Debugger *debugger) {
    debugger_release(debugger);
    debugger->inspector.marked = NULL;
    debugger_forget_step(debugger);
    run_version_clear(&debugger->tracer.version);
    if (debugger->reference)
        reference_invalidate(debugger->reference);
}

void debugger_close_tools(Debugger *debugger) {
    debugger_invalidate(debugger);
    debugger_use_reference(debugger, NULL);
    debugger->inspector.is_open = false;
    debugger->timing = (Timing){0};
    tracer_close(&debugger->tracer);
    source_panel_clear(&debugger->source_panel);
}

bool debugger_draw(Debugger *debugger, Engine *engine, Frame *frame, GError **error) {
    Inspector *inspector = &debugger->inspector;
    if (tracer_is_open(&debugger->tracer))
        return true;
    if (!inspector->is_open || !inspector_attach(inspector, engine_sim(engine), NULL))
        return engine_draw(engine, frame, error);
    inspector->is_open = inspector_draw(inspector, engine, debugger->reference, frame, error);
    return inspector->is_open;
}

void debugger_report(Debugger *debugger, Frame *frame) {
    Report *report = frame->report;
    timing_publish(&debugger->timing, frame->has_picture, report->at_rest || frame->is_immediate);
    report->timings = debugger->timing.shown;
    report->trace = trace_report_copy(&debugger->tracer.report);
    report->source = source_report_copy(&debugger->source_panel.report);
    if (debugger->inspector.is_open && debugger->inspector.inspection.is_open)
        inspector_report(&debugger->inspector, report);
}
