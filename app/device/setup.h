// What a run asks of all its devices, beyond what the sim does.
#ifndef DEVICE_SETUP_H
#define DEVICE_SETUP_H

#include "compile/edition.h"

// Tells another process which of the user's kernels is running, for when this one dies of it.
typedef struct {
    _Atomic uint32_t beats;   // Odd while the device has such a kernel to finish.
    _Atomic bool is_building; // Its driver has not started it yet, and may be compiling it.
    uint64_t step;            // The one under way, or 0 before the first.
    char kernel[64];          // The latest. Empty until one has run.
    char place[256];
} Pulse;

typedef struct {
    Edition *edition; // Or NULL. Only the catalog may change it.
    GStrv defines;    // "NAME=VALUE" or "NAME". May be NULL.
    bool fast_math;
    bool wants_compiler; // The default device is to be one that can take edits.
    bool is_plugin;      // Then all of the sim's kernels are the user's.
    bool has_margins;    // Every buffer lies between two of MARGIN_SIZE bytes.
    bool has_window;
    Pulse *pulse; // Or NULL.
} Setup;

#endif
