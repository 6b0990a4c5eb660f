// The read-modify-write operations of atomicAdd() and its relatives.
#ifndef SIMT_ATOMIC_H
#define SIMT_ATOMIC_H

#include "simt/program.h"

// One lane's atomic.
typedef struct {
    const Instruction *instruction;
    Space space;
    uint64_t value;
    uint64_t replacement; // For compare-and-swap.
} Atomic;

// Applies it to aligned memory, gives the value that was there, and returns whether that changed.
// `is_contended` says that groups on other cores may be updating the same global memory.
bool atomic_apply(const Atomic *atomic, uint8_t *memory, bool is_contended, uint64_t *old);

#endif
