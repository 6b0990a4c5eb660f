#include "simt/trace_recorder.h"

#include <string.h>

#include "simt/access.h"
#include "simt/call_stack.h"
#include "simt/dependencies.h"
#include "simt/trace_arrays.h"

// In instructions of warps. Past the window the group runs on for a moment, to complete the counts.
enum { COUNTING_BUDGET = 1 << 21, MAX_INSTRUCTIONS = 1 << 26 };

// What the recorder keeps about a warp, between its instructions.
typedef struct {
    bool is_over;           // Its statement in this tick has ended.
    uint16_t barrier_place; // The barrier that it has just passed, or 0.
} WarpTurn;

struct TraceRecorder {
    const TraceRequest *request;
    Trace *trace;
    TraceMatch match;
    Dependencies *dependencies;
    bool has_stopped;

    uint64_t tick; // The one under way. It is always the last in the trace's arrays.
    uint32_t phase;
    uint64_t instructions, budget;
    bool is_window_full;
    unsigned kept_accesses, kept_values; // What a full window has of each.
    WarpTurn turns[MAX_GROUP_THREADS / WARP_SIZE];
    uint8_t *shared_written; // A flag for each byte.
    const uint8_t
        *atomic_array; // If the last access was an atomic, whose results are yet to be read.
    GArray *latest;    // Of TraceAssignment: the last one to each variable.
    GHashTable *loaded_sectors; // A set of their numbers.
};

typedef struct {
    Observer observer;
    TraceRecorder *recorder;
} RecorderObserver;

static TraceRecorder *recorder_of(const Observer *observer) {
    return ((const RecorderObserver *)observer)->recorder;
}

static TraceStatement *statement_of(const TraceRecorder *recorder, unsigned warp) {
    const Trace *trace = recorder->trace;
    return &g_array_index(trace->statements, TraceStatement,
                          trace->tick_count * trace->warp_count + warp);
}

static TraceAccess *last_access(const Trace *trace) {
    return &g_array_index(trace->accesses, TraceAccess, trace->accesses->len - 1);
}

static TraceLine *line_at(const TraceRecorder *recorder, uint16_t place) {
    return &g_array_index(recorder->trace->lines, TraceLine, place);
}

// Returns the followed thread's lane if it is among those of the warp, or -1.
static int followed_lane(const TraceRecorder *recorder, const Warp *warp, Lanes lanes) {
    const unsigned lane = (unsigned)recorder->request->thread - thread_of(warp, 0);
    return recorder->dependencies && lane < WARP_SIZE && lanes >> lane & 1 ? (int)lane : -1;
}

// Ticks and windows.

static void read_atomic_results(TraceRecorder *recorder) {
    const uint8_t *array = g_steal_pointer(&recorder->atomic_array);
    const TraceAccess *access = array ? last_access(recorder->trace) : NULL;
    EACH_LANE (lane, access ? access->lanes & ~access->stray : 0)
        memcpy((uint8_t *)trace_value(recorder->trace, access, lane), array + access->offsets[lane],
               access->size);
}

static void begin_window(TraceRecorder *recorder) {
    Trace *trace = recorder->trace;
    trace->first_tick = recorder->tick;
    trace->tick_count = 0;
    g_array_set_size(trace->accesses, 0);
    g_array_set_size(trace->feeds, 0);
    g_byte_array_set_size(trace->values, 0);
    g_byte_array_set_size(trace->shared_copies, 0);
    g_array_append_vals(g_array_set_size(trace->assignments, 0), recorder->latest->data,
                        recorder->latest->len);
}

static bool is_window_full(const Trace *trace) {
    return trace->tick_count == MAX_WINDOW_TICKS ||
           trace->accesses->len * sizeof(TraceAccess) + trace->values->len +
                   trace->assignments->len * sizeof(TraceAssignment) +
                   trace->feeds->len * sizeof(TraceFeeds) + trace->shared_copies->len +
                   trace->statements->len * sizeof(TraceStatement) >
               MAX_WINDOW_BYTES;
}

