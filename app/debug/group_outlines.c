#include "debug/group_outlines.h"

static const KsColour colour = KS_RGBA(255, 255, 255, 150);
static const double thickness = 1.6;
static const double max_groups_in_view = 100; // The most groups to outline along the view's height.

static void line(KsRun *run, double from_x, double from_y, double to_x, double to_y) {
    ks_line(run, (KsPoint){from_x, from_y}, (KsPoint){to_x, to_y}, thickness, colour);
}

// Returns how many cells a group covers along an axis. A grid that has been rounded up still counts
// as one item per cell.
static double cells_per_group(double cells, const KsGrid *grid, int axis) {
    return grid->group[axis] * fmax(1, round(cells / grid->size[axis]));
}

static void outline_blocks(KsRun *run, const Cells *cells, const KsGrid *grid) {
    const KsRect view = ks_view(run);
    const double width = cells_per_group(cells->plane_columns, grid, 0);
    const double height = cells_per_group(cells->plane_rows, grid, 1);
    const double right = fmin(cells->columns, view.x + view.width);
    const double bottom = fmin(cells->rows, view.y + view.height);
    if (fmin(width, height) * max_groups_in_view < view.height)
        return;
    for (int64_t column = (int64_t)fmax(0, view.x); (double)column <= right; column++)
        if (fmod((double)(column % cells->plane_columns), width) == 0)
            line(run, (double)column, fmax(0, view.y), (double)column, bottom);
    for (int64_t row = (int64_t)fmax(0, view.y); (double)row <= bottom; row++)
        if (fmod((double)(row % cells->plane_rows), height) == 0)
            line(run, fmax(0, view.x), (double)row, right, (double)row);
}

// Outlines groups that each cover consecutive cells, which may continue in the next row.
static void outline_runs(KsRun *run, const Cells *cells, const KsGrid *grid) {
    const KsRect view = ks_view(run);
    const double items = (double)grid->size[0] * grid->size[1] * grid->size[2];
    const uint64_t length =
        (uint64_t)(grid->group[0] * fmax(1, round((double)cells->count / items)));
    const uint64_t columns = cells->columns;
    if (fmax(1, (double)length / (double)columns) * max_groups_in_view < view.height)
        return;
    const uint64_t left = (uint64_t)fmax(0, view.x);
    const uint64_t right = (uint64_t)fmin((double)columns, view.x + view.width);
    const double bottom = fmin(cells->rows, view.y + view.height);
    for (uint64_t row = (uint64_t)fmax(0, view.y); (double)row < bottom; row++) {
        const uint64_t first = row * columns;
        const double y = (double)row;
        for (uint64_t x = left + (length - (first + left) % length) % length; x <= right;
             x += length)
            line(run, (double)x, y, (double)x, y + 1);
        // Each of a group's first `columns` cells lies below another group's cell.
        for (uint64_t at = (first + left) / length * length; at < first + right; at += length)
            if (at + columns > first + left)
                line(run, (double)(MAX(at, first) - first), y,
                     (double)(MIN(at + MIN(length, columns), first + columns) - first), y);
    }
}

void inspector_outline_groups(KsRun *run, const Cells *cells, KsShape shape, KsGrid grid) {
    const size_t rank = shape.rank - (cells->components > 1);
    if (grid.size[1] > 1 && rank >= 2 && shape.size[rank - 1] == cells->plane_columns)
        outline_blocks(run, cells, &grid);
    else if (cells->columns == cells->plane_columns)
        outline_runs(run, cells, &grid);
}
