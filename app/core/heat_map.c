#include "core/heat_map.h"

#include <float.h>

extern const KsProgram host_heat_map_program;
#define KERNEL(name) (&(const KsKernel){&host_heat_map_program, #name})

enum { MAX_ASPECT = 24, MAX_UNFOLDED_CELLS = 16, MIN_CELLS_PER_ITEM = 256, MAX_ITEMS = 1 << 16 };
enum { MAX_DOTS = 1 << 20 };

static const KsBuffer partial_statistics = {"statistics", "", KS_U64, KS_SCRATCH};
static const KsBuffer bar_counts = {"bars", "", KS_U32, KS_SCRATCH};

// Returns the width that makes `count` cells about square. Short rows stay whole, side by side.
static size_t folded_width(size_t count, size_t row) {
    size_t width = row < count / row ? row : 1;
    while (width * width < count)
        width *= 2;
    return width;
}

static void lay_out(Cells *cells, size_t row, size_t plane_rows) {
    const size_t count = cells->count;
    const bool is_thin =
        count > MAX_UNFOLDED_CELLS && MAX(row, plane_rows) > MAX_ASPECT * MIN(row, plane_rows);
    const size_t width = is_thin ? folded_width(count, row) : MAX(row, 1);
    const size_t height = MAX(1, is_thin ? (count + width - 1) / width : plane_rows);
    const size_t planes = MAX(1, count / (width * height));
    const size_t across =
        (size_t)CLAMP(round(sqrt((double)(planes * height) / (double)width)), 1, planes);
    cells->plane_columns = (uint32_t)width;
    cells->plane_rows = (uint32_t)height;
    cells->columns = (uint32_t)(across * width);
    cells->rows = (uint32_t)((planes + across - 1) / across * height);
}

KsPoint heat_map_place(const Cells *cells, size_t cell) {
    const size_t row = cell / cells->plane_columns;
    const size_t plane = row / cells->plane_rows;
    const size_t across = cells->columns / cells->plane_columns;
    const size_t x = plane % across * cells->plane_columns + cell % cells->plane_columns;
    const size_t y = plane / across * cells->plane_rows + row % cells->plane_rows;
    return (KsPoint){(double)x, (double)y};
}

HeatMap heat_map_of(const KsBuffer *data, KsType type, KsShape shape, uint32_t components) {
    const size_t last = shape.rank - 1;
    const size_t count = shape_count(shape) / components;
    const size_t rank = shape.rank - (components > 1);
    const bool is_signed = type == KS_I8 || type == KS_I16 || type == KS_I32 || type == KS_I64;
    Cells cells = {
        .count = count,
        .components = components,
        .kind = type == KS_BITS       ? KIND_BIT
                : type_is_float(type) ? KIND_FLOAT
                : is_signed           ? KIND_SIGNED
                                      : KIND_UNSIGNED,
        .element_size = (uint32_t)type_size(type),
        .row_bits = (uint32_t)shape.size[last],
        .padded_row_bits = 8 * (uint32_t)shape_as_stored(KS_BITS, shape).size[last],
    };
    lay_out(&cells, rank > 0 ? shape.size[rank - 1] : 1, rank > 1 ? shape.size[rank - 2] : 1);
    return (HeatMap){data, data, cells};
}

void heat_map_set_range(HeatMap *map, double low, double high, bool is_log) {
    map->low = low;
    map->high = high;
    map->cells.is_log = is_log;
    map->cells.low = (float)(is_log ? log(fmax(low, FLT_MIN)) : CLAMP(low, -FLT_MAX, FLT_MAX));
    map->cells.high = (float)(is_log ? log(fmax(high, FLT_MIN)) : CLAMP(high, -FLT_MAX, FLT_MAX));
}

// How the cells are divided among the work items. See cell_of() in heat_map.cl.
typedef struct {
    uint32_t items, cells_per_item, stride;
    KsGrid grid;
} Partition;

static Partition partition_cells(const KsRun *run, const Cells *cells) {
    const uint32_t items = (uint32_t)CLAMP(cells->count / MIN_CELLS_PER_ITEM, 1, MAX_ITEMS);
    const uint32_t cells_per_item = (uint32_t)MAX(1, (cells->count + items - 1) / items);
    return (Partition){
        items, cells_per_item, ks_lanes(run) > 0 ? items : 1, {{items}, {64}, cells_per_item}};
}

