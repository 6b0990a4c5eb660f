// The worker process in which edited kernels are tested: see preflight.h. The worker is this same
// program, started with --preflight. It serves one request after another until one fails.
#ifndef USER_PREFLIGHT_WORKER_H
#define USER_PREFLIGHT_WORKER_H

#include "base/fault.h"
#include "core/engine_context.h"

// A request is a GVariant in the file "request". It holds the device, the target, the sim's name,
// the source set, the defines, whether to use fast math, and whether to test a restart too.
#define REQUEST_FORMAT "(s^ays@" SOURCE_SET_FORMAT "^aaybb)"
#define REQUEST_TYPE "(says" SOURCE_SET_FORMAT "aaybb)"

// The worker's answer, which it sends through the socket that is its standard input.
typedef struct {
    Status status;
    char text[4000];
    bool has_fault;
    Fault fault;
} PreflightResult;

// The worker's main function, which ends the process instead of returning. `context` has no hooks
// yet, and none of its devices is open.
Status preflight_worker(EngineContext context, const char *folder, const char *device);

#endif
