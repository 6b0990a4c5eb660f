#include "session/runner.h"

#include "base/system.h"
#include "core/drawing.h"
#include "debug/debug_commands.h"
#include "debug/trace_commands.h"
#include "session/frame_request.h"
#include "session/sim_commands.h"
#include "session/tour_player.h"

// While an edit is being compiled, a sim on a CPU takes the steps of only one picture in this long.
// At full speed it would make the build take three times as long.
static const double throttled_step_seconds = 0.12;
static const double max_animation_seconds = 0.1; // That one frame may move a trace on by.
static const double window_run_seconds = 0.006;  // How long steps in batches keep a frame waiting.
static const double tour_tick_seconds = 0.04;    // How often a tour's clock is checked.

// The largest buffers, in all, that are copied before the last step of each of a client's requests.
enum { MAX_BYTES_RECORDED_FOR_CLIENT = 4 << 20 };

struct Runner {
    Plan plan;
    GThread *thread;
    Mailbox inbox, outbox;

    Controls controls;
    Deferred deferred;
    RunMonitor *monitor;
    SimSwitcher *switcher;
    TourPlayer *tour;
    SimTarget sim_target;
    DebugTarget debug_target;
    FrameRequest request;
    Pace pace;
    CsvLog log;
    GError *log_error; // The first from the steps of one call of engine_run(), or NULL.
    Outcome outcome;

    uint64_t first_step;     // The schedule's steps count on from here, even through a restart.
    unsigned next_scheduled; // An index into the schedule.
    unsigned switches_seen;
    double last_step_time, last_frame_time;
    bool awaits_window; // The window is carrying out a command of the schedule or the tour.
    bool is_tour_busy;  // The tour has just had something to do, and may have more.
    bool is_stopped;

    ClientRequest *serving; // The request under way, or NULL.
    GQueue waiting;         // Of ClientRequest: those that come after it.
    uint64_t steps_owed;    // What is left of its steps.
};

static void tell(void *listener, bool is_warning, const char *text) {
    const Runner *runner = listener;
    ClientRequest *request = runner->serving;
    if (request && is_warning) {
        warning_add(&request->warnings, "%s", text);
    } else if (request) {
        g_free(request->notice);
        request->notice = g_strdup(text);
    } else {
        mailbox_send(&runner->outbox, (Message){is_warning ? MESSAGE_WARNING : MESSAGE_NOTICE,
                                                .text = g_strdup(text)});
    }
}

// Steps.

// Starts the schedule's count of steps, and the log. For a sketch that did not build at first, this
// happens after the edit that repairs it.
static void begin_counting(Runner *runner) {
    Engine *engine = runner->controls.engine;
    runner->first_step = engine_steps(engine);
    runner->log =
        csv_log_begin(engine, runner->plan.files, runner->plan.headless, runner->plan.steps);
}

static void count_step(Runner *runner, GError **error) {
    Controls *controls = &runner->controls;
    Engine *engine = controls->engine;
    Outcome *outcome = &runner->outcome;
    outcome->steps++;
    outcome->timed_steps++;
    outcome->work += engine_work(engine);
    step_time_add(&outcome->time, &engine_timer(engine)->step);
    controls->single_steps -= controls->single_steps > 0;
    runner->steps_owed -= runner->steps_owed > 0;
    pace_count_step(&runner->pace, engine);
    debugger_record_step(runner->plan.debugger, engine);
    runner->request.has_stepped = true;
    runner->last_step_time = now();
    run_monitor_note_change(runner->monitor);
    switcher_note_change(runner->switcher);
    tour_player_count_step(runner->tour);
    if (switcher_shows_first_sim(runner->switcher))
        csv_log_step(&runner->log, engine, outcome->steps, error);
}

// Starts pacing and timing again if there has been a switch to another sim or scene.
static void handle_switch(Runner *runner) {
    if (runner->switches_seen == switcher_switch_count(runner->switcher))
        return;
    runner->switches_seen = switcher_switch_count(runner->switcher);
    pace_begin(&runner->pace, runner->controls.engine);
    runner->outcome =
        (Outcome){.steps = runner->outcome.steps, .view_state = runner->outcome.view_state};
}

