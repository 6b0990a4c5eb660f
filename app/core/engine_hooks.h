// The callbacks through which the debugging tools follow an engine's work. Every call comes on the
// engine's thread.
#ifndef CORE_ENGINE_HOOKS_H
#define CORE_ENGINE_HOOKS_H

#include "core/buffer_set.h"
#include "core/job.h"

typedef struct Engine Engine;
typedef struct EngineHooks EngineHooks;

struct EngineHooks {
    // The other device of a comparison, or NULL. The engine picks a rung that it can run too.
    const DeviceInfo *partner;

    // While this returns true, each job runs alone, between a call of `before` and one of `after`.
    bool (*wants_jobs)(const EngineHooks *);
    // `is_aside` marks a job that is no part of a step: one for a picture, an output or a stroke.
    bool (*before)(EngineHooks *, Engine *, const Job *, bool is_aside, GError **);
    bool (*after)(EngineHooks *, Engine *, const Job *, bool is_aside, GError **);
    // Reports the device's time for one slice of a job.
    void (*timed)(EngineHooks *, const Job *, bool is_first_slice, double seconds);

    // Called before a step is queued, and before the preparation for one.
    bool (*begins)(EngineHooks *, Engine *, bool is_step, GError **);
    // Does one slice of the tools' own work for this step. Returns false if none is left.
    bool (*works)(EngineHooks *, Engine *);
    // Called when the step's jobs are done, before the step is counted.
    void (*ends)(EngineHooks *, Engine *);
};

#endif
