#include "simt/memory_checks.h"

#include <string.h>

#include "simt/access.h"
#include "simt/call_stack.h"
#include "simt/kernel_fault.h"

enum { RECENT_READS = 4, MAX_ACCESS_SIZE = 8 * MAX_VECTOR };

typedef struct {
    Shadow *shadow; // NULL if the array cannot change.
    CheckedBuffer buffer;
} GlobalArray;

// A fault that is held back until the launch is over. Only the first of its kind is kept.
typedef struct {
    atomic_bool is_raised;
    unsigned order; // How many were raised before it.
    KernelFault fault;
} Suspicion;

typedef struct {
    Suspicion unwritten_read, read_beside_atomic;
    atomic_bool is_first_guess;
} LineState;

struct LaunchMemory {
    const DryRun *run;
    const AddressSpace *space;
    GlobalArray *arrays; // In the order of the space's regions.
    LineState *lines;    // By place.
    unsigned line_count;
    Suspicion race; // This one is certain, and ends the search for more.
    atomic_uint suspicions;
};

typedef struct {
    uint64_t address;
    uint16_t place;
} RecentRead;

// What shows whether a thread's volatile store is an update that could be lost.
typedef struct {
    uint32_t waiting_group; // The last group in which the thread may have waited for its turn.
    unsigned load_count;
    uint64_t loads[RECENT_READS]; // The addresses that its next update is computed from.
} UpdateState;

struct GroupMemory {
    LaunchMemory *launch;
    Ordering *ordering;
    Shadow *shared; // It is never cleared. Records of other groups count as empty.
    RecentRead (*recent_reads)[RECENT_READS]; // Each thread's, newest first. NULL without atomics.
    UpdateState *updates;                     // Each thread's. NULL without volatile updates.
};

static GlobalArray *global_array(const LaunchMemory *memory, uint64_t address) {
    return &memory->arrays[address_space_find(memory->space, address) -
                           (const Region *)memory->space->regions->data];
}

LaunchMemory *launch_memory_new(const DryRun *run, const Grid *grid, const CheckedBuffer *buffers,
                                size_t count) {
    const Symbols *symbols = grid->module->symbols;
    LaunchMemory *memory = g_new(LaunchMemory, 1);
    *memory = (LaunchMemory){run, symbols->space, g_new0(GlobalArray, symbols->space->regions->len),
                             g_new0(LineState, symbols->places->len), symbols->places->len};
    for (size_t i = 0; i < count + symbols->variables->len; i++) {
        const CheckedBuffer buffer =
            i < count
                ? buffers[i]
                : (CheckedBuffer){g_array_index(symbols->variables, Variable, i - count).address};
        const uint64_t size = address_space_find(memory->space, buffer.address)->size;
        *global_array(memory, buffer.address) =
            (GlobalArray){buffer.is_read_only ? NULL : shadow_new(size), buffer};
    }
    return memory;
}

void launch_memory_free(LaunchMemory *memory) {
    for (unsigned i = 0; i < memory->space->regions->len; i++)
        g_clear_pointer(&memory->arrays[i].shadow, shadow_free);
    for (unsigned i = 0; i < memory->line_count; i++) {
        kernel_fault_clear(&memory->lines[i].unwritten_read.fault);
        kernel_fault_clear(&memory->lines[i].read_beside_atomic.fault);
    }
    kernel_fault_clear(&memory->race.fault);
    g_free(memory->arrays);
    g_free(memory->lines);
    g_free(memory);
}

// A race comes first, as it is the likelier cause of the other.
void launch_memory_take_fault(LaunchMemory *memory, KernelFault *fault) {
    Suspicion *race = NULL;
    Suspicion *unwritten = NULL;
    for (LineState *line = memory->lines; line < memory->lines + memory->line_count; line++) {
        if (line->read_beside_atomic.is_raised && !line->is_first_guess &&
            (!race || line->read_beside_atomic.order < race->order))
            race = &line->read_beside_atomic;
        if (line->unwritten_read.is_raised &&
            (!unwritten || line->unwritten_read.order < unwritten->order))
            unwritten = &line->unwritten_read;
    }
    Suspicion *first = memory->race.is_raised ? &memory->race : race ? race : unwritten;
    if (first && !fault->text) {
        *fault = first->fault;
        first->fault = (KernelFault){0};
    }
}

