// A recording's kernels, with their source as it is now, ready to be launched again.
#ifndef USER_RECORDED_KERNELS_H
#define USER_RECORDED_KERNELS_H

#include "core/run.h"
#include "user/recording.h"

typedef struct {
    const Recording *recording;
    KsProgram *programs; // One for each of the recording's.
    GPtrArray *sources;  // Likewise. NULL for one without source.
    KsKernel *kernels;   // One for each launch.
} RecordedKernels;

// `source_set` has the files of the recording's sources. Refuses if one is missing. Call
// recorded_kernels_clear() whether or not this succeeds.
bool recorded_kernels_load(RecordedKernels *kernels, const Recording *recording,
                           const SourceSet *source_set, GError **error);
void recorded_kernels_clear(RecordedKernels *kernels);

// Returns what a launch uses that a replay cannot, or NULL.
const char *recorded_launch_obstacle(const RecordedLaunch *launch);

// Queues the launch with that index, which has no obstacle. `buffers` are the recording's.
void recorded_kernels_launch(KsRun *run, const RecordedKernels *kernels, size_t index,
                             const KsBuffer *const *buffers);

// Return texts such as "add<<<4, 256>>>" and "a, b, n=1024", for the caller to free.
char *recorded_kernels_describe(const RecordedKernels *kernels, size_t index);
char *recorded_launch_arguments(const RecordedLaunch *launch);

// Returns an argument's type if it is one number, and otherwise KS_STRUCT.
KsType recorded_argument_type(const RecordedArgument *argument);

#endif
