// What the front's two files have in common.
#ifndef UI_FRONT_PARTS_H
#define UI_FRONT_PARTS_H

#include "ui/front.h"
#include "ui/input.h"
#include "ui/keepsakes.h"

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

Seat front_seat(const Front *front);

// All that is on screen may have changed.
void front_touch(Front *front);
void front_notify(Front *front, bool is_warning, const char *text);

void front_send_frame(Front *front, bool as_it_stands);
void front_take_message(Front *front, Message *message);

// Brings the view level with a runner that is standing still.
void front_level_view(Front *front);

// Takes the command.
bool front_perform(Front *front, Command *command, GError **error);

// From front_window.c.
void front_run_window(Front *front);

#endif
