// Finds writes beyond the ends of buffers, on devices whose Setup has margins.
#ifndef DEBUG_MARGINS_H
#define DEBUG_MARGINS_H

#include "core/queue.h"
#include "debug/finding.h"

// Looks at the margins of the buffers that a launch has just been given, and mends them.
bool margins_check(Workspace *workspace, const Job *launch, Finding *finding, GError **error);

// "kernel blur (blur.cl:12)"
char *launch_name(Workspace *workspace, const Job *launch);
Fault launch_fault(Workspace *workspace, const Job *launch, FaultKind kind);

#endif
