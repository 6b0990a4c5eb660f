// The engine's thread: it takes commands and steps.
#include "base/system.h"
#include "engine/runner_parts.h"

void message_free(Message *message) {
    g_clear_pointer(&message->command, command_free);
    g_free(message->text);
    g_free(message);
}

void runner_post(Runner *runner, Message message) {
    g_async_queue_push(runner->outbox, g_memdup2(&message, sizeof message));
    if (runner->plan.wake)
        runner->plan.wake();
}

static void tell(void *listener, bool is_warning, const char *text) {
    runner_post(listener,
                (Message){is_warning ? MESSAGE_WARNING : MESSAGE_NOTICE, .text = g_strdup(text)});
}

void runner_report(Runner *runner, const GError *error, bool lost_something) {
    runner_give_up_if_dead(runner, error);
    tell(runner, true, error->message);
    fault_log_add_error(error);
    if (lost_something)
        runner->outcome.status = STATUS_FAILED;
}

static void count_step(Runner *runner, GError **error) {
    Controls *controls = &runner->controls;
    Engine *engine = controls->engine;
    Outcome *outcome = &runner->outcome;
    outcome->steps++;
    outcome->timed_steps++;
    outcome->work += engine_work(engine);
    step_time_add(&outcome->time, &engine->step_time);
    controls->single_steps -= controls->single_steps > 0;
    pace_count_step(&runner->pace, engine);
    debugger_note_step(runner->plan.debugger, engine);
    runner->stepped = true;
    runner->step_time = now();
    runner->is_kept = false;
    rewind_note_change(&runner->rewind);
    runner_count_tour_step(runner);
    if (runner_is_at_home(runner))
        log_step(&runner->log, engine, outcome->steps, error);
}

void runner_catch_up(Runner *runner, bool scheduled) {
    g_autoptr(GError) error = NULL;
    if (!action_catch_up(&runner->controls, &error))
        runner_report(runner, error, scheduled);
}

void runner_finish_saves(Runner *runner) {
    Engine *engine = runner->controls.engine;
    const uint64_t step = engine->step;
    g_autoptr(GError) error = NULL;
    if (runner->controls.waiting_saves->len > 0 && engine_reach_step_end(engine, &error) &&
        engine->step > step)
        count_step(runner, &error);
    if (error)
        runner_report(runner, error, false);
    runner_catch_up(runner, false);
}

static void note_framing(Runner *runner) {
    const Debugger *debugger = runner->plan.debugger;
    Framing *framing = &runner->controls.framing;
    framing->shows_timing = debugger->timing.shown.is_open;
    framing->inspected =
        debugger->inspector.is_open ? inspector_buffer(&debugger->inspector)->name : NULL;
    framing->guest = runner->plan.guest;
    framing->is_guests = runner_is_at_home(runner);
    framing->scene_path = runner_scene_path(runner);
}

static void perform(Runner *runner, const Command *command, bool scheduled) {
    g_autoptr(GError) error = NULL;
    const Engine *engine = runner->controls.engine;
    if (is_show_command(command) ||
        (command_table[command->id].changes_state && command->id != COMMAND_PRESS))
        runner_finish_saves(runner);
    const uint64_t step = engine->step;
    // A switch that fails leaves the sim running where it was, with the same results.
    const bool is_switch = command->id == COMMAND_DEVICE || command->id == COMMAND_BACKEND;
    if (command->id != COMMAND_PRESS && command->id != COMMAND_DRAG)
        runner_catch_up(runner, false);
    if (command->id == COMMAND_PAUSE || command->id == COMMAND_STEP ||
        command->id == COMMAND_RESTART || command->id == COMMAND_PRESET)
        runner_release(runner);
    note_framing(runner);
    runner_foresee(runner, command);
    const bool is_for_show = is_show_command(command);
    const bool done =
        is_for_show ? runner_perform_show(runner, command, &error)
        : is_debug_command(command)
            ? debug_action_perform(runner->plan.debugger, &runner->controls, command, &error)
            : action_perform(&runner->controls, command, &error);
    if (engine->step > step && !is_for_show) // A switch may have had to finish the step.
        count_step(runner, done ? &error : NULL);
    if (error)
        runner_report(runner, error, scheduled && !is_switch);
    if (scheduled || command->id == COMMAND_SAVE)
        runner_catch_up(runner, scheduled);
    runner->commanded = true;
    runner->is_kept = false;
}

static void explain_slow_exit(Runner *runner) {
    const Engine *engine = runner->controls.engine;
    const bool is_slow =
        engine->pace == 0 ? engine->preparing || engine->step_time.wall > 1 : engine->pace > 1;
    if (runner->plan.ends_on_whole_step && engine_is_mid_step(engine) && is_slow)
        tell(runner, true, "finishing the step, to write the files; another Ctrl-C gives them up");
}

static void heed_seat(Runner *runner, const Seat *seat) {
    runner->controls.framing.seat = *seat;
    if (runner->pace.film_rate == seat->film_rate)
        return;
    runner->pace.film_rate = seat->film_rate;
    pace_begin(&runner->pace, runner->controls.engine);
}

