#include "ui/main_loop.h"

#include "base/system.h"
#include "core/drawing.h"
#include "ui/input.h"
#include "ui/screen_capture.h"
#include "ui/view_commands.h"

// The loop limits its own frame rate, as vertical sync may report success and do nothing.
static const double frame_seconds = 1.0 / 60;
static const double fps_seconds = 1; // The time over which the frame rate is averaged.
static const double idle_timeout_seconds = 10;

// A frame can change the layout, which calls for another. That must not hold up a command or the
// exit.
enum { MAX_SYNCHRONISING_FRAMES = 6 };

#define PANEL_SECONDS (1.0 / PANEL_REDRAWS_PER_SECOND)

struct MainLoop {
    MainLoopPlan plan;
    Runner *runner;
    View view;
    Compositor *compositor; // NULL without a window.
    Window *own_window;     // The one that the loop has opened for a client, or NULL.
    Capture capture;
    Input input;
    MainLoopOutcome outcome;
    bool finished;

    Frame *frame;
    bool frame_in_flight; // The runner has the frame.
    bool needs_frame;     // A frame is to be requested even if the sim is at rest.
    bool needs_paint;
    bool has_new_picture;
    bool is_fullscreen;
    bool has_frame_to_record;
    double last_tick, next_tick, panel_time, next_recording_time, input_time;

    unsigned pictures, recent_pictures;
    double first_picture_time, last_picture_time, recent_time;
};

static void apply_window_state(View *view, Window *window, const WindowState *window_state) {
    window_set_geometry(window, window_state->place);
    view->fullscreen = window_state->fullscreen;
    view->light = window_state->light;
    view->panel_hidden = window_state->panel_hidden;
    view->text_steps = window_state->text_steps;
    view->world = window_state->world;
    view->camera = view->camera_goal = window_state->camera;
}

static WindowState window_state_of(const MainLoop *loop) {
    const View *view = &loop->view;
    return (WindowState){true,
                         {0},
                         view->fullscreen,
                         view->light,
                         view->panel_hidden,
                         view->text_steps,
                         view->world,
                         view->camera_goal,
                         capture_recording_rate(&loop->capture)};
}

static void send(const MainLoop *loop, Message message) {
    message.window_state = window_state_of(loop);
    runner_send(loop->runner, message);
}

static bool start_drawing(MainLoop *loop, GError **error) {
    const MainLoopPlan *plan = &loop->plan;
    loop->view.size = window_size(plan->window);
    loop->compositor = compositor_new(&loop->view, plan->may_share, error);
    if (!loop->compositor)
        return false;
    loop->input.trace_view = &loop->compositor->trace_view;
    loop->capture = (Capture){loop->compositor, plan->recording_rate,
                              plan->recordings ? plan->recordings + 1 : NULL};
    return true;
}

static void *do_nothing(void *data) {
    return data;
}

// The devices are open by now, so they cannot share buffers with this window.
static bool start_drawing_for_client(MainLoop *loop, GError **error) {
    MainLoopPlan *plan = &loop->plan;
    if (loop->compositor || !plan->has_client)
        return true;
    if (!plan->window)
        plan->window = loop->own_window =
            window_open(plan->offscreen_size, true, do_nothing, NULL, error);
    plan->may_share = false;
    return plan->window && start_drawing(loop, error);
}

MainLoop *main_loop_new(Engine *engine, MainLoopPlan plan, GError **error) {
    g_autoptr(MainLoop) loop = g_new0(MainLoop, 1);
    loop->plan = plan;
    loop->frame = frame_new();
    loop->needs_frame = true;
    view_init(&loop->view, engine_context(engine)->sims, plan.commands, engine_report(engine));
    loop->view.fullscreen = plan.fullscreen;
    if (plan.window_state && plan.window_state->is_taken)
        apply_window_state(&loop->view, plan.window, plan.window_state);
    return !plan.window || start_drawing(loop, error) ? g_steal_pointer(&loop) : NULL;
}

void main_loop_free(MainLoop *loop) {
    g_clear_pointer(&loop->compositor, compositor_free);
    frame_free(loop->frame);
    view_clear(&loop->view);
    g_clear_pointer(&loop->own_window, window_close);
    g_free(loop);
}

// Call it when anything on screen may have changed.
static void invalidate(MainLoop *loop) {
    loop->needs_frame = loop->needs_paint = true;
    if (loop->compositor)
        loop->compositor->panel_is_stale = true;
}

static void notify(MainLoop *loop, bool is_warning, const char *text) {
    if (is_warning)
        log_error("%s", text);
    if (!loop->plan.headless && text)
        view_notify(&loop->view, is_warning, text);
    invalidate(loop);
}

