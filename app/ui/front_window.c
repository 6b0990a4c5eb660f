// The window's loop: events, and sixty beats a second.
#include "base/system.h"
#include "ui/front_parts.h"

// We keep our own pace: vertical sync may report success and do nothing.
static const double frame_seconds = 1.0 / 60;
static const double fps_seconds = 1;

static void note_seat(const Front *front, Seat *seat) {
    const KsBox place =
        front->view.fullscreen && seat->is_taken ? seat->place : window_place(front->plan.window);
    *seat = front_seat(front);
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
        front_perform(front, command, &error);
    if (error)
        front_notify(front, true, error->message);
    if (event->type == SDL_KEYDOWN || event->type == SDL_TEXTINPUT ||
        event->type == SDL_WINDOWEVENT || event->type == SDL_MOUSEBUTTONDOWN ||
        event->type == SDL_MOUSEWHEEL || view->first_row != first_row || view->tile != tile)
        front_touch(front);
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
        front_touch(front);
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
        front_send_frame(front, false);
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

void front_run_window(Front *front) {
    window_set_title(front->plan.window, front->view.report->scene->sim->title);
    window_show(front->plan.window);
    follow_window(front);
    if (!front->plan.seat || !front->plan.seat->is_taken)
        view_notify(
            &front->view, false,
            front->plan.has_tour
                ? "Page Down goes on. Press H for help."
                : "The arrow keys change parameters. Press G for more sims, and H for help.");
    front_send_frame(front, true);
    while (!front->finished) {
        const double wait = fmin(next_duty(front) - now(), 1);
        SDL_Event event;
        for (int got = SDL_WaitEventTimeout(&event, (int)ceil(1000 * fmax(wait, 0))); got;
             got = SDL_PollEvent(&event))
            take_event(front, &event);
        for (Message *message; (message = runner_receive(front->runner, false));
             message_free(message))
            front_take_message(front, message);
        if (now() >= next_duty(front))
            tick(front, now());
    }
    front_level_view(front);
    paint(front);
}
