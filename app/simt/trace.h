// A trace is the record of what one group of a launch did, statement by statement.
//
// Its warps take turns, one statement each, and a round of such turns is a *tick*. A GPU may run
// them in that order or in any other. A long run is recorded one *window* of ticks at a time.
//
// A trace is reference-counted, holds no pointer into simt, and does not change once it is
// recorded.
#ifndef SIMT_TRACE_H
#define SIMT_TRACE_H

#include "base/struct_layout.h"
#include "base/values.h"
#include "simt/counts.h"
#include "simt/kernel_fault.h"

enum {
    MAX_WINDOW_TICKS = 4096,
    MAX_WINDOW_BYTES = 64 << 20,
    MAX_STATEMENT_ACCESSES = 16, // A line that makes more counts as several statements.
    MAX_FEEDS = 6,
    TICKS_PER_SHARED_COPY = 64,
    NO_THREAD = -1
};

// An array that the group has used. A shuffle's is the warp's lanes, in SPACE_REGISTER.
typedef struct {
    ArrayInfo info;
    Space space;
    uint64_t address, size;
    uint32_t shared_offset; // Where a shared array lies in the group's shared memory.
    KsType type;            // Of its numbers, or KS_STRUCT if that is not known.
    StructLayout *layout;   // Of its elements, if they are structs. The trace owns it. Or NULL.
} TraceArray;

typedef enum { TRACE_LOAD, TRACE_STORE, TRACE_ATOMIC, TRACE_SHUFFLE } TraceAccessKind;

// One request of a warp.
typedef struct {
    TraceAccessKind kind;
    uint16_t array;
    uint16_t size;              // The bytes that each lane accesses.
    Lanes lanes;                // All that take part,
    Lanes stray;                // and those of them that are out of bounds or misaligned.
    uint16_t cost, ideal;       // In sectors or wavefronts. 0 where those do not apply.
    uint32_t values;            // Where the lanes' values begin in Trace.values.
    int64_t offsets[WARP_SIZE]; // In bytes from the start of the array.
} TraceAccess;

// What one warp does in one tick.
typedef struct {
    uint16_t place; // The line that it runs or waits at. 0 once it has exited.
    Lanes live;     // The lanes that have not exited before this tick,
    Lanes active;   // those of them that run the statement,
    Lanes waiting;  // and those that wait at a barrier. The rest are masked by a branch.
    bool reaches_barrier;
    uint8_t access_count;
    uint32_t first_access;
} TraceStatement;

typedef struct {
    SourceLine place;
    Counts counts;          // Of the whole group, in all windows.
    uint64_t thread_visits; // How often the followed thread ran it.
    bool is_run, has_barrier;
} TraceLine;

// One lane's part in an access, which may lie outside the window.
typedef struct {
    uint64_t tick;
    TraceAccessKind kind;
    uint16_t place, array;
    uint16_t access; // Its index in the statement.
    uint16_t size;
    int64_t offset;
    uint8_t value[16];
} TraceLoad;

// The latest of the loads that a value was computed from, when the followed thread passed it on.
typedef struct {
    uint32_t access; // The store, atomic or shuffle.
    unsigned count;
    bool has_more;
    TraceLoad loads[MAX_FEEDS];
} TraceFeeds;

// An assignment to a local variable, in the followed thread.
typedef struct {
    uint64_t tick;
    LocalVariable variable;
    const char *file; // Or NULL.
    uint64_t bits;
} TraceAssignment;

typedef struct {
    const char *kernel;
    uint32_t group_count[3], group_size[3];
    uint32_t group[3];
    uint32_t thread_count, warp_count;
    int thread;         // The one that was followed, or NO_THREAD.
    bool lacks_earlier; // Earlier groups could have changed its results, but were too many to run.
    bool is_unfinished; // The group was still running where the counts end.
    uint64_t total_ticks; // As far as it was run.
    GArray *lines;        // Of TraceLine, by place.
    Counts total;
    uint64_t distinct_sectors; // How many different sectors of global memory it has loaded from.
    GArray *arrays;            // Of TraceArray. They include all the shared ones.

    // The window.
    uint64_t first_tick, tick_count;
    GArray *statements; // Of TraceStatement: for each tick, one for each warp.
    GArray *phases;     // Of uint32_t: for each tick, how many barriers the group has passed.
    GArray *accesses;   // Of TraceAccess.
    GByteArray *values;
    uint32_t shared_size;
    GByteArray
        *shared_copies;  // Every so many ticks: shared memory as trace_shared_memory() gives it.
    GArray *feeds;       // Of TraceFeeds.
    GArray *assignments; // Of TraceAssignment. The first are those from before the window.

    GStringChunk *strings;
} Trace;

