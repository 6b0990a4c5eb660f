#include "ui/front.h"

#include "base/system.h"
#include "core/drawing.h"
#include "ui/input.h"
#include "ui/keepsakes.h"
#include "ui/view_commands.h"

// We keep our own pace: vertical sync may report success and do nothing.
static const double frame_seconds = 1.0 / 60;
static const double fps_seconds = 1;
static const double deserted_seconds = 10;

#define PANEL_SECONDS (1.0 / PANELS_A_SECOND)

struct Front {
    FrontPlan plan;
    Runner *runner;
    View view;
    Screen *screen; // NULL without a window.
    Keepsakes keepsakes;
    Input input;
    FrontOutcome outcome;
    bool finished;

    Frame *frame;
    bool frame_is_away;
    bool needs_frame; // Even if the sim is at rest.
    bool needs_paint;
    bool has_new_picture;
    bool is_fullscreen;
    bool owes_film_frame;
    double last_tick, next_tick, panel_time, next_film_time, input_time;

    unsigned pictures, recent_pictures;
    double first_picture_time, last_picture_time, recent_time;
};

static void take_seat(View *view, Window *window, const Seat *seat) {
    window_set_place(window, seat->place);
    view->fullscreen = seat->fullscreen;
    view->light = seat->light;
    view->panel_hidden = seat->panel_hidden;
    view->text_steps = seat->text_steps;
    view->world = seat->world;
    view->camera = view->goal = seat->camera;
}

static Seat seat_of(const Front *front) {
    const View *view = &front->view;
    return (Seat){true,
                  {0},
                  view->fullscreen,
                  view->light,
                  view->panel_hidden,
                  view->text_steps,
                  view->world,
                  view->goal,
                  keepsakes_film_rate(&front->keepsakes)};
}

static void send(const Front *front, Message message) {
    message.seat = seat_of(front);
    runner_send(front->runner, message);
}

Front *front_new(Engine *engine, FrontPlan plan, GError **error) {
    g_autoptr(Front) front = g_new0(Front, 1);
    front->plan = plan;
    front->frame = frame_new();
    front->needs_frame = true;
    view_init(&front->view, engine_context(engine)->sims, plan.commands, engine_report(engine));
    front->view.fullscreen = plan.fullscreen;
    if (plan.seat && plan.seat->is_taken)
        take_seat(&front->view, plan.window, plan.seat);
    if (plan.window) {
        front->view.size = window_size(plan.window);
        front->screen = screen_new(&front->view, plan.may_share, error);
        if (!front->screen)
            return NULL;
        front->keepsakes = (Keepsakes){front->screen, plan.film_rate,
                                       plan.recordings ? plan.recordings + 1 : NULL};
    }
    return g_steal_pointer(&front);
}

void front_free(Front *front) {
    g_clear_pointer(&front->screen, screen_free);
    frame_free(front->frame);
    view_clear(&front->view);
    g_free(front);
}

// Call it when anything on screen may have changed.
static void invalidate(Front *front) {
    front->needs_frame = front->needs_paint = true;
    if (front->screen)
        front->screen->panel_is_stale = true;
}

static void notify(Front *front, bool is_warning, const char *text) {
    if (is_warning)
        complain("%s", text);
    if (!front->plan.headless && text)
        view_notify(&front->view, is_warning, text);
    invalidate(front);
}

static void log_news(Front *front, const char *text) {
    complain("%s", text);
    g_clear_pointer(&front->view.notice, g_free);
    invalidate(front);
}

static void report_failure(Front *front, const GError *error) {
    notify(front, true, error->message);
    front->outcome.status = STATUS_FAILED;
}

// In a window a recording takes its frames no faster than it will show them.
static bool wants_film_frame(const Front *front) {
    return front->keepsakes.films &&
           (front->plan.headless ||
            (now() >= front->next_film_time && keepsakes_film_has_room(&front->keepsakes)));
}

