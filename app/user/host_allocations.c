#include "user/host_allocations.h"

#include <malloc.h>

#define LOCK G_GNUC_UNUSED g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&allocations->mutex)

// The highest address comes first, so that a lower bound is the last block that starts at or before
// an address.
static int compare_descending(const void *a, const void *b, G_GNUC_UNUSED void *unused) {
    return (GPOINTER_TO_SIZE(a) < GPOINTER_TO_SIZE(b)) -
           (GPOINTER_TO_SIZE(a) > GPOINTER_TO_SIZE(b));
}

static GTree *blocks_of(HostAllocations *allocations) {
    if (!allocations->blocks)
        allocations->blocks = g_tree_new_full(compare_descending, NULL, NULL, g_free);
    return allocations->blocks;
}

static const HostBlock *last_up_to(HostAllocations *allocations, const char *address) {
    GTreeNode *node = g_tree_lower_bound(blocks_of(allocations), address);
    return node ? g_tree_node_value(node) : NULL;
}

// A library may have freed a block without our knowing, and the new one then replaces it.
void host_allocations_add(HostAllocations *allocations, void *start, size_t size) {
    if (!start || size == 0)
        return;
    const HostBlock block = {start, size, malloc_usable_size(start)};
    LOCK;
    for (const HostBlock *old; (old = last_up_to(allocations, block.start + size - 1)) &&
                               old->start + old->size > block.start;)
        g_tree_remove(allocations->blocks, old->start);
    g_tree_insert(allocations->blocks, start, g_memdup2(&block, sizeof block));
}

void host_allocations_remove(HostAllocations *allocations, void *start) {
    LOCK;
    g_tree_remove(blocks_of(allocations), start);
}

// A library may also have made a block larger, as getline() does.
HostBlock host_allocations_find_overrun(HostAllocations *allocations, const void *address,
                                        size_t size) {
    LOCK;
    const HostBlock *block = last_up_to(allocations, address);
    const size_t offset = block ? (size_t)((const char *)address - block->start) : 0;
    return block && offset < block->size && size > block->size - offset &&
                   malloc_usable_size((void *)block->start) == block->usable_size
               ? *block
               : (HostBlock){0};
}