static bool is_written(const ShadowPage *page, size_t index, uint32_t only_group) {
    const Record plain = page->rows[ROW_WRITE] ? page->rows[ROW_WRITE][index] : (Record){0};
    const Record strong =
        page->rows[ROW_STRONG_WRITES] ? page->rows[ROW_STRONG_WRITES][index] : (Record){0};
    return only_group ? plain.group == only_group || strong.group == only_group
                      : plain.group || strong.group;
}

void launch_memory_mark_written(const LaunchMemory *memory) {
    for (unsigned i = 0; i < memory->space->regions->len; i++) {
        const GlobalArray *array = &memory->arrays[i];
        const uint64_t size = array->shadow && array->buffer.unwritten
                                  ? g_array_index(memory->space->regions, Region, i).size
                                  : 0;
        for (uint64_t byte = 0; byte < size; byte++) {
            const ShadowPage *page = &array->shadow->pages[byte / SHADOW_PAGE_SIZE];
            if (is_written(page, byte % SHADOW_PAGE_SIZE >> shadow_shift(page), 0))
                array->buffer.unwritten[byte] = 0;
        }
    }
}

GroupMemory *group_memory_new(LaunchMemory *launch, const Grid *grid, Ordering *ordering) {
    GroupMemory *memory = g_new(GroupMemory, 1);
    *memory = (GroupMemory){launch, ordering, shadow_new(grid->shared_size)};
    if (grid->program->has_atomics)
        memory->recent_reads = g_malloc0_n(grid->thread_count, sizeof *memory->recent_reads);
    if (grid->program->has_volatile_updates)
        memory->updates = g_new0(UpdateState, grid->thread_count);
    return memory;
}

void group_memory_free(GroupMemory *memory) {
    shadow_free(memory->shared);
    g_free(memory->recent_reads);
    g_free(memory->updates);
    g_free(memory);
}

// One lane's part of an access.
typedef struct {
    GroupMemory *memory;
    const Access *access;
    bool is_global;
    Record record;
    unsigned lane;
    bool is_update; // It stores a value that was computed from what the thread loaded there.
} LaneAccess;

// Reporting.

// Returns the fault to fill in, or NULL if the suspicion has been raised before.
static KernelFault *raise_suspicion(LaunchMemory *memory, Suspicion *suspicion) {
    if (suspicion->is_raised || atomic_exchange(&suspicion->is_raised, true))
        return NULL;
    suspicion->order = memory->suspicions++;
    return &suspicion->fault;
}

static const char *verb_of(const Program *program, Record record) {
    for (uint32_t i = 0; record.kind == STRONG_WRITE && i < program->instructions->len; i++) {
        const Instruction *at = instruction_at(program, i);
        if (at->kind == DO_STORE && at->is_volatile && at->place == record.place)
            return at->is_update ? "updates" : "writes";
    }
    static const char *const verbs[] = {"reads", "reads", "writes", "atomically updates"};
    return verbs[record.kind];
}

static const char *missing_ordering(const LaneAccess *at, Record earlier) {
    const Ordering *ordering = at->memory->ordering;
    if (at->is_update && earlier.kind == STRONG_WRITE)
        return "so an update can be lost, volatile or not; use an atomic, or order the two by a "
               "barrier or a fence";
    if (earlier.group != ordering->group)
        return "and nothing orders the two groups; use an atomic, a fence and a flag, or another "
               "launch";
    if (earlier.time < MAX(ordering->barrier_times[0], ordering->barrier_times[1]))
        return at->is_global ? "and the barrier between them lacks CLK_GLOBAL_MEM_FENCE"
                             : "and the barrier between them lacks CLK_LOCAL_MEM_FENCE";
    if (earlier.place == at->record.place && earlier.kind != at->record.kind)
        return "with nothing to order them; use an atomic for a shared total, or else a barrier "
               "between the read and the write";
    const bool is_cuda = at->access->warp->group->grid->module->source.is_cuda_c;
    return is_cuda && earlier.thread / WARP_SIZE == at->record.thread / WARP_SIZE
               ? "with no barrier or __syncwarp between them"
               : "with no barrier between them";
}

