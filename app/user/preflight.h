// Tries edited kernels in another process, on a copy of the state, before the run takes them.
//
// That process is kept ready with its device open, and what it builds is in the disk caches by the
// time that the run wants it.
#ifndef USER_PREFLIGHT_H
#define USER_PREFLIGHT_H

#include "core/snapshot.h"
#include "user/user_code.h"

typedef struct Preflight Preflight;

// Files are passed through `folder`. The guest outlasts it.
Preflight *preflight_new(const UserCode *user_code, bool fast_math, const char *folder,
                         double time_limit);
void preflight_free(Preflight *preflight);

// Has the process ready for a device.
void preflight_prepare(Preflight *preflight, const char *device);

// The state may lack buffers, which the sim's `start` then fills.
bool preflight_begin(Preflight *preflight, const char *device, const SourceSet *source_set,
                     const Snapshot *state, GError **error);

// Waits up to `seconds` for the verdict, and says whether it has come. The error is why they
// failed.
bool preflight_has_ended(Preflight *preflight, double seconds, GError **error);

#endif
