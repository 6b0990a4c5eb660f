// How the tools of app/debug/ follow an engine's work. All calls come on the engine's thread.
#ifndef ENGINE_WATCHER_H
#define ENGINE_WATCHER_H

#include "engine/queue.h"

typedef struct Engine Engine;

struct Watcher {
    const DeviceInfo *partner; // Or NULL. See rung_on().

    // While this is true, each job is done alone, between `before` and `after`.
    bool (*wants_jobs)(const Watcher *);
    // `is_aside` marks work for pictures, outputs and the sim's tool.
    bool (*before)(Watcher *, Workspace *, const Job *, bool is_aside, GError **);
    bool (*after)(Watcher *, Workspace *, const Job *, bool is_aside, GError **);
    void (*timed)(Watcher *, const Job *, bool is_first_slice, double seconds);

    // A step, or the preparation for one, is about to be queued.
    bool (*begins)(Watcher *, Engine *, bool is_step, GError **);
    // Does a slice of the watcher's own share of the step, and says if there was any.
    bool (*works)(Watcher *, Engine *);
    // The step's queue is done, and the step has not been counted.
    void (*ends)(Watcher *, Engine *);
};

#endif
