// What the runner does for the debugger, the reloader and the guard.
#include "base/system.h"
#include "engine/runner_parts.h"

static const double yielding_seconds = 0.12; // Between pictures.

// The window shows it over the picture, so it needs no notice as well.
static void log_problem(Runner *runner, const char *text) {
    progress_hide(&runner->log.progress);
    runner_post(runner, (Message){MESSAGE_LOG, .text = g_strdup(text)});
    runner->commanded = true;
}

static void end_with(Runner *runner, Status status) {
    runner->outcome.status = status;
    runner->controls.quit = true;
}

static void heed_finding(Runner *runner) {
    Debugger *debugger = runner->plan.debugger;
    g_autoptr(GError) dropped = g_steal_pointer(&debugger->dropped);
    if (dropped) {
        runner_report(runner, dropped, false);
        if (runner_is_unattended(runner)) // A guard that has stopped guarding must not pass.
            end_with(runner, STATUS_FAILED);
    }
    if (!debugger->finding.text)
        return;
    g_autofree char *text = debugger_take_finding(debugger);
    if (runner->controls.quit)
        return;
    log_problem(runner, text);
    fault_log_add(debugger->finding.fault, text);
    if (runner->plan.reloader)
        g_clear_pointer(&runner->plan.reloader->problem, g_free);
    g_free(runner->problem);
    runner->problem = g_strconcat(
        "Paused at a fault. J jumps to it, Space goes on, and R restarts.\n", text, NULL);
    runner->outcome.status = STATUS_FOUND;
    runner->controls.quit = runner_is_unattended(runner);
    runner->controls.paused = runner->is_paused_by_problem = true;
    runner->controls.single_steps = 0;
}

static void follow_edits(Runner *runner) {
    Controls *controls = &runner->controls;
    Engine *engine = controls->engine;
    const bool was_waiting = runner_awaits_edit(runner);
    g_autofree char *news = NULL;
    g_autoptr(GError) error = NULL;
    const Reload outcome = reloader_poll(runner->plan.reloader, engine, &news, &error);
    if (outcome == RELOAD_FAILED) {
        log_problem(runner, error->message);
        fault_log_add_error(error);
        if (runner_is_unattended(runner))
            end_with(runner, error->code == STATUS_REFUSED ? STATUS_REFUSED : STATUS_FAILED);
    } else if (outcome == RELOAD_BEGUN) {
        controls_say(controls, "Trying the edit…");
    } else if (outcome != RELOAD_NOTHING) {
        runner_post(runner, (Message){MESSAGE_LOG, .text = g_strdup(news)});
        controls_say(controls, "%s", news);
    }
    if (outcome != RELOAD_DONE)
        return;
    g_clear_pointer(&runner->problem, g_free);
    controls->paused &= !runner->is_paused_by_problem;
    runner->is_paused_by_problem = runner->is_kept = false;
    runner->commanded = true;
    if (was_waiting)
        runner_begin_counting(runner);
}

void runner_tend_tools(Runner *runner) {
    const Plan *plan = &runner->plan;
    if (runner->finished)
        return;
    if (plan->reloader && runner_is_at_home(runner))
        follow_edits(runner);
    heed_finding(runner);
    if (plan->guard && !runner->is_kept && !runner->controls.engine->failed)
        runner->is_kept =
            !runner_is_at_home(runner) || guard_keep_state(plan->guard, runner->controls.engine);
}

// After a wild write, every call to CUDA fails until the process ends.
void runner_give_up_if_dead(const Runner *runner, const GError *error) {
    Device *device = runner->controls.engine->workspace->device;
    if (runner->plan.guard && error->code == STATUS_FAILED && !device_answers(device))
        guard_give_up(runner->plan.guard, error->message);
}

void runner_release(Runner *runner) {
    debugger_release(runner->plan.debugger);
    runner->is_paused_by_problem = false;
    g_clear_pointer(&runner->problem, g_free);
}

bool runner_yields_to_compiler(const Runner *runner) {
    return runner->plan.reloader && runner->plan.reloader->on_trial && runner_is_at_home(runner) &&
           !engine_device(runner->controls.engine)->is_gpu &&
           now() - runner->step_time < yielding_seconds;
}

bool runner_awaits_edit(const Runner *runner) {
    return runner->plan.reloader && runner->plan.reloader->is_waiting;
}

char *runner_problem(const Runner *runner) {
    const Reloader *reloader = runner->plan.reloader;
    return g_strdup(reloader && reloader->problem && runner_is_at_home(runner) ? reloader->problem
                                                                               : runner->problem);
}
