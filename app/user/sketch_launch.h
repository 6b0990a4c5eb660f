// Works out a sketch's shapes, grids and arguments for a run, and queues one launch. A mistake that
// only shows with the run's parameters is refused through the run.
#ifndef USER_SKETCH_LAUNCH_H
#define USER_SKETCH_LAUNCH_H

#include "user/sketch_model.h"

static inline const Sketch *sketch_of(const KsRun *run) {
    return (const Sketch *)run->scene->sim;
}

static inline Scope sketch_scope(const KsRun *run) {
    return (Scope){sketch_of(run), run->scene, run->step};
}

KsShape sketch_shape(KsRun *run, const SketchBuffer *buffer);

// Within a loop a launch may have no threads, and then its grid is all zeros.
KsGrid sketch_grid(KsRun *run, const Action *action, Scope scope);

void sketch_check_axes(KsRun *run, const Action *action);

// `stroke` is NULL except in a drag.
void sketch_launch(KsRun *run, const Action *action, Scope scope, const KsStroke *stroke);

#endif
