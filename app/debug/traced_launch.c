#include "debug/traced_launch.h"

#include <math.h>

#include "core/heat_map.h"
#include "core/run.h"

enum { MAP_SIDE = 128, MAX_VECTOR_LENGTH = 4 };
static const double search_seconds = 4;

TracedLaunch *traced_launch_new(const StepReplay *replay, GError **error) {
    g_autoptr(TracedLaunch) launch = g_new0(TracedLaunch, 1);
    launch->index = replay->index;
    launch->job = queue_new((QueueOptions){0});
    queue_copy_job(launch->job, replay->launch, replay->buffer_set);
    const Job *job = queue_job(launch->job, 0);
    g_auto(Operands) operands = {0};
    if (!operands_read(&operands, replay->buffer_set, job, NULL, error) ||
        !simt_replay_prepare(&launch->dry, replay->modules, &operands, error)) {
        g_prefix_error(error, "simt cannot run kernel %s: ", job->kernel.name);
        return NULL;
    }
    EACH_OPERAND (&operands, operand) {
        launch->buffers[launch->buffer_count].first =
            (Element){operand->declared, operand->buffer->shape};
        launch->buffers[launch->buffer_count].contents = g_bytes_ref(operand->before);
        launch->buffers[launch->buffer_count++].may_change = operand->may_change;
    }
    Device *device = replay->buffer_set->device;
    const Kernel *kernel = device_kernel(device, &job->kernel, NULL);
    const uint32_t *size = launch->dry.plan.grid.group_size;
    launch->text = kernel_text_of(kernel);
    launch->occupancy = device_occupancy(
        device, kernel, size[0] * size[1] * size[2],
        (uint32_t)dynamic_shared_size(kernel->signature, job->grid, job->arguments));
    return g_steal_pointer(&launch);
}

void traced_launch_free(TracedLaunch *launch) {
    for (unsigned i = 0; i < launch->buffer_count; i++)
        g_bytes_unref(launch->buffers[i].contents);
    kernel_text_clear(&launch->text);
    simt_replay_clear(&launch->dry);
    queue_free(launch->job);
    g_free(launch);
}

Trace *traced_launch_run(const TracedLaunch *launch, TraceRequest request, TraceMatch *match,
                         GError **error) {
    TypedBuffer buffers[MAX_ARGUMENTS];
    for (unsigned i = 0; i < launch->buffer_count; i++) {
        const KsBuffer *declared = launch->buffers[i].first.buffer;
        buffers[i] =
            (TypedBuffer){launch->dry.addresses[i], declared->is_raw ? KS_STRUCT : declared->type,
                          buffer_layout(declared)};
    }
    request.buffers = buffers;
    request.buffer_count = launch->buffer_count;
    return trace_run(launch->dry.run, launch->dry.plan, &request, match, error);
}

uint64_t traced_launch_address(const TracedLaunch *launch, Element element) {
    for (unsigned i = 0; i < launch->buffer_count; i++)
        if (launch->buffers[i].first.buffer == element.buffer)
            return launch->dry.addresses[i] + element_offset(element);
    return 0;
}

static uint32_t part_of(double fraction, uint32_t count) {
    return MIN((uint32_t)(fraction * count), count - 1);
}

// Most kernels spread their groups evenly over a buffer, along its rows or down its columns. Where
// the grid is rounded up, the group may be a little before the one that this gives.
GroupSearchResult traced_launch_find_group(const TracedLaunch *launch, Element element,
                                           bool needs_write, uint64_t end_group,
                                           uint32_t group[3]) {
    const Grid *grid = &launch->dry.plan.grid;
    const uint32_t *count = grid->group_count;
    const double down = ((double)element.index + 0.5) / (double)shape_count(element.shape);
    const double across = fmod(down * (double)element.shape.size[0], 1);
    const uint32_t centres[][3] = {{part_of(across, count[0]), part_of(down, count[1])},
                                   {part_of(down, count[0]), part_of(across, count[1])}};
    g_autoptr(GArray) guesses = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (unsigned back = 0; back < 4; back++) {
        for (size_t i = 0; i < G_N_ELEMENTS(centres); i++) {
            const uint32_t at[3] = {centres[i][0] - back % 2, centres[i][1] - back / 2};
            if (at[0] < count[0] && at[1] < count[1])
                g_array_append_vals(guesses, &(uint64_t){group_index(count, at)}, 1);
        }
    }
    const GroupSearch search = {traced_launch_address(launch, element),
                                needs_write,
                                (uint64_t *)guesses->data,
                                guesses->len,
                                search_seconds,
                                end_group};
    return search.address ? find_group(launch->dry.run, launch->dry.plan, search, group)
                          : GROUP_IS_NONE;
}