// If the work `is_required`, its failure counts in the exit status.
static void flush_deferred(Runner *runner, bool is_required) {
    g_autoptr(GError) error = NULL;
    if (!deferred_flush(&runner->deferred, &runner->controls, &runner->outcome.view_state, &error))
        run_monitor_report(runner->monitor, error, is_required);
}

// Completes the step and does the waiting saves, before the state that they are for is replaced.
static void finish_saves(Runner *runner) {
    Engine *engine = runner->controls.engine;
    const uint64_t step = engine_steps(engine);
    g_autoptr(GError) error = NULL;
    if (runner->deferred.saves->len > 0 && engine_reach_step_end(engine, &error) &&
        engine_steps(engine) > step)
        count_step(runner, &error);
    if (error)
        run_monitor_report(runner->monitor, error, false);
    flush_deferred(runner, false);
}

static bool yields_to_compiler(const Runner *runner) {
    const Reloader *reloader = runner->plan.reloader;
    return reloader && reloader->in_preflight && switcher_shows_first_sim(runner->switcher) &&
           !engine_device(runner->controls.engine)->is_gpu &&
           now() - runner->last_step_time < throttled_step_seconds;
}

// The trace view hides the sim, so the sim waits for it, unless nobody is there to close it.
static bool is_paused(const Runner *runner) {
    return runner->controls.paused ||
           (tracer_is_open(&runner->plan.debugger->tracer) && !plan_is_unattended(&runner->plan));
}

static bool awaits_client(const Runner *runner) {
    return runner->plan.has_client &&
           (runner->steps_owed == 0 || run_monitor_has_failure(runner->monitor));
}

static bool wants_to_step(const Runner *runner) {
    const Controls *controls = &runner->controls;
    const Engine *engine = controls->engine;
    const Debugger *debugger = runner->plan.debugger;
    const bool is_unattended = plan_is_unattended(&runner->plan);
    if (controls->has_finished || runner->awaits_window || engine_has_failed(engine) ||
        engine_has_ended(engine) || plan_awaits_edit(&runner->plan) || runner->is_tour_busy)
        return false;
    const bool is_step_end_wanted = controls->quit || runner->deferred.saves->len > 0;
    if (debugger->holds && !engine_is_preparing(engine) && !is_step_end_wanted)
        return false;
    if (is_paused(runner) || awaits_client(runner))
        return controls->single_steps > 0 || debugger->launches_wanted > 0 ||
               engine_is_mid_step(engine);
    if ((is_unattended && runner->pace.recording_rate == 0) || !is_at_picture(engine))
        return true;
    const bool is_held_by_drag =
        engine_sim(engine)->tool_holds && !runner->deferred.stroke.ends && !is_unattended;
    return !is_held_by_drag && !yields_to_compiler(runner) &&
           pace_allows_step(&runner->pace, engine);
}

static bool is_cheap_to_record(const Engine *engine) {
    const BufferSet *buffer_set = engine_buffer_set(engine);
    size_t size = 0;
    for (size_t i = 0; i < buffer_set->count; i++)
        size += buffer_set->buffers[i].size;
    return size <= MAX_BYTES_RECORDED_FOR_CLIENT;
}

// `writer` needs a copy of the buffers from before the last step. That is too slow to make for
// every step, so it is made where someone is likely to ask.
static bool should_record_step(const Runner *runner) {
    const Plan *plan = &runner->plan;
    const Debugger *debugger = plan->debugger;
    const uint64_t step = runner->first_step + runner->outcome.steps;
    bool is_asked =
        tour_player_looks_back(runner->tour) || (plan->has_client && runner->steps_owed <= 1 &&
                                                 is_cheap_to_record(runner->controls.engine));
    for (unsigned i = runner->next_scheduled; !is_asked && i < plan->schedule->len; i++) {
        const Scheduled *next = &g_array_index(plan->schedule, Scheduled, i);
        if (next->step > step + 1)
            break;
        is_asked = next->command->info->looks_back || next->command->info->pauses;
    }
    return is_asked || (!plan_is_unattended(plan) &&
                        (is_paused(runner) || debugger->reference || debugger->check ||
                         engine_sim(runner->controls.engine)->finishes));
}

