// Fills in the parts of a trace that describe the launch: its grid, its lines and its arrays.
#ifndef SIMT_TRACE_ARRAYS_H
#define SIMT_TRACE_ARRAYS_H

#include "simt/trace.h"

// A buffer's type, which the kernel's signature may not tell.
typedef struct {
    uint64_t address;
    KsType type;
    const StructLayout *layout; // Or NULL.
} TypedBuffer;

// Returns a new trace that has the grid, the lines and the shared arrays, and no ticks.
Trace *trace_of_grid(const Grid *grid);

// Returns the index of a region's TraceArray, which is added if it is new.
uint16_t trace_add_array(Trace *trace, const Grid *grid, const Region *region,
                         const TypedBuffer *buffers, size_t buffer_count);

// The same, for the lanes that a shuffle reads.
uint16_t trace_add_lanes(Trace *trace);

#endif
