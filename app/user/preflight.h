// A preflight tests edited kernels in a worker process, on a copy of the state, before the run
// takes them. So an edit that crashes or hangs does not end the run.
//
// The worker is kept ready with its device open, and what it builds is in the disk caches by the
// time that the run needs it.
#ifndef USER_PREFLIGHT_H
#define USER_PREFLIGHT_H

#include "core/snapshot.h"
#include "user/user_code.h"

typedef struct Preflight Preflight;

// Files are passed to the worker through `folder`. `time_limit` is the seconds allowed for one
// launch, or 0 for no limit. `user_code` must outlive the preflight.
Preflight *preflight_new(const UserCode *user_code, bool fast_math, const char *folder,
                         double time_limit);
void preflight_free(Preflight *preflight);

// Starts the worker for the device with that ID, unless a worker is running already.
void preflight_prepare(Preflight *preflight, const char *device);

// Asks the worker to test `source_set`, and returns without waiting. The state may lack buffers,
// which the sim's `start` then fills.
bool preflight_begin(Preflight *preflight, const char *device, const SourceSet *source_set,
                     const Snapshot *state, GError **error);

// Waits up to `seconds` for the test, and returns whether it has ended. If it has ended and the
// kernels failed, `error` says why.
bool preflight_has_ended(Preflight *preflight, double seconds, GError **error);

#endif
