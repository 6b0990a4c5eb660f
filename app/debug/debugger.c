#include "debug/debugger.h"

#include "core/drawing.h"
#include "core/placement.h"
#include "debug/inspector_draw.h"
#include "debug/inspector_launch.h"
#include "debug/margins.h"
#include "debug/twin.h"

static bool before(Watcher *watcher, Engine *engine, const Job *job, bool is_aside,
                   GError **error) {
    Debugger *debugger = (Debugger *)watcher;
    if (is_aside)
        return true;
    const bool is_stepped = debugger->launches_wanted > 0 && job->kind == OPERATION_LAUNCH;
    return (!debugger->inspector.is_open ||
            inspector_before(&debugger->inspector, engine, job, is_stepped, error)) &&
           (!debugger->check ||
            check_before(debugger->check, engine_workspace(engine), job, error));
}

static void date_finding(Debugger *debugger, const Engine *engine) {
    g_autofree char *text = debugger->finding.text;
    if (engine_is_starting(engine))
        debugger->finding.text = g_strconcat("at the start, ", text, NULL);
    else
        debugger->finding.text = g_strdup_printf(
            "%s step %" G_GUINT64_FORMAT ", %s",
            engine_is_mid_step(engine) && engine_is_preparing(engine) ? "before" : "in",
            engine_steps(engine) + 1, text);
}

static bool after(Watcher *watcher, Engine *engine, const Job *job, bool is_aside, GError **error) {
    Debugger *debugger = (Debugger *)watcher;
    Finding *finding = &debugger->finding;
    const bool had_finding = finding->text != NULL;
    if (!is_aside && job->kind == OPERATION_LAUNCH && debugger->launches_wanted > 0)
        debugger->holds = --debugger->launches_wanted == 0;
    const bool ok = (debugger->checking == CHECK_NOTHING ||
                     margins_check(engine_workspace(engine), job, finding, error)) &&
                    (is_aside || !debugger->check ||
                     check_after(debugger->check, engine_workspace(engine), job, finding, error));
    if (finding->text && !had_finding)
        date_finding(debugger, engine);
    return ok;
}

static void timed(Watcher *watcher, const Job *job, bool is_first_slice, double seconds) {
    Debugger *debugger = (Debugger *)watcher;
    static const Job drawing = {OPERATION_LAUNCH, .kernel.name = "heat map"};
    const bool is_hosts = heat_map_has_queued(job);
    timing_note_job(&debugger->timing, is_hosts ? &drawing : job, is_first_slice && !is_hosts,
                    seconds);
    if (debugger->inspector.is_open && !is_hosts)
        inspector_note_job(&debugger->inspector, job);
}

static void drop_twin(Debugger *debugger, GError *why) {
    g_prefix_error(&why, "the comparison with %s has ended: ", debugger->twin->device->id);
    g_clear_error(&debugger->dropped);
    debugger->dropped = why;
    debugger_use_twin(debugger, NULL);
}

static bool begins(Watcher *watcher, Engine *engine, bool is_step, GError **error) {
    Debugger *debugger = (Debugger *)watcher;
    Pulse *pulse = catalog_setup(debugger->catalog)->pulse;
    if (pulse)
        pulse->step =
            engine_is_starting(engine) && engine_steps(engine) == 0 ? 0 : engine_steps(engine) + 1;
    if (debugger->inspector.is_open)
        inspector_follow(&debugger->inspector, engine_sim(engine), NULL);
    debugger->inspector.marked = NULL;
    if (engine_timer(engine)->steps_averaged < 2)
        timing_restart(&debugger->timing);

    const KsSim *sim = engine_sim(engine);
    const double usual = fmax(rung_tolerance(sim, engine_rung(engine)),
                              rung_tolerance(sim, debugger->twin ? debugger->twin->chosen : NULL));
    const double tolerance = isnan(debugger->tolerance) ? usual : debugger->tolerance;
    if (debugger->twin)
        debugger->twin->tolerance = tolerance;
    GError *why = NULL;
    if (debugger->twin && !is_step)
        twin_lose_track(debugger->twin);
    else if (debugger->twin &&
             !(twin_suit(debugger->twin, engine, &why) && twin_begin(debugger->twin, engine, &why)))
        drop_twin(debugger, why);
    return !debugger->check ||
           check_begin(debugger->check, engine_workspace(engine), tolerance, error);
}

static bool works(Watcher *watcher, G_GNUC_UNUSED Engine *engine) {
    Debugger *debugger = (Debugger *)watcher;
    if (!debugger->twin || queue_is_empty(debugger->twin->queue))
        return false;
    GError *why = NULL;
    if (!twin_work(debugger->twin, &why))
        drop_twin(debugger, why);
    return true;
}

