#include "simt/address_space.h"

enum { SLOTS_PER_SPACE = 1 << 21 };

// Slot 0 would hold the null pointer, and the low ones what real devices' addresses look like.
enum { UNUSED_SLOTS = 1 << 10 };

AddressSpace *address_space_new(unsigned number) {
    AddressSpace *space = g_new(AddressSpace, 1);
    *space = (AddressSpace){g_array_new(FALSE, TRUE, sizeof(Region)),
                            number * SLOTS_PER_SPACE + UNUSED_SLOTS};
    return space;
}

void address_space_free(AddressSpace *space) {
    g_array_unref(space->regions);
    g_free(space);
}

uint64_t address_space_map(AddressSpace *space, Region region) {
    unsigned index = 0;
    while (index < space->regions->len && g_array_index(space->regions, Region, index).address)
        index++;
    if (index == space->regions->len)
        g_array_set_size(space->regions, index + 1);
    region.address = (2 * (uint64_t)(space->first_slot + index) + 1) << (GLOBAL_RANGE_BITS - 1);
    g_array_index(space->regions, Region, index) = region;
    return region.address;
}

void address_space_unmap(AddressSpace *space, uint64_t address) {
    *address_space_find(space, address) = (Region){0};
}
