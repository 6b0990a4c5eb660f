// Capture writes what the window shows to files: screenshots, recordings and plots. An earlier file
// of the same name is renamed, and never overwritten.
#ifndef UI_SCREEN_CAPTURE_H
#define UI_SCREEN_CAPTURE_H

#include "ui/compositor.h"

typedef struct {
    Compositor *compositor;
    int wanted_rate;           // Frames a second for recordings, or 0 for the default.
    GStrv more_paths;          // Further files for the next recording to write. Borrowed, or NULL.
    GPtrArray *recorders;      // Of Recorder, all at one rate. NULL if nothing is being recorded.
    unsigned recording_frames; // How many frames the recording has so far.
} Capture;

typedef struct {
    Capture *capture;
    char *notice; // What a handler that succeeds wants to tell the user. The caller frees it.
} CaptureTarget;

// The commands `screenshot`, `record` and `export`, whose target is a CaptureTarget.
extern const CommandGroup capture_commands;

// Returns the recording's frames a second, or 0 if nothing is being recorded.
int capture_recording_rate(const Capture *capture);

// During a recording, whether capture_record_frame() would not have to wait for an encoder.
bool capture_can_take_frame(const Capture *capture);

// Adds what the window shows to the recording that is under way. A failure ends the recording.
bool capture_record_frame(Capture *capture, GError **error);

#endif
