// Tests a rung against the `cpu` backend on a small case, the first time that it runs on a device
// and a driver. Drivers do miscompile, and a wrong force or product looks much like a right one.
#ifndef CORE_SELF_TEST_H
#define CORE_SELF_TEST_H

#include "core/engine_context.h"

// Returns a description of the first wrong value, for the caller to free, or NULL if none was
// found. The result is cached on disk. The user's own kernels are not tested, and neither is any
// rung on `cpu`, or on a simulator, where the small case would take minutes.
RungTest self_test_rung;

#endif
