// The services that an engine is given when it starts. All that they point to must outlive it.
#ifndef CORE_ENGINE_CONTEXT_H
#define CORE_ENGINE_CONTEXT_H

#include "core/engine_hooks.h"
#include "core/scene.h"
#include "core/sim_list.h"
#include "device/registry.h"

typedef struct EngineContext EngineContext;

// Tests a rung on a device. Returns a description of what it computes wrongly, for the caller to
// free, or NULL if no error was found.
typedef char *RungTest(const EngineContext *context, const DeviceInfo *device, const Scene *scene,
                       const KsRung *rung);

struct EngineContext {
    DeviceRegistry *registry;
    const SimList *sims;
    RungTest *test_rung; // Or NULL, to trust every rung. See self_test.h.
    EngineHooks *hooks;  // Or NULL, if no debugging tools are attached.
};

#endif