Trace *trace_new(void);
Trace *trace_ref(Trace *trace);
void trace_unref(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_unref)

static inline bool trace_has_tick(const Trace *trace, uint64_t tick) {
    return tick - trace->first_tick < trace->tick_count;
}

// These take a tick of the window.
const TraceStatement *trace_statement(const Trace *trace, uint64_t tick, unsigned warp);
uint32_t trace_phase(const Trace *trace, uint64_t tick);

const TraceAccess *trace_access(const Trace *trace, const TraceStatement *statement,
                                unsigned index);
const TraceArray *trace_array(const Trace *trace, unsigned index);
const TraceLine *trace_line(const Trace *trace, unsigned place);

// Returns what a lane loaded or stored. For an atomic, that is what the warp left in memory.
const uint8_t *trace_value(const Trace *trace, const TraceAccess *access, unsigned lane);

TraceLoad trace_load_of(const Trace *trace, const TraceStatement *statement, unsigned index,
                        unsigned lane, uint64_t tick);

// Returns the lanes whose access covers that address.
Lanes trace_lanes_at(const Trace *trace, const TraceAccess *access, uint64_t address);

// Whether an access is best seen with its shared array laid out by bank: it has a conflict, or it
// goes down a column, where one might be expected.
bool trace_access_suits_banks(const Trace *trace, const TraceAccess *access);

// Returns shared memory as it is after a tick, and then as many flags for the bytes that have been
// written. The caller frees it.
uint8_t *trace_shared_memory(const Trace *trace, uint64_t tick);

// Returns what fed the followed thread's part in an access, or NULL.
const TraceFeeds *trace_feeds(const Trace *trace, const TraceAccess *access);

// Returns the followed thread's variables that are in scope at a line, as they are after a tick.
// The caller frees the array, which holds pointers to TraceAssignment.
GPtrArray *trace_variables(const Trace *trace, uint64_t tick, SourceLine place);

// Returns the type of buffer that holds such numbers, or KS_STRUCT if there is none.
KsType ptx_buffer_type(PtxType type);

// Formatting. Bytes of an unknown type are shown as a float if they look like one.
double trace_number(KsType type, const uint8_t *bytes, size_t size);
ShortString trace_value_text(KsType type, const uint8_t *bytes, size_t size);
ShortString trace_variable_text(const TraceAssignment *assignment);
Phrase trace_element_text(const TraceArray *array, int64_t offset); // Such as "tile[3][16]".
// The same, with the field or component if `size` bytes are only a part of it: "p[7].mass".
Phrase trace_part_text(const TraceArray *array, int64_t offset, size_t size);
KsType trace_type_at(const TraceArray *array, int64_t offset, size_t size);
ShortString trace_thread_text(const Trace *trace, unsigned thread); // Such as "(5, 1)".

// Searching.

typedef struct {
    bool is_found;
    uint64_t tick;
    unsigned warp, lane;
    int access; // Its index in the statement, or -1 if the filter asks for none.
} TraceMatch;

// A statement matches if it meets every condition that is set.
typedef struct {
    uint64_t first_tick, end_tick; // An `end_tick` of 0 sets no limit.
    bool takes_last;
    bool has_warp;
    unsigned warp;
    Lanes lanes;      // Any of these is active, or takes part in the access.
    SourceLine place; // A `file` of NULL stands for any.
    bool needs_barrier, needs_access;
    bool needs_write, needs_read; // These and the rest imply `needs_access`.
    uint64_t address;
    bool needs_stray;  // The lane's access is out of bounds or misaligned.
    TraceMatch before; // If this is found, only earlier accesses match.
} TraceFilter;

// Returns the first or the last match in the window.
TraceMatch trace_find(const Trace *trace, const TraceFilter *filter);

#endif
