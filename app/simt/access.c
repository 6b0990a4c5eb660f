#include "simt/access.h"

#include <string.h>

#include "simt/atomic.h"
#include "simt/kernel_fault.h"

// Fills in the array whose range has an address. Its own address stays 0 if there is none.
static inline void find_array(const Warp *warp, uint64_t address, Access *access) {
    const Grid *grid = warp->group->grid;
    const Program *program = grid->program;
    const Region *global = address_space_find(grid->module->symbols->space, address);
    access->region.address = access->lane_stride = 0;
    if (global) {
        access->region = *global;
        access->bytes = global->bytes;
    } else if (address >> program->range_bits < grid->group_regions->len) {
        access->region = g_array_index(grid->group_regions, Region, address >> program->range_bits);
        access->bytes =
            (access->region.space == SPACE_SHARED ? warp->group->shared : grid->parameters) +
            access->region.offset;
    } else if (is_private_address(address) &&
               private_array_of(address) < program->private_arrays->len) {
        const Region *array =
            &g_array_index(program->private_arrays, Region, private_array_of(address));
        const uint32_t start = private_start_of(address);
        if (!warp->stacks || array->size > warp->stack_size ||
            start > warp->stack_size - array->size)
            return;
        access->region = *array;
        access->region.address = private_address(private_array_of(address), start);
        access->bytes = warp->stacks + start;
        access->lane_stride = warp->stack_size;
    }
}

// Fills in every lane's offset, and returns the lanes that are aligned and in bounds.
VECTORISED static Lanes find_offsets(Access *access, const uint64_t *addresses) {
    const uint64_t start = access->region.address - access->instruction->offset;
    const uint64_t last = access->region.size - access->size;
    // An offset is bad if it is negative, or above the last, or has any of the low bits set.
    const uint64_t bad_bits = (uint64_t)1 << 63 | (access->size - 1);
    uint64_t *offsets = access->offsets;
    uint64_t any_bad = 0;
    _Pragma("omp simd reduction(| : any_bad)") for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        offsets[lane] = addresses[lane] - start;
        any_bad |= (offsets[lane] & bad_bits) | ((last - offsets[lane]) >> 63);
    }
    if (!any_bad)
        return ALL_LANES;
    uint64_t good = 0;
    _Pragma("omp simd reduction(| : good)") for (uint64_t lane = 0; lane < WARP_SIZE; lane++)
        good |=
        (uint64_t)(((offsets[lane] & bad_bits) | ((last - offsets[lane]) >> 63)) == 0) << lane;
    return (Lanes)good;
}

// Moves one value in each lane between a register and memory. `size` is a constant wherever this is
// inlined, so that each copy is one instruction.
static inline __attribute__((always_inline)) void
move_lanes(const Access *access, uint8_t *memory, void *row, size_t size, bool is_store) {
    const uint64_t *offsets = access->offsets;
    const size_t width = MAX(size, 4);
    const size_t stride = access->lane_stride;
#define MOVE(lane, at)                                            \
    do {                                                          \
        uint64_t value = 0;                                       \
        if (is_store) {                                           \
            memcpy(at, (uint8_t *)row + (lane)*width, size);      \
        } else {                                                  \
            memcpy(&value, at, size);                             \
            memcpy((uint8_t *)row + (lane)*width, &value, width); \
        }                                                         \
    } while (false)
    if (access->lanes == ALL_LANES && stride == 0) {
        _Pragma("GCC unroll 32") for (size_t lane = 0; lane < WARP_SIZE; lane++)
            MOVE(lane, memory + offsets[lane]);
    } else {
        EACH_LANE (lane, access->lanes)
            MOVE(lane, memory + offsets[lane] + lane * stride);
    }
#undef MOVE
}

