// Finds the kernel that the two sides of a comparison disagree on, by taking the step again a
// launch at a time. That is done only after a mismatch, so steps that agree pay nothing for it.
#ifndef DEBUG_REPLAY_H
#define DEBUG_REPLAY_H

#include "base/fault.h"
#include "core/engine.h"

typedef struct {
    Device *other;         // The engine's own device is compared with this one.
    const KsRung *rung;    // The rung that both sides ran.
    const Snapshot *start; // The state before the step.
    double tolerance;
} Replay;

// Returns the name of the first kernel whose results differ, for the caller to free, and fills in
// `fault` for it. If none differs this time, it names the last kernel to write the buffer
// `differing`. Returns NULL if the step cannot be replayed.
char *replay_find_kernel(const Replay *replay, Engine *engine, const KsBuffer *differing,
                         Fault *fault);

#endif
