// When a watched sim takes its next step. Each time the window asks for a picture, the sim earns
// some steps, or if it plays a video, some of the video's time. What did not fit before the next
// request is forgiven, so there is never a rush.
//
// A recording forgives nothing. Each of its frames earns what the same time would in the window,
// and the next waits until all that is done.
#ifndef SESSION_PACING_H
#define SESSION_PACING_H

#include "core/engine.h"

typedef struct {
    double earned; // Steps, or seconds of video. Below 0, how long the frame shown has yet to stay.
    double request_time;
    int recording_rate;    // Frames a second, or 0 without a recording.
    double recording_time; // When its last frame was taken.
} Pace;

// For another sim, or after a change of `recording_rate`.
void pace_begin(Pace *pace, const Engine *engine);
void pace_count_recording_frame(Pace *pace, const Engine *engine);

// How long the window shows the last step for, if it keeps up.
double pace_step_seconds(const Engine *engine);

// A request that is not `paid` only shows that the window is there.
void pace_request(Pace *pace, const Engine *engine, bool paid);
void pace_count_step(Pace *pace, const Engine *engine);

// After a change of speed.
void pace_limit(Pace *pace, const Engine *engine);

bool pace_allows_step(const Pace *pace, const Engine *engine);

#endif
