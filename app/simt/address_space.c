#include "simt/address_space.h"

enum { SLOTS_PER_SPACE = 1 << 21 };

// Slot 0 would hold the null pointer, and the low ones what real devices' addresses look like.
enum { UNUSED_SLOTS = 1 << 10 };

AddressSpace *address_space_new(unsigned number) {
    AddressSpace *space = g_new(AddressSpace, 1);
    *space = (AddressSpace){g_array_new(FALSE, TRUE, sizeof(Region)),
                            g_array_new(FALSE, FALSE, sizeof(unsigned)),
                            number * SLOTS_PER_SPACE + UNUSED_SLOTS};
    return space;
}

void address_space_free(AddressSpace *space) {
    g_array_unref(space->regions);
    g_array_unref(space->on_host);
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

void address_space_map_host(AddressSpace *space, Region region) {
    Region *mapped = address_space_find(space, address_space_map(space, region));
    const unsigned index = (unsigned)(mapped - (Region *)space->regions->data);
    mapped->address = GPOINTER_TO_SIZE(region.bytes);
    g_array_append_val(space->on_host, index);
}

// Two ranges may overlap, so a region that holds the address comes first.
Region *address_space_find_host(const AddressSpace *space, uint64_t address) {
    Region *nearby = NULL;
    for (unsigned i = 0; i < space->on_host->len; i++) {
        Region *region =
            &g_array_index(space->regions, Region, g_array_index(space->on_host, unsigned, i));
        if (address - region->address < region->size)
            return region;
        if (address - region->address + HOST_MARGIN < region->size + 2 * (uint64_t)HOST_MARGIN)
            nearby = region;
    }
    return nearby;
}

void address_space_unmap(AddressSpace *space, uint64_t address) {
    Region *region = address_space_find(space, address);
    for (unsigned i = 0; i < space->on_host->len; i++)
        if (g_array_index(space->on_host, unsigned, i) == region - (Region *)space->regions->data)
            g_array_remove_index_fast(space->on_host, i);
    *region = (Region){0};
}
