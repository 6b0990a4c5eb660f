// Finds writes beyond the ends of buffers, on devices whose Setup has margins.
#ifndef DEBUG_GUARD_ZONES_H
#define DEBUG_GUARD_ZONES_H

#include "core/job_queue.h"
#include "debug/diagnostic.h"

// Looks at the margins of the buffers that a launch has just been given, and mends them.
bool guard_zones_check(BufferSet *buffer_set, const Job *launch, Diagnostic *diagnostic,
                       GError **error);

// "kernel blur (blur.cl:12)"
char *launch_name(BufferSet *buffer_set, const Job *launch);
Fault launch_fault(BufferSet *buffer_set, const Job *launch, FaultKind kind);

#endif