static inline __attribute__((always_inline)) void move_values(const Access *access, bool is_store) {
    const Instruction *instruction = access->instruction;
    for (size_t i = 0; i < instruction->count; i++) {
        void *row = path_operand(access->warp, access->path,
                                 is_store ? instruction->sources[1 + i] : instruction->results[i]);
        uint8_t *memory = access->bytes + i * instruction->size;
        if (instruction->size == 4)
            move_lanes(access, memory, row, 4, is_store);
        else if (instruction->size == 8)
            move_lanes(access, memory, row, 8, is_store);
        else if (instruction->size == 1)
            move_lanes(access, memory, row, 1, is_store);
        else
            move_lanes(access, memory, row, 2, is_store);
    }
}

static uint64_t lane_value(const Access *access, Operand operand, unsigned lane) {
    const void *row = path_operand(access->warp, access->path, operand);
    return access->instruction->size == 8 ? ((const uint64_t *)row)[lane]
                                          : ((const uint32_t *)row)[lane];
}

static void set_lane_value(const Access *access, Operand operand, unsigned lane, uint64_t value) {
    void *row = path_operand(access->warp, access->path, operand);
    if (access->instruction->size == 8)
        ((uint64_t *)row)[lane] = value;
    else
        ((uint32_t *)row)[lane] = (uint32_t)value;
}

void access_stored_bytes(const Access *access, unsigned lane, uint8_t *bytes) {
    const Instruction *instruction = access->instruction;
    for (size_t i = 0; i < instruction->count; i++)
        memcpy(bytes + i * instruction->size,
               &(uint64_t){lane_value(access, instruction->sources[1 + i], lane)},
               instruction->size);
}

static void note_poll(Warp *warp, const Access *access, unsigned lane) {
    const uint64_t value = lane_value(access, access->instruction->results[0], lane);
    const uint64_t prime = 0x100000001B3;
    warp->polled =
        ((warp->polled + access->region.address + access->offsets[lane]) * prime + value) * 2 + 1;
}

// The lanes take their turns from the lowest up.
static void run_atomics(Warp *warp, const Access *access) {
    const Instruction *instruction = access->instruction;
    EACH_LANE (lane, access->lanes) {
        const Atomic atomic = {instruction, access->region.space,
                               lane_value(access, instruction->sources[1], lane),
                               lane_value(access, instruction->sources[2], lane)};
        uint8_t *memory =
            access->bytes + access->offsets[lane] + (size_t)lane * access->lane_stride;
        uint64_t old = 0;
        const bool has_changed =
            atomic_apply(&atomic, memory, !warp->group->grid->program->is_ordered, &old);
        set_lane_value(access, instruction->results[0], lane, old);
        warp->group->changes += has_changed;
        if (!has_changed && instruction->is_result_used)
            note_poll(warp, access, lane);
    }
}

static bool perform(Warp *warp, const Access *access) {
    Group *group = warp->group;
    const Instruction *instruction = access->instruction;
    if ((instruction->kind == DO_ATOMIC || instruction->is_volatile) &&
        access->region.space == SPACE_GLOBAL && group->grid->program->is_ordered &&
        !group_take_turn(group))
        return false;
    if (group->observer && group->observer->access &&
        !group->observer->access(group->observer, access))
        return false;
    if (group->progress.is_tracking && access->region.space == SPACE_GLOBAL)
        forward_progress_note(&group->progress, access->region.address,
                              access->offsets[first_lane(access->lanes)]);
    if (instruction->kind == DO_LOAD) {
        move_values(access, false);
        EACH_LANE (lane, instruction->is_volatile && access->lane_stride == 0 ? access->lanes : 0)
            note_poll(warp, access, lane);
    } else if (instruction->kind == DO_STORE) {
        move_values(access, true);
        group->changes += access->lane_stride == 0;
    } else {
        run_atomics(warp, access);
    }
    return true;
}

static bool is_read_within_margin(const Access *access, uint64_t address) {
    const uint64_t margin = access->warp->group->grid->read_margin;
    return access->instruction->kind == DO_LOAD && margin > 0 && access->region.address != 0 &&
           address % access->size == 0 &&
           address - access->region.address + margin < access->region.size + 2 * margin;
}