static void take(Runner *runner, const Message *message) {
    const Engine *engine = runner->controls.engine;
    if (message->seat.is_taken)
        heed_seat(runner, &message->seat);
    if (message->kind == MESSAGE_FRAME) {
        runner->frame = message->frame;
        pace_request(&runner->pace, engine, !message->frame->as_it_stands);
    } else if (message->kind == MESSAGE_COMMAND && !runner->finished) {
        perform(runner, message->command, false);
        if (message->command->id == COMMAND_QUIT)
            explain_slow_exit(runner);
    }
    pace_limit(&runner->pace, engine);
    runner->waiting &= message->kind != MESSAGE_RESUME;
    runner->stopped |= message->kind == MESSAGE_STOP;
}

void runner_perform_scheduled(Runner *runner, const Command *command, bool may_fail) {
    runner->waiting = command->id >= FIRST_VIEW_COMMAND;
    if (runner->waiting)
        runner_post(runner, (Message){MESSAGE_COMMAND, .command = command_new(
                                                           command->id, command->argument, NULL)});
    else
        perform(runner, command, !may_fail || runner_is_unattended(runner));
}

// Steps are counted on from the first, so that a restart does not put the schedule back.
static void follow_schedule(Runner *runner) {
    const GArray *schedule = runner->plan.schedule;
    const Engine *engine = runner->controls.engine;
    while (!runner->waiting && !runner_awaits_edit(runner) && !runner->controls.quit &&
           !engine->preparing && engine->halts == runner->halts_seen && !runner->is_cueing &&
           runner->next_scheduled < schedule->len) {
        const Scheduled *next = &g_array_index(schedule, Scheduled, runner->next_scheduled);
        if (next->step > runner->first_step + runner->outcome.steps)
            return;
        runner->next_scheduled++;
        runner_perform_scheduled(runner, next->command, false);
        runner->is_cueing = command_leaves_scene(next->command); // The tour has its turn first.
    }
}

static void finish(Runner *runner) {
    runner->finished = true;
    progress_hide(&runner->log.progress);
    const GArray *schedule = runner->plan.schedule;
    if (runner->next_scheduled < schedule->len && !runner->controls.quit) {
        g_autofree char *text = g_strdup_printf(
            "the run ended before step %" G_GUINT64_FORMAT ", so the --at commands from there on "
            "did not run",
            g_array_index(schedule, Scheduled, runner->next_scheduled).step);
        tell(runner, true, text);
    }
    runner_post(runner, (Message){MESSAGE_FINISHED});
}

bool runner_is_unattended(const Runner *runner) {
    return runner->plan.headless || runner->plan.steps != NO_STEP_LIMIT;
}

// A pause that a blow-up caused ends by itself with a restart.
static void heed_halt(Runner *runner) {
    Controls *controls = &runner->controls;
    const Engine *engine = controls->engine;
    if (engine->halts != runner->halts_seen && engine->halt) {
        progress_hide(&runner->log.progress);
        tell(runner, true, engine->halt);
        if (runner_is_unattended(runner) && runner->outcome.status != STATUS_FOUND) // Its cause.
            runner->outcome.status = STATUS_FAILED;
        controls->quit |= runner_is_unattended(runner);
        runner->paused_by_halt |= !controls->paused;
        controls->paused = runner->commanded = true;
        controls->single_steps = 0;
    } else if (runner->paused_by_halt && !engine->halt && engine->step == 0) {
        controls->paused = false;
    }
    runner->paused_by_halt &= controls->paused;
    runner->halts_seen = engine->halts;
}

static bool wants_to_step(const Runner *runner) {
    const Controls *controls = &runner->controls;
    const Engine *engine = controls->engine;
    const Debugger *debugger = runner->plan.debugger;
    if (runner->finished || runner->waiting || engine->failed || engine_has_ended(engine) ||
        runner_awaits_edit(runner) || runner->is_cueing)
        return false;
    const bool is_step_end_wanted = controls->quit || controls->waiting_saves->len > 0;
    if (debugger->holds && !engine->preparing && !is_step_end_wanted)
        return false;
    if (controls->paused)
        return controls->single_steps > 0 || debugger->launches_wanted > 0 ||
               engine_is_mid_step(engine);
    if ((runner_is_unattended(runner) && runner->pace.film_rate == 0) ||
        !runner_is_at_picture(runner))
        return true;
    const bool is_held =
        engine->scene->sim->tool_holds && !controls->stroke.ends && !runner_is_unattended(runner);
    return !is_held && !runner_yields_to_compiler(runner) &&
           pace_allows_step(&runner->pace, engine);
}

