// Takes a recorded step again, a launch at a time, in buffers of its own.
//
// The launches run on the real device. But one that could print, or change a __device__ variable,
// would show in the run itself, so that one runs on simt.
#ifndef DEBUG_STEP_REPLAY_H
#define DEBUG_STEP_REPLAY_H

#include "debug/simt_replay.h"
#include "debug/step_record.h"

// Other modules may read the fields.
typedef struct {
    SimtModules *modules;
    BufferSet *buffer_set;
    Queue *queue;
    const Job *launch; // The one that is next, or NULL at the end of the step.
    unsigned index;    // How many launches come before it.
    // For each Memory that the host has cleared or filled: one more than `index` at that moment.
    GHashTable *fills;
} StepReplay;

// Stops before the first launch. Call step_replay_clear() whether or not this succeeds.
bool step_replay_begin(StepReplay *replay, const StepRecord *record, Device *device,
                       SimtModules *modules, GError **error);

// Runs the next launch, and stops before the one after it.
bool step_replay_advance(StepReplay *replay, GError **error);

// Goes on to the first launch from `index` on whose kernel has that name, or any name if that is
// NULL. Refuses if there is none.
bool step_replay_seek(StepReplay *replay, unsigned index, const char *kernel, GError **error);

void step_replay_clear(StepReplay *replay);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StepReplay, step_replay_clear)

#endif