static __attribute__((noinline)) void report_race(const LaneAccess *at, Record earlier,
                                                  uint64_t offset) {
    const Access *access = at->access;
    const Group *group = access->warp->group;
    LaunchMemory *launch = at->memory->launch;
    const Record read = earlier.kind == PLAIN_READ ? earlier : at->record;
    const bool may_be_guess =
        read.kind == PLAIN_READ && MAX(earlier.kind, at->record.kind) == STRONG_WRITE;
    KernelFault *fault = raise_suspicion(
        launch, may_be_guess ? &launch->lines[read.place].read_beside_atomic : &launch->race);
    if (!fault)
        return;
    ThreadId other = {.thread = earlier.thread, .is_known = true};
    group_coordinates(group->grid->group_count, dry_run_group_index(launch->run, earlier.group - 1),
                      other.group);
    const Program *program = group->grid->program;
    const SourceLine *places = (const SourceLine *)program->places->data;
    kernel_fault_set(
        fault,
        (KernelFault){FAULT_RACE, NULL, at->record.place, earlier.place,
                      access->region.address + offset, .thread = thread_id(access->warp, at->lane),
                      other},
        "has a race on %s: %s %s it in line %u, and %s %s it in line %u, %s",
        element_phrase(group->grid, &access->region, (int64_t)offset).text,
        lane_phrase(access->warp, at->lane).text, verb_of(program, at->record),
        places[at->record.place].line, thread_phrase(group->grid, other.group, earlier.thread).text,
        verb_of(program, earlier), places[earlier.place].line, missing_ordering(at, earlier));
}

static __attribute__((noinline)) void report_unwritten(const LaneAccess *at, uint64_t offset) {
    const Access *access = at->access;
    LaunchMemory *launch = at->memory->launch;
    KernelFault *fault = raise_suspicion(launch, &launch->lines[at->record.place].unwritten_read);
    if (fault)
        kernel_fault_set(
            fault,
            (KernelFault){FAULT_UNINITIALISED, .place = at->record.place,
                          .address = access->region.address + offset,
                          .thread = thread_id(access->warp, at->lane)},
            "reads %s memory that nothing has written: %s %s %s",
            at->is_global ? "global" : "shared", lane_phrase(access->warp, at->lane).text,
            access_verb(access->instruction->kind),
            element_phrase(access->warp->group->grid, &access->region, (int64_t)offset).text);
}

// Checking.

static inline bool is_concurrent(const LaneAccess *at, Record earlier) {
    const bool is_empty = at->is_global ? earlier.group == 0 : earlier.group != at->record.group;
    return !is_empty &&
           !is_ordered_before(at->memory->ordering, earlier, at->record.thread, at->is_global);
}

// How much it would take to order two accesses: a __syncwarp, a barrier, or more.
static inline int distance(Record a, Record b) {
    return a.group != b.group ? 2 : a.thread / WARP_SIZE != b.thread / WARP_SIZE;
}

// Of the two records that were there, keeps the one that is likelier to race with a later access.
static inline void record_in_pair(const LaneAccess *at, ShadowPage *page, unsigned row,
                                  size_t index) {
    if (!page->rows[row])
        shadow_add_row(page, row);
    const Record newer = page->rows[row][index];
    page->rows[row][index] = at->record;
    if (!is_concurrent(at, newer))
        return;
    if (!page->rows[row + 1])
        shadow_add_row(page, row + 1);
    const Record older = page->rows[row + 1][index];
    if (distance(newer, at->record) >= distance(older, at->record) || !is_concurrent(at, older))
        page->rows[row + 1][index] = newer;
}

// Whether a store writes what the memory holds already.
static bool stores_same_value(const LaneAccess *at, uint64_t offset, unsigned size) {
    uint8_t stored[MAX_ACCESS_SIZE];
    access_stored_bytes(at->access, at->lane, stored);
    return memcmp(stored + (offset - at->access->offsets[at->lane]), at->access->bytes + offset,
                  size) == 0;
}

// The strong writes to one word take place in a single order, so whoever has seen the latest comes
// after them all. That is how the last group to count itself in may reset the counter.
static bool has_seen_strong_writes(const LaneAccess *at, const ShadowPage *page, size_t index) {
    for (unsigned row = ROW_READS; row <= ROW_STRONG_WRITES; row++) {
        const Record record = page->rows[row] ? page->rows[row][index] : (Record){0};
        if (record.acquires && record.group == at->record.group && !is_concurrent(at, record))
            return true;
    }
    return false;
}

