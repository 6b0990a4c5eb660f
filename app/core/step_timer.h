// How long an engine's steps take, on the device and by the wall clock. All times are in seconds.
#ifndef CORE_STEP_TIMER_H
#define CORE_STEP_TIMER_H

#include "kernelscope/sim.h"

// The timer of a sketch's `check` launches. They are no part of what is timed, counted or traced.
enum { CHECK_TIMER = KS_TIMERS + 1 };

typedef struct {
    double kernel, transfer;
    double upload, download;        // Parts of `transfer`. The rest of it is clearing.
    double timers[1 + CHECK_TIMER]; // Parts of `kernel`, indexed by KsGrid.timer.
} DeviceTime;

typedef struct {
    DeviceTime device;
    double wall;   // Includes waiting for the device, but not what the host did between slices.
    double decode; // The time to decode the step's video frame, beforehand and on other threads.
    bool is_from_batch; // The step ran with others, and these times are their mean.
} StepTime;

// Adds `time` to `sum`, except for the per-launch `timers`.
void step_time_add(StepTime *sum, const StepTime *time);

// The parts into which the time for a video's frame is divided.
typedef enum { TIME_DECODE, TIME_UPLOAD, TIME_KERNEL, TIME_DOWNLOAD, TIME_PARTS } TimePart;

typedef struct {
    StepTime start;       // From the input being on the device to being ready for the first step.
    StepTime step;        // The step under way, or else the last one.
    DeviceTime last_step; // The last whole step.

    // Moving averages over recent steps. `mean_wall` is 0 until a step has been timed.
    double mean_wall;
    double mean_parts[TIME_PARTS]; // Only for a video.
    unsigned steps_averaged;
} StepTimer;

// Adds `timer->step`, which has just ended, to the moving averages.
void step_timer_add(StepTimer *timer, bool is_video);

// Resets the moving averages, after a change of device or kernels.
void step_timer_reset_averages(StepTimer *timer);

#endif
