// Which rung of a sim's ladder runs on a device.
#ifndef ENGINE_LADDER_H
#define ENGINE_LADDER_H

#include "engine/scene.h"

// Whether the device can run a rung.
bool rung_runs_on(const KsRung *rung, const DeviceInfo *device);

// The scene's rung, or the nearest below it that the device can run.
const KsRung *rung_on(const DeviceInfo *device, const Scene *scene);

// Builds the kernels of that rung, and those that every rung uses.
bool build_for(Device *device, const Scene *scene, GError **error);

#endif