// Whether a volatile update could overwrite an unordered strong write. Within a warp, code that
// uses volatile counts on the lanes to run in step, so only lanes of the same store can collide.
static bool may_lose_update(const LaneAccess *at, Record earlier) {
    const Access *access = at->access;
    const uint64_t offset = access->offsets[at->lane];
    const bool is_sum = access->instruction->is_sum;
    if (distance(earlier, at->record) > 0)
        return at->memory->updates[at->record.thread].waiting_group != at->record.group &&
               (is_sum || !stores_same_value(at, offset, access->size));
    const unsigned other = earlier.thread % WARP_SIZE;
    if (!(access->lanes >> other & 1) || access->offsets[other] != offset)
        return false;
    uint8_t stored[2][MAX_ACCESS_SIZE];
    access_stored_bytes(access, at->lane, stored[0]);
    access_stored_bytes(access, other, stored[1]);
    return is_sum || memcmp(stored[0], stored[1], access->size) != 0;
}

// Checks and records the word, or the byte, at that offset in the array.
static inline __attribute__((always_inline)) void
check_unit(const LaneAccess *at, AccessKind kind, ShadowPage *page, size_t index, uint64_t offset) {
    Record *const *rows = page->rows;
    if (rows[ROW_WRITE] && is_concurrent(at, rows[ROW_WRITE][index]) &&
        !(kind == PLAIN_WRITE && stores_same_value(at, offset, 1U << shadow_shift(page))))
        report_race(at, rows[ROW_WRITE][index], offset);
    for (unsigned row = ROW_READS; kind >= PLAIN_WRITE && row < ROW_READS + 2 && rows[row]; row++)
        if (is_concurrent(at, rows[row][index]) &&
            (kind == PLAIN_WRITE || rows[row][index].kind == PLAIN_READ))
            report_race(at, rows[row][index], offset);
    const bool is_plain = kind == PLAIN_READ || kind == PLAIN_WRITE;
    for (unsigned row = ROW_STRONG_WRITES; is_plain && row < ROW_COUNT && rows[row]; row++)
        if (is_concurrent(at, rows[row][index]) && !has_seen_strong_writes(at, page, index))
            report_race(at, rows[row][index], offset);
    const bool is_update = kind == STRONG_WRITE && at->is_update;
    for (unsigned row = ROW_STRONG_WRITES; is_update && row < ROW_COUNT && rows[row]; row++)
        if (is_concurrent(at, rows[row][index]) && may_lose_update(at, rows[row][index]))
            report_race(at, rows[row][index], offset);

    if (kind != PLAIN_WRITE) {
        record_in_pair(at, page, kind == STRONG_WRITE ? ROW_STRONG_WRITES : ROW_READS, index);
        return;
    }
    if (!rows[ROW_WRITE])
        shadow_add_row(page, ROW_WRITE);
    rows[ROW_WRITE][index] = at->record;
}

// A struct's padding is copied without having been written, so it takes all of an access's bytes to
// make a fault.
static bool are_all_flagged(const uint8_t *unwritten, uint64_t offset, unsigned size) {
    return unwritten && !memchr(unwritten + offset, 0, size);
}

// Notes the thread's plain reads, and finds those that an atomic makes a first guess.
static void follow_first_guesses(const LaneAccess *at, uint64_t address) {
    const Instruction *instruction = at->access->instruction;
    RecentRead *reads = at->memory->recent_reads[at->record.thread];
    if (at->record.kind == PLAIN_READ) {
        memmove(reads + 1, reads, (RECENT_READS - 1) * sizeof *reads);
        reads[0] = (RecentRead){address, at->record.place};
    }
    for (unsigned i = 0;
         instruction->kind == DO_ATOMIC && instruction->mode >= ATOMIC_MIN && i < RECENT_READS; i++)
        if (reads[i].address == address)
            at->memory->launch->lines[reads[i].place].is_first_guess = true;
}

// Follows a thread's strong accesses. Returns whether this one stores an update of what the thread
// has just loaded from that address.
static bool follow_updates(const LaneAccess *at, uint64_t address) {
    UpdateState *state = &at->memory->updates[at->record.thread];
    if (!at->access->instruction->is_update) {
        state->waiting_group = at->record.acquires ? at->record.group : state->waiting_group;
        return false;
    }
    if (at->record.kind == STRONG_READ) {
        state->loads[state->load_count++ % RECENT_READS] = address;
        return false;
    }
    bool has_loaded = false;
    for (unsigned i = 0; i < MIN(state->load_count, RECENT_READS); i++)
        has_loaded |= state->loads[i] == address;
    state->load_count = 0;
    return has_loaded;
}

