// How the window is set up and what it is showing besides the sim: plain data that commands change.
#ifndef UI_VIEW_H
#define UI_VIEW_H

#include "engine/command.h"
#include "engine/frame.h"
#include "ui/pen.h"

typedef enum { PROMPT_NONE, PROMPT_VALUE, PROMPT_COMMAND } PromptKind;

typedef struct {
    Size size; // Of the window.
    World world;
    Camera camera;
    Camera goal; // Where the camera is gliding to.
    bool has_pointer;
    Point pointer; // As in Viewport.
    bool panel_hidden, light, help, fullscreen;
    int text_steps;

    size_t selected;  // A setting.
    size_t set_aside; // The sim's while the inspector is open, and the other way round.
    size_t first_row; // Of those that the panel has room for.

    PromptKind prompt;
    GString *typed;

    char *notice;
    bool notice_is_warning;
    double notice_ends;
    char *dismissed; // A report's problem that the user has seen enough of, or NULL.

    Report *report; // The latest. Never NULL.
    double fps;
    bool has_picture;
    const char *why_copied; // NULL if the picture is shared.
} View;

// Takes the report.
void view_init(View *view, Report *report);
void view_clear(View *view);

// Takes the report, and moves the selection off a row that it hides.
void view_update(View *view, Report *report);

const Theme *view_theme(const View *view);
double view_em(const View *view);
int view_panel_width(const View *view);
Viewport view_viewport(const View *view);

// The drawers take the rest of the window below the viewport. These are their heights.
#define INSPECTION_EMS 6.1
#define TIMING_EMS 9.8
double view_drawer_ems(const View *view);

// The report's problem, unless it has been dismissed.
const char *view_problem(const View *view);

void view_notify(View *view, bool is_warning, const char *text);

// Carries out a view command other than `screenshot` and `pick`. Some come down to a command for
// the engine, which is returned.
Command *view_perform(View *view, const Command *command, GError **error);

// Closes the prompt, and returns the command that was typed. NULL with no error if there was none.
Command *view_submit(View *view, GError **error);

bool view_is_gliding(const View *view);

// Moves the camera on by so much time. False if it was already at its goal.
bool view_glide(View *view, double seconds);

#endif