static void ends(Watcher *watcher, Engine *engine) {
    Debugger *debugger = (Debugger *)watcher;
    GError *why = NULL;
    if (!debugger->twin || debugger->finding.text)
        return;
    if (!twin_judge(debugger->twin, engine, &debugger->finding, &why))
        drop_twin(debugger, why);
    else if (debugger->finding.text)
        date_finding(debugger, engine);
}

static bool wants_jobs(const Watcher *watcher) {
    const Debugger *debugger = (const Debugger *)watcher;
    return debugger->checking != CHECK_NOTHING || debugger->launches_wanted > 0 ||
           inspector_wants_jobs(&debugger->inspector);
}

Debugger *debugger_new(Catalog *catalog, Checking checking) {
    Debugger *debugger = g_new0(Debugger, 1);
    debugger->watcher = (Watcher){NULL, wants_jobs, before, after, timed, begins, works, ends};
    debugger->catalog = catalog;
    debugger->checking = checking;
    debugger->tolerance = NAN;
    debugger->check = checking == CHECK_EVERYTHING ? check_new() : NULL;
    catalog_setup(catalog)->has_margins = checking != CHECK_NOTHING;
    return debugger;
}

void debugger_free(Debugger *debugger) {
    g_clear_pointer(&debugger->check, check_free);
    g_clear_pointer(&debugger->twin, twin_free);
    inspector_clear(&debugger->inspector);
    g_free(debugger->finding.text);
    g_clear_error(&debugger->dropped);
    g_free(debugger);
}

void debugger_use_twin(Debugger *debugger, Twin *twin) {
    g_clear_pointer(&debugger->twin, twin_free);
    debugger->twin = twin;
    debugger->watcher.partner = twin && !twin->chosen ? twin->device : NULL;
}

bool debugger_begin_comparing(Debugger *debugger, Engine *engine, GError **error) {
    const bool changes_rung =
        engine_rung(engine) !=
        placement_rung(engine_context(engine), engine_device(engine), engine_scene(engine));
    if ((!changes_rung || engine_change(engine, engine_scene(engine), false, error)) &&
        (!debugger->twin || (changes_rung && engine_has_pending_settings(engine)) ||
         twin_suit(debugger->twin, engine, error)))
        return true;
    debugger_use_twin(debugger, NULL);
    return false;
}

void debugger_note_step(Debugger *debugger, Engine *engine) {
    timing_note_step(&debugger->timing, engine, wants_jobs(&debugger->watcher));
}

char *debugger_take_finding(Debugger *debugger, const Engine *engine) {
    const Finding *finding = &debugger->finding;
    if (inspector_follow(&debugger->inspector, engine_sim(engine), NULL))
        inspector_mark(&debugger->inspector, finding->buffer, finding->index);
    debugger->launches_wanted = 0;
    debugger->holds = !engine_is_preparing(engine);
    return g_steal_pointer(&debugger->finding.text);
}

void debugger_release(Debugger *debugger) {
    debugger->launches_wanted = 0;
    debugger->holds = false;
    Inspector *inspector = &debugger->inspector;
    if (debugger->has_shown_changes)
        inspector_settings(inspector)->changes = debugger->has_shown_changes = false;
    g_clear_pointer(&inspector->launch, g_free);
}

void debugger_forget(Debugger *debugger) {
    debugger_release(debugger);
    debugger->inspector.marked = NULL;
    if (debugger->twin)
        twin_lose_track(debugger->twin);
}

void debugger_close_tools(Debugger *debugger) {
    debugger_forget(debugger);
    debugger_use_twin(debugger, NULL);
    debugger->inspector.is_open = false;
    debugger->timing = (Timing){0};
}

bool debugger_draw(Debugger *debugger, Engine *engine, Frame *frame, GError **error) {
    Inspector *inspector = &debugger->inspector;
    if (!inspector->is_open || !inspector_follow(inspector, engine_sim(engine), NULL))
        return engine_draw(engine, frame, error);
    inspector->is_open = inspector_draw(inspector, engine, debugger->twin, frame, error);
    return inspector->is_open;
}

void debugger_report(Debugger *debugger, Frame *frame) {
    Report *report = frame->report;
    timing_publish(&debugger->timing, frame->has_picture, report->at_rest || frame->as_it_stands);
    report->timings = debugger->timing.shown;
    if (debugger->inspector.is_open && debugger->inspector.inspection.is_open)
        inspector_report(&debugger->inspector, report);
}
