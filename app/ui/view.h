// How the window is set up and what it is showing besides the sim: plain data that commands change.
#ifndef UI_VIEW_H
#define UI_VIEW_H

#include "core/command.h"
#include "core/frame.h"
#include "ui/painter.h"

typedef enum { PROMPT_NONE, PROMPT_VALUE, PROMPT_COMMAND } PromptKind;

typedef enum { COVER_NONE, COVER_HELP, COVER_GALLERY } Cover; // Of the whole window.

typedef struct {
    const SimList *sims; // For the gallery.
    const CommandTable *commands;

    Size size; // Of the window.
    World world;
    Camera camera;
    Camera goal; // Where the camera is gliding to.
    bool has_pointer;
    Point pointer; // As in Viewport.
    bool panel_hidden, light, card, fullscreen;
    int text_steps;
    Cover cover;
    size_t tile;              // The one that is chosen in the gallery.
    double recording_seconds; // Recorded so far, or NaN.
    GHashTable *saved_views;  // Where the camera was, by the name of each sim that has been left.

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
void view_init(View *view, const SimList *sims, const CommandTable *commands, Report *report);
void view_clear(View *view);

// Takes the report, and moves the selection off a row that it hides.
void view_update(View *view, Report *report);

// Each sim has a camera of its own, which goes home when its world changes. Call it before
// view_update(). True if the camera has been moved.
bool view_enter(View *view, const KsSim *sim, World world);

// A cover or the prompt is in the way of the picture.
bool view_is_busy(const View *view);

const Theme *view_theme(const View *view);
double natural_em(Size size); // Before the user has had a say.
double view_em(const View *view);
int view_panel_width(const View *view);
Viewport view_viewport(const View *view);

// The caption lies at the foot of the window, and the drawers between that and the viewport.
#define CAPTION_SIZE 1.4 // In ems.
int view_caption_height(const View *view);
#define INSPECTION_EMS 6.1
#define TIMING_EMS 9.8
double view_bottom_panel_ems(const View *view);

// The report's problem, unless it has been dismissed.
const char *view_problem(const View *view);

void view_notify(View *view, bool is_warning, const char *text);

// Selects the next setting that applies, or with a negative direction the one before.
void view_select_along(View *view, int direction);

bool view_is_gliding(const View *view);

// Moves the camera on by so much time. False if it was already at its goal.
bool view_glide(View *view, double seconds);

#endif
