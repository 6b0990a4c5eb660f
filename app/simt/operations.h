// The arithmetic of the simulated GPU. An operation computes one result for each of a warp's lanes,
// from up to four sources. Operations are named after PTX's instructions, and give the same bits as
// NVIDIA's hardware, except that the approximate ones are as exact as the C library.
#ifndef SIMT_OPERATIONS_H
#define SIMT_OPERATIONS_H

#include "simt/lanes.h"
#include "simt/ptx.h"

enum { MAX_SOURCES = 4 };

// Each pointer leads to a register: an array of 32 values of 32 or 64 bits. The result may be one
// of the sources. All lanes are computed, so no value may make an operation trap.
typedef void LaneFunction(void *result, const void *a, const void *b, const void *c, const void *d);

typedef struct {
    const char *name; // Such as "add.f32". With .b32 or .b64, it serves signed and unsigned alike.
    LaneFunction *function;
    PtxType result;
    PtxType sources[MAX_SOURCES]; // One that is not used has size 0.
} LaneOperation;

// Returns the operation with that name, or NULL.
const LaneOperation *operation_find(const char *name);

// Returns the operations in turn, and NULL for an index past the last.
const LaneOperation *operation_at(size_t index);

#endif
