// Tries a rung against `cpu` on a small case, the first time that it meets a device and a driver.
// Drivers do miscompile, and a wrong force or product looks much like a right one.
#ifndef ENGINE_SELF_TEST_H
#define ENGINE_SELF_TEST_H

#include "device/catalog.h"
#include "engine/scene.h"

// Says where the rung's result was wrong, or returns NULL. The verdict is cached on disk. The
// user's own kernels are not tried, and neither are any on `cpu`.
char *self_test_rung(Catalog *catalog, const DeviceInfo *device, const Scene *scene,
                     const KsRung *rung);

#endif