static void log_message(MainLoop *loop, const char *text) {
    log_error("%s", text);
    g_clear_pointer(&loop->view.notice, g_free);
    invalidate(loop);
}

static void report_failure(MainLoop *loop, const GError *error) {
    notify(loop, true, error->message);
    loop->outcome.status = STATUS_FAILED;
}

// In a window, a recording takes its frames no faster than they will be played back.
static bool wants_recording_frame(const MainLoop *loop) {
    return loop->capture.recorders &&
           (loop->plan.headless ||
            (now() >= loop->next_recording_time && capture_can_take_frame(&loop->capture)));
}

static void record_frame(MainLoop *loop) {
    const double seconds = 1.0 / capture_recording_rate(&loop->capture);
    g_autoptr(GError) error = NULL;
    if (!capture_record_frame(&loop->capture, &error))
        report_failure(loop, error);
    if (error && loop->plan.headless)
        send(loop, (Message){MESSAGE_COMMAND,
                             .command = command_new(loop->plan.commands, "quit", NULL, NULL)});
    if (loop->plan.headless)
        view_animate_camera(&loop->view, seconds);
    loop->next_recording_time = fmax(loop->next_recording_time, now() - seconds) + seconds;
    loop->needs_paint = true;
}

static void send_frame(MainLoop *loop, bool is_immediate) {
    loop->frame->is_for_recording = !is_immediate && wants_recording_frame(loop);
    loop->frame->viewport = view_viewport(&loop->view);
    loop->frame->is_immediate = is_immediate;
    loop->frame_in_flight = true;
    loop->needs_frame = false;
    send(loop, (Message){MESSAGE_FRAME, .frame = loop->frame});
}

static void receive_frame(MainLoop *loop) {
    View *view = &loop->view;
    Frame *frame = loop->frame;
    Picture *picture = &loop->compositor->picture;
    loop->frame_in_flight = false;
    const bool is_uploaded = !frame->has_picture || picture_upload(picture, frame);
    view->why_copied = picture->interop.why_copied;
    loop->has_frame_to_record |= frame->is_ready_to_record;
    if (!is_uploaded) {
        send_frame(loop, true);
        return;
    }
    const KsSim *sim = frame->report->scene->sim;
    if (sim != view->report->scene->sim && !loop->plan.headless)
        window_set_title(loop->plan.window, sim->title);
    loop->needs_frame |= view_switch_sim(view, sim, picture->world);
    view_update(view, report_ref(frame->report));
    if (frame->has_picture && frame->look_at.zoom > 0) {
        Viewport viewport = view_viewport(view);
        viewport.camera = frame->look_at;
        view->camera_goal = viewport_clamp_camera(viewport, view->world);
    }
    if (frame->viewport.height != view_viewport(view).height ||
        frame->viewport.width != view_viewport(view).width ||
        (frame->has_picture && frame->look_at.zoom > 0))
        invalidate(loop);
    if (!view->has_picture || frame->follows_command || view->report->at_rest ||
        now() - loop->panel_time >= PANEL_SECONDS)
        loop->compositor->panel_is_stale = loop->needs_paint = true;
    view->has_picture |= frame->has_picture;
    loop->has_new_picture |= frame->has_picture || view_is_tracing(view);
    loop->needs_paint |= loop->has_new_picture;
    if (loop->has_frame_to_record && loop->capture.recorders)
        record_frame(loop);
    loop->has_frame_to_record = false;
}

// At a new stop of a tour, this removes the last notice. It also closes the help, the gallery or
// the prompt, if the user has been idle.
static void clear_overlays(MainLoop *loop) {
    View *view = &loop->view;
    g_clear_pointer(&view->notice, g_free);
    if (!loop->plan.headless && now() - loop->input_time > idle_timeout_seconds) {
        view->modal = MODAL_NONE;
        view->prompt = PROMPT_NONE;
    }
    invalidate(loop);
}

// Handles any message but a command, which must not run while a frame is awaited.
static void handle_non_command(MainLoop *loop, const Message *message) {
    if (message->kind == MESSAGE_FRAME)
        receive_frame(loop);
    else if (message->kind == MESSAGE_FINISHED)
        loop->finished = true;
    else if (message->kind == MESSAGE_NEW_STOP)
        clear_overlays(loop);
    else if (message->kind == MESSAGE_LOG)
        log_message(loop, message->text);
    else
        notify(loop, message->kind == MESSAGE_WARNING, message->text);
}

static void wait_for_frame(MainLoop *loop) {
    while (loop->frame_in_flight) {
        g_autoptr(Message) message = runner_receive(loop->runner, true);
        handle_non_command(loop, message);
    }
}