static void film(Front *front) {
    const double seconds = 1.0 / keepsakes_film_rate(&front->keepsakes);
    g_autoptr(GError) error = NULL;
    if (!keepsakes_film(&front->keepsakes, &error))
        report_failure(front, error);
    if (error && front->plan.headless)
        send(front, (Message){MESSAGE_COMMAND,
                              .command = command_new(front->plan.commands, "quit", NULL, NULL)});
    if (front->plan.headless)
        view_glide(&front->view, seconds);
    front->next_film_time = fmax(front->next_film_time, now() - seconds) + seconds;
    front->needs_paint = true;
}

static void send_frame(Front *front, bool as_it_stands) {
    front->frame->films = !as_it_stands && wants_film_frame(front);
    front->frame->viewport = view_viewport(&front->view);
    front->frame->as_it_stands = as_it_stands;
    front->frame_is_away = true;
    front->needs_frame = false;
    send(front, (Message){MESSAGE_FRAME, .frame = front->frame});
}

static void take_frame(Front *front) {
    View *view = &front->view;
    Frame *frame = front->frame;
    Picture *picture = &front->screen->picture;
    front->frame_is_away = false;
    const bool crossed = !frame->has_picture || picture_take(picture, frame);
    view->why_copied = picture->bridge.why_copied;
    front->owes_film_frame |= frame->is_filmed;
    if (!crossed) {
        send_frame(front, true);
        return;
    }
    const KsSim *sim = frame->report->scene->sim;
    if (sim != view->report->scene->sim && !front->plan.headless)
        window_set_title(front->plan.window, sim->title);
    front->needs_frame |= view_enter(view, sim, picture->world);
    view_update(view, report_ref(frame->report));
    if (frame->has_picture && frame->look_at.zoom > 0) {
        Viewport looking = view_viewport(view);
        looking.camera = frame->look_at;
        view->goal = viewport_confine(looking, view->world);
    }
    if (frame->viewport.height != view_viewport(view).height ||
        (frame->has_picture && frame->look_at.zoom > 0))
        invalidate(front);
    if (!view->has_picture || frame->follows_command || view->report->at_rest ||
        now() - front->panel_time >= PANEL_SECONDS)
        front->screen->panel_is_stale = front->needs_paint = true;
    view->has_picture |= frame->has_picture;
    front->has_new_picture |= frame->has_picture;
    front->needs_paint |= frame->has_picture;
    if (front->owes_film_frame && front->keepsakes.films)
        film(front);
    front->owes_film_frame = false;
}

// At a new stop of a tour, the last notice goes. So does an overlay that was opened and then left
// alone.
static void clear_overlays(Front *front) {
    View *view = &front->view;
    g_clear_pointer(&view->notice, g_free);
    if (!front->plan.headless && now() - front->input_time > deserted_seconds) {
        view->cover = COVER_NONE;
        view->prompt = PROMPT_NONE;
    }
    invalidate(front);
}

// Handles any message but a command, which must not run while a frame is awaited.
static void take_news(Front *front, const Message *message) {
    if (message->kind == MESSAGE_FRAME)
        take_frame(front);
    else if (message->kind == MESSAGE_FINISHED)
        front->finished = true;
    else if (message->kind == MESSAGE_NEW_STOP)
        clear_overlays(front);
    else if (message->kind == MESSAGE_LOG)
        log_news(front, message->text);
    else
        notify(front, message->kind == MESSAGE_WARNING, message->text);
}

static void wait_for_frame(Front *front) {
    while (front->frame_is_away) {
        g_autoptr(Message) message = runner_receive(front->runner, true);
        take_news(front, message);
    }
}

// Brings the view up to date with a runner that is standing still, without any glide.
static void synchronise_view(Front *front) {
    if (!front->screen)
        return;
    wait_for_frame(front);
    do {
        front->view.camera = front->view.goal;
        send_frame(front, true);
        wait_for_frame(front);
    } while (front->needs_frame && front->frame->has_picture);
}

