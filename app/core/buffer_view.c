#include "core/buffer_view.h"

#include <math.h>
#include <string.h>

#include "base/types.h"

static const double min_number_ems = 1.6; // The side of a cell that gets its number.
static const double bars_aspect = 0.6;    // The height of the bars' world over its width.
enum { MAX_NUMBERS = 4096 };

// Downloads some neighbouring cells of a buffer, and returns the shown component of each.
static GArray *read_cells(KsRun *run, const KsBuffer *buffer, const HeatMap *map, BufferView view,
                          uint64_t first, uint32_t count) {
    const Cells *cells = &map->cells;
    const Values all = {view.type, view.shape};
    const size_t size = type_size(view.type);
    const size_t start = values_bit(all, first * cells->components) / 8;
    const size_t end = values_bit(all, (first + count) * cells->components - 1) / 8 + size;
    g_autofree uint8_t *bytes = g_malloc0(end - start);
    if (!run->error)
        memory_transfer_at(OPERATION_READ, buffer_set_find(run->buffer_set, buffer)->memory, start,
                           bytes, end - start, &run->error);
    GArray *words = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(uint64_t)), count);
    for (uint32_t i = 0; i < count; i++) {
        const size_t bit = values_bit(all, (first + i) * cells->components + cells->component);
        memcpy(&g_array_index(words, uint64_t, i), bytes + bit / 8 - start, size);
        g_array_index(words, uint64_t, i) >>= bit % 8;
    }
    return words;
}

static void add_values(KsRun *run, const HeatMap *map, BufferView view, KsBox row) {
    const uint64_t first = cell_at(&map->cells, (uint32_t)row.x, (uint32_t)row.y);
    if (first >= map->cells.count)
        return;
    const uint32_t count = (uint32_t)MIN((uint64_t)row.width, map->cells.count - first);
    g_autoptr(GArray) words = read_cells(run, map->data, map, view, first, count);
    g_autoptr(GArray) before = map->cells.use == SECOND_IS_PREVIOUS
                                   ? read_cells(run, map->second, map, view, first, count)
                                   : NULL;
    for (uint32_t i = 0; i < count; i++) {
        const Values values = {view.type, KS_SHAPE(1), &g_array_index(words, uint64_t, i)};
        const ShortString exact = values_text(values, 0);
        CellValue cell = {(uint32_t)row.x + i, (uint32_t)row.y, values_at(values, 0),
                          before && g_array_index(before, uint64_t, i) ==
                                        g_array_index(words, uint64_t, i)};
        const size_t max_length = type_is_float(view.type) ? 5 : sizeof cell.text - 1;
        g_strlcpy(cell.text,
                  strlen(exact.text) <= max_length ? exact.text
                                                   : format_four_digits(cell.value).text,
                  sizeof cell.text);
        g_array_append_val(run->frame->cell_values, cell);
    }
}

// Cells are neighbours in memory only within one plane's row.
static void add_visible_values(KsRun *run, const HeatMap *map, BufferView view) {
    const Cells *cells = &map->cells;
    const Viewport viewport = run->frame->viewport;
    const KsRect visible = ks_view(run);
    const int left = (int)CLAMP(visible.x, 0, cells->columns);
    const int right = (int)CLAMP(ceil(visible.x + visible.width), 0, cells->columns);
    const int top = (int)CLAMP(visible.y, 0, cells->rows);
    const int bottom = (int)CLAMP(ceil(visible.y + visible.height), 0, cells->rows);
    if (viewport.width / visible.width < min_number_ems * viewport.em ||
        (double)(right - left) * (bottom - top) > MAX_NUMBERS)
        return;
    const int plane = (int)cells->plane_columns;
    for (int y = top; y < bottom; y++)
        for (int x = left; x < right; x = (x / plane + 1) * plane)
            add_values(run, map, view, (KsBox){x, y, MIN((x / plane + 1) * plane, right) - x, 1});
}

void buffer_view_draw(KsRun *run, HeatMap *map, BufferView view) {
    Cells *cells = &map->cells;
    const size_t rank = view.shape.rank - (cells->components > 1);
    BufferAxes axes = {true,
                       .is_folded = rank != 2 || view.shape.size[1] != cells->plane_columns,
                       .has_key = !view.in_colour && !view.has_no_key,
                       map->low,
                       map->high,
                       rank == 1 && cells->count > 1 && cells->count <= MAX_BARS &&
                           !view.in_colour && !view.has_no_bars};
    axes.is_folded &= rank < 3 || view.shape.size[rank - 1] != cells->plane_columns;
    g_autoptr(GString) title = g_string_new(view.name);
    for (size_t axis = 0; axis < rank && !strchr(view.name, '.'); axis++)
        g_string_append_printf(title, "[%zu]", view.shape.size[axis]);
    g_strlcpy(axes.title, title->str, sizeof axes.title);
    if (axes.has_bars) {
        cells->columns = cells->plane_columns = (uint32_t)cells->count;
        cells->rows = cells->plane_rows = 1;
    }
    axes.cells = *cells;
    ks_world(run, cells->columns, axes.has_bars ? bars_aspect * cells->columns : cells->rows);
    run->frame->world.has_axes = true;
    run->frame->axes = axes;
    if (axes.has_bars) {
        add_values(run, map, view, (KsBox){0, 0, (int)cells->columns, 1});
    } else if (view.in_colour) {
        heat_map_paint_colours(run, map);
    } else {
        add_visible_values(run, map, view);
        heat_map_paint(run, map, (KsPoint){0, 0});
    }
}
