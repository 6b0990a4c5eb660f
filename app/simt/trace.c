#include "simt/trace.h"

#include <math.h>
#include <string.h>

#include "base/types.h"

Trace *trace_new(void) {
    Trace *trace = g_atomic_rc_box_new(Trace);
    *trace = (Trace){.lines = g_array_new(FALSE, TRUE, sizeof(TraceLine)),
                     .arrays = g_array_new(FALSE, FALSE, sizeof(TraceArray)),
                     .statements = g_array_new(FALSE, FALSE, sizeof(TraceStatement)),
                     .phases = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                     .accesses = g_array_new(FALSE, FALSE, sizeof(TraceAccess)),
                     .values = g_byte_array_new(),
                     .shared_copies = g_byte_array_new(),
                     .feeds = g_array_new(FALSE, FALSE, sizeof(TraceFeeds)),
                     .assignments = g_array_new(FALSE, FALSE, sizeof(TraceAssignment)),
                     .strings = g_string_chunk_new(1024)};
    return trace;
}

Trace *trace_ref(Trace *trace) {
    return g_atomic_rc_box_acquire(trace);
}

static void trace_clear(void *data) {
    const Trace *trace = data;
    for (unsigned i = 0; i < trace->arrays->len; i++)
        g_free(trace_array(trace, i)->layout);
    GArray *const arrays[] = {trace->lines,    trace->arrays, trace->statements, trace->phases,
                              trace->accesses, trace->feeds,  trace->assignments};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_byte_array_unref(trace->values);
    g_byte_array_unref(trace->shared_copies);
    g_string_chunk_free(trace->strings);
}

void trace_unref(Trace *trace) {
    g_atomic_rc_box_release_full(trace, trace_clear);
}

const TraceStatement *trace_statement(const Trace *trace, uint64_t tick, unsigned warp) {
    return &g_array_index(trace->statements, TraceStatement,
                          (tick - trace->first_tick) * trace->warp_count + warp);
}

uint32_t trace_phase(const Trace *trace, uint64_t tick) {
    return g_array_index(trace->phases, uint32_t, tick - trace->first_tick);
}

const TraceAccess *trace_access(const Trace *trace, const TraceStatement *statement,
                                unsigned index) {
    return &g_array_index(trace->accesses, TraceAccess, statement->first_access + index);
}

const TraceArray *trace_array(const Trace *trace, unsigned index) {
    return &g_array_index(trace->arrays, TraceArray, index);
}

const TraceLine *trace_line(const Trace *trace, unsigned place) {
    return &g_array_index(trace->lines, TraceLine, place);
}

const uint8_t *trace_value(const Trace *trace, const TraceAccess *access, unsigned lane) {
    return trace->values->data + access->values + (size_t)lane * access->size;
}

TraceLoad trace_load_of(const Trace *trace, const TraceStatement *statement, unsigned index,
                        unsigned lane, uint64_t tick) {
    const TraceAccess *access = trace_access(trace, statement, index);
    TraceLoad load = {.tick = tick,
                      .kind = access->kind,
                      .place = statement->place,
                      .array = access->array,
                      .access = (uint16_t)index,
                      .size = MIN(access->size, sizeof load.value),
                      .offset = access->offsets[lane]};
    memcpy(load.value, trace_value(trace, access, lane), load.size);
    return load;
}

bool trace_access_suits_banks(const Trace *trace, const TraceAccess *access) {
    enum { COLUMN_SPREAD = 8 }; // A column spans more than this many times its own bytes.
    int64_t low = INT64_MAX;
    int64_t high = 0;
    EACH_LANE (lane, access->lanes & ~access->stray) {
        low = MIN(low, access->offsets[lane]);
        high = MAX(high, access->offsets[lane]);
    }
    return trace_array(trace, access->array)->space == SPACE_SHARED &&
           (access->cost > access->ideal ||
            high - low > (int64_t)COLUMN_SPREAD * WAVEFRONT_SIZE * MAX(access->ideal, 1));
}

Lanes trace_lanes_at(const Trace *trace, const TraceAccess *access, uint64_t address) {
    const uint64_t offset = address - trace_array(trace, access->array)->address;
    Lanes found = 0;
    EACH_LANE (lane, access->kind == TRACE_SHUFFLE ? 0 : access->lanes)
        found |= (Lanes)(offset - (uint64_t)access->offsets[lane] < access->size) << lane;
    return found;
}

static void repeat_shared_writes(const Trace *trace, const TraceStatement *statement,
                                 uint8_t *memory) {
    for (unsigned i = 0; i < statement->access_count; i++) {
        const TraceAccess *access = trace_access(trace, statement, i);
        const TraceArray *array = trace_array(trace, access->array);
        if (access->kind == TRACE_LOAD || array->space != SPACE_SHARED)
            continue;
        EACH_LANE (lane, access->lanes & ~access->stray) {
            uint8_t *bytes = memory + array->shared_offset + access->offsets[lane];
            memcpy(bytes, trace_value(trace, access, lane), access->size);
            memset(bytes + trace->shared_size, 1, access->size);
        }
    }
}

