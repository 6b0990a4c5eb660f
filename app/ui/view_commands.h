// The commands that change the view: the selected setting, the camera, and what the window shows.
#ifndef UI_VIEW_COMMANDS_H
#define UI_VIEW_COMMANDS_H

#include "render/hdr_points.h"
#include "ui/view.h"

typedef struct {
    View *view;
    const HdrPoints *hdr_points; // For `pick`. NULL if nothing is drawn.
    // Some of these commands come down to one for the engine's thread, as an arrow key does. The
    // handler puts that here, and the caller takes ownership of it.
    Command *for_engine;
} ViewTarget;

// The target of each is a ViewTarget. The first group needs a panel that has been drawn.
extern const CommandGroup panel_commands, camera_commands, window_commands;

// Closes the prompt, and returns the command that was typed. NULL without an error if it was empty.
Command *view_submit(View *view, GError **error);

#endif
