// The settings that a run applies to all its devices, whichever sim it runs, and the heartbeat
// through which they report the user's kernels.
#ifndef DEVICE_SETUP_H
#define DEVICE_SETUP_H

#include "compile/source_set.h"

// A record in shared memory that tells another process which of the user's kernels is running, in
// case that kernel hangs or crashes this process.
typedef struct {
    _Atomic uint32_t beats;   // A counter that is odd while a kernel of the user's is in flight.
    _Atomic bool is_building; // The driver has not started that kernel, and may be compiling it.
    double time_limit; // The seconds that the watching process allows a launch. 0 for no limit.
    uint64_t step;     // The step under way, or 0 before the first.
    char kernel[64];   // The name of the latest such kernel. Empty until one has run.
    char place[256];   // Where that kernel is defined, as "file:line".
    bool is_in_batch;  // Later steps than `step` are in flight too.
    bool has_others;   // So are other kernels of the user's than `kernel`.
} Heartbeat;

// Follows a kernel's name in a message, if others were in flight with it.
#define OR_ANOTHER_KERNEL ", or another kernel of the step (--check tells which)"

typedef struct {
    SourceSet *source_set; // The user's kernel files, or NULL. Only the registry may change it.
    // From the KsProgram of each of a tour's further sketches to its own SourceSet. May be NULL.
    GHashTable *sketch_sources;
    GHashTable *recorded_sources; // From a recording's KsProgram to its Source. May be NULL.
    GStrv defines;                // The -D options, each "NAME=VALUE" or "NAME". May be NULL.
    bool fast_math;
    bool wants_compiler;  // The default device must be one that can compile edited kernels.
    bool is_plugin;       // The sim is a plug-in, so all of its kernels are the user's.
    bool has_guard_zones; // Every buffer lies between two guard zones of GUARD_ZONE_SIZE bytes.
    bool has_window;
    bool uses_openings; // A person is at the window, and is neither debugging nor giving a script.
    Heartbeat *heartbeat; // NULL if no process is watching this one.
} Setup;

#endif