// The map.

static void draw_values(const BufferMap *map, Values values, uint8_t *pixels) {
    const size_t count = (size_t)map->width * map->height;
    g_autofree double *samples = g_new(double, count);
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        const uint64_t cell = cell_at(&map->cells, (uint32_t)(i % map->width) * map->stride,
                                      (uint32_t)(i / map->width) * map->stride);
        pixels[i] = cell < map->cells.count ? 0 : MAP_IS_OUTSIDE;
        samples[i] = pixels[i] ? NAN : values_at(values, cell * map->cells.components);
        low = isfinite(samples[i]) ? fmin(low, samples[i]) : low;
        high = isfinite(samples[i]) ? fmax(high, samples[i]) : high;
    }
    for (size_t i = 0; i < count && high > low; i++)
        if (isfinite(samples[i]))
            pixels[i] = (uint8_t)(MAP_LEVELS * CLAMP((samples[i] - low) / (high - low), 0, 1));
}

static void mark_access(const BufferMap *map, KsType type, const TraceAccess *access,
                        uint8_t *pixels) {
    const Cells *cells = &map->cells;
    const uint64_t cell_bits =
        type == KS_BITS ? 1 : 8 * (uint64_t)cells->element_size * cells->components;
    EACH_LANE (lane, access->lanes & ~access->stray) {
        const uint64_t first = 8 * (uint64_t)access->offsets[lane];
        for (uint64_t bit = first; bit < first + 8 * (uint64_t)access->size;
             bit += cell_bits * map->stride) {
            const uint64_t cell = type != KS_BITS
                                      ? bit / cell_bits
                                      : bit / cells->padded_row_bits * cells->row_bits +
                                            MIN(bit % cells->padded_row_bits, cells->row_bits - 1);
            const KsPoint at = heat_map_place(cells, MIN(cell, cells->count - 1));
            pixels[(size_t)at.y / map->stride * map->width + (size_t)at.x / map->stride] |=
                MAP_IS_USED;
        }
    }
}

// Returns the largest of the buffers that most of the group's threads use. Of two that are level,
// the one that the kernel writes says more about a group.
static unsigned most_used_buffer(const TracedLaunch *launch, const Trace *trace) {
    unsigned best = 0;
    double best_rank = 0;
    for (unsigned i = 0; i < launch->buffer_count; i++) {
        size_t lanes = 0;
        for (unsigned j = 0; j < trace->accesses->len; j++) {
            const TraceAccess *access = &g_array_index(trace->accesses, TraceAccess, j);
            if (trace_array(trace, access->array)->address == launch->dry.addresses[i])
                lanes += lane_count(access->lanes);
        }
        const size_t share = MIN(lanes, trace->thread_count / 2 + 1);
        const size_t size = g_bytes_get_size(launch->buffers[i].contents);
        const double rank =
            ldexp((double)share, 40) + 2 * (double)size + launch->buffers[i].may_change;
        best = rank > best_rank ? i : best;
        best_rank = MAX(best_rank, rank);
    }
    return best;
}

BufferMap traced_launch_map(const TracedLaunch *launch, const Trace *trace) {
    if (launch->buffer_count == 0)
        return (BufferMap){0};
    const unsigned chosen = most_used_buffer(launch, trace);
    const KsBuffer *declared = launch->buffers[chosen].first.buffer;
    const KsShape shape = launch->buffers[chosen].first.shape;
    const size_t last = shape.size[shape.rank - 1];
    const bool has_vectors =
        shape.rank > 1 && last <= MAX_VECTOR_LENGTH && declared->type != KS_BITS;
    BufferMap map = {
        short_string(declared->name), shape,
        heat_map_of(declared, declared->type, shape, has_vectors ? (uint32_t)last : 1).cells};
    map.stride = ks_divide_up(MAX(map.cells.columns, map.cells.rows), MAP_SIDE);
    map.width = ks_divide_up(map.cells.columns, map.stride);
    map.height = ks_divide_up(map.cells.rows, map.stride);
    uint8_t *pixels = g_malloc((size_t)map.width * map.height);
    draw_values(
        &map,
        (Values){declared->type, shape, g_bytes_get_data(launch->buffers[chosen].contents, NULL)},
        pixels);
    for (unsigned i = 0; i < trace->accesses->len; i++) {
        const TraceAccess *access = &g_array_index(trace->accesses, TraceAccess, i);
        if (trace_array(trace, access->array)->address == launch->dry.addresses[chosen])
            mark_access(&map, declared->type, access, pixels);
    }
    map.pixels = g_bytes_new_take(pixels, (size_t)map.width * map.height);
    return map;
}
