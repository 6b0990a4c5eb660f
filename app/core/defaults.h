// Automatic parameters: those whose default the sim works out from the device and the input, such
// as the number of bodies or the precision.
#ifndef CORE_DEFAULTS_H
#define CORE_DEFAULTS_H

#include "core/scene.h"

// Works out the scene's automatic parameters for a device. Refuses a choice that the device cannot
// do, whether the user made it or the data calls for it.
bool scene_resolve_defaults(Scene *scene, const DeviceInfo *device, GError **error);

// Leaves no parameter automatic. Of those that were, it pins the ones that have the value which
// they would get anyway, and takes the others for the user's own choice. It is for a stored scene
// that does not list its automatic parameters.
void scene_pin_defaults(Scene *scene);

#endif
