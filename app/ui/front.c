// Frames, messages and commands between the main thread and the runner.

#include "base/system.h"
#include "ui/front_parts.h"

static const double deserted_seconds = 10;

static void take_seat(View *view, Window *window, const Seat *seat) {
    window_set_place(window, seat->place);
    view->fullscreen = seat->fullscreen;
    view->light = seat->light;
    view->panel_hidden = seat->panel_hidden;
    view->text_steps = seat->text_steps;
    view->world = seat->world;
    view->camera = view->goal = seat->camera;
}

Seat front_seat(const Front *front) {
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
    message.seat = front_seat(front);
    runner_send(front->runner, message);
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

void front_touch(Front *front) {
    front->needs_frame = front->needs_paint = true;
    if (front->screen)
        front->screen->panel_is_stale = true;
}

void front_notify(Front *front, bool is_warning, const char *text) {
    if (is_warning)
        complain("%s", text);
    if (!front->plan.headless && text)
        view_notify(&front->view, is_warning, text);
    front_touch(front);
}

static void log_news(Front *front, const char *text) {
    complain("%s", text);
    g_clear_pointer(&front->view.notice, g_free);
    front_touch(front);
}

static void report_failure(Front *front, const GError *error) {
    front_notify(front, true, error->message);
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
        send(front, (Message){MESSAGE_COMMAND, .command = command_new(COMMAND_QUIT, NULL, NULL)});
    if (front->plan.headless)
        view_glide(&front->view, seconds);
    front->next_film_time = fmax(front->next_film_time, now() - seconds) + seconds;
    front->needs_paint = true;
}

void front_send_frame(Front *front, bool as_it_stands) {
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
        front_send_frame(front, true);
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
        front_touch(front);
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

// What a visitor has opened and walked away from goes too.
static void clear_the_air(Front *front) {
    View *view = &front->view;
    g_clear_pointer(&view->notice, g_free);
    if (!front->plan.headless && now() - front->input_time > deserted_seconds) {
        view->cover = COVER_NONE;
        view->prompt = PROMPT_NONE;
    }
    front_touch(front);
}

// Anything but a command, which only the main loop is ready for.
static void take_news(Front *front, const Message *message) {
    if (message->kind == MESSAGE_FRAME)
        take_frame(front);
    else if (message->kind == MESSAGE_FINISHED)
        front->finished = true;
    else if (message->kind == MESSAGE_NEW_STOP)
        clear_the_air(front);
    else if (message->kind == MESSAGE_LOG)
        log_news(front, message->text);
    else
        front_notify(front, message->kind == MESSAGE_WARNING, message->text);
}

static void wait_for_frame(Front *front) {
    while (front->frame_is_away) {
        g_autoptr(Message) message = runner_receive(front->runner, true);
        take_news(front, message);
    }
}

void front_level_view(Front *front) {
    if (!front->screen)
        return;
    wait_for_frame(front);
    do {
        front->view.camera = front->view.goal;
        front_send_frame(front, true);
        wait_for_frame(front);
    } while (front->needs_frame && front->frame->has_picture);
}

static bool make_keepsake(Front *front, const Command *command, GError **error) {
    g_autofree char *news = keepsake_make(&front->keepsakes, command, error);
    if (news)
        front_notify(front, false, news);
    return news != NULL;
}

static Command *pick(const Front *front, const Command *command) {
    const Lens lens = lens_of(view_viewport(&front->view), front->view.world);
    const Point at = {command->numbers[0] * lens.width, command->numbers[1] * lens.height};
    size_t number = 0;
    const char *param = sky_pick(&front->screen->picture.sky, &lens, at, &number);
    g_autofree char *assignment = param ? g_strdup_printf("%s=%zu", param, number) : NULL;
    return assignment ? command_new(COMMAND_SET, assignment, NULL) : NULL;
}

bool front_perform(Front *front, Command *command, GError **error) {
    g_autoptr(GError) why = NULL;
    if (command->id >= FIRST_VIEW_COMMAND) {
        g_autoptr(Command) own = command;
        command = NULL;
        if (command_table[own->id].writes)
            make_keepsake(front, own, &why);
        else if (own->id == COMMAND_PICK)
            command = front->screen ? pick(front, own) : NULL;
        else if (front->screen || own->id >= COMMAND_ZOOM) // The others need to know the panel.
            command = view_perform(&front->view, own, &why);
    }
    if (command && command_leaves_scene(command))
        front->view.cover = COVER_NONE;
    if (command)
        send(front, (Message){MESSAGE_COMMAND, .command = command});
    front->needs_frame = front->needs_paint = true;
    if (!why)
        return true;
    g_propagate_error(error, g_steal_pointer(&why));
    return false;
}

void front_take_message(Front *front, Message *message) {
    if (message->kind != MESSAGE_COMMAND) {
        take_news(front, message);
        return;
    }
    g_autoptr(GError) error = NULL;
    front_level_view(front);
    if (!front_perform(front, g_steal_pointer(&message->command), &error))
        report_failure(front, error);
    front_touch(front);
    send(front, (Message){MESSAGE_RESUME});
}

static void run_headless(Front *front) {
    while (!front->finished) {
        if (!front->frame_is_away && front->keepsakes.films)
            front_send_frame(front, false);
        g_autoptr(Message) message = runner_receive(front->runner, true);
        front_take_message(front, message);
    }
    if (front->screen)
        wait_for_frame(front);
    if (front->plan.screenshots || front->plan.plots || front->keepsakes.films)
        front_level_view(front);
}

static void make_at_end(Front *front, CommandId id, const char *argument) {
    g_autoptr(GError) error = NULL;
    if (argument && !make_keepsake(front, &(Command){id, (char *)argument}, &error))
        report_failure(front, error);
}

FrontOutcome front_run(Front *front, Runner *runner) {
    FrontOutcome *outcome = &front->outcome;
    front->runner = runner;
    (front->plan.headless ? run_headless : front_run_window)(front);
    outcome->display = front->plan.headless ? "none" : front->view.why_copied ? "copied" : "shared";
    if (front->pictures > 1)
        outcome->fps =
            (front->pictures - 1) / (front->last_picture_time - front->first_picture_time);
    if (front->keepsakes.films)
        film(front);
    make_at_end(front, COMMAND_RECORD, front->keepsakes.films ? "off" : NULL);
    for (char **path = front->plan.screenshots; path && *path; path++)
        make_at_end(front, COMMAND_SCREENSHOT, *path);
    for (char **path = front->plan.plots; path && *path; path++)
        make_at_end(front, COMMAND_EXPORT, *path);
    return *outcome;
}
