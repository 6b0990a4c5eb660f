// The commands that change the view: the selected setting, the camera, and what the window shows.
#ifndef UI_VIEW_COMMANDS_H
#define UI_VIEW_COMMANDS_H

#include "render/hdr_points.h"
#include "ui/view.h"

typedef struct {
    View *view;
    const HdrPoints *hdr_points; // For `pick`. NULL if nothing is drawn.
    // Some of these commands produce a command for the engine's thread, as `change` produces
    // `adjust`. The handler puts that here, and the caller takes ownership of it.
    Command *for_engine;
} ViewTarget;

// The target of all three groups is a ViewTarget. `panel_commands` needs the panel to be drawn.
extern const CommandGroup panel_commands, camera_commands, window_commands;

// Closes the prompt, and returns the command that was typed, for the caller to free. Returns NULL
// with an error if the text is invalid, and without one if it is empty.
Command *view_submit(View *view, GError **error);

#endif
