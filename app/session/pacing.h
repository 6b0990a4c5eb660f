// Pacing decides when a sim in a window takes its next step. Each request for a picture adds to a
// budget of steps, or for a video, of seconds of that video. Budget that is not used by the next
// request is dropped, so the sim never rushes to catch up.
//
// A recording drops nothing. Each of its frames gets the budget that the same time would get in the
// window, and the next frame waits until all of that is used.
#ifndef SESSION_PACING_H
#define SESSION_PACING_H

#include "core/engine.h"

typedef struct {
    double budget; // In steps, or seconds of video. Below 0, the video frame must stay that long.
    double request_time;   // When the window last asked for a picture.
    int recording_rate;    // Frames a second, or 0 without a recording.
    double recording_time; // When the recording's last frame was taken.
} Pace;

// Resets the budget. Call it for a new engine, and after a change of `recording_rate`.
void pace_begin(Pace *pace, const Engine *engine);

// Adds the budget for one frame of the recording.
void pace_count_recording_frame(Pace *pace, const Engine *engine);

// Returns how long a window that keeps up would show the last step for.
double pace_step_seconds(const Engine *engine);

// Notes a request for a picture. During a recording, or unless it `adds_to_budget`, the request
// only shows that the window is still visible.
void pace_request(Pace *pace, const Engine *engine, bool adds_to_budget);

// Takes the step that has just ended off the budget.
void pace_count_step(Pace *pace, const Engine *engine);

// Caps the budget at about one request's worth at the present speed, except during a recording.
void pace_limit(Pace *pace, const Engine *engine);

// Whether the next step is due. It never is while the window is hidden and nothing is recorded.
bool pace_allows_step(const Pace *pace, const Engine *engine);

// In slow motion, returns how much of the wait for the next step has passed, and otherwise NaN.
double pace_step_fraction(const Pace *pace, const Engine *engine);

// Returns how many steps in a row are due, once the next one is. They end at a picture.
uint64_t pace_steps_allowed(const Pace *pace, const Engine *engine);

#endif
