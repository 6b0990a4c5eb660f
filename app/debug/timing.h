// Collects the figures of the timing panel: where a frame's time goes, by the device's own clock,
// and the rate of each device and rung that has run.
#ifndef DEBUG_TIMING_H
#define DEBUG_TIMING_H

#include "core/engine.h"

// The total for one kernel, or for one kind of transfer of one buffer.
typedef struct {
    OperationKind kind;
    // The kernel's or the buffer's name. It is not copied, as sims outlast the run.
    const char *name;
    double calls, seconds;
} JobTime;

typedef struct {
    // Totals since the figures were last published.
    JobTime tallies[MAX_SPENT - 1];
    size_t tally_count;
    double steps, pictures, host_seconds, since;

    double work; // The work of one step when the chart of rates began. See engine_work().
    // Sums over the latest steps. A rate counts only the time of the step's own kernels, as the
    // host's checking and waiting are the same for every rung, and would hide their differences.
    double recent_work, recent_kernel_seconds;
    Timings shown; // The published figures.
} Timing;

// Adds the time of one slice of a job. Only a job's first slice counts as a call.
void timing_record_job(Timing *timing, const Job *job, bool is_first_slice, double seconds);

// Adds the step that has just ended. If other tools have slowed it, it does not count towards the
// rate or the host's time.
void timing_record_step(Timing *timing, Engine *engine, bool is_slowed_by_tools);

// Call this for each frame. It updates `shown` a few times a second, so that the figures can be
// read, or at once if `at_rest`.
void timing_publish(Timing *timing, bool has_drawn, bool at_rest);

// Discards the totals that have not been published, as after a change of device, rung or kernels.
void timing_restart(Timing *timing);

#endif
