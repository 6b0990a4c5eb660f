// Translates SDL's keyboard, mouse and window events into commands.
#ifndef UI_INPUT_H
#define UI_INPUT_H

#include <SDL.h>

#include "ui/panel.h"
#include "ui/trace_view.h"

// What has to be remembered of the mouse between events.
typedef struct {
    Point pointer;               // In pixels.
    bool using_tool;             // The left button went down on the picture, and is still down.
    bool scrolling_rows;         // The left button is dragging the panel's scrollbar.
    bool seeking;                // The left button is dragging on the video's timeline.
    const TraceView *trace_view; // Borrowed.
} Input;

// Returns a key's name as a KeyBinding spells it, such as "Ctrl+S", for the caller to free. NULL
// for a key that no command could have.
char *input_key_name(SDL_Keysym key);

// Returns the command that an event stands for, for the caller to free, or NULL. It sets `error` if
// text that was typed at the prompt is no valid command. Typing, and selecting or scrolling rows,
// change the view directly. `density` is as window_density() returns it.
Command *input_translate(Input *input, const SDL_Event *event, View *view, const PanelRows *rows,
                         double density, GError **error);

#endif