BufferStatistics heat_map_statistics(KsRun *run, const HeatMap *map) {
    const Partition partition = partition_cells(run, &map->cells);
    BufferStatistics total = {UINT64_MAX, .minimum = FLT_MAX, .maximum = -FLT_MAX,
                              .min_positive = FLT_MAX};
    if (!run->error)
        buffer_set_auxiliary(run->buffer_set, &partial_statistics,
                             KS_SHAPE(partition.items, sizeof(BufferStatistics) / sizeof(uint64_t)),
                             &run->error);
    KS_LAUNCH(run, KERNEL(statistics), partition.grid, &partial_statistics, map->data, map->second,
              map->cells, partition.items, partition.cells_per_item, partition.stride);
    const BufferStatistics *parts = ks_read(run, &partial_statistics);
    double sum = 0;
    for (const BufferStatistics *part = parts; parts && part < parts + partition.items; part++) {
        total.first_bad = MIN(total.first_bad, part->first_bad);
        total.nans += part->nans;
        total.infinities += part->infinities;
        total.changed += part->changed;
        total.finite += part->finite;
        total.minimum = fminf(total.minimum, part->minimum);
        total.maximum = fmaxf(total.maximum, part->maximum);
        total.min_positive = fminf(total.min_positive, part->min_positive);
        sum += (double)part->mean * partition.cells_per_item;
    }
    if (total.finite == 0)
        total.minimum = total.maximum = 0;
    total.mean = (float)CLAMP(sum / (double)MAX(total.finite, 1), total.minimum, total.maximum);
    return total;
}

void heat_map_histogram(KsRun *run, const HeatMap *map, uint64_t bars[INSPECTOR_BINS]) {
    const Partition partition = partition_cells(run, &map->cells);
    if (!run->error)
        buffer_set_auxiliary(run->buffer_set, &bar_counts, KS_SHAPE(INSPECTOR_BINS, 2),
                             &run->error);
    ks_clear(run, &bar_counts);
    KS_LAUNCH(run, KERNEL(count_bars), partition.grid, &bar_counts, map->data, map->cells,
              partition.items, partition.cells_per_item, partition.stride);
    const uint64_t *counted = ks_read(run, &bar_counts);
    for (size_t i = 0; i < INSPECTOR_BINS; i++)
        bars[i] = counted ? counted[i] : 0;
}

static KsTexels add_layer(KsRun *run, const Cells *cells, KsPoint corner, KsGrid *grid) {
    const KsRect place = {corner.x, corner.y, cells->columns, cells->rows};
    const KsTexels texels =
        ks_image(run, (KsImage){place, cells->columns, cells->rows, .in_colour = true});
    *grid = (KsGrid){{texels.width, texels.height}, {16, 4}, texels.stride * texels.stride};
    return texels;
}

void heat_map_paint(KsRun *run, const HeatMap *map, KsPoint corner) {
    KsGrid grid;
    const KsTexels texels = add_layer(run, &map->cells, corner, &grid);
    KS_LAUNCH(run, KERNEL(paint), grid, &ks_canvas, texels, map->data, map->second, map->cells);
}

KsPoint ks_heat_map(KsRun *run, const KsBuffer *buffer, double low, double high) {
    const Buffer *found = run->frame ? buffer_set_find(run->buffer_set, buffer) : NULL;
    if (!run_allows(run, found, __func__) || !found)
        return (KsPoint){1, 1};
    HeatMap map = heat_map_of(buffer, buffer->type, found->shape, 1);
    heat_map_set_range(&map, low, high, false);
    ks_world(run, map.cells.columns, map.cells.rows);
    heat_map_paint(run, &map, (KsPoint){0, 0});
    return (KsPoint){map.cells.columns, map.cells.rows};
}

void heat_map_paint_colours(KsRun *run, const HeatMap *map) {
    KsGrid grid;
    const KsTexels texels = add_layer(run, &map->cells, (KsPoint){0, 0}, &grid);
    KS_LAUNCH(run, KERNEL(paint_colours), grid, &ks_canvas, texels, map->data, map->cells);
}

void heat_map_place_dots(KsRun *run, const HeatMap *map) {
    const uint32_t count = (uint32_t)MIN(map->cells.count, MAX_DOTS);
    const float thickness = (float)CLAMP(300 / sqrt(count + 1), 1.5, 14);
    const uint32_t first = ks_marks(run, count);
    KS_LAUNCH(run, KERNEL(place_dots), ((KsGrid){{count}, {64}}), &ks_canvas, first, count,
              map->data, map->cells, thickness);
}

bool is_heat_map_job(const Job *job) {
    return job->kernel.program == &host_heat_map_program || job->buffer == &bar_counts;
}

void heat_map_copy(KsRun *run, const KsBuffer *to, const KsBuffer *from, size_t size) {
    const uint32_t bytes_per_item = ks_lanes(run) > 0 ? 64 : 4096;
    const KsGrid grid = {
        {(uint32_t)((size + bytes_per_item - 1) / bytes_per_item)}, {64}, bytes_per_item};
    KS_LAUNCH(run, KERNEL(copy_bytes), grid, to, from, (uint64_t)size, bytes_per_item);
}
