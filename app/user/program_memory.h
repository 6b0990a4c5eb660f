// The memory that a whole CUDA program allocates on simt, and its copies. A function that returns
// an int returns one of CUDA's error codes, and has reported the mistake behind it.
//
// Under --check, new device memory is filled with poison. A word that still holds it has never been
// written.
#ifndef USER_PROGRAM_MEMORY_H
#define USER_PROGRAM_MEMORY_H

#include "simt/memory_checks.h"
#include "user/host_allocations.h"
#include "user/program_faults.h"

typedef struct {
    ProgramFaults *faults;
    AddressSpace *space;
    GHashTable *allocations; // From the address of each live one to its Allocation.
    GQueue *freed;           // The addresses of recent ones, which stay mapped with no bytes.
    size_t total, used;      // In bytes.
    HostAllocations on_host;
} ProgramMemory;

ProgramMemory program_memory_new(ProgramFaults *faults);

// `place` and `direction` are as in runtime/host.h.
int program_allocate(ProgramMemory *memory, void **address, size_t size, int place);
int program_pin(ProgramMemory *memory, void *address, size_t size);
int program_release(ProgramMemory *memory, void *address, bool is_pinned);
void program_release_all(ProgramMemory *memory);
int program_copy(ProgramMemory *memory, void *to, const void *from, size_t size, int direction);
int program_fill(ProgramMemory *memory, void *address, int byte, size_t size);
int program_place_of(const ProgramMemory *memory, const void *address);
bool program_has_freed(const ProgramMemory *memory, uint64_t address);

// Lends every allocation to a dry run, and returns a CheckedBuffer for each, for the caller to
// unref.
GArray *program_lend_buffers(const ProgramMemory *memory, DryRun *run);

#endif