// Returns how many steps may be taken before the thread's loop has anything to decide. The last
// step before a command is left for a call of its own, so that should_record_step() sees it coming.
static uint64_t steps_until_next_event(const Runner *runner) {
    const Plan *plan = &runner->plan;
    const Engine *engine = runner->controls.engine;
    if (is_paused(runner) || runner->controls.quit || runner->deferred.saves->len > 0 ||
        !runner->deferred.stroke.ends || switcher_snapshots_every_step(runner->switcher))
        return 1;
    uint64_t steps =
        MIN(plan->steps - runner->outcome.steps, tour_player_steps_until_due(runner->tour));
    if (plan->has_client)
        steps = MIN(steps, MAX(runner->steps_owed, 2) - 1);
    if (runner->next_scheduled < plan->schedule->len) {
        const uint64_t due = g_array_index(plan->schedule, Scheduled, runner->next_scheduled).step;
        const uint64_t next = runner->first_step + runner->outcome.steps + 1;
        steps = MIN(steps, due > next ? due - next : 1);
    }
    if (plan_is_unattended(plan) && runner->pace.recording_rate == 0)
        return steps;
    return is_at_picture(engine) ? MIN(steps, pace_steps_allowed(&runner->pace, engine)) : 1;
}

static void on_step(void *listener) {
    Runner *runner = listener;
    count_step(runner, runner->log_error ? NULL : &runner->log_error);
}

static void advance(Runner *runner) {
    Controls *controls = &runner->controls;
    Engine *engine = controls->engine;
    g_autoptr(GError) error = NULL;
    flush_deferred(runner, false);
    switcher_snapshot_if_due(runner->switcher);
    runner->plan.debugger->records_steps = should_record_step(runner);
    const bool was_preparing = engine_is_preparing(engine);
    engine_run(engine,
               (StepRequest){steps_until_next_event(runner),
                             runner->plan.headless ? SLICE_SECONDS : window_run_seconds, on_step,
                             runner},
               &error);
    if (runner->log_error && !error)
        error = g_steal_pointer(&runner->log_error);
    g_clear_error(&runner->log_error);
    controls->needs_redraw |= runner->plan.debugger->holds ||
                              (was_preparing && !engine_is_preparing(engine)) ||
                              runner->deferred.strokes->len > 0;
    flush_deferred(runner, false);
    if (error)
        run_monitor_report_step(runner->monitor, error);
}

// Commands.

// Returns what a command's handler works on, or NULL if the command is the window's.
static void *target_of(Runner *runner, const Command *command) {
    const struct {
        const CommandGroup *group;
        void *target;
    } targets[] = {{&sim_commands, &runner->sim_target},
                   {&switcher_commands, runner->switcher},
                   {&tour_commands, runner->tour},
                   {&debug_commands, &runner->debug_target},
                   {&trace_commands, &runner->debug_target}};
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        if (targets[i].group == command->group)
            return targets[i].target;
    return NULL;
}

// Brings up to date what a saved scene records besides the sim.
static void update_view_state(Runner *runner) {
    const Debugger *debugger = runner->plan.debugger;
    ViewState *view_state = &runner->outcome.view_state;
    view_state->shows_timing = debugger->timing.shown.is_open;
    view_state->inspected =
        debugger->inspector.is_open ? inspector_buffer(&debugger->inspector)->name : NULL;
    view_state->commands = runner->plan.commands;
    view_state->user_code = runner->plan.user_code;
    view_state->has_user_kernels = switcher_shows_first_sim(runner->switcher);
    view_state->scene_path = tour_player_scene_path(runner->tour);
}

