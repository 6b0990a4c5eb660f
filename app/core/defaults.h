// Automatic parameters: those whose default the sim works out from the device and the input, such
// as the number of bodies or the precision.
#ifndef CORE_DEFAULTS_H
#define CORE_DEFAULTS_H

#include "core/scene.h"

// Computes the scene's automatic parameters for a device. Refuses a choice that the device does not
// support, whether the user made it or the input calls for it.
bool scene_resolve_defaults(Scene *scene, const DeviceInfo *device, GError **error);

// For a stored scene that does not list its automatic parameters, and so has them all marked. Each
// one is pinned if it has the value that it would get anyway, and otherwise counts as the user's
// own choice. No parameter is automatic afterwards.
void scene_pin_defaults(Scene *scene);

#endif
