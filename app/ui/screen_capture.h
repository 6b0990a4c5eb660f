// The files that the window makes of what it shows: screenshots, recordings and plots. None takes
// the place of an earlier one.
#ifndef UI_SCREEN_CAPTURE_H
#define UI_SCREEN_CAPTURE_H

#include "media/recorder.h"
#include "ui/compositor.h"

typedef struct {
    Compositor *compositor;
    int wanted_rate;      // For recordings, or 0.
    GStrv more_paths;     // That the next recording goes to as well. Or NULL.
    GPtrArray *recorders; // Of Recorder, all at one rate. NULL if nothing is being recorded.
    unsigned recording_frames;
} Capture;

typedef struct {
    Capture *capture;
    char *notice; // A handler that succeeds puts here what to tell the user. The caller frees it.
} CaptureTarget;

// `screenshot`, `record` and `export`. Its target is a CaptureTarget.
extern const CommandGroup capture_commands;

// Frames a second, or 0 if nothing is being recorded.
int capture_recording_rate(const Capture *capture);

bool capture_recording_has_room(const Capture *capture); // As recorder_has_room().

// Adds what the screen shows. A failure ends the recording.
bool capture_record_frame(Capture *capture, GError **error);

#endif