// If the command `is_required`, its failure counts in the exit status.
static void perform(Runner *runner, const Command *command, bool is_required) {
    const CommandInfo *info = command->info;
    const bool may_replace_state =
        command->group == &switcher_commands || command->group == &tour_commands;
    if (may_replace_state || (info->changes_state && !info->is_stroke))
        finish_saves(runner);
    const uint64_t step = engine_steps(runner->controls.engine);
    if (!info->is_stroke)
        flush_deferred(runner, false);
    if (info->resumes)
        run_monitor_release(runner->monitor);
    if (info->is_stroke)
        debugger_forget_step(runner->plan.debugger);
    update_view_state(runner);
    switcher_snapshot_before(runner->switcher, command);

    g_autoptr(GError) error = NULL;
    const bool is_done = info->handler(command, target_of(runner, command), &error);
    handle_switch(runner);
    // Some commands, such as a change of device, may have had to finish the step.
    if (!may_replace_state && engine_steps(runner->controls.engine) > step)
        count_step(runner, is_done ? &error : NULL);
    if (error)
        run_monitor_report(runner->monitor, error, is_required && !info->is_optional);
    const char *answer = runner->plan.debugger->tracer.report.remark;
    if (info->looks_back && is_done && answer && runner->serving)
        controls_say(&runner->controls, "%s", answer);
    else if (info->looks_back && is_done && answer && runner->plan.headless)
        mailbox_send(&runner->outbox, (Message){MESSAGE_LOG, .text = g_strdup(answer)});
    if (is_required || info->writes)
        flush_deferred(runner, is_required);
    runner->controls.needs_redraw = true;
    run_monitor_note_change(runner->monitor);
}

// Carries out a command of the schedule or of a tour. A command that is the window's is sent there,
// and the run waits for it.
static void perform_scripted(Runner *runner, const Command *command, bool is_required) {
    runner->awaits_window = !target_of(runner, command);
    if (runner->awaits_window)
        mailbox_send(&runner->outbox, (Message){MESSAGE_COMMAND, .command = command_copy(command)});
    else
        perform(runner, command, is_required);
}

static bool can_run_script(const Runner *runner) {
    return !runner->controls.has_finished && !runner->controls.quit && !runner->awaits_window &&
           !plan_awaits_edit(&runner->plan);
}

// Returns whether the tour had something to do.
static bool run_tour(Runner *runner) {
    if (!can_run_script(runner))
        return false;
    if (tour_player_has_new_stop(runner->tour)) {
        finish_saves(runner);
        tour_player_open_stop(runner->tour);
        handle_switch(runner);
        return true;
    }
    const Command *due = NULL;
    const bool was_busy = tour_player_advance(runner->tour, &due);
    if (due)
        perform_scripted(runner, due, plan_is_unattended(&runner->plan));
    return was_busy;
}

static void run_schedule(Runner *runner) {
    const GArray *schedule = runner->plan.schedule;
    while (can_run_script(runner) && !engine_is_preparing(runner->controls.engine) &&
           !run_monitor_has_new_halt(runner->monitor) && !runner->is_tour_busy &&
           runner->next_scheduled < schedule->len) {
        const Scheduled *next = &g_array_index(schedule, Scheduled, runner->next_scheduled);
        if (next->step > runner->first_step + runner->outcome.steps)
            return;
        runner->next_scheduled++;
        perform_scripted(runner, next->command, true);
        runner->is_tour_busy = next->command->info->leaves_scene; // The tour has its turn first.
    }
}

// The client's requests.

static void begin_request(Runner *runner) {
    ClientRequest *request = runner->serving = g_queue_pop_head(&runner->waiting);
    if (request->begin)
        request->begin(request, runner->controls.engine);
    if (request->error)
        return;
    if (request->command)
        perform_scripted(runner, request->command, true);
    if (request->steps == 0)
        return;
    run_monitor_release(runner->monitor);
    runner->controls.paused = false;
    runner->steps_owed = request->steps;
    runner->plan.debugger->profiler = request->profiler;
    if (engine_has_failed(runner->controls.engine))
        engine_reach_step_end(runner->controls.engine, &request->error);
}

static bool is_request_done(const Runner *runner) {
    const Engine *engine = runner->controls.engine;
    return !runner->awaits_window && !runner->is_tour_busy && !wants_to_step(runner) &&
           (awaits_client(runner) || is_paused(runner) || runner->controls.quit ||
            engine_has_ended(engine) || engine_has_failed(engine));
}

