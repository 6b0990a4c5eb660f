// The commands that a run is to give by itself: those of --at, and those that other options stand
// for. A schedule is an array of Scheduled, in the order of their steps.
#ifndef CLI_SCHEDULE_H
#define CLI_SCHEDULE_H

#include "cli/options.h"
#include "session/plan.h"

// `saved` is the checkpoint that the run resumes, or NULL.
GArray *schedule_read(const Options *options, const Snapshot *saved, GError **error);

typedef struct {
    const Scene *scene;
    const Snapshot *saved;   // Or NULL.
    bool has_growing_output; // An --output gets a row after each step.
} ScheduleStart;

// Checks each command against the scene that it will meet, as far as that can be foreseen.
bool schedule_check(const GArray *schedule, const Options *options, ScheduleStart start,
                    GError **error);

// Whether any command of the schedule, or of the tour unless that is NULL, needs a picture.
bool schedule_needs_picture(const GArray *schedule, const Tour *tour);

// Whether any of them could go back to an earlier state.
bool schedule_may_rewind(const GArray *schedule, const Tour *tour);

#endif
