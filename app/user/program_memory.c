#include "user/program_memory.h"

#include <string.h>
#include <sys/mman.h>

#include "base/system.h"
#include "device/device.h"
#include "host.h"

enum { MAX_FREED = 1024 };

typedef struct {
    int place;
    uint8_t *bytes;
    size_t size;
    bool is_borrowed; // The program has allocated the bytes itself.
} Allocation;

ProgramMemory program_memory_new(ProgramFaults *faults) {
    return (ProgramMemory){faults, address_space_new(0),
                           g_hash_table_new_full(NULL, NULL, NULL, g_free), g_queue_new(),
                           (size_t)memory_available()};
}

static Region *region_at(const ProgramMemory *memory, const void *address) {
    return address_space_find(memory->space, GPOINTER_TO_SIZE(address));
}

static Allocation *allocation_of(const ProgramMemory *memory, const Region *region) {
    return region ? g_hash_table_lookup(memory->allocations, GSIZE_TO_POINTER(region->address))
                  : NULL;
}

bool program_has_freed(const ProgramMemory *memory, uint64_t address) {
    const Region *region = address_space_find(memory->space, address);
    return region && !region->bytes;
}

// A variable of the device has a region and no allocation. Memory that the program has pinned may
// have its other memory on either side.
int program_place_of(const ProgramMemory *memory, const void *address) {
    const Region *region = region_at(memory, address);
    const Allocation *allocation = allocation_of(memory, region);
    if (!region || (allocation && allocation->is_borrowed &&
                    GPOINTER_TO_SIZE(address) - region->address >= region->size))
        return KS_CUDA_PAGEABLE;
    return allocation ? allocation->place : KS_CUDA_DEVICE;
}

static void *add(ProgramMemory *memory, Allocation allocation) {
    const Region region = {.size = allocation.size,
                           .space = SPACE_GLOBAL,
                           .bytes = allocation.bytes,
                           .declaration.name = "an allocation"};
    void *address = allocation.bytes;
    if (allocation.place == KS_CUDA_DEVICE)
        address = GSIZE_TO_POINTER(address_space_map(memory->space, region));
    else
        address_space_map_host(memory->space, region);
    g_hash_table_insert(memory->allocations, address, g_memdup2(&allocation, sizeof allocation));
    memory->used += allocation.size;
    return address;
}

