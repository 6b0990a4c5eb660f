#include "session/run_monitor.h"

struct RunMonitor {
    const Plan *plan;
    Controls *controls;
    const Mailbox *outbox;
    Progress *progress;

    Status status;
    char *problem; // A diagnostic, or the crash that the run has recovered from. Or NULL.
    bool is_paused_by_problem;
    unsigned halts_seen;
    bool is_state_saved; // The supervisor has the state as it is now.
    GError *failure;     // The problem that the client has yet to be told of, or NULL.
};

RunMonitor *run_monitor_new(const Plan *plan, Controls *controls, const Mailbox *outbox,
                            Progress *progress) {
    RunMonitor *monitor = g_new(RunMonitor, 1);
    *monitor = (RunMonitor){plan,
                            controls,
                            outbox,
                            progress,
                            .problem = g_strdup(plan->problem),
                            .is_paused_by_problem = plan->problem && plan->paused};
    return monitor;
}

void run_monitor_free(RunMonitor *monitor) {
    g_free(monitor->problem);
    g_clear_error(&monitor->failure);
    g_free(monitor);
}

GError *run_monitor_take_failure(RunMonitor *monitor) {
    return g_steal_pointer(&monitor->failure);
}

bool run_monitor_has_failure(const RunMonitor *monitor) {
    return monitor->failure != NULL;
}

// Returns whether the run has a client. If so, the problem is the client's to deal with.
static bool keep_for_client(RunMonitor *monitor, const GError *error) {
    if (monitor->plan->has_client && !monitor->failure)
        monitor->failure = g_error_copy(error);
    return monitor->plan->has_client;
}

Status run_monitor_status(const RunMonitor *monitor) {
    return monitor->status;
}

void run_monitor_report(RunMonitor *monitor, const GError *error, bool fails_run) {
    // After an illegal address, every call to CUDA fails until the process ends.
    Device *device = engine_buffer_set(monitor->controls->engine)->device;
    if (monitor->plan->supervisor && error->code == STATUS_FAILED && !device_is_responsive(device))
        supervisor_abort_child(monitor->plan->supervisor, error->message);
    if (keep_for_client(monitor, error))
        return;
    controls_warn(monitor->controls, error->message);
    fault_log_add_error(error);
    if (fails_run)
        monitor->status = STATUS_FAILED;
}

void run_monitor_report_step(RunMonitor *monitor, const GError *error) {
    if (keep_for_client(monitor, error))
        return;
    const bool is_unattended = plan_is_unattended(monitor->plan);
    const bool has_failed = engine_has_failed(monitor->controls->engine);
    run_monitor_report(monitor, error, is_unattended || !has_failed);
    if (is_unattended && has_failed &&
        error->code == STATUS_REFUSED) // For example, a kernel did not build.
        monitor->status = STATUS_REFUSED;
    monitor->controls->quit |= is_unattended;
}

// The window shows a problem over the picture, so the problem needs no notice as well.
static void log_problem(RunMonitor *monitor, const char *text) {
    progress_hide(monitor->progress);
    mailbox_send(monitor->outbox, (Message){MESSAGE_LOG, .text = g_strdup(text)});
    monitor->controls->needs_redraw = true;
}

static void end_with(RunMonitor *monitor, Status status) {
    monitor->status = status;
    monitor->controls->quit = true;
}

static void handle_diagnostic(RunMonitor *monitor) {
    Debugger *debugger = monitor->plan->debugger;
    g_autoptr(GError) dropped = g_steal_pointer(&debugger->dropped);
    if (dropped && !keep_for_client(monitor, dropped)) {
        run_monitor_report(monitor, dropped, false);
        if (plan_is_unattended(monitor->plan)) // A comparison that has stopped must not pass.
            end_with(monitor, STATUS_FAILED);
    }
    if (!debugger->diagnostic.text)
        return;
    const Engine *engine = monitor->controls->engine;
    const Diagnostic *found = &debugger->diagnostic;
    g_autofree char *element =
        found->fault.kind == FAULT_MISMATCH && plan_is_unattended(monitor->plan) &&
                !monitor->plan->has_client
            ? element_name((Element){
                  found->buffer, buffer_set_find(engine_buffer_set(engine), found->buffer)->shape,
                  found->index})
            : NULL;
    g_autofree char *text =
        debugger_take_diagnostic(debugger, monitor->controls->engine,
                                 monitor->plan->has_pictures && !monitor->controls->quit);
    g_autoptr(GError) error = fault_error_new(found->fault, text);
    if (monitor->controls->quit || keep_for_client(monitor, error))
        return;
    if (element) {
        g_autofree char *first = text;
        text = g_strdup_printf("%s. Without --compare, --at '%s:writer %s' finds the thread and "
                               "the line that wrote it",
                               first, format_count(engine_steps(engine)).text, element);
    }
    log_problem(monitor, text);
    fault_log_add(debugger->diagnostic.fault, text);
    if (monitor->plan->reloader)
        g_clear_pointer(&monitor->plan->reloader->problem, g_free);
    g_free(monitor->problem);
    monitor->problem = g_strconcat(
        "Paused at a fault. J jumps to it, W shows who wrote it, Space goes on, and R restarts.\n",
        text, NULL);
    monitor->status = STATUS_FOUND;
    monitor->controls->quit = plan_is_unattended(monitor->plan);
    monitor->controls->paused = monitor->is_paused_by_problem = true;
    monitor->controls->single_steps = 0;
}

