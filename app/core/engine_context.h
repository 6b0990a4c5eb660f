// What an engine is handed when it starts. All that it points to outlives the engine.
#ifndef CORE_ENGINE_CONTEXT_H
#define CORE_ENGINE_CONTEXT_H

#include "core/engine_hooks.h"
#include "core/scene.h"
#include "core/sim_list.h"
#include "device/registry.h"

typedef struct EngineContext EngineContext;

// Returns what the device gets wrong in the rung, for the caller to free, or NULL if nothing.
typedef char *RungTest(const EngineContext *context, const DeviceInfo *device, const Scene *scene,
                       const KsRung *rung);

struct EngineContext {
    DeviceRegistry *registry;
    const SimList *sims;
    RungTest *test_rung; // Or NULL, to trust every rung. See self_test.h.
    EngineHooks *hooks;  // Or NULL.
};

#endif
