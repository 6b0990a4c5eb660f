// Tries edited kernels in another process, on a copy of the state, before the run takes them.
//
// That process is kept ready with its device open, and what it builds is in the disk caches by the
// time that the run wants it.
#ifndef USER_TRIAL_H
#define USER_TRIAL_H

#include "core/snapshot.h"
#include "user/guest.h"

typedef struct Trial Trial;

// Files are passed through `folder`. The guest outlasts it.
Trial *trial_new(const Guest *guest, bool fast_math, const char *folder, double time_limit);
void trial_free(Trial *trial);

// Has the process ready for a device.
void trial_prepare(Trial *trial, const char *device);

// The state may lack buffers, which the sim's `start` then fills.
bool trial_begin(Trial *trial, const char *device, const Edition *edition, const Snapshot *state,
                 GError **error);

// Waits up to `seconds` for the verdict, and says whether it has come. The error is why they
// failed.
bool trial_has_ended(Trial *trial, double seconds, GError **error);

#endif