static void search_tick(TraceRecorder *recorder) {
    const TraceFilter *filter = recorder->request->filter;
    const TraceMatch match = trace_find(recorder->trace, filter);
    recorder->match = match.is_found ? match : recorder->match;
    recorder->has_stopped = (match.is_found && !filter->takes_last) ||
                            (filter->end_tick > 0 && recorder->tick >= filter->end_tick);
}

// Adds the tick under way to the window, or discards it if that is full.
static void end_tick(TraceRecorder *recorder) {
    Trace *trace = recorder->trace;
    read_atomic_results(recorder);
    Lanes any_active = 0;
    for (unsigned warp = 0; trace->statements->len > 0 && warp < trace->warp_count; warp++)
        any_active |= statement_of(recorder, warp)->active;
    if (!any_active)
        return;
    recorder->tick++;
    if (recorder->is_window_full) {
        g_array_set_size(trace->accesses, recorder->kept_accesses);
        g_byte_array_set_size(trace->values, recorder->kept_values);
        return;
    }
    trace->tick_count++;
    if (recorder->request->filter)
        search_tick(recorder);
}

// A window is dropped only when another tick is sure to come, so the last one is never empty.
static void make_room(TraceRecorder *recorder) {
    const Trace *trace = recorder->trace;
    const uint64_t wanted = recorder->request->tick;
    const bool is_full = is_window_full(trace);
    if (recorder->is_window_full)
        return;
    if (recorder->request->filter || (is_full && recorder->tick <= wanted) ||
        recorder->tick + MAX_WINDOW_TICKS / 2 == wanted) {
        begin_window(recorder);
    } else if (is_full) {
        recorder->is_window_full = true;
        recorder->kept_accesses = trace->accesses->len;
        recorder->kept_values = trace->values->len;
        recorder->budget = MIN(recorder->instructions + COUNTING_BUDGET, MAX_INSTRUCTIONS);
    }
}

static void copy_shared_memory(const TraceRecorder *recorder, const Group *group) {
    const Trace *trace = recorder->trace;
    if (recorder->is_window_full || recorder->request->filter ||
        trace->tick_count % TICKS_PER_SHARED_COPY != 0)
        return;
    g_byte_array_set_size(trace->shared_copies,
                          (unsigned)(trace->tick_count / TICKS_PER_SHARED_COPY) * 2 *
                              trace->shared_size);
    g_byte_array_append(trace->shared_copies, group->shared, trace->shared_size);
    g_byte_array_append(trace->shared_copies, recorder->shared_written, trace->shared_size);
}

static TraceStatement statement_at_rest(const Warp *warp) {
    TraceStatement statement = {.live = warp->live};
    for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        statement.place = path_place(warp, path);
        statement.waiting |= path->state == PATH_AT_BARRIER ? path->lanes : 0;
    }
    return statement;
}

static bool begin_round(Observer *observer, Group *group) {
    TraceRecorder *recorder = recorder_of(observer);
    Trace *trace = recorder->trace;
    end_tick(recorder);
    trace->is_unfinished = recorder->instructions > recorder->budget;
    recorder->has_stopped |= trace->is_unfinished;
    if (!recorder->has_stopped) {
        make_room(recorder);
        copy_shared_memory(recorder, group);
    }
    g_array_set_size(trace->statements, (unsigned)trace->tick_count * trace->warp_count);
    g_array_append_val(g_array_set_size(trace->phases, (unsigned)trace->tick_count),
                       recorder->phase);
    for (unsigned i = 0; i < group->warp_count; i++) {
        const TraceStatement statement = statement_at_rest(&group->warps[i]);
        g_array_append_val(trace->statements, statement);
        recorder->turns[i].is_over = false;
    }
    return !recorder->has_stopped;
}

static bool pass_barrier(Observer *observer, G_GNUC_UNUSED Group *group,
                         G_GNUC_UNUSED unsigned fences) {
    recorder_of(observer)->phase++;
    return true;
}

// Statements.

static void begin_statement(const TraceRecorder *recorder, const Warp *warp, uint16_t place,
                            Lanes lanes) {
    TraceStatement *statement = statement_of(recorder, warp->index);
    statement->place = place;
    statement->active = lanes;
    line_at(recorder, place)->is_run = true;
    line_at(recorder, place)->thread_visits += followed_lane(recorder, warp, lanes) >= 0;
}