uint8_t *trace_shared_memory(const Trace *trace, uint64_t tick) {
    const size_t size = 2 * (size_t)trace->shared_size;
    const uint64_t copy = (tick - trace->first_tick) / TICKS_PER_SHARED_COPY;
    if (size == 0)
        return g_malloc0(1);
    uint8_t *memory = g_memdup2(trace->shared_copies->data + copy * size, size);
    for (uint64_t at = trace->first_tick + copy * TICKS_PER_SHARED_COPY; at <= tick; at++)
        for (unsigned warp = 0; warp < trace->warp_count; warp++)
            repeat_shared_writes(trace, trace_statement(trace, at, warp), memory);
    return memory;
}

const TraceFeeds *trace_feeds(const Trace *trace, const TraceAccess *access) {
    for (unsigned i = 0; i < trace->feeds->len; i++) {
        const TraceFeeds *feeds = &g_array_index(trace->feeds, TraceFeeds, i);
        if (&g_array_index(trace->accesses, TraceAccess, feeds->access) == access)
            return feeds;
    }
    return NULL;
}

// Strings are interned, so equal ones have one address.
GPtrArray *trace_variables(const Trace *trace, uint64_t tick, SourceLine place) {
    GPtrArray *latest = g_ptr_array_new();
    for (unsigned i = 0; i < trace->assignments->len; i++) {
        TraceAssignment *assignment = &g_array_index(trace->assignments, TraceAssignment, i);
        const LocalVariable *variable = &assignment->variable;
        if (assignment->tick > tick || (assignment->file && assignment->file != place.file) ||
            place.line < variable->first_line || place.line > variable->last_line)
            continue;
        unsigned at = 0;
        while (at < latest->len &&
               ((TraceAssignment *)latest->pdata[at])->variable.name != variable->name)
            at++;
        g_ptr_array_set_size(latest, (int)MAX(latest->len, at + 1));
        latest->pdata[at] = assignment;
    }
    return latest;
}

KsType ptx_buffer_type(PtxType type) {
    static const KsType signed_types[] = {[1] = KS_I8, [2] = KS_I16, [4] = KS_I32, [8] = KS_I64};
    static const KsType unsigned_types[] = {[1] = KS_U8, [2] = KS_U16, [4] = KS_U32, [8] = KS_U64};
    if (type.size == 0 || type.size > 8 || type.size & (type.size - 1))
        return KS_STRUCT;
    if (type.kind == 'f' && type.size >= 4)
        return type.size == 4 ? KS_F32 : KS_F64;
    return (type.kind == 's' ? signed_types : unsigned_types)[type.size];
}

static KsType type_for(KsType known, const uint8_t *bytes, size_t size) {
    if (known != KS_STRUCT && known != KS_BITS && type_size(known) <= size)
        return known;
    if (size < sizeof(float))
        return size == 1 ? KS_U8 : KS_U16;
    float value = 0;
    memcpy(&value, bytes, sizeof value);
    return known != KS_BITS && fabsf(value) > 1e-12F && fabsf(value) < 1e12F ? KS_F32 : KS_I32;
}

double trace_number(KsType type, const uint8_t *bytes, size_t size) {
    uint64_t aligned = 0;
    memcpy(&aligned, bytes, MIN(size, sizeof aligned));
    return values_at((Values){type_for(type, bytes, size), KS_SHAPE(1), &aligned}, 0);
}

static ShortString number_text(KsType type, const uint8_t *bytes) {
    uint64_t aligned = 0;
    memcpy(&aligned, bytes, type_size(type));
    const Values values = {type, KS_SHAPE(1), &aligned};
    const ShortString exact = values_text(values, 0);
    return type_is_float(type) && strlen(exact.text) > 6 ? format_four_digits(values_at(values, 0))
                                                         : exact;
}

ShortString trace_value_text(KsType type, const uint8_t *bytes, size_t size) {
    const size_t step = type_size(type_for(type, bytes, size));
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t at = 0; at < size && at < MAX_VECTOR * step; at += step)
        g_string_append_printf(text, "%s%s", at > 0 ? ", " : "",
                               number_text(type_for(type, bytes + at, size), bytes + at).text);
    if (size > step)
        g_string_append(g_string_prepend_c(text, '('), size > MAX_VECTOR * step ? ", ...)" : ")");
    return short_string(text->str);
}

ShortString trace_variable_text(const TraceAssignment *assignment) {
    const PtxType type = assignment->variable.type;
    return number_text(ptx_buffer_type(type), (const uint8_t *)&assignment->bits);
}

