#include "simt/trace_arrays.h"

#include <string.h>

static const char *keep(const Trace *trace, const char *text) {
    return text ? g_string_chunk_insert_const(trace->strings, text) : NULL;
}

static int find_array(const Trace *trace, uint64_t address, bool is_lanes) {
    for (unsigned i = 0; i < trace->arrays->len; i++) {
        const TraceArray *array = trace_array(trace, i);
        if (array->address == address && (array->space == SPACE_REGISTER) == is_lanes)
            return (int)i;
    }
    return -1;
}

uint16_t trace_add_array(Trace *trace, const Grid *grid, const Region *region,
                         const TypedBuffer *buffers, size_t buffer_count) {
    const int known = find_array(trace, region->address, false);
    if (known >= 0)
        return (uint16_t)known;
    TraceArray array = {.space = SPACE_GLOBAL, .type = KS_STRUCT}; // For a wild address.
    if (region->address != 0)
        array = (TraceArray){array_info(grid, region), region->space,
                             region->address,          region->size,
                             region->offset,           ptx_buffer_type(region->declaration.number)};
    if (array.info.parameter)
        array.type = array.info.parameter->type;
    for (size_t i = 0; i < buffer_count; i++) {
        const TypedBuffer *buffer = &buffers[i];
        if (buffer->address != array.address || array.layout || array.type != KS_STRUCT)
            continue;
        array.type = buffer->type;
        if (buffer->layout && buffer->layout->size == array.info.element_size)
            array.layout = g_memdup2(buffer->layout, sizeof *buffer->layout);
    }
    array.info.name = array.info.declaration.name = keep(trace, array.info.name);
    array.info.parameter = NULL;
    return (uint16_t)(g_array_append_val(trace->arrays, array)->len - 1);
}

uint16_t trace_add_lanes(Trace *trace) {
    static const TraceArray lanes = {{"lanes", WORD_SIZE},
                                     SPACE_REGISTER,
                                     .size = (uint64_t)WARP_SIZE * WORD_SIZE,
                                     .type = KS_STRUCT};
    const int known = find_array(trace, 0, true);
    return (uint16_t)(known >= 0 ? (unsigned)known
                                 : g_array_append_val(trace->arrays, lanes)->len - 1);
}

Trace *trace_of_grid(const Grid *grid) {
    Trace *trace = trace_new();
    trace->kernel = keep(trace, grid->program->name);
    memcpy(trace->group_count, grid->group_count, sizeof trace->group_count);
    memcpy(trace->group_size, grid->group_size, sizeof trace->group_size);
    trace->thread_count = grid->thread_count;
    trace->warp_count = (grid->thread_count - 1) / WARP_SIZE + 1;
    trace->shared_size = grid->shared_size;
    for (unsigned i = 0; i < grid->program->places->len; i++) {
        const SourceLine place = g_array_index(grid->program->places, SourceLine, i);
        g_array_append_vals(trace->lines, &(TraceLine){{keep(trace, place.file), place.line}}, 1);
    }
    for (unsigned i = 0; i < grid->group_regions->len; i++) {
        const Region *region = &g_array_index(grid->group_regions, Region, i);
        if (region->space == SPACE_SHARED && region->size > 0)
            trace_add_array(trace, grid, region, NULL, 0);
    }
    return trace;
}