// A statement is a run of instructions on one line, by the same lanes. Returns false if the path's
// instruction begins another, and so must wait for the next tick.
static bool join_statement(TraceRecorder *recorder, const Warp *warp, const Path *path,
                           uint16_t place) {
    TraceStatement *statement = statement_of(recorder, warp->index);
    WarpTurn *turn = &recorder->turns[warp->index];
    const Instruction *instruction = path_instruction(warp, path);
    const InstructionKind kind = instruction->kind;
    const bool only_jumps =
        (kind == DO_BRANCH && !instruction->has_guard) || (kind == DO_RETURN && path->depth > 0);
    // What follows a barrier on its line would look like a second visit to it.
    const bool has_no_line = place == 0 || (place == turn->barrier_place && !statement->active);
    if (only_jumps || (has_no_line && (kind < DO_LOAD || kind == DO_BRANCH)))
        return true;
    if (!statement->active) {
        turn->barrier_place = 0;
        begin_statement(recorder, warp, place, path->lanes);
    }
    const bool is_in_library = instruction->place == 0;
    if (turn->is_over || place != statement->place ||
        statement->access_count >= MAX_STATEMENT_ACCESSES ||
        (!is_in_library && path->lanes != statement->active))
        return false;
    statement->active |= path->lanes;
    return true;
}

// Adds an assignment to a list. It replaces one to the same variable from `first_tick` on.
static void keep_assignment(GArray *list, TraceAssignment assignment, uint64_t first_tick) {
    for (unsigned i = list->len; i-- > 0;) {
        TraceAssignment *old = &g_array_index(list, TraceAssignment, i);
        if (old->tick < first_tick)
            break;
        if (old->variable.name == assignment.variable.name &&
            old->variable.first_line == assignment.variable.first_line) {
            *old = assignment;
            return;
        }
    }
    g_array_append_val(list, assignment);
}

static void note_variable(const TraceRecorder *recorder, const Warp *warp, const Path *path,
                          unsigned lane) {
    const Trace *trace = recorder->trace;
    const Instruction *instruction = path_instruction(warp, path);
    TraceAssignment assignment = {
        recorder->tick,
        g_array_index(warp->group->grid->program->variables, LocalVariable, instruction->target),
        line_at(recorder, instruction->place)->place.file};
    LocalVariable *variable = &assignment.variable;
    const size_t width = MAX(variable->type.size, 4);
    memcpy(&assignment.bits,
           (const uint8_t *)path_operand(warp, path, instruction->sources[0]) + lane * width,
           width);
    variable->name =
        g_string_chunk_insert_const(trace->strings, variable->name ? variable->name : "");
    if (!recorder->is_window_full)
        keep_assignment(trace->assignments, assignment, recorder->tick);
    keep_assignment(recorder->latest, assignment, 0);
}

static bool follow_instruction(Observer *observer, const Warp *warp, const Path *path,
                               Lanes lanes) {
    TraceRecorder *recorder = recorder_of(observer);
    const Instruction *instruction = path_instruction(warp, path);
    const uint16_t place = path_place(warp, path);
    read_atomic_results(recorder);
    if (!join_statement(recorder, warp, path, place))
        return false;
    TraceStatement *statement = statement_of(recorder, warp->index);
    WarpTurn *turn = &recorder->turns[warp->index];
    recorder->instructions++;
    if (instruction->watch_flags & WATCH_ISSUED)
        counts_add_instruction(&line_at(recorder, place)->counts, instruction, path, lanes);
    if (instruction->kind == DO_BARRIER && lanes) {
        statement->reaches_barrier = line_at(recorder, place)->has_barrier = true;
        turn->barrier_place = place;
    }
    // Each iteration of a loop that is written on one line is a statement, if it uses memory.
    turn->is_over |= instruction->kind == DO_BRANCH && instruction->target <= path->next &&
                     statement->access_count > 0;
    const int lane = followed_lane(recorder, warp, lanes);
    if (lane >= 0 && instruction->kind == DO_NOTE_VARIABLE)
        note_variable(recorder, warp, path, (unsigned)lane);
    else if (lane >= 0)
        dependencies_follow(recorder->dependencies, warp, path);
    return true;
}

// Accesses.