// Each allocation has unused addresses on both sides, so that one of the host's has its range to
// itself.
int program_allocate(ProgramMemory *memory, void **address, size_t size, int place) {
    if (!address)
        return KS_CUDA_INVALID_VALUE;
    *address = NULL;
    if (size == 0)
        return KS_CUDA_SUCCESS;
    uint8_t *pages = size <= memory->total - MIN(memory->used, memory->total)
                         ? mmap(NULL, size + 2 * (size_t)HOST_MARGIN, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                         : MAP_FAILED;
    if (pages == MAP_FAILED) {
        program_warn_at_call(memory->faults, "the program asks for %s, and simt has %s left",
                             format_bytes((double)size).text,
                             format_bytes((double)memory->total - (double)memory->used).text);
        return KS_CUDA_OUT_OF_MEMORY;
    }
    if (memory->faults->checks && place == KS_CUDA_DEVICE)
        poison(pages + HOST_MARGIN, size, SCRATCH_POISON);
    *address = add(memory, (Allocation){place, pages + HOST_MARGIN, size});
    return KS_CUDA_SUCCESS;
}

int program_pin(ProgramMemory *memory, void *address, size_t size) {
    if (!address || size == 0 || program_place_of(memory, address) != KS_CUDA_PAGEABLE)
        return KS_CUDA_INVALID_VALUE;
    add(memory, (Allocation){KS_CUDA_PINNED, address, size, true});
    return KS_CUDA_SUCCESS;
}

static void release(ProgramMemory *memory, void *address, const Allocation *allocation) {
    memory->used -= allocation->size;
    if (!allocation->is_borrowed)
        munmap(allocation->bytes - HOST_MARGIN, allocation->size + 2 * (size_t)HOST_MARGIN);
    if (allocation->place != KS_CUDA_DEVICE) {
        address_space_unmap(memory->space, GPOINTER_TO_SIZE(address));
        return;
    }
    *region_at(memory, address) = (Region){GPOINTER_TO_SIZE(address), .space = SPACE_GLOBAL};
    g_queue_push_tail(memory->freed, address);
    if (memory->freed->length > MAX_FREED)
        address_space_unmap(memory->space, GPOINTER_TO_SIZE(g_queue_pop_head(memory->freed)));
}

static int mistake(ProgramMemory *memory, const char *what, const char *wrong) {
    program_host_fault(memory->faults, FAULT_OUT_OF_BOUNDS, "%s %s", what, wrong);
    return KS_CUDA_INVALID_VALUE;
}

int program_release(ProgramMemory *memory, void *address, bool is_pinned) {
    const Allocation *allocation = g_hash_table_lookup(memory->allocations, address);
    const char *call = is_pinned ? "cudaFreeHost" : "cudaFree";
    if (!address)
        return KS_CUDA_SUCCESS;
    if (program_has_freed(memory, GPOINTER_TO_SIZE(address)))
        return mistake(memory, call, "is given memory that has been freed already");
    if (!allocation || (allocation->place == KS_CUDA_PINNED) != is_pinned)
        return mistake(memory, call,
                       is_pinned ? "is given a pointer that cudaMallocHost has not returned"
                                 : "is given a pointer that cudaMalloc has not returned");
    release(memory, address, allocation);
    g_hash_table_remove(memory->allocations, address);
    return KS_CUDA_SUCCESS;
}

void program_release_all(ProgramMemory *memory) {
    GHashTableIter all;
    g_hash_table_iter_init(&all, memory->allocations);
    for (void *address, *allocation; g_hash_table_iter_next(&all, &address, &allocation);
         g_hash_table_iter_remove(&all))
        release(memory, address, allocation);
}

// One end of a copy.
typedef struct {
    const char *name;
    const void *address;
    bool is_said_on_device, is_said_on_host;
} End;

// Returns the bytes behind one end, or NULL after reporting a mistake.
static uint8_t *bytes_at(ProgramMemory *memory, End end, size_t size) {
    const int place = program_place_of(memory, end.address);
    const Region *region = place == KS_CUDA_PAGEABLE ? NULL : region_at(memory, end.address);
    const int64_t offset = region ? (int64_t)(GPOINTER_TO_SIZE(end.address) - region->address) : 0;
    g_autofree char *wrong = NULL;
    if (!end.address)
        wrong = g_strdup("is a null pointer");
    else if (region && !region->bytes)
        wrong = g_strdup("has been freed");
    else if (end.is_said_on_device && !region)
        wrong =
            g_strdup("should be on the device, and is on the host; check the direction, and the "
                     "order of the arguments");
    else if (end.is_said_on_host && place == KS_CUDA_DEVICE)
        wrong =
            g_strdup("should be on the host, and is on the device; check the direction, and the "
                     "order of the arguments");
    else if (region && (offset < 0 || size > region->size || (size_t)offset > region->size - size))
        wrong = g_strdup_printf(
            "has %s bytes, and the call covers %s of them from byte %" G_GINT64_FORMAT,
            count_text(region->size).text, count_text(size).text, offset);
    if (wrong)
        mistake(memory, end.name, wrong);
    return wrong ? NULL : region ? region->bytes + offset : (uint8_t *)end.address;
}

// Returns how much of a copy fits at one of its ends. CUDA gives no error if the host's block is
// too short, so the copy goes on, as far as it does no harm.
static size_t size_that_fits(ProgramMemory *memory, End end, size_t size) {
    const HostBlock block = host_allocations_find_overrun(&memory->on_host, end.address, size);
    if (!block.start)
        return size;
    const size_t offset = (size_t)((const char *)end.address - block.start);
    program_host_fault(memory->faults, FAULT_OUT_OF_BOUNDS,
                       "%s on the host has %s bytes, and the call covers %s of them from byte %zu",
                       end.name, count_text(block.size).text, count_text(size).text, offset);
    return block.size - offset;
}

static bool is_poison_at(const uint8_t *bytes) {
    return memcmp(bytes, &(Poison){SCRATCH_POISON}, sizeof(Poison)) == 0;
}

// The padding in a struct is never written either. So short gaps are passed over if the copy is as
// small as one struct, or if they recur.
static void check_written(ProgramMemory *memory, const uint8_t *bytes, size_t size) {
    enum { MIN_LONG_GAP = 16, MAX_STRUCT = 64, MAX_SHORT_GAPS = 2 };
    size_t first = 0, unwritten = 0, gaps = 0, gap = 0, longest = 0;
    for (size_t at = -GPOINTER_TO_SIZE(bytes) % sizeof(Poison); at + sizeof(Poison) <= size;
         at += sizeof(Poison)) {
        gap = is_poison_at(bytes + at) ? gap + sizeof(Poison) : 0;
        first = gap > 0 && gaps == 0 ? at : first;
        gaps += gap == sizeof(Poison);
        unwritten += gap > 0 ? sizeof(Poison) : 0;
        longest = MAX(longest, gap);
    }
    if (unwritten > 0 && (longest >= MIN_LONG_GAP || unwritten == size ||
                          (size > MAX_STRUCT && gaps <= MAX_SHORT_GAPS)))
        program_host_fault(memory->faults, FAULT_UNINITIALISED,
                           "a copy reads device memory that nothing has written: %s of its %s "
                           "bytes, the first of them byte %zu",
                           count_text(unwritten).text, count_text(size).text, first);
}

int program_copy(ProgramMemory *memory, void *to, const void *from, size_t size, int direction) {
    if (direction < 0 || direction > KS_CUDA_ANY_DIRECTION)
        return KS_CUDA_INVALID_DIRECTION;
    if (size == 0)
        return KS_CUDA_SUCCESS;
    const bool is_said = direction != KS_CUDA_ANY_DIRECTION;
    const bool to_device = direction & KS_CUDA_TO_DEVICE;
    const bool from_device = direction & KS_CUDA_FROM_DEVICE;
    const End to_end = {"a copy's destination", to, to_device, is_said && !to_device};
    const End from_end = {"a copy's source", from, from_device, is_said && !from_device};
    uint8_t *target = bytes_at(memory, to_end, size);
    const uint8_t *source = target ? bytes_at(memory, from_end, size) : NULL;
    if (!source)
        return KS_CUDA_INVALID_VALUE;
    size = size_that_fits(memory, from_end, size_that_fits(memory, to_end, size));
    if (memory->faults->checks && program_place_of(memory, from) == KS_CUDA_DEVICE &&
        program_place_of(memory, to) != KS_CUDA_DEVICE)
        check_written(memory, source, size);
    memmove(target, source, size);
    return KS_CUDA_SUCCESS;
}

int program_fill(ProgramMemory *memory, void *address, int byte, size_t size) {
    uint8_t *bytes =
        size > 0 ? bytes_at(memory, (End){"cudaMemset's memory", address, true}, size) : NULL;
    if (bytes)
        memset(bytes, byte, size);
    return bytes || size == 0 ? KS_CUDA_SUCCESS : KS_CUDA_INVALID_VALUE;
}

// Returns a flag for each byte, as a CheckedBuffer has them.
static uint8_t *unwritten_flags(const Allocation *allocation) {
    uint8_t *flags = NULL;
    for (size_t at = 0; at + sizeof(Poison) <= allocation->size; at += sizeof(Poison)) {
        if (!is_poison_at(allocation->bytes + at))
            continue;
        flags = flags ? flags : g_malloc0(allocation->size);
        memset(flags + at, 1, sizeof(Poison));
    }
    return flags;
}

static void checked_buffer_clear(void *buffer) {
    g_free(((CheckedBuffer *)buffer)->unwritten);
}

GArray *program_lend_buffers(const ProgramMemory *memory, DryRun *run) {
    GArray *buffers = g_array_new(FALSE, FALSE, sizeof(CheckedBuffer));
    g_array_set_clear_func(buffers, checked_buffer_clear);
    GHashTableIter all;
    g_hash_table_iter_init(&all, memory->allocations);
    for (void *address, *allocation; g_hash_table_iter_next(&all, &address, &allocation);) {
        const CheckedBuffer buffer = {GPOINTER_TO_SIZE(address), false,
                                      memory->faults->checks ? unwritten_flags(allocation) : NULL};
        dry_run_borrow_buffer(run, buffer.address);
        g_array_append_val(buffers, buffer);
    }
    return buffers;
}
