// Tells whether a run still has the kernels and the settings that it had at some earlier time.
#ifndef DEBUG_RUN_VERSION_H
#define DEBUG_RUN_VERSION_H

#include "core/engine.h"

// All zeros is a version that no run has.
typedef struct {
    Scene *scene;
    const KsRung *rung;
    SourceSet *source_set;
    const Device *device;
    uint64_t step;
} RunVersion;

typedef enum {
    CHANGED_STEP = 1,
    CHANGED_SETTINGS = 2, // Any that a step depends on.
    CHANGED_PROBLEM = 4,  // The sim, or settings that restart it.
    CHANGED_RUNG = 8,
    CHANGED_SOURCE = 16,
    CHANGED_DEVICE = 32
} RunChange;

// Returns the RunChange flags of what is different now.
unsigned run_version_changes(const RunVersion *version, const Engine *engine);

void run_version_update(RunVersion *version, const Engine *engine);
void run_version_clear(RunVersion *version);

#endif