// Returns the record of a request. Its lanes may come in several parts, some of them stray.
static TraceAccess *access_record(const TraceRecorder *recorder, const Warp *warp,
                                  TraceAccess wanted, bool continues) {
    const Trace *trace = recorder->trace;
    TraceStatement *statement = statement_of(recorder, warp->index);
    if (continues && statement->access_count > 0 && last_access(trace)->array == wanted.array)
        return last_access(trace);
    if (statement->access_count++ == 0)
        statement->first_access = trace->accesses->len;
    wanted.values = trace->values->len;
    g_byte_array_set_size(trace->values, wanted.values + WARP_SIZE * wanted.size);
    memset(trace->values->data + wanted.values, 0, (size_t)WARP_SIZE * wanted.size);
    g_array_append_val(trace->accesses, wanted);
    return last_access(trace);
}

static TraceAccess *record_for(TraceRecorder *recorder, const Access *access) {
    const InstructionKind kind = access->instruction->kind;
    const TraceRequest *request = recorder->request;
    const TraceAccess wanted = {kind == DO_LOAD    ? TRACE_LOAD
                                : kind == DO_STORE ? TRACE_STORE
                                                   : TRACE_ATOMIC,
                                trace_add_array(recorder->trace, access->warp->group->grid,
                                                &access->region, request->buffers,
                                                request->buffer_count),
                                (uint16_t)access->size};
    read_atomic_results(recorder);
    return access_record(recorder, access->warp, wanted, access->continues);
}

// Updates the flow of data, if the followed thread is among the lanes of the last access.
static void follow_data(const TraceRecorder *recorder, const Warp *warp, const Path *path,
                        Lanes lanes) {
    const int lane = followed_lane(recorder, warp, lanes);
    if (lane < 0)
        return;
    const Trace *trace = recorder->trace;
    const TraceAccess *access = last_access(trace);
    if (access->kind != TRACE_LOAD && !recorder->is_window_full) {
        TraceFeeds feeds = dependencies_feeds(recorder->dependencies, warp, path);
        feeds.access = trace->accesses->len - 1;
        g_array_append_val(trace->feeds, feeds);
    }
    const TraceStatement *statement = statement_of(recorder, warp->index);
    const TraceLoad load = trace_load_of(trace, statement, statement->access_count - 1U,
                                         (unsigned)lane, recorder->tick);
    if (access->kind != TRACE_STORE)
        dependencies_add_load(recorder->dependencies, warp, path, &load);
}

static bool follow_access(Observer *observer, const Access *access) {
    TraceRecorder *recorder = recorder_of(observer);
    const Space space = access->region.space;
    const int own_lane = followed_lane(recorder, access->warp, access->lanes);
    if (space == SPACE_PRIVATE && own_lane >= 0)
        dependencies_follow_private(recorder->dependencies, access, (unsigned)own_lane);
    if (space == SPACE_PRIVATE || space == SPACE_PARAMETER)
        return true;
    TraceAccess *record = record_for(recorder, access);
    Counts counts = {0};
    counts_add_access(&counts, access);
    counts_add(&line_at(recorder, statement_of(recorder, access->warp->index)->place)->counts,
               &counts);
    record->lanes |= access->lanes;
    record->cost += (uint16_t)counts_of_space(&counts, space, COST);
    record->ideal += (uint16_t)counts_of_space(&counts, space, IDEAL_COST);
    EACH_LANE (lane, access->lanes) {
        const uint64_t offset = access->offsets[lane];
        uint8_t *value = (uint8_t *)trace_value(recorder->trace, record, lane);
        record->offsets[lane] = (int64_t)offset;
        if (record->kind == TRACE_STORE)
            access_stored_bytes(access, lane, value);
        else
            memcpy(value, access->bytes + offset, access->size);
        if (space == SPACE_GLOBAL && record->kind == TRACE_LOAD && !recorder->request->filter)
            g_hash_table_add(recorder->loaded_sectors,
                             GSIZE_TO_POINTER((access->region.address + offset) / SECTOR_SIZE));
        if (space == SPACE_SHARED && record->kind != TRACE_LOAD)
            memset(recorder->shared_written + access->region.offset + offset, 1, access->size);
    }
    follow_data(recorder, access->warp, access->path, access->lanes);
    recorder->atomic_array = record->kind == TRACE_ATOMIC ? access->bytes : NULL;
    return true;
}