Phrase trace_element_text(const TraceArray *array, int64_t offset) {
    Phrase phrase = {"no array"};
    if (array->space == SPACE_REGISTER)
        g_snprintf(phrase.text, sizeof phrase.text, "lane %d", (int)(offset / WORD_SIZE));
    else if (array->address != 0)
        phrase = array_element_phrase(array->info, array->size, offset);
    return phrase;
}

static const StructNumber *field_at(const TraceArray *array, int64_t offset, size_t size) {
    const StructNumber *field =
        array->layout && offset >= 0
            ? struct_number_at(array->layout, (uint64_t)offset % array->layout->size)
            : NULL;
    return field && type_size(field->type) == size ? field : NULL;
}

KsType trace_type_at(const TraceArray *array, int64_t offset, size_t size) {
    const StructNumber *field = field_at(array, offset, size);
    return field ? field->type : array->type;
}

Phrase trace_part_text(const TraceArray *array, int64_t offset, size_t size) {
    Phrase phrase = trace_element_text(array, offset);
    const uint64_t whole = array->info.element_size;
    if (size >= whole || offset < 0 || array->address == 0)
        return phrase;
    const StructNumber *field = field_at(array, offset, size);
    const uint64_t within = (uint64_t)offset % whole;
    const bool is_component = !array->layout && array->type != KS_STRUCT &&
                              type_size(array->type) == size && whole <= 4 * size;
    g_autofree char *suffix = field          ? g_strconcat(".", field->name.text, NULL)
                              : is_component ? g_strdup_printf(".%c", "xyzw"[within / size])
                                             : g_strdup_printf(" at byte %u", (unsigned)within);
    g_strlcat(phrase.text, suffix, sizeof phrase.text);
    return phrase;
}

ShortString trace_thread_text(const Trace *trace, unsigned thread) {
    uint32_t index[3];
    group_coordinates(trace->group_size, thread, index);
    return coordinates_text(index, trace->group_size);
}

static Lanes matching_lanes(const Trace *trace, const TraceAccess *access,
                            const TraceFilter *filter) {
    const bool writes = access->kind == TRACE_STORE || access->kind == TRACE_ATOMIC;
    if ((filter->needs_write && !writes) || (filter->needs_read && access->kind == TRACE_STORE))
        return 0;
    if (filter->needs_stray)
        return access->stray;
    return filter->address ? trace_lanes_at(trace, access, filter->address) : access->lanes;
}

static TraceMatch match_statement(const Trace *trace, const TraceFilter *filter, uint64_t tick,
                                  unsigned warp) {
    const TraceStatement *statement = trace_statement(trace, tick, warp);
    const SourceLine place = trace_line(trace, statement->place)->place;
    const Lanes wanted = filter->lanes ? filter->lanes : ALL_LANES;
    if (!(statement->active & wanted) || (filter->has_warp && warp != filter->warp) ||
        (filter->needs_barrier && !statement->reaches_barrier) ||
        (filter->place.line && place.line != filter->place.line) ||
        (filter->place.file && g_strcmp0(place.file, filter->place.file) != 0))
        return (TraceMatch){0};
    if (!filter->needs_access && !filter->needs_write && !filter->needs_read && !filter->address &&
        !filter->needs_stray)
        return (TraceMatch){true, tick, warp, first_lane(statement->active & wanted), -1};
    for (unsigned i = 0; i < statement->access_count; i++) {
        const unsigned index = filter->takes_last ? statement->access_count - 1 - i : i;
        const Lanes lanes =
            wanted & matching_lanes(trace, trace_access(trace, statement, index), filter);
        const TraceMatch *limit = &filter->before;
        const bool is_too_late =
            limit->is_found && tick == limit->tick &&
            (warp > limit->warp || (warp == limit->warp && (int)index >= limit->access));
        if (lanes && !is_too_late)
            return (TraceMatch){true, tick, warp,
                                filter->takes_last ? last_lane(lanes) : first_lane(lanes),
                                (int)index};
    }
    return (TraceMatch){0};
}

TraceMatch trace_find(const Trace *trace, const TraceFilter *filter) {
    const uint64_t first = MAX(trace->first_tick, filter->first_tick);
    const uint64_t end = MIN(trace->first_tick + trace->tick_count,
                             filter->end_tick ? filter->end_tick : UINT64_MAX);
    const uint64_t count = end > first ? (end - first) * trace->warp_count : 0;
    TraceMatch match = {0};
    for (uint64_t i = 0; i < count && !match.is_found; i++) {
        const uint64_t at = filter->takes_last ? count - 1 - i : i;
        match = match_statement(trace, filter, first + at / trace->warp_count,
                                (unsigned)(at % trace->warp_count));
    }
    return match;
}