static bool capture(Front *front, const Command *command, GError **error) {
    CaptureTarget target = {&front->keepsakes};
    const bool is_done = command->info->handler(command, &target, error);
    if (target.notice)
        notify(front, false, target.notice);
    g_free(target.notice);
    return is_done;
}

// Carries out a command of the window's, and sends any other to the engine's thread. It takes
// ownership of the command.
static bool perform(Front *front, Command *command, GError **error) {
    g_autoptr(Command) own = command;
    const CommandGroup *group = command->group;
    ViewTarget target = {&front->view, front->screen ? &front->screen->picture.sky : NULL};
    bool is_done = true;
    if (group == &capture_commands)
        is_done = capture(front, command, error);
    else if (group != &panel_commands && group != &camera_commands && group != &window_commands)
        target.for_engine = g_steal_pointer(&own);
    else if (front->screen || group != &panel_commands)
        is_done = command->info->handler(command, &target, error);
    if (target.for_engine && target.for_engine->info->leaves_scene)
        front->view.cover = COVER_NONE;
    if (target.for_engine)
        send(front, (Message){MESSAGE_COMMAND, .command = target.for_engine});
    front->needs_frame = front->needs_paint = true;
    return is_done;
}

static void handle_message(Front *front, Message *message) {
    if (message->kind != MESSAGE_COMMAND) {
        take_news(front, message);
        return;
    }
    g_autoptr(GError) error = NULL;
    synchronise_view(front);
    if (!perform(front, g_steal_pointer(&message->command), &error))
        report_failure(front, error);
    invalidate(front);
    send(front, (Message){MESSAGE_RESUME});
}

static void run_headless(Front *front) {
    while (!front->finished) {
        if (!front->frame_is_away && front->keepsakes.films)
            send_frame(front, false);
        g_autoptr(Message) message = runner_receive(front->runner, true);
        handle_message(front, message);
    }
    if (front->screen)
        wait_for_frame(front);
    if (front->plan.screenshots || front->plan.plots || front->keepsakes.films)
        synchronise_view(front);
}

static void note_seat(const Front *front, Seat *seat) {
    const KsBox place =
        front->view.fullscreen && seat->is_taken ? seat->place : window_place(front->plan.window);
    *seat = seat_of(front);
    seat->place = place;
}

static void take_event(Front *front, const SDL_Event *event) {
    View *view = &front->view;
    const size_t first_row = view->first_row;
    const size_t tile = view->tile;
    g_autoptr(GError) error = NULL;
    Command *command = input_translate(&front->input, event, view, &front->screen->rows,
                                       window_density(front->plan.window), &error);
    if (event->type == SDL_KEYDOWN || event->type == SDL_MOUSEMOTION)
        front->input_time = now();
    if (command)
        perform(front, command, &error);
    if (error)
        notify(front, true, error->message);
    if (event->type == SDL_KEYDOWN || event->type == SDL_TEXTINPUT ||
        event->type == SDL_WINDOWEVENT || event->type == SDL_MOUSEBUTTONDOWN ||
        event->type == SDL_MOUSEWHEEL || view->first_row != first_row || view->tile != tile)
        invalidate(front);
}

static void count_picture(Front *front, double time) {
    if (front->pictures++ == 0) {
        front->outcome.first_frame_seconds = time - front->plan.launch_time;
        front->first_picture_time = front->recent_time = time;
    } else {
        front->recent_pictures++;
    }
    front->last_picture_time = time;
    if (time - front->recent_time >= (front->view.fps > 0 ? fps_seconds : PANEL_SECONDS)) {
        front->view.fps = front->recent_pictures / (time - front->recent_time);
        front->recent_pictures = 0;
        front->recent_time = time;
    }
}

static void paint(Front *front) {
    if (front->screen->panel_is_stale)
        front->panel_time = now();
    screen_draw(front->screen);
    window_swap(front->plan.window);
    if (front->has_new_picture)
        count_picture(front, now());
    front->needs_paint = front->has_new_picture = false;
}

