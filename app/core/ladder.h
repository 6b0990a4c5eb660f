// Which rung of a sim's ladder runs on a device.
#ifndef CORE_LADDER_H
#define CORE_LADDER_H

#include "core/scene.h"

// Whether the device can run a rung.
bool rung_runs_on(const KsRung *rung, const DeviceInfo *device);

// The same, with a refusal that says why not.
bool rung_check(const KsSim *sim, const KsRung *rung, const DeviceInfo *device, GError **error);

// Whether a rung is for the scene's settings.
bool rung_can_do(const KsRung *rung, const Scene *scene);

// Refuses a rung that the device cannot run, or that is not for the settings.
bool rung_check_for(const Scene *scene, const KsRung *rung, const DeviceInfo *device,
                    GError **error);

// The scene's rung, or the nearest below it that is for the settings and that the device can run,
// and `partner` too unless that is NULL. `barred` is a set of rungs to pass over, or NULL.
const KsRung *rung_on(const DeviceInfo *device, const DeviceInfo *partner, GHashTable *barred,
                      const Scene *scene);

// Builds the kernels of a rung, and those that every rung uses.
bool build_for(Device *device, const Scene *scene, const KsRung *rung, GError **error);

// How far floats may be from those of any other rung. See KsSim.
double rung_tolerance(const KsSim *sim, const KsRung *rung);

#endif