static void synchronise(const LaneAccess *at, uint64_t offset) {
    if (at->record.acquires)
        ordering_acquire(at->memory->ordering, at->record.thread, &at->access->region, offset);
    if (at->record.kind == STRONG_WRITE)
        ordering_release(at->memory->ordering, at->record.thread, &at->access->region, offset);
}

// `kind` is a constant wherever this is inlined.
static inline __attribute__((always_inline)) void
check_lanes(LaneAccess *at, AccessKind kind, Shadow *shadow, const uint8_t *unwritten) {
    const Access *access = at->access;
    const Instruction *instruction = access->instruction;
    const bool needs_value = instruction->kind == DO_LOAD || (instruction->kind == DO_ATOMIC &&
                                                              instruction->mode != ATOMIC_EXCHANGE);
    ShadowPage *page = NULL;
    EACH_LANE (lane, access->lanes) {
        const uint64_t offset = access->offsets[lane];
        const uint64_t position = access->region.offset + offset;
        at->lane = lane;
        at->record.thread = thread_of(access->warp, lane);
        if (page != &shadow->pages[position / SHADOW_PAGE_SIZE]) {
            if (page && at->is_global)
                shadow_unlock(page);
            page = &shadow->pages[position / SHADOW_PAGE_SIZE];
            if (at->is_global)
                shadow_lock(page);
            if (!page->has_byte_records && (access->size < 4 || position % 4 != 0))
                shadow_use_byte_records(page);
        }
        if (kind == STRONG_READ || kind == STRONG_WRITE) {
            synchronise(at, offset);
            at->is_update =
                at->memory->updates && follow_updates(at, access->region.address + offset);
        }
        if (kind != PLAIN_WRITE && at->memory->recent_reads)
            follow_first_guesses(at, access->region.address + offset);

        const unsigned shift = shadow_shift(page);
        const size_t first = position % SHADOW_PAGE_SIZE >> shift;
        const size_t count = MIN(access->size >> shift, (SHADOW_PAGE_SIZE >> shift) - first);
        bool is_unwritten =
            needs_value && (!at->is_global || are_all_flagged(unwritten, offset, access->size));
        for (size_t i = 0; i < count; i++) {
            is_unwritten =
                is_unwritten && !is_written(page, first + i, at->is_global ? 0 : at->record.group);
            check_unit(at, kind, page, first + i, offset + (i << shift));
        }
        if (is_unwritten)
            report_unwritten(at, offset);
        // The next lane is compared with what this one stores, so that goes to memory now.
        if (kind == PLAIN_WRITE)
            access_stored_bytes(access, lane, access->bytes + offset);
    }
    if (page && at->is_global)
        shadow_unlock(page);
}

void group_memory_check(GroupMemory *memory, const Access *access) {
    const Instruction *instruction = access->instruction;
    const bool is_global = access->region.space == SPACE_GLOBAL;
    if ((!is_global && access->region.space != SPACE_SHARED) || memory->launch->race.is_raised)
        return;
    const GlobalArray *array =
        is_global ? global_array(memory->launch, access->region.address) : NULL;
    const uint8_t *unwritten = array ? array->buffer.unwritten : NULL;
    Shadow *shadow = array ? array->shadow : memory->shared;
    const bool is_strong = instruction->kind == DO_ATOMIC ||
                           (instruction->is_volatile &&
                            (is_global || !access->warp->group->grid->ignores_shared_volatile));
    const AccessKind kind = (instruction->kind == DO_LOAD ? PLAIN_READ : PLAIN_WRITE) + is_strong;
    const bool acquires =
        kind == STRONG_READ || (instruction->kind == DO_ATOMIC && instruction->is_result_used);
    LaneAccess at = {memory,
                     access,
                     is_global,
                     {memory->ordering->group, 0, memory->ordering->time,
                      path_place(access->warp, access->path), kind, acquires}};
    if (shadow && kind == PLAIN_READ)
        check_lanes(&at, PLAIN_READ, shadow, unwritten);
    else if (shadow && kind == PLAIN_WRITE)
        check_lanes(&at, PLAIN_WRITE, shadow, unwritten);
    else if (shadow)
        check_lanes(&at, kind, shadow, unwritten);
    EACH_LANE (lane, !shadow && unwritten && instruction->kind == DO_LOAD ? access->lanes : 0) {
        at.lane = lane;
        if (are_all_flagged(unwritten, access->offsets[lane], access->size))
            report_unwritten(&at, access->offsets[lane]);
    }
}
