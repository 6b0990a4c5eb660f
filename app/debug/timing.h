// Where a frame's time goes, by the device's own clock, and the rate of each device and rung tried.
#ifndef DEBUG_TIMING_H
#define DEBUG_TIMING_H

#include "core/engine.h"

typedef struct {
    OperationKind kind;
    const char *name; // Of the kernel or the buffer. Sims outlast the run.
    double calls, seconds;
} JobTime;

typedef struct {
    // Since the figures were last published.
    JobTime tallies[MAX_SPENT - 1];
    size_t tally_count;
    double steps, pictures, host_seconds, since;

    double work; // Of a step, when the chart of rates began.
    // Sums over the latest steps. A rate counts only the time of the step's own kernels, as the
    // host's checking and waiting are the same for every rung, and would hide their differences.
    double recent_work, recent_kernel_seconds;
    Timings shown;
} Timing;

void timing_note_job(Timing *timing, const Job *job, bool is_first_slice, double seconds);

// A step that `is_hindered` by other tools says nothing of the kernel's rate.
void timing_note_step(Timing *timing, Engine *engine, bool is_hindered);

// Brings `shown` up to date, a few times a second so that it can be read, or at once if `at_rest`.
void timing_publish(Timing *timing, bool has_drawn, bool at_rest);

// After a change of device, rung or kernels.
void timing_restart(Timing *timing);

#endif