static void advance(Runner *runner) {
    Controls *controls = &runner->controls;
    Engine *engine = controls->engine;
    g_autoptr(GError) error = NULL;
    runner_catch_up(runner, false);
    runner_remember(runner);
    const uint64_t step = engine->step;
    const bool was_preparing = engine->preparing;
    if (engine_advance(engine, &error) && engine->step > step)
        count_step(runner, &error);
    runner->commanded |= runner->plan.debugger->holds;
    runner->commanded |= was_preparing && !engine->preparing;
    runner->commanded |= controls->waiting_strokes->len > 0;
    runner_catch_up(runner, false);
    if (error) {
        const bool unattended = runner_is_unattended(runner);
        runner_report(runner, error, unattended || !engine->failed);
        if (unattended && engine->failed &&
            error->code == STATUS_REFUSED) // As a kernel that does not build.
            runner->outcome.status = STATUS_REFUSED;
        controls->quit |= unattended;
    }
}

static bool has_work_to_complete(const Runner *runner) {
    const Controls *controls = &runner->controls;
    return (controls->engine->preparing && !controls->quit) ||
           (engine_is_mid_step(controls->engine) &&
            (runner->plan.ends_on_whole_step || controls->waiting_saves->len > 0));
}

static bool is_done(const Runner *runner) {
    return runner->controls.quit || runner->outcome.steps == runner->plan.steps ||
           (runner_is_unattended(runner) && engine_has_ended(runner->controls.engine) &&
            !runner_has_tour_left(runner));
}

static void pass_on_warning(Runner *runner) {
    g_autofree char *warning = g_steal_pointer(&runner->controls.engine->warning);
    if (warning) {
        progress_hide(&runner->log.progress);
        tell(runner, true, warning);
    }
}

// NULL if the tools need tending first.
static Message *await_message(const Runner *runner) {
    const Plan *plan = &runner->plan;
    const double seconds =
        plan->reloader && plan->reloader->on_trial ? RELOADER_SECONDS / 4 : RELOADER_SECONDS;
    return plan->reloader || (plan->guard && !runner->is_kept) || runner_tour_is_timed(runner)
               ? g_async_queue_timeout_pop(runner->inbox, (guint64)(1e6 * seconds))
               : g_async_queue_pop(runner->inbox);
}

void runner_begin_counting(Runner *runner) {
    Engine *engine = runner->controls.engine;
    runner->first_step = engine->step;
    runner->log = log_begin(engine, runner->plan.files, runner->plan.headless, runner->plan.steps);
}

static void *run(void *data) {
    Runner *runner = data;
    while (!runner->stopped) {
        pass_on_warning(runner);
        runner_tend_tools(runner);
        heed_halt(runner);
        runner->is_cueing = !runner->finished && runner_follow_tour(runner);
        if (!runner->finished)
            follow_schedule(runner);
        heed_halt(runner);
        if (!runner->finished && !runner->waiting && !runner->is_cueing &&
            !runner->plan.debugger->finding.text && !has_work_to_complete(runner) &&
            is_done(runner))
            finish(runner);
        if (runner->frame)
            runner_answer_frame(runner, wants_to_step(runner));

        const bool stepping = wants_to_step(runner);
        g_autoptr(Message) message = stepping || runner->is_cueing
                                         ? g_async_queue_try_pop(runner->inbox)
                                         : await_message(runner);
        if (message)
            take(runner, message);
        else if (stepping)
            advance(runner);
    }
    return NULL;
}

Runner *runner_start(Engine *engine, Plan plan) {
    Runner *runner = g_new0(Runner, 1);
    runner->controls = controls_new(engine, tell, runner);
    runner->controls.paused = plan.paused;
    runner->plan = plan;
    runner->inbox = g_async_queue_new_full((GDestroyNotify)message_free);
    runner->outbox = g_async_queue_new_full((GDestroyNotify)message_free);
    runner->problem = g_strdup(plan.problem);
    runner->is_paused_by_problem = plan.problem && plan.paused;
    runner->commanded = true;
    runner->wings = wings_new(engine);
    runner->home = engine->scene->sim;
    runner->rewind = rewind_new(plan.rewind_bytes);
    engine_set_looping(engine, !plan.headless);
    runner_begin_tour(runner);
    if (!runner_awaits_edit(runner))
        runner_begin_counting(runner);
    runner->thread = g_thread_new("engine", run, runner);
    return runner;
}

void runner_send(Runner *runner, Message message) {
    g_async_queue_push(runner->inbox, g_memdup2(&message, sizeof message));
}

Message *runner_receive(Runner *runner, bool wait) {
    return wait ? g_async_queue_pop(runner->outbox) : g_async_queue_try_pop(runner->outbox);
}

Outcome runner_join(Runner *runner) {
    runner_send(runner, (Message){MESSAGE_STOP});
    g_thread_join(runner->thread);
    runner->outcome.switch_seconds = runner->controls.switch_seconds;
    note_framing(runner);
    runner->outcome.framing = runner->controls.framing;
    runner->outcome.first = wings_find(&runner->wings, runner->home);
    return runner->outcome;
}

void runner_free(Runner *runner) {
    controls_clear(&runner->controls);
    rewind_clear(&runner->rewind);
    wings_clear(&runner->wings);
    guide_clear(&runner->guide);
    g_free(runner->caption);
    g_free(runner->marked_path);
    g_free(runner->problem);
    g_async_queue_unref(runner->inbox);
    g_async_queue_unref(runner->outbox);
    g_free(runner);
}