static void follow_window(Front *front) {
    View *view = &front->view;
    if (front->is_fullscreen != view->fullscreen)
        window_set_fullscreen(front->plan.window, view->fullscreen);
    front->is_fullscreen = view->fullscreen;
    const Size size = window_size(front->plan.window);
    if (size.width != view->size.width || size.height != view->size.height)
        invalidate(front);
    view->size = size;
}

static bool wants_frame(const Front *front) {
    return !front->frame_is_away &&
           (front->needs_frame || !front->view.report->at_rest || front->keepsakes.films);
}

// One beat of the window. The next frame is asked for first, so the engine works while we paint.
static void tick(Front *front, double time) {
    View *view = &front->view;
    follow_window(front);
    if (front->plan.seat)
        note_seat(front, front->plan.seat);
    if (view_glide(view, fmin(time - front->last_tick, 2 * frame_seconds)))
        front->needs_frame = front->needs_paint = true;
    if (view->notice && time >= view->notice_ends) {
        g_clear_pointer(&view->notice, g_free);
        front->needs_paint = true;
    }
    if (view->report->paused) {
        front->recent_pictures = 0;
        front->recent_time = time;
    }
    if (wants_frame(front))
        send_frame(front, false);
    if (front->needs_paint)
        paint(front);
    front->last_tick = time;
    front->next_tick = fmax(front->next_tick, time - frame_seconds / 2) + frame_seconds;
}

// When the loop next has something to do, unless an event or a message comes first.
static double next_duty(const Front *front) {
    const View *view = &front->view;
    if (!window_is_visible(front->plan.window))
        return INFINITY;
    if (front->needs_paint || wants_frame(front) || view_is_gliding(view))
        return front->next_tick;
    return view->notice ? fmax(view->notice_ends, front->next_tick) : INFINITY;
}

static void run_window(Front *front) {
    window_set_title(front->plan.window, front->view.report->scene->sim->title);
    window_show(front->plan.window);
    follow_window(front);
    if (!front->plan.seat || !front->plan.seat->is_taken)
        view_notify(
            &front->view, false,
            front->plan.has_tour
                ? "Page Down goes on. Press H for help."
                : "The arrow keys change parameters. Press G for more sims, and H for help.");
    send_frame(front, true);
    while (!front->finished) {
        const double wait = fmin(next_duty(front) - now(), 1);
        SDL_Event event;
        for (int got = SDL_WaitEventTimeout(&event, (int)ceil(1000 * fmax(wait, 0))); got;
             got = SDL_PollEvent(&event))
            take_event(front, &event);
        for (Message *message; (message = runner_receive(front->runner, false));
             message_free(message))
            handle_message(front, message);
        if (now() >= next_duty(front))
            tick(front, now());
    }
    synchronise_view(front);
    paint(front);
}

static void make_at_end(Front *front, const char *name, const char *argument) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Command) command = command_verbatim(front->plan.commands, name, argument);
    if (!capture(front, command, &error))
        report_failure(front, error);
}

FrontOutcome front_run(Front *front, Runner *runner) {
    FrontOutcome *outcome = &front->outcome;
    front->runner = runner;
    (front->plan.headless ? run_headless : run_window)(front);
    outcome->display = front->plan.headless ? "none" : front->view.why_copied ? "copied" : "shared";
    if (front->pictures > 1)
        outcome->fps =
            (front->pictures - 1) / (front->last_picture_time - front->first_picture_time);
    if (front->keepsakes.films)
        film(front);
    if (front->keepsakes.films)
        make_at_end(front, "record", "off");
    for (char **path = front->plan.screenshots; path && *path; path++)
        make_at_end(front, "screenshot", *path);
    for (char **path = front->plan.plots; path && *path; path++)
        make_at_end(front, "export", *path);
    return *outcome;
}