// Brings the view up to date while the runner takes no steps. The camera jumps to its goal.
static void synchronise_view(MainLoop *loop) {
    if (!loop->compositor)
        return;
    wait_for_frame(loop);
    for (int round = 0; round < MAX_SYNCHRONISING_FRAMES; round++) {
        loop->view.camera = loop->view.camera_goal;
        send_frame(loop, true);
        wait_for_frame(loop);
        if (!loop->needs_frame || !loop->frame->has_picture)
            break;
    }
}

static bool run_capture_command(MainLoop *loop, const Command *command, GError **error) {
    CaptureTarget target = {&loop->capture};
    const bool is_done = command->info->handler(command, &target, error);
    if (target.notice && loop->plan.has_client)
        send(loop, (Message){MESSAGE_RESULT, .text = g_strdup(target.notice)});
    if (target.notice)
        notify(loop, false, target.notice);
    g_free(target.notice);
    return is_done;
}

// Carries out a command of the window's, and sends any other to the engine's thread. It takes
// ownership of the command.
static bool perform(MainLoop *loop, Command *command, GError **error) {
    g_autoptr(Command) owned = command;
    const CommandGroup *group = command->group;
    ViewTarget target = {&loop->view,
                         loop->compositor ? &loop->compositor->picture.hdr_points : NULL};
    bool is_done = true;
    if (group == &capture_commands)
        is_done = run_capture_command(loop, command, error);
    else if (group != &panel_commands && group != &camera_commands && group != &window_commands)
        target.for_engine = g_steal_pointer(&owned);
    else if (loop->compositor || group != &panel_commands)
        is_done = command->info->handler(command, &target, error);
    if (target.for_engine && target.for_engine->info->leaves_scene)
        loop->view.modal = MODAL_NONE;
    if (target.for_engine)
        send(loop, (Message){MESSAGE_COMMAND, .command = target.for_engine});
    loop->needs_frame = loop->needs_paint = true;
    return is_done;
}

static void handle_message(MainLoop *loop, Message *message) {
    if (message->kind != MESSAGE_COMMAND) {
        handle_non_command(loop, message);
        return;
    }
    g_autoptr(GError) error = NULL;
    if (start_drawing_for_client(loop, &error)) {
        synchronise_view(loop);
        perform(loop, g_steal_pointer(&message->command), &error);
    }
    char *for_client = error && loop->plan.has_client ? g_strdup(error->message) : NULL;
    if (error && !for_client)
        report_failure(loop, error);
    invalidate(loop);
    send(loop, (Message){MESSAGE_RESUME, .text = for_client});
}

static void run_headless(MainLoop *loop) {
    while (!loop->finished) {
        if (!loop->frame_in_flight && loop->capture.recorders)
            send_frame(loop, false);
        g_autoptr(Message) message = runner_receive(loop->runner, true);
        handle_message(loop, message);
    }
    if (loop->compositor)
        wait_for_frame(loop);
    if (loop->plan.screenshots || loop->plan.plots || loop->capture.recorders)
        synchronise_view(loop);
}

static void store_window_state(const MainLoop *loop, WindowState *window_state) {
    const KsBox place = loop->view.fullscreen && window_state->is_taken
                            ? window_state->place
                            : window_geometry(loop->plan.window);
    *window_state = window_state_of(loop);
    window_state->place = place;
}

static void handle_event(MainLoop *loop, const SDL_Event *event) {
    View *view = &loop->view;
    const size_t first_row = view->first_row;
    const size_t tile = view->tile;
    g_autoptr(GError) error = NULL;
    Command *command = input_translate(&loop->input, event, view, &loop->compositor->rows,
                                       window_density(loop->plan.window), &error);
    if (event->type == SDL_KEYDOWN || event->type == SDL_MOUSEMOTION)
        loop->input_time = now();
    if (command)
        perform(loop, command, &error);
    if (error)
        notify(loop, true, error->message);
    if (event->type == SDL_KEYDOWN || event->type == SDL_TEXTINPUT ||
        event->type == SDL_WINDOWEVENT || event->type == SDL_MOUSEBUTTONDOWN ||
        event->type == SDL_MOUSEWHEEL || view->first_row != first_row || view->tile != tile)
        invalidate(loop);
}

static void count_picture(MainLoop *loop, double time) {
    if (loop->pictures++ == 0) {
        loop->outcome.first_frame_seconds = time - loop->plan.launch_time;
        loop->first_picture_time = loop->recent_time = time;
    } else {
        loop->recent_pictures++;
    }
    loop->last_picture_time = time;
    if (time - loop->recent_time >= (loop->view.fps > 0 ? fps_seconds : PANEL_SECONDS)) {
        loop->view.fps = loop->recent_pictures / (time - loop->recent_time);
        loop->recent_pictures = 0;
        loop->recent_time = time;
    }
}

