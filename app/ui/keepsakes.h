// The files that the window makes of what it shows: screenshots, recordings and plots. None takes
// the place of an earlier one.
#ifndef UI_KEEPSAKES_H
#define UI_KEEPSAKES_H

#include "media/recorder.h"
#include "ui/screen.h"

typedef struct {
    Screen *screen;
    int wanted_rate;  // For recordings, or 0.
    GStrv more_paths; // That the next recording goes to as well. Or NULL.
    GPtrArray *films; // Of Recorder, all at one rate. NULL if nothing is being recorded.
    unsigned film_frames;
} Keepsakes;

typedef struct {
    Keepsakes *keepsakes;
    char *notice; // A handler that succeeds puts here what to tell the user. The caller frees it.
} CaptureTarget;

// `screenshot`, `record` and `export`. Its target is a CaptureTarget.
extern const CommandGroup capture_commands;

// Frames a second, or 0 if nothing is being recorded.
int keepsakes_film_rate(const Keepsakes *keepsakes);

bool keepsakes_film_has_room(const Keepsakes *keepsakes); // As recorder_has_room().

// Adds what the screen shows. A failure ends the recording.
bool keepsakes_film(Keepsakes *keepsakes, GError **error);

#endif
