// Which rung of a sim's ladder can run on a device. A ladder is the sim's implementations of its
// step, from the plainest to the most optimised, and a rung is one of them.
#ifndef CORE_KERNEL_LADDER_H
#define CORE_KERNEL_LADDER_H

#include "core/scene.h"

// Whether the device can run a rung.
bool rung_runs_on(const KsRung *rung, const DeviceInfo *device);

// As rung_runs_on(), but with a refusal that says why the device cannot run the rung.
bool rung_check(const KsSim *sim, const KsRung *rung, const DeviceInfo *device, GError **error);

// Whether the rung can handle the scene's settings.
bool rung_can_do(const KsRung *rung, const Scene *scene);

// Refuses a rung that the device cannot run, or that cannot handle the scene's settings.
bool rung_check_for(const Scene *scene, const KsRung *rung, const DeviceInfo *device,
                    GError **error);

// Returns the scene's rung, or if it names none, the best one for the device. If that cannot handle
// the settings, or `device` or `reference_device` cannot run it, or it is in the set `barred`, the
// result is the nearest usable rung below it. `reference_device` and `barred` may be NULL.
const KsRung *rung_choose(const DeviceInfo *device, const DeviceInfo *reference_device,
                          GHashTable *barred, const Scene *scene);

// Builds the kernels of a rung, and those that every rung uses. Refuses as rung_check_for() does,
// and also a parameter that asks for larger groups than the device allows.
bool rung_build(Device *device, const Scene *scene, const KsRung *rung, GError **error);

// Returns how far the rung's floats may differ from any other rung's: see KsSim. `rung` may be
// NULL, for the sim's own tolerance.
double rung_tolerance(const KsSim *sim, const KsRung *rung);

#endif
