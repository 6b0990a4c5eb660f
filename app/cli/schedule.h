// A schedule lists the commands that a run gives by itself: those of --at, and those that other
// options imply. It is an array of Scheduled, in the order of their steps.
#ifndef CLI_SCHEDULE_H
#define CLI_SCHEDULE_H

#include "cli/options.h"
#include "session/run_plan.h"

// Returns the schedule for these options, for the caller to free, or NULL after a refusal. `saved`
// is the checkpoint that the run resumes, or NULL.
GArray *schedule_read(const Options *options, const Snapshot *saved, GError **error);

// How the run starts.
typedef struct {
    const Scene *scene;
    const Snapshot *saved;   // The checkpoint that it resumes, or NULL.
    bool has_growing_output; // An --output gets a row after each step.
} ScheduleStart;

// Checks each command against the scene that it will apply to, as far as that is known in advance.
bool schedule_check(const GArray *schedule, const Options *options, ScheduleStart start,
                    GError **error);

// Whether any command of the schedule or of the tour needs a picture. `tour` may be NULL.
bool schedule_needs_picture(const GArray *schedule, const Tour *tour);

// Whether any command of the schedule or of the tour could lead to a rewind. `tour` may be NULL.
bool schedule_may_rewind(const GArray *schedule, const Tour *tour);

#endif
