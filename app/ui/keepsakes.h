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

// Refuses a command whose file could not be made, and passes any other.
bool keepsake_check(const Command *command, GError **error);

// For `screenshot`, `record` and `export`. Returns what to tell the user, or NULL after an error.
char *keepsake_make(Keepsakes *keepsakes, const Command *command, GError **error);

// Frames a second, or 0 if nothing is being recorded.
int keepsakes_film_rate(const Keepsakes *keepsakes);

bool keepsakes_film_has_room(const Keepsakes *keepsakes); // As recorder_has_room().

// Adds what the screen shows. A failure ends the recording.
bool keepsakes_film(Keepsakes *keepsakes, GError **error);

#endif