static void poll_edits(RunMonitor *monitor, Reloader *reloader) {
    Controls *controls = monitor->controls;
    g_autofree char *notice = NULL;
    g_autoptr(GError) error = NULL;
    const Reload outcome = reloader_poll(reloader, &controls->engine, &notice, &error);
    if (outcome == RELOAD_FAILED && keep_for_client(monitor, error))
        return;
    if (outcome == RELOAD_FAILED) {
        log_problem(monitor, error->message);
        fault_log_add_error(error);
        if (plan_is_unattended(monitor->plan))
            end_with(monitor, error->code == STATUS_REFUSED ? STATUS_REFUSED : STATUS_FAILED);
    } else if (outcome == RELOAD_BEGUN) {
        controls_say(controls, "Trying the edit…");
    } else if (outcome != RELOAD_NOTHING) {
        mailbox_send(monitor->outbox, (Message){MESSAGE_LOG, .text = g_strdup(notice)});
        controls_say(controls, "%s", notice);
    }
    if (outcome != RELOAD_DONE)
        return;
    g_clear_pointer(&monitor->problem, g_free);
    controls->paused &= !monitor->is_paused_by_problem;
    monitor->is_paused_by_problem = monitor->is_state_saved = false;
    monitor->controls->needs_redraw = true;
}

// A pause that a halt caused ends by itself when the sim restarts.
void run_monitor_check_halt(RunMonitor *monitor) {
    Controls *controls = monitor->controls;
    const Engine *engine = controls->engine;
    const bool has_halted = engine_halt_count(engine) != monitor->halts_seen && engine_halt(engine);
    if (has_halted && monitor->plan->has_client) {
        (void)failure(monitor->failure ? NULL : &monitor->failure, "%s", engine_halt(engine));
    } else if (has_halted) {
        progress_hide(monitor->progress);
        controls_warn(controls, engine_halt(engine));
        if (plan_is_unattended(monitor->plan) &&
            monitor->status != STATUS_FOUND) // A fault that was found is the halt's cause.
            monitor->status = STATUS_FAILED;
        controls->quit |= plan_is_unattended(monitor->plan);
        controls->is_paused_by_halt |= !controls->paused;
        controls->paused = controls->needs_redraw = true;
        controls->single_steps = 0;
    } else if (controls->is_paused_by_halt && !engine_halt(engine) && engine_steps(engine) == 0) {
        controls->paused = false;
    }
    controls->is_paused_by_halt &= controls->paused;
    monitor->halts_seen = engine_halt_count(engine);
}

void run_monitor_release(RunMonitor *monitor) {
    debugger_release(monitor->plan->debugger);
    monitor->is_paused_by_problem = false;
    g_clear_pointer(&monitor->problem, g_free);
}

char *run_monitor_problem(const RunMonitor *monitor, bool is_first_sim, bool *is_fault) {
    const Reloader *reloader =
        plan_reloader_for(monitor->plan, engine_sim(monitor->controls->engine), is_first_sim);
    *is_fault = !(reloader && reloader->problem);
    return g_strdup(reloader && reloader->problem ? reloader->problem : monitor->problem);
}

void run_monitor_poll(RunMonitor *monitor, bool is_first_sim) {
    const Plan *plan = monitor->plan;
    Controls *controls = monitor->controls;
    g_autofree char *warnings = engine_take_warnings(controls->engine);
    if (warnings) {
        progress_hide(monitor->progress);
        controls_warn(controls, warnings);
    }
    if (controls->has_finished)
        return;
    Reloader *reloader = plan_reloader_for(plan, engine_sim(controls->engine), is_first_sim);
    if (reloader)
        poll_edits(monitor, reloader);
    handle_diagnostic(monitor);
    g_autoptr(GError) error = NULL;
    if (!debugger_refresh(plan->debugger, controls->engine, !plan_is_unattended(plan), &error)) {
        run_monitor_report(monitor, error, false);
        controls->needs_redraw = true;
    }
    if (plan->supervisor && !monitor->is_state_saved && !engine_has_failed(controls->engine))
        monitor->is_state_saved =
            !is_first_sim || supervisor_save_state(plan->supervisor, controls->engine);
}

double run_monitor_interval(const RunMonitor *monitor) {
    const Plan *plan = monitor->plan;
    if (plan->reloader && plan->reloader->in_preflight)
        return RELOADER_SECONDS / 4;
    return plan->reloader || plan->secondary_reloaders->len > 0 ||
                   (plan->supervisor && !monitor->is_state_saved)
               ? RELOADER_SECONDS
               : INFINITY;
}

bool run_monitor_has_new_halt(const RunMonitor *monitor) {
    return engine_halt_count(monitor->controls->engine) != monitor->halts_seen;
}

void run_monitor_note_change(RunMonitor *monitor) {
    monitor->is_state_saved = false;
}

void run_monitor_note_switch(RunMonitor *monitor) {
    Controls *controls = monitor->controls;
    monitor->halts_seen = engine_halt_count(controls->engine);
    monitor->is_state_saved = false;
    controls->paused = controls->is_paused_by_halt =
        engine_halt(controls->engine) && !plan_is_unattended(monitor->plan);
}
