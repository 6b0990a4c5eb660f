// Finds writes beyond the ends of buffers. If the devices' Setup asks for it, every buffer lies
// between two guard zones, which hold a known poison value that such a write changes.
#ifndef DEBUG_GUARD_ZONES_H
#define DEBUG_GUARD_ZONES_H

#include "core/buffer_set.h"
#include "core/job.h"
#include "debug/diagnostic.h"

// Checks the guard zones of the buffers that a launch has just used. If one was overwritten, it
// sets the diagnostic and restores the poison. Returns false only if the device fails.
bool guard_zones_check(BufferSet *buffer_set, const Job *launch, Diagnostic *diagnostic,
                       GError **error);

// Returns the launch's name for a message, such as "kernel blur (blur.cl:12)". The caller frees it.
char *launch_name(BufferSet *buffer_set, const Job *launch);

// Returns a fault of that kind, with the launch's kernel and file filled in.
Fault launch_fault(BufferSet *buffer_set, const Job *launch, FaultKind kind);

#endif
