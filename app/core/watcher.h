// The callbacks through which the debugging tools follow an engine's work. Every call comes on the
// engine's thread.
#ifndef CORE_WATCHER_H
#define CORE_WATCHER_H

#include "core/job.h"
#include "core/workspace.h"

typedef struct Engine Engine;
typedef struct Watcher Watcher;

struct Watcher {
    // The other device of a comparison, or NULL. The engine picks a rung that it can run too.
    const DeviceInfo *partner;

    // While this returns true, each job runs alone, between a call of `before` and one of `after`.
    bool (*wants_jobs)(const Watcher *);
    // `is_aside` marks a job that is no part of a step: one for a picture, an output or a stroke.
    bool (*before)(Watcher *, Engine *, const Job *, bool is_aside, GError **);
    bool (*after)(Watcher *, Engine *, const Job *, bool is_aside, GError **);
    // Reports the device's time for one slice of a job.
    void (*timed)(Watcher *, const Job *, bool is_first_slice, double seconds);

    // Called before a step is queued, and before the preparation for one.
    bool (*begins)(Watcher *, Engine *, bool is_step, GError **);
    // Does one slice of the tools' own work for this step. Returns false if none is left.
    bool (*works)(Watcher *, Engine *);
    // Called when the step's jobs are done, before the step is counted.
    void (*ends)(Watcher *, Engine *);
};

#endif
