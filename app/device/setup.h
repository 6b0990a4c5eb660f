// What a run asks of all its devices, beyond what the sim does.
#ifndef DEVICE_SETUP_H
#define DEVICE_SETUP_H

#include "compile/source_set.h"

// Tells another process which of the user's kernels is running, for when this one dies of it.
typedef struct {
    _Atomic uint32_t beats;   // Odd while the device has such a kernel to finish.
    _Atomic bool is_building; // Its driver has not started it yet, and may be compiling it.
    uint64_t step;            // The one under way, or 0 before the first.
    char kernel[64];          // The latest. Empty until one has run.
    char place[256];
} Heartbeat;

typedef struct {
    SourceSet *source_set; // Or NULL. Only the registry may change it.
    GStrv defines;         // "NAME=VALUE" or "NAME". May be NULL.
    bool fast_math;
    bool wants_compiler;  // The default device is to be one that can take edits.
    bool is_plugin;       // Then all of the sim's kernels are the user's.
    bool has_guard_zones; // Every buffer lies between two of GUARD_ZONE_SIZE bytes.
    bool has_window;
    Heartbeat *heartbeat; // Or NULL.
} Setup;

#endif
