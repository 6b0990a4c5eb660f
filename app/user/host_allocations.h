// The blocks that a whole CUDA program has from malloc() and new[]. CUDA does not know their sizes,
// so on a GPU a copy that is too long for one damages the heap unnoticed. Any thread may call
// these.
#ifndef USER_HOST_ALLOCATIONS_H
#define USER_HOST_ALLOCATIONS_H

#include <glib.h>
#include <stddef.h>

// All zeros is a valid empty one.
typedef struct {
    GMutex mutex;
    GTree *blocks; // From each one's address to its HostBlock.
} HostAllocations;

typedef struct {
    const char *start;
    size_t size;
    size_t usable_size; // What the allocator has really given.
} HostBlock;

// Both take NULL too.
void host_allocations_add(HostAllocations *allocations, void *start, size_t size);
void host_allocations_remove(HostAllocations *allocations, void *start);

// Returns the block in which `size` bytes at `address` begin, if they do not end in it. Otherwise
// its `start` is NULL.
HostBlock host_allocations_find_overrun(HostAllocations *allocations, const void *address,
                                        size_t size);

#endif
