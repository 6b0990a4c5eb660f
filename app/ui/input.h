// Turns keys and the mouse into commands.
#ifndef UI_INPUT_H
#define UI_INPUT_H

#include <SDL.h>

#include "ui/panel.h"

typedef struct {
    Point pointer;
    bool using_tool;     // The left button went down on the picture, and is still down.
    bool scrolling_rows; // Or on the panel's scrollbar.
    bool seeking;        // Or on its timeline.
} Input;

// "Ctrl+S". NULL for a key that no command could have.
char *input_key_name(SDL_Keysym key);

// The command that an event stands for, or NULL. Typing at the prompt and pointing at rows change
// the view directly. `density` is pixels to a unit of the event's coordinates.
Command *input_translate(Input *input, const SDL_Event *event, View *view, const PanelRows *rows,
                         double density, GError **error);

#endif