// Returns whether the launch goes on after a bad access, which then gives zeros.
static bool forgive(const Access *access, unsigned lane, uint64_t address, bool has_wrapped) {
    const Instruction *instruction = access->instruction;
    Observer *observer = access->warp->group->observer;
    if (observer && observer->stray_access)
        observer->stray_access(observer, access, lane, address);
    else if (has_wrapped || !is_read_within_margin(access, address))
        return false;
    for (unsigned i = 0; instruction->kind != DO_STORE && i < instruction->count; i++)
        set_lane_value(access, instruction->results[i], lane, 0);
    return true;
}

// An unsigned index of -1 is 2^32 - 1, which leads far from its array. If the address looks like
// that, this finds the array, and returns the address that was meant. Otherwise it changes nothing.
static uint64_t without_wrap(const Warp *warp, uint64_t address, Access *access) {
    enum { MAX_STRIDE = 4096, REACH = 1 << 16 };
    const bool is_near =
        access->region.address != 0 &&
        address - access->region.address + REACH < access->region.size + (uint64_t)2 * REACH;
    for (uint64_t i = 0; !is_near && i <= (is_private_address(address) ? 0 : MAX_STRIDE); i++) {
        const uint64_t meant = address - ((i == 0 ? access->size : i) << 32);
        Access other = *access;
        find_array(warp, meant, &other);
        if (other.region.address != 0 && other.region.address - meant - 1 < REACH) {
            *access = other;
            return meant;
        }
    }
    return address;
}

// All lanes usually point into one array, and then the loop runs once.
bool access_execute(Warp *warp, const Path *path, Lanes lanes) {
    const Instruction *instruction = path_instruction(warp, path);
    const uint64_t *addresses = path_operand(warp, path, instruction->sources[0]);
    Access access;
    access.warp = warp;
    access.path = path;
    access.instruction = instruction;
    access.size = instruction->size * instruction->count;
    for (access.continues = false; lanes; access.continues = true) {
        const unsigned lane = first_lane(lanes);
        const uint64_t address = addresses[lane] + instruction->offset;
        find_array(warp, address, &access);
        const bool is_allowed =
            access.region.address != 0 &&
            (instruction->kind == DO_LOAD ||
             (access.region.space != SPACE_CONSTANT && access.region.space != SPACE_PARAMETER));
        access.lanes = is_allowed ? lanes & find_offsets(&access, addresses) : 0;
        if (!(access.lanes >> lane & 1)) {
            const uint64_t meant = without_wrap(warp, address, &access);
            if (!forgive(&access, lane, meant, meant != address))
                return report_bad_access(&access, lane, meant, meant != address);
            access.lanes = 1U << lane;
        } else if (!perform(warp, &access)) {
            return false;
        }
        lanes &= ~access.lanes;
    }
    return true;
}

// Returns the bytes at an address, and how many of them are in bounds.
static const uint8_t *bytes_at(const Warp *warp, unsigned lane, uint64_t address,
                               uint64_t *available) {
    Access access = {0};
    find_array(warp, address, &access);
    const uint64_t offset = address - access.region.address;
    *available =
        access.region.address && offset < access.region.size ? access.region.size - offset : 0;
    return *available > 0 ? access.bytes + offset + (size_t)lane * access.lane_stride : NULL;
}

bool access_peek(const Warp *warp, unsigned lane, uint64_t address, void *bytes, size_t size) {
    uint64_t available = 0;
    const uint8_t *found = bytes_at(warp, lane, address, &available);
    return found && size <= available && memcpy(bytes, found, size);
}

char *access_peek_string(const Warp *warp, unsigned lane, uint64_t address) {
    uint64_t available = 0;
    const char *found = (const char *)bytes_at(warp, lane, address, &available);
    const char *end = found ? memchr(found, '\0', available) : NULL;
    return end ? g_strndup(found, (size_t)(end - found)) : NULL;
}
