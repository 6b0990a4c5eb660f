// The worker process in which edited kernels are tried: see preflight.h. It is this program,
// started with
// --trial, and takes one request after another until one fails.
#ifndef USER_PREFLIGHT_WORKER_H
#define USER_PREFLIGHT_WORKER_H

#include "core/engine_context.h"

// A request is a GVariant in the file "case". It holds the device, the target, the sim's name, the
// source set, the defines, whether to use fast math, and whether to try a restart too.
#define CASE_FORMAT "(s^ays@" SOURCE_SET_FORMAT "^aaybb)"
#define CASE_TYPE "(says" SOURCE_SET_FORMAT "aaybb)"

// The worker's answer, which it sends through the socket that is its standard input.
typedef struct {
    Status status;
    char text[4000];
} PreflightResult;

// The worker's main function. `context` has no hooks yet, and none of its devices is open.
Status preflight_worker(EngineContext context, const char *folder, const char *device);

#endif
