// Goes through a sketch's `start`, `step` or `drag` lines, and round their loops, as host code
// would.
#ifndef USER_SKETCH_LOOPS_H
#define USER_SKETCH_LOOPS_H

#include "user/sketch_model.h"

// Queues the lines of the run's rung. Where a line needs the value of a buffer, the rest is queued
// later, once the launches before it are done. `stroke` is NULL except in a drag.
void sketch_queue_actions(KsRun *run, Trigger trigger, const KsStroke *stroke);

// Returns the threads of a step's launches. A loop that depends on a buffer counts once.
double sketch_count_items(KsRun *run);

#endif