static void end_request(Runner *runner) {
    ClientRequest *request = g_steal_pointer(&runner->serving);
    runner->steps_owed = 0;
    runner->plan.debugger->profiler = NULL;
    if (!request->error)
        request->error = run_monitor_take_failure(runner->monitor);
    request->answer(request, runner->controls.engine);
    client_request_free(request);
    if (!runner->plan.headless)
        mailbox_send(&runner->outbox, (Message){MESSAGE_NOTICE});
}

// Returns whether a request has begun. It ends in a later round of the thread's loop, once the
// monitor and the tour have seen what it did.
static bool serve_client(Runner *runner) {
    if (!g_queue_is_empty(&runner->waiting))
        runner->steps_owed = 0;
    if (runner->serving && is_request_done(runner))
        end_request(runner);
    if (runner->serving || g_queue_is_empty(&runner->waiting) || !can_run_script(runner) ||
        runner->is_tour_busy || engine_is_preparing(runner->controls.engine))
        return false;
    begin_request(runner);
    return true;
}

// Messages.

static void explain_slow_exit(const Runner *runner) {
    const Engine *engine = runner->controls.engine;
    const StepTimer *timer = engine_timer(engine);
    const bool is_slow = timer->mean_wall == 0 ? engine_is_preparing(engine) || timer->step.wall > 1
                                               : timer->mean_wall > 1;
    if (runner->plan.ends_on_whole_step && engine_is_mid_step(engine) && is_slow)
        controls_warn(&runner->controls,
                      "finishing the step, to write the files; another Ctrl-C abandons them");
}

static void note_window_state(Runner *runner, const WindowState *window_state) {
    runner->outcome.view_state.window_state = *window_state;
    if (runner->pace.recording_rate == window_state->recording_rate)
        return;
    runner->pace.recording_rate = window_state->recording_rate;
    pace_begin(&runner->pace, runner->controls.engine);
}

// Nobody can stop a running sim at an exact step. So before a key stops it, it takes one more, and
// records that for `writer`.
static void record_last_step(Runner *runner, const Command *command) {
    const double max_seconds = 0.1;
    const Engine *engine = runner->controls.engine;
    Debugger *debugger = runner->plan.debugger;
    const double seconds = engine_timer(engine)->mean_wall;
    if (!(command->info->looks_back || command_is(command, "pause")) || is_paused(runner) ||
        plan_is_unattended(&runner->plan) || debugger->last_step || debugger->holds ||
        seconds == 0 || seconds > max_seconds || engine_player(engine))
        return;
    runner->controls.paused = true;
    runner->controls.single_steps =
        1 + (engine_is_mid_step(engine) && !engine_is_preparing(engine));
    while (wants_to_step(runner) && !debugger->diagnostic.text)
        advance(runner);
    runner->controls.paused = false;
}

static void handle_message(Runner *runner, Message *message) {
    if (message->window_state.is_taken)
        note_window_state(runner, &message->window_state);
    if (message->kind == MESSAGE_FRAME) {
        runner->request.frame = message->frame;
        runner->request.time = now();
        pace_request(&runner->pace, runner->controls.engine, !message->frame->is_immediate);
    } else if (message->kind == MESSAGE_COMMAND && !runner->controls.has_finished) {
        record_last_step(runner, message->command);
        perform(runner, message->command, false);
        if (command_is(message->command, "quit"))
            explain_slow_exit(runner);
    } else if (message->kind == MESSAGE_REQUEST) {
        g_queue_push_tail(&runner->waiting, g_steal_pointer(&message->request));
    } else if (message->kind == MESSAGE_RESULT && runner->serving) {
        controls_say(&runner->controls, "%s", message->text);
    } else if (message->kind == MESSAGE_RESUME && message->text) {
        g_autoptr(GError) error = NULL;
        (void)failure(&error, "%s", message->text);
        run_monitor_report(runner->monitor, error, false);
    }
    pace_limit(&runner->pace, runner->controls.engine);
    runner->awaits_window &= message->kind != MESSAGE_RESUME;
    runner->is_stopped |= message->kind == MESSAGE_STOP;
}

