// Decides which device and which rung run a scene, where the user has not said or has asked for
// something that cannot work. Each fallback adds a line to `warnings`, as warning_add() does.
#ifndef CORE_DEVICE_PLACEMENT_H
#define CORE_DEVICE_PLACEMENT_H

#include "core/engine_context.h"

// Returns the scene's rung, or the nearest one below it that can handle the settings, that both
// this device and a comparison's reference device can run, and that has not failed on this device.
const KsRung *placement_rung(const EngineContext *context, const DeviceInfo *device,
                             const Scene *scene);

// Whether the rung has failed on the device, in its self-test or by needing too large a group.
bool placement_has_barred(const EngineContext *context, const DeviceInfo *device,
                          const KsRung *rung);

// Builds and self-tests the rung that placement_rung() gives, and steps down the ladder for as long
// as a rung fails its test.
bool placement_build(const EngineContext *context, Device *device, const Scene *scene,
                     char **warnings, GError **error);

// Whether the device is worth trying for a scene, when the user has named no device.
bool placement_is_candidate(const EngineContext *context, const DeviceInfo *device,
                            const Scene *scene);

// Computes the scene's automatic values, and returns the device to run it on. That is `wanted`,
// unless one of those values needs something that it lacks, such as doubles. Returns NULL and a
// refusal if the user's own choice needs that, or if no device has it.
const DeviceInfo *placement_device(const EngineContext *context, Scene *scene,
                                   const DeviceInfo *wanted, char **warnings, GError **error);

// Returns the device of a comparison's reference run, or NULL.
const DeviceInfo *placement_reference_device(const EngineContext *context);

#endif
