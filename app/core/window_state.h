// How the user has arranged the window, for a scene or another process to open it the same way.
#ifndef CORE_WINDOW_STATE_H
#define CORE_WINDOW_STATE_H

#include "core/frame.h"

typedef struct {
    bool is_taken;
    KsBox place; // On the desktop, when it is not full screen.
    bool fullscreen, light, panel_hidden;
    int text_steps;
    World world;
    Camera camera;
    int recording_rate; // Frames a second, while it is being recorded. Otherwise 0.
} WindowState;

#endif
