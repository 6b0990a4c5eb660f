#include "ui/front.h"

#include "base/system.h"
#include "ui/input.h"
#include "ui/screen.h"

// We keep our own pace: vertical sync may report success and do nothing.
static const double frame_seconds = 1.0 / 60;
static const double panel_seconds = 0.1;
static const double fps_seconds = 1;

struct Front {
    FrontPlan plan;
    Runner *runner;
    View view;
    Screen *screen; // NULL without a window.
    Input input;
    FrontOutcome outcome;
    bool finished;

    Frame *frame;
    bool frame_is_away;
    bool needs_frame; // Even if the sim is at rest.
    bool needs_paint;
    bool has_new_picture;
    bool is_fullscreen;
    double last_tick, next_tick, panel_time;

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

static void note_seat(const View *view, const Window *window, Seat *seat) {
    *seat = (Seat){true,
                   view->fullscreen && seat->is_taken ? seat->place : window_place(window),
                   view->fullscreen,
                   view->light,
                   view->panel_hidden,
                   view->text_steps,
                   view->world,
                   view->goal};
}

Front *front_new(Engine *engine, FrontPlan plan, GError **error) {
    g_autoptr(Front) front = g_new0(Front, 1);
    front->plan = plan;
    front->frame = frame_new();
    front->needs_frame = true;
    view_init(&front->view, engine_report(engine));
    front->view.fullscreen = plan.fullscreen;
    if (plan.seat && plan.seat->is_taken)
        take_seat(&front->view, plan.window, plan.seat);
    if (plan.window) {
        front->view.size = window_size(plan.window);
        front->screen = screen_new(&front->view, plan.may_share, error);
        if (!front->screen)
            return NULL;
    }
    return g_steal_pointer(&front);
}

void front_free(Front *front) {
    g_clear_pointer(&front->screen, screen_free);
    frame_free(front->frame);
    view_clear(&front->view);
    g_free(front);
}

static void touch(Front *front) {
    front->needs_frame = front->needs_paint = true;
    if (front->screen)
        front->screen->panel_is_stale = true;
}

static void notify(Front *front, bool is_warning, const char *text) {
    if (is_warning)
        complain("%s", text);
    if (!front->plan.headless)
        view_notify(&front->view, is_warning, text);
    touch(front);
}

static void log_news(Front *front, const char *text) {
    complain("%s", text);
    g_clear_pointer(&front->view.notice, g_free);
    touch(front);
}

static void send_frame(Front *front, bool as_it_stands) {
    front->frame->viewport = view_viewport(&front->view);
    front->frame->as_it_stands = as_it_stands;
    front->frame_is_away = true;
    front->needs_frame = false;
    runner_send(front->runner, (Message){MESSAGE_FRAME, .frame = front->frame});
}

static void take_frame(Front *front) {
    View *view = &front->view;
    Frame *frame = front->frame;
    Picture *picture = &front->screen->picture;
    front->frame_is_away = false;
    const bool crossed = !frame->has_picture || picture_take(picture, frame);
    view->why_copied = picture->bridge.why_copied;
    if (!crossed) {
        send_frame(front, true);
        return;
    }
    if (!worlds_equal(picture->world, view->world)) {
        view->world = picture->world;
        view->camera = view->goal = CAMERA_HOME;
        front->needs_frame = true;
    }
    view_update(view, report_ref(frame->report));
    if (frame->has_picture && frame->look_at.zoom > 0) {
        Viewport looking = view_viewport(view);
        looking.camera = frame->look_at;
        view->goal = viewport_confine(looking, view->world);
    }
    if (frame->viewport.height != view_viewport(view).height ||
        (frame->has_picture && frame->look_at.zoom > 0))
        touch(front);
    if (!view->has_picture || frame->follows_command || view->report->at_rest ||
        now() - front->panel_time >= panel_seconds)
        front->screen->panel_is_stale = front->needs_paint = true;
    view->has_picture |= frame->has_picture;
    front->has_new_picture |= frame->has_picture;
    front->needs_paint |= frame->has_picture;
}

// Anything but a command, which only the main loop is ready for.
static void take_news(Front *front, const Message *message) {
    if (message->kind == MESSAGE_FRAME)
        take_frame(front);
    else if (message->kind == MESSAGE_FINISHED)
        front->finished = true;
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

// Brings the view level with a runner that is standing still.
static void catch_up(Front *front) {
    if (!front->screen)
        return;
    wait_for_frame(front);
    do {
        front->view.camera = front->view.goal;
        send_frame(front, true);
        wait_for_frame(front);
    } while (front->needs_frame && front->frame->has_picture);
}

static bool screenshot(Front *front, const char *wanted, GError **error) {
    View *view = &front->view;
    g_autofree char *path =
        *wanted ? g_strdup(wanted) : unused_path(view->report->scene->sim->name, ".png");
    if (!view->notice_is_warning) // The last key's echo does not belong in the picture.
        g_clear_pointer(&view->notice, g_free);
    if (!screen_save(front->screen, path, error))
        return false;
    g_autofree char *text = g_strdup_printf("Saved %s", path);
    notify(front, false, text);
    return true;
}

static Command *pick(const Front *front, const Command *command) {
    const Lens lens = lens_of(view_viewport(&front->view), front->view.world);
    const Point at = {command->numbers[0] * lens.width, command->numbers[1] * lens.height};
    size_t number = 0;
    const char *param = sky_pick(&front->screen->picture.sky, &lens, at, &number);
    g_autofree char *assignment = param ? g_strdup_printf("%s=%zu", param, number) : NULL;
    return assignment ? command_new(COMMAND_SET, assignment, NULL) : NULL;
}

// Takes the command.
static bool perform(Front *front, Command *command, GError **error) {
    g_autoptr(GError) why = NULL;
    if (command->id >= FIRST_VIEW_COMMAND) {
        g_autoptr(Command) own = command;
        command = NULL;
        if (own->id == COMMAND_SCREENSHOT)
            screenshot(front, own->argument, &why);
        else if (own->id == COMMAND_PICK)
            command = pick(front, own);
        else
            command = view_perform(&front->view, own, &why);
    }
    if (command)
        runner_send(front->runner, (Message){MESSAGE_COMMAND, .command = command});
    front->needs_frame = front->needs_paint = true;
    if (!why)
        return true;
    g_propagate_error(error, g_steal_pointer(&why));
    return false;
}

static void take_message(Front *front, Message *message) {
    if (message->kind != MESSAGE_COMMAND) {
        take_news(front, message);
        return;
    }
    g_autoptr(GError) error = NULL;
    catch_up(front);
    if (!perform(front, g_steal_pointer(&message->command), &error)) {
        notify(front, true, error->message);
        front->outcome.status = STATUS_FAILED;
    }
    touch(front);
    runner_send(front->runner, (Message){MESSAGE_RESUME});
}

static void take_event(Front *front, const SDL_Event *event) {
    View *view = &front->view;
    const size_t first_row = view->first_row;
    g_autoptr(GError) error = NULL;
    Command *command = input_translate(&front->input, event, view, &front->screen->rows,
                                       window_density(front->plan.window), &error);
    if (command)
        perform(front, command, &error);
    if (error)
        notify(front, true, error->message);
    if (event->type == SDL_KEYDOWN || event->type == SDL_TEXTINPUT ||
        event->type == SDL_WINDOWEVENT || event->type == SDL_MOUSEBUTTONDOWN ||
        event->type == SDL_MOUSEWHEEL || view->first_row != first_row)
        touch(front);
}

static void count_picture(Front *front, double time) {
    if (front->pictures++ == 0) {
        front->outcome.first_frame_seconds = time - front->plan.launch_time;
        front->first_picture_time = front->recent_time = time;
    } else {
        front->recent_pictures++;
    }
    front->last_picture_time = time;
    if (time - front->recent_time >= (front->view.fps > 0 ? fps_seconds : panel_seconds)) {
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
        touch(front);
    view->size = size;
}

// One beat of the window. The next frame is asked for first, so the engine works while we paint.
static void tick(Front *front, double time) {
    View *view = &front->view;
    follow_window(front);
    if (front->plan.seat)
        note_seat(view, front->plan.window, front->plan.seat);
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
    if (!front->frame_is_away && (front->needs_frame || !view->report->at_rest))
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
    const bool wants_frame =
        !front->frame_is_away && (front->needs_frame || !view->report->at_rest);
    if (front->needs_paint || wants_frame || view_is_gliding(view))
        return front->next_tick;
    return view->notice ? fmax(view->notice_ends, front->next_tick) : INFINITY;
}

static void run_window(Front *front) {
    g_autofree char *title =
        g_strconcat("Kernelscope: ", front->view.report->scene->sim->title, NULL);
    window_show(front->plan.window, title);
    follow_window(front);
    if (!front->plan.seat || !front->plan.seat->is_taken)
        view_notify(&front->view, false, "The arrow keys change parameters. Press H for help.");
    send_frame(front, true);
    while (!front->finished) {
        const double wait = fmin(next_duty(front) - now(), 1);
        SDL_Event event;
        for (int got = SDL_WaitEventTimeout(&event, (int)ceil(1000 * fmax(wait, 0))); got;
             got = SDL_PollEvent(&event))
            take_event(front, &event);
        for (Message *message; (message = runner_receive(front->runner, false));
             message_free(message))
            take_message(front, message);
        if (now() >= next_duty(front))
            tick(front, now());
    }
    catch_up(front);
    paint(front);
}

FrontOutcome front_run(Front *front, Runner *runner) {
    FrontOutcome *outcome = &front->outcome;
    front->runner = runner;
    if (front->plan.headless) {
        while (!front->finished) {
            g_autoptr(Message) message = runner_receive(runner, true);
            take_message(front, message);
        }
        if (front->plan.screenshot)
            catch_up(front);
        outcome->display = "none";
    } else {
        run_window(front);
        outcome->display = front->view.why_copied ? "copied" : "shared";
        if (front->pictures > 1)
            outcome->fps =
                (front->pictures - 1) / (front->last_picture_time - front->first_picture_time);
    }
    g_autoptr(GError) error = NULL;
    if (front->plan.screenshot && !screenshot(front, front->plan.screenshot, &error))
        outcome->status = error_report(error);
    return *outcome;
}
