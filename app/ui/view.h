// The view is the state of the user interface: the camera, the layout, the selection, and which
// overlays are open. It is plain data, which commands change and the compositor draws.
#ifndef UI_VIEW_H
#define UI_VIEW_H

#include "core/command.h"
#include "core/frame.h"
#include "ui/painter.h"

typedef enum { PROMPT_NONE, PROMPT_VALUE, PROMPT_COMMAND } PromptKind;

// An overlay that fills the whole window.
typedef enum { MODAL_NONE, MODAL_HELP, MODAL_GALLERY } Modal;

typedef struct {
    const SimList *sims; // For the gallery.
    const CommandTable *commands;

    Size size; // Of the window.
    World world;
    Camera camera;
    Camera camera_goal; // Where the camera is moving to. See view_animate_camera().
    bool has_pointer;
    Point pointer; // As in Viewport.
    bool panel_hidden, fullscreen;
    bool light;       // The light theme is in use.
    bool shows_about; // The card that explains the sim is open.
    int text_steps;   // Each step makes the text a tenth larger.
    Modal modal;
    size_t tile;              // The tile that is selected in the gallery.
    double recording_seconds; // The length of the recording so far, or NaN if there is none.
    GHashTable *saved_views;  // The camera and selection of each suspended sim, by its name.

    size_t selected;       // The selected setting: the inspector's if that is open, or the sim's.
    size_t other_selected; // The sim's selection while the inspector is open, and vice versa.
    size_t first_row;      // The first row of settings that the panel shows.

    int source_scroll; // The rows by which the user has scrolled the source that is on show.
    PromptKind prompt;
    GString *typed; // The text at the prompt.

    char *notice; // Or NULL.
    bool notice_is_warning;
    double notice_ends;      // When the notice disappears, as now() gives it.
    char *dismissed_problem; // The report's problem, if the user has closed it. Otherwise NULL.

    Report *report; // The latest report. Never NULL.
    double fps;
    bool has_picture;
    const char *why_copied; // As in GlInterop. NULL if the picture is shared.
} View;

// Takes over a reference to `report`. `sims` and `commands` must outlive the view.
void view_init(View *view, const SimList *sims, const CommandTable *commands, Report *report);
void view_clear(View *view);

// Takes over a reference to the latest report, and moves the selection if its row is now hidden.
void view_update(View *view, Report *report);

// Call it with each frame's sim and world, before view_update(). Each sim has a camera of its own,
// which this saves and restores, and resets when the world changes. Returns true if the sim or the
// world has changed.
bool view_switch_sim(View *view, const KsSim *sim, World world);

// Whether the help, the gallery or the prompt is open, and so takes the input.
bool view_is_modal(const View *view);

// Whether the trace view is open. It takes the place of the picture and all the panels.
static inline bool view_is_tracing(const View *view) {
    return view->report->trace.trace != NULL;
}

// Whether the source panel is on show, in place of the side panel.
static inline bool view_shows_source(const View *view) {
    return view->report->source.is_open && !view_is_tracing(view);
}

const Theme *view_theme(const View *view);

// Returns the size of ordinary text in pixels for a window of that size, before any `text_steps`.
double default_em(Size size);

// Returns the size of ordinary text in pixels, which is the unit of the whole layout.
double view_em(const View *view);

// Returns the width of the side panel or the source panel in pixels, or 0 if neither is on show.
int view_panel_width(const View *view);

// Returns the top left part of the window that the panels and the caption leave for the picture.
Viewport view_viewport(const View *view);

// From the bottom of the window up to the viewport lie the caption, the problem and the bottom
// panels. These are sizes in ems.
#define PROBLEM_HEADING_SIZE 1.15
#define INSPECTION_EMS 6.1
#define TIMING_EMS 9.8

// A tour's caption is for a hall, and a puzzle's for the one at the keyboard.
static inline double view_caption_size(const View *view) {
    return view->report->grade.count > 0 ? 1.1 : 1.4;
}

// These return a height in pixels, or 0 if there is no such text.
int view_caption_height(const View *view);
int view_problem_height(const View *view);

// Returns the total height of the bottom panels that are open, in ems.
double view_bottom_panel_ems(const View *view);

// Returns the report's problem, or NULL if there is none or the user has dismissed it.
const char *view_problem(const View *view);

// Shows a copy of `text` as the notice, for long enough to read it.
void view_notify(View *view, bool is_warning, const char *text);

// Selects the next setting that applies, or with a negative `direction` the previous one.
void view_select_next(View *view, int direction);

bool view_is_camera_moving(const View *view);

// Eases the camera towards its goal for that many seconds. Returns false if it was there already.
bool view_animate_camera(View *view, double seconds);

#endif