static void paint(MainLoop *loop) {
    if (loop->compositor->panel_is_stale)
        loop->panel_time = now();
    compositor_draw(loop->compositor);
    window_swap(loop->plan.window);
    if (loop->has_new_picture)
        count_picture(loop, now());
    loop->needs_paint = loop->has_new_picture = false;
}

static void synchronise_window(MainLoop *loop) {
    View *view = &loop->view;
    if (loop->is_fullscreen != view->fullscreen)
        window_set_fullscreen(loop->plan.window, view->fullscreen);
    loop->is_fullscreen = view->fullscreen;
    const Size size = window_size(loop->plan.window);
    if (size.width != view->size.width || size.height != view->size.height)
        invalidate(loop);
    view->size = size;
}

static bool wants_frame(const MainLoop *loop) {
    return !loop->frame_in_flight &&
           (loop->needs_frame || !loop->view.report->at_rest || loop->capture.recorders);
}

// One tick of the window. The next frame is requested first, so the engine works during the paint.
static void tick(MainLoop *loop, double time) {
    View *view = &loop->view;
    synchronise_window(loop);
    if (loop->plan.window_state)
        store_window_state(loop, loop->plan.window_state);
    if (view_animate_camera(view, fmin(time - loop->last_tick, 2 * frame_seconds)))
        loop->needs_frame = loop->needs_paint = true;
    if (view->notice && time >= view->notice_ends) {
        g_clear_pointer(&view->notice, g_free);
        loop->needs_paint = true;
    }
    if (view->report->paused) {
        loop->recent_pictures = 0;
        loop->recent_time = time;
    }
    if (wants_frame(loop))
        send_frame(loop, false);
    if (loop->needs_paint)
        paint(loop);
    loop->last_tick = time;
    loop->next_tick = fmax(loop->next_tick, time - frame_seconds / 2) + frame_seconds;
}

// Returns when the loop next has something to do, unless an event or a message comes first.
static double next_wake_time(const MainLoop *loop) {
    const View *view = &loop->view;
    if (!window_is_visible(loop->plan.window))
        return INFINITY;
    if (loop->needs_paint || wants_frame(loop) || view_is_camera_moving(view))
        return loop->next_tick;
    return view->notice ? fmax(view->notice_ends, loop->next_tick) : INFINITY;
}

static void run_window(MainLoop *loop) {
    window_set_title(loop->plan.window, loop->view.report->scene->sim->title);
    window_show(loop->plan.window);
    synchronise_window(loop);
    if (!loop->plan.window_state || !loop->plan.window_state->is_taken)
        view_notify(&loop->view, false,
                    loop->plan.has_tour ? "Page Down goes on. Press H for help."
                                        : "Press H for help, and G for more sims and lessons.");
    send_frame(loop, true);
    while (!loop->finished) {
        const double wait = fmin(next_wake_time(loop) - now(), 1);
        SDL_Event event;
        for (int got = SDL_WaitEventTimeout(&event, (int)ceil(1000 * fmax(wait, 0))); got;
             got = SDL_PollEvent(&event))
            handle_event(loop, &event);
        for (Message *message; (message = runner_receive(loop->runner, false));
             message_free(message))
            handle_message(loop, message);
        if (now() >= next_wake_time(loop))
            tick(loop, now());
    }
    synchronise_view(loop);
    paint(loop);
}

static void capture_at_exit(MainLoop *loop, const char *name, const char *argument) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Command) command = command_verbatim(loop->plan.commands, name, argument);
    if (!run_capture_command(loop, command, &error))
        report_failure(loop, error);
}

MainLoopOutcome main_loop_run(MainLoop *loop, Runner *runner) {
    MainLoopOutcome *outcome = &loop->outcome;
    loop->runner = runner;
    (loop->plan.headless ? run_headless : run_window)(loop);
    outcome->display = loop->plan.headless ? "none" : loop->view.why_copied ? "copied" : "shared";
    if (loop->pictures > 1)
        outcome->fps = (loop->pictures - 1) / (loop->last_picture_time - loop->first_picture_time);
    if (loop->capture.recorders)
        record_frame(loop);
    if (loop->capture.recorders)
        capture_at_exit(loop, "record", "off");
    for (char **path = loop->plan.screenshots; path && *path; path++)
        capture_at_exit(loop, "screenshot", *path);
    for (char **path = loop->plan.plots; path && *path; path++)
        capture_at_exit(loop, "export", *path);
    return *outcome;
}
