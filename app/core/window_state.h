// How the user has arranged the window, so that a saved scene, or the process that replaces a
// crashed one, can open it the same way.
#ifndef CORE_WINDOW_STATE_H
#define CORE_WINDOW_STATE_H

#include "core/frame.h"

typedef struct {
    bool is_taken; // The fields below have been filled in from a window.
    KsBox place;   // The window's position and size on the desktop, when it is not full screen.
    bool fullscreen, light, panel_hidden;
    int text_steps; // The text size, in steps up or down from the default.
    World world;
    Camera camera;
    int recording_rate; // Frames per second while the window is being recorded. Otherwise 0.
} WindowState;

#endif