static void add_report(Runner *runner, Frame *frame, bool is_stepping) {
    Engine *engine = runner->controls.engine;
    Debugger *debugger = runner->plan.debugger;
    g_clear_pointer(&frame->report, report_unref);
    Report *report = frame->report = engine_report(engine);
    report->paused = is_paused(runner) || engine_has_failed(engine) || engine_has_ended(engine) ||
                     plan_awaits_edit(&runner->plan);
    report->at_rest = report->paused && !is_stepping && !debugger->tracer.report.is_playing;
    report->problem = run_monitor_problem(
        runner->monitor, switcher_shows_first_sim(runner->switcher), &report->is_problem_a_fault);
    if (report->problem && report->grade.count > 0) // That is about an earlier save.
        g_clear_pointer(&report->caption, g_free);
    tour_player_report(runner->tour, report);
    debugger_report(debugger, frame);
    g_autofree char *notice = g_steal_pointer(&debugger->inspector.news);
    if (notice)
        controls_say(&runner->controls, "%s", notice);
}

static void answer_frame(Runner *runner, bool is_stepping) {
    Controls *controls = &runner->controls;
    // A recording stands still between the client's steps.
    const bool is_held = runner->request.frame->is_for_recording && awaits_client(runner) &&
                         !runner->awaits_window && !controls->has_finished;
    if (is_held || !frame_request_is_due(&runner->request, controls->engine, is_stepping))
        return;
    flush_deferred(runner, false);
    const bool is_paced = !is_paused(runner) &&
                          (runner->pace.recording_rate > 0 || !plan_is_unattended(&runner->plan));
    runner->request.frame->step_fraction =
        is_paced ? pace_step_fraction(&runner->pace, controls->engine) : NAN;
    g_autoptr(GError) error = NULL;
    if (!frame_request_draw(&runner->request, controls, runner->plan.debugger, is_stepping, &error))
        run_monitor_report(runner->monitor, error, false);
    Frame *frame = g_steal_pointer(&runner->request.frame);
    Tracer *tracer = &runner->plan.debugger->tracer;
    if (runner->pace.recording_rate == 0 && !runner->plan.headless && !frame->follows_command)
        tracer_animate(tracer, fmin(now() - runner->last_frame_time, max_animation_seconds));
    runner->last_frame_time = now();
    add_report(runner, frame, is_stepping);
    frame->is_ready_to_record = frame->is_for_recording && runner->pace.recording_rate > 0 &&
                                !is_stepping && !runner->awaits_window && !controls->has_finished &&
                                !runner->is_tour_busy;
    if (frame->is_ready_to_record && !controls->paused)
        pace_count_recording_frame(&runner->pace, controls->engine);
    if (frame->is_ready_to_record) {
        tour_player_count_recording_frame(runner->tour);
        tracer_animate(tracer, 1.0 / runner->pace.recording_rate);
    }
    if (runner->plan.supervisor && frame->has_picture)
        runner->plan.supervisor->crash_state->has_drawn_picture = true;
    mailbox_send(&runner->outbox, (Message){MESSAGE_FRAME, .frame = frame});
}

// The thread's loop.

static bool should_finish(const Runner *runner) {
    const Controls *controls = &runner->controls;
    const Engine *engine = controls->engine;
    const bool is_step_end_wanted =
        runner->plan.ends_on_whole_step || runner->deferred.saves->len > 0;
    const bool has_work_left = runner->awaits_window || runner->is_tour_busy ||
                               runner->plan.debugger->diagnostic.text ||
                               (engine_is_preparing(engine) && !controls->quit) ||
                               (engine_is_mid_step(engine) && is_step_end_wanted);
    const bool has_sim_ended = plan_is_unattended(&runner->plan) && engine_has_ended(engine) &&
                               !tour_player_has_more(runner->tour) && !runner->plan.has_client;
    return !controls->has_finished && !has_work_left &&
           (controls->quit || runner->outcome.steps == runner->plan.steps || has_sim_ended);
}

