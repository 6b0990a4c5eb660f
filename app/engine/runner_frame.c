// Filling the frame that the window has sent.
#include "base/system.h"
#include "engine/runner_parts.h"

// How long a frame may wait for a step to end before it goes back with news but no picture.
static const double patience_seconds = 0.05;

bool runner_is_at_picture(const Runner *runner) {
    const Engine *engine = runner->controls.engine;
    return !engine_is_mid_step(engine) &&
           engine->step % MAX(engine->scene->sim->steps_per_picture, 1) == 0;
}

static void draw(Runner *runner, Frame *frame, bool showable) {
    Engine *engine = runner->controls.engine;
    frame->has_picture = false;
    frame->follows_command = runner->commanded;
    if (engine->failed ||
        !(frame->as_it_stands || runner->commanded || (runner->stepped && showable) ||
          !viewports_equal(frame->viewport, runner->drawn) ||
          frame->download_from != runner->drawn_for_download))
        return;
    g_autoptr(GError) error = NULL;
    if (!debugger_draw(runner->plan.debugger, engine, frame, &error))
        runner_report(runner, error, false);
    runner->drawn = frame->viewport;
    runner->drawn_for_download = frame->download_from;
    runner->commanded = false;
    runner->stepped &= !showable;
}

static void report(Runner *runner, Frame *frame, bool stepping) {
    Engine *engine = runner->controls.engine;
    Debugger *debugger = runner->plan.debugger;
    g_clear_pointer(&frame->report, report_unref);
    frame->report = engine_report(engine);
    frame->report->paused = runner->controls.paused || engine->failed || engine_has_ended(engine) ||
                            runner_awaits_edit(runner);
    frame->report->at_rest = frame->report->paused && !stepping;
    frame->report->problem = runner_problem(runner);
    runner_report_tour(runner, frame->report);
    debugger_report(debugger, frame);
    g_autofree char *news = g_steal_pointer(&debugger->inspector.news);
    if (news)
        controls_say(&runner->controls, "%s", news);
}

// A recording's next picture is there once the steps that its last one earned are done.
void runner_answer_frame(Runner *runner, bool stepping) {
    Frame *frame = runner->frame;
    const bool showable = !stepping || (runner_is_at_picture(runner) && !frame->films);
    if (!showable && !frame->as_it_stands && now() - runner->pace.request_time < patience_seconds)
        return;
    runner_catch_up(runner, false);
    draw(runner, frame, !stepping || runner_is_at_picture(runner));
    report(runner, frame, stepping);
    frame->is_filmed = frame->films && runner->pace.film_rate > 0 && !stepping &&
                       !runner->waiting && !runner->finished && !runner->is_cueing;
    if (frame->is_filmed && !runner->controls.paused)
        pace_count_film_frame(&runner->pace, runner->controls.engine);
    if (frame->is_filmed && runner_tour_is_timed(runner))
        runner->guide.seconds += 1.0 / runner->pace.film_rate;
    if (runner->plan.guard && frame->has_picture)
        runner->plan.guard->lifeline->is_settled = true;
    runner->frame = NULL;
    runner_post(runner, (Message){MESSAGE_FRAME, .frame = frame});
}
