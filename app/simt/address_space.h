// The simulated GPU's addresses. Every array has a wide range of addresses to itself, and lies in
// the middle of it. So an address tells which array it was derived from, and an index that is out
// of bounds never lands in a neighbour.
//
//     below 2^32       shared arrays and a kernel's parameters, whose pointers may be 32 bits
//     top bit clear    buffers, and __device__ and __constant__ variables: 2^40 addresses each
//     top bit set      private arrays
//
// One address means the same in every state space, so converting it to a generic one does nothing.
#ifndef SIMT_ADDRESS_SPACE_H
#define SIMT_ADDRESS_SPACE_H

#include "simt/ptx.h"

enum { MAX_DIMENSIONS = 4 };

// How an array was declared. What is not known is 0 or NULL.
typedef struct {
    const char *name;
    uint32_t dimensions[MAX_DIMENSIONS];
    PtxType number; // The type of the numbers that its elements are made of.
} ArrayDeclaration;

// An array in memory.
typedef struct {
    uint64_t address; // Of its first byte.
    uint64_t size;    // In bytes.
    Space space;
    uint8_t *bytes;  // Its contents, in global or constant memory. NULL in the other spaces.
    uint32_t offset; // Where it lies in a group's shared memory, or among the parameters.
    ArrayDeclaration declaration;
} Region;

// The regions of global and constant memory.
typedef struct {
    GArray *regions;     // Of Region. One with address 0 is free.
    GArray *on_host;     // The indices of the regions whose addresses are the host's own.
    uint32_t first_slot; // The number of the first region's range.
} AddressSpace;

// Two spaces whose `number` differs, from 0 to 3, have no address in common.
AddressSpace *address_space_new(unsigned number);
void address_space_free(AddressSpace *space);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AddressSpace, address_space_free)

// Gives a region its address, and returns that. The caller keeps the bytes and the name alive until
// address_space_unmap().
uint64_t address_space_map(AddressSpace *space, Region region);
void address_space_unmap(AddressSpace *space, uint64_t address);

// Maps memory that the host and the device share, such as managed memory. Its address is that of
// its bytes, and its range reaches only HOST_MARGIN bytes beyond them.
void address_space_map_host(AddressSpace *space, Region region);
Region *address_space_find_host(const AddressSpace *space, uint64_t address);

enum { GLOBAL_RANGE_BITS = 40, HOST_MARGIN = 1 << 16 };

// Returns the region whose range has the address, which may be out of its bounds. Or NULL.
static inline Region *address_space_find(const AddressSpace *space, uint64_t address) {
    const uint64_t index = (address >> GLOBAL_RANGE_BITS) - space->first_slot;
    if (index >= space->regions->len)
        return space->on_host->len > 0 ? address_space_find_host(space, address) : NULL;
    Region *region = &g_array_index(space->regions, Region, index);
    return region->address ? region : NULL;
}

// A private array's address holds, from the top down: a set bit, the array's number in its kernel,
// where it begins on the thread's stack, and the position in its range.
enum {
    PRIVATE_RANGE_BITS = 31,
    STACK_BITS = 19,
    MAX_STACK_SIZE = 1 << STACK_BITS,
    MAX_PRIVATE_ARRAYS = 1 << (63 - STACK_BITS - PRIVATE_RANGE_BITS)
};

static inline bool is_private_address(uint64_t address) {
    return address >> 63;
}

// Returns the address of a private array's first byte.
static inline uint64_t private_address(uint32_t array, uint32_t start) {
    const uint64_t range = ((uint64_t)(MAX_PRIVATE_ARRAYS | array) << STACK_BITS) | start;
    return (2 * range + 1) << (PRIVATE_RANGE_BITS - 1);
}

static inline uint32_t private_array_of(uint64_t address) {
    return (address >> (PRIVATE_RANGE_BITS + STACK_BITS)) % MAX_PRIVATE_ARRAYS;
}

static inline uint32_t private_start_of(uint64_t address) {
    return (address >> PRIVATE_RANGE_BITS) % MAX_STACK_SIZE;
}

#endif