static void finish(Runner *runner) {
    runner->controls.has_finished = true;
    progress_hide(&runner->log.progress);
    const GArray *schedule = runner->plan.schedule;
    if (runner->next_scheduled < schedule->len && !runner->controls.quit) {
        g_autofree char *text = g_strdup_printf(
            "the run ended before step %" G_GUINT64_FORMAT ", so the --at commands from there on "
            "did not run",
            g_array_index(schedule, Scheduled, runner->next_scheduled).step);
        controls_warn(&runner->controls, text);
    }
    mailbox_send(&runner->outbox, (Message){MESSAGE_FINISHED});
}

// Returns how long the thread may sleep if no message comes.
static double idle_seconds(const Runner *runner) {
    return fmin(run_monitor_interval(runner->monitor),
                tour_player_is_timed(runner->tour) ? tour_tick_seconds : INFINITY);
}

static void *run(void *data) {
    Runner *runner = data;
    while (!runner->is_stopped) {
        const bool awaited_edit = plan_awaits_edit(&runner->plan);
        run_monitor_poll(runner->monitor, switcher_shows_first_sim(runner->switcher));
        if (awaited_edit && !plan_awaits_edit(&runner->plan)) {
            debugger_show_comparison(runner->plan.debugger, runner->controls.engine);
            begin_counting(runner);
        }
        run_monitor_check_halt(runner->monitor);
        runner->is_tour_busy = run_tour(runner);
        run_schedule(runner);
        run_monitor_check_halt(runner->monitor);
        if (serve_client(runner))
            continue;
        if (should_finish(runner))
            finish(runner);
        if (runner->request.frame)
            answer_frame(runner, wants_to_step(runner));

        const bool is_stepping = wants_to_step(runner);
        g_autoptr(Message) message = mailbox_receive(
            &runner->inbox, is_stepping || runner->is_tour_busy ? 0 : idle_seconds(runner));
        if (message)
            handle_message(runner, message);
        else if (is_stepping)
            advance(runner);
    }
    return NULL;
}

Runner *runner_start(Engine *engine, Plan plan) {
    Runner *runner = g_new0(Runner, 1);
    Controls *controls = &runner->controls;
    runner->plan = plan;
    runner->inbox = mailbox_new(NULL);
    runner->outbox = mailbox_new(plan.wake);
    *controls =
        (Controls){engine, plan.paused, .needs_redraw = true, .tell = tell, .listener = runner};
    engine_set_looping(engine, !plan.headless);
    runner->deferred = deferred_new();
    runner->sim_target = (SimTarget){controls, &runner->deferred};
    runner->debug_target = (DebugTarget){plan.debugger, controls};
    runner->monitor =
        run_monitor_new(&runner->plan, controls, &runner->outbox, &runner->log.progress);
    runner->switcher = switcher_new(&runner->plan, controls, &runner->deferred, runner->monitor);
    runner->tour =
        tour_player_new((TourContext){&runner->plan, controls, runner->monitor, runner->switcher,
                                      &runner->outbox, &runner->pace, &runner->outcome.view_state});
    if (!plan_awaits_edit(&plan))
        begin_counting(runner);
    runner->thread = g_thread_new("engine", run, runner);
    return runner;
}

void runner_send(Runner *runner, Message message) {
    mailbox_send(&runner->inbox, message);
}

Message *runner_receive(Runner *runner, bool wait) {
    return mailbox_receive(&runner->outbox, wait ? INFINITY : 0);
}

Outcome runner_join(Runner *runner) {
    Outcome *outcome = &runner->outcome;
    runner_send(runner, (Message){MESSAGE_STOP});
    g_thread_join(runner->thread);
    update_view_state(runner);
    outcome->status = run_monitor_status(runner->monitor);
    outcome->switch_seconds = runner->sim_target.switch_seconds;
    outcome->current = runner->controls.engine;
    outcome->first = switcher_first_engine(runner->switcher);
    return *outcome;
}

void runner_free(Runner *runner) {
    g_clear_pointer(&runner->serving, client_request_free);
    g_queue_clear_full(&runner->waiting, client_request_free);
    tour_player_free(runner->tour);
    switcher_free(runner->switcher);
    run_monitor_free(runner->monitor);
    deferred_clear(&runner->deferred);
    engine_free(runner->controls.engine);
    mailbox_clear(&runner->inbox);
    mailbox_clear(&runner->outbox);
    g_free(runner);
}
