// The callbacks through which the debugging tools follow an engine's work. Every call comes on the
// engine's thread.
#ifndef CORE_ENGINE_HOOKS_H
#define CORE_ENGINE_HOOKS_H

#include "core/buffer_set.h"
#include "core/job.h"

typedef struct Engine Engine;
typedef struct EngineHooks EngineHooks;

struct EngineHooks {
    // The device of a comparison's reference run, or NULL. The engine picks a rung that this device
    // can run too.
    const DeviceInfo *reference_device;

    // Whether steps may run in batches now. The other hooks are not called for such steps.
    bool (*allows_batches)(EngineHooks *, const Engine *);
    // While this returns true, each job runs alone, between calls of `before_job` and `after_job`.
    bool (*wants_single_jobs)(const EngineHooks *);
    // `is_side_job` marks a job that is not part of a step: one for a picture, an output or a drag.
    // Returning false, with the error set, abandons the rest of the queue.
    bool (*before_job)(EngineHooks *, Engine *, const Job *, bool is_side_job, GError **);
    // Whether the job that `before_job` has just seen must be left out. `after_job` is still
    // called.
    bool (*skips_job)(const EngineHooks *);
    bool (*after_job)(EngineHooks *, Engine *, const Job *, bool is_side_job, GError **);
    // Reports the device's time for one slice of a job.
    void (*slice_timed)(EngineHooks *, const Job *, bool is_first_slice, double seconds);

    // Called before a step is queued, and before the preparation for one.
    bool (*before_step)(EngineHooks *, Engine *, bool is_step, GError **);
    // Called when a step has been queued, or the start of the sim, before any of its jobs has run.
    void (*queued)(EngineHooks *, Engine *);
    // Does one slice of the tools' own work for this step. Returns false if none was left.
    bool (*run_extra_slice)(EngineHooks *, Engine *);
    // Called when the step's jobs are done, before the step is counted.
    void (*after_step)(EngineHooks *, Engine *);
};

// Hooks that change nothing, for a tool that needs only a few of its own.
extern const EngineHooks default_engine_hooks;

#endif