static void follow_stray_access(Observer *observer, const Access *access, unsigned lane,
                                uint64_t address) {
    TraceRecorder *recorder = recorder_of(observer);
    TraceAccess *record = record_for(recorder, access);
    record->lanes |= 1U << lane;
    record->stray |= 1U << lane;
    record->offsets[lane] = (int64_t)(address - access->region.address);
    if (record->kind == TRACE_STORE)
        access_stored_bytes(access, lane, (uint8_t *)trace_value(recorder->trace, record, lane));
    follow_data(recorder, access->warp, access->path, 1U << lane);
}

static bool follow_collective(Observer *observer, const Meeting *meeting) {
    TraceRecorder *recorder = recorder_of(observer);
    const Warp *warp = meeting->warp;
    if (path_instruction(warp, meeting->path)->mode > SHUFFLE_INDEX)
        return true;
    if (!statement_of(recorder, warp->index)->active)
        begin_statement(recorder, warp, path_place(warp, meeting->path), meeting->lanes);
    TraceAccess wanted = {TRACE_SHUFFLE, trace_add_lanes(recorder->trace), WORD_SIZE,
                          meeting->lanes, meeting->undefined};
    EACH_LANE (lane, meeting->lanes)
        wanted.offsets[lane] = (int64_t)meeting->sources[lane] * WORD_SIZE;
    const TraceAccess *record = access_record(recorder, warp, wanted, false);
    EACH_LANE (lane, meeting->lanes)
        memcpy((uint8_t *)trace_value(recorder->trace, record, lane), &meeting->results[lane],
               WORD_SIZE);
    follow_data(recorder, warp, meeting->path, meeting->path->lanes);
    return true;
}

// Setting up.

static void observer_free(Observer *observer) {
    g_free(observer);
}

static void begin_group(Observer *observer, Group *group) {
    TraceRecorder *recorder = recorder_of(observer);
    *observer = (Observer){.begin_group = begin_group, .free = observer_free};
    if (memcmp(group->index, recorder->request->group, sizeof group->index) != 0)
        return;
    *observer = (Observer){WATCH_ALL,   begin_group,        follow_instruction, follow_access,
                           NULL,        follow_collective,  pass_barrier,       observer_free,
                           begin_round, follow_stray_access};
}

Observer *trace_recorder_observer(void *recorder, G_GNUC_UNUSED const Grid *grid) {
    RecorderObserver *own = g_new(RecorderObserver, 1);
    *own = (RecorderObserver){{.begin_group = begin_group, .free = observer_free}, recorder};
    return &own->observer;
}

TraceRecorder *trace_recorder_new(const TraceRequest *request, const Grid *grid) {
    TraceRecorder *recorder = g_new(TraceRecorder, 1);
    *recorder =
        (TraceRecorder){request,
                        trace_of_grid(grid),
                        .dependencies = request->thread == NO_THREAD ? NULL : dependencies_new(),
                        .budget = MAX_INSTRUCTIONS,
                        .shared_written = g_malloc0(grid->shared_size + 1),
                        .latest = g_array_new(FALSE, FALSE, sizeof(TraceAssignment)),
                        .loaded_sectors = g_hash_table_new(NULL, NULL)};
    memcpy(recorder->trace->group, request->group, sizeof request->group);
    recorder->trace->thread = request->thread;
    return recorder;
}

Trace *trace_recorder_finish(TraceRecorder *recorder, TraceMatch *match) {
    Trace *trace = recorder->trace;
    end_tick(recorder);
    trace->total_ticks = recorder->tick;
    for (unsigned place = 0; place < trace->lines->len; place++)
        counts_add(&trace->total, &trace_line(trace, place)->counts);
    *match = recorder->match;
    g_clear_pointer(&recorder->dependencies, dependencies_free);
    trace->distinct_sectors = g_hash_table_size(recorder->loaded_sectors);
    g_hash_table_unref(recorder->loaded_sectors);
    g_array_unref(recorder->latest);
    g_free(recorder->shared_written);
    g_free(recorder);
    return trace;
}
