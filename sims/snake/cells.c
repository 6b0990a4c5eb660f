#include "snake/cells.h"

#include <math.h>

#include "snake/snake.h"

enum {
    MIN_CELL_SIDE = 3,
    SAMPLES_ACROSS_SHAPE_CELL = 4, // A shape has no noise to average, and is slow to sample.
    THRESHOLD_ITERATIONS = 16,
};

// The pixels of a file, or else the outline of a generated shape.
typedef struct {
    KsGreys greys;
    const Node *outline;
} Source;

static double grey_at(Source source, int x, int y) {
    if (!source.outline)
        return source.greys.values[(size_t)y * source.greys.width + (size_t)x];
    bool is_inside = false;
    for (int i = 0; i < OUTLINE_NODES; i++) {
        const Node a = source.outline[i];
        const Node b = source.outline[next_node(i, OUTLINE_NODES)];
        is_inside ^= crosses_row(a, b, y) && cut_column(a, b, y) <= x;
    }
    return is_inside ? UINT8_MAX : 0;
}

// Samples a cell at up to `samples` by `samples` pixels. The noise comes from the mixed second
// difference of four adjacent pixels, in which a smooth slope cancels.
static Cell measure_cell(Source source, KsBox box, int samples) {
    double count = 0;
    double sum = 0;
    double squares = 0;
    double differences = 0;
    double squared_differences = 0;
    for (int y = box.y; y < box.y + box.height; y += (box.height + samples - 1) / samples) {
        for (int x = box.x; x < box.x + box.width; x += (box.width + samples - 1) / samples) {
            const double grey = grey_at(source, x, y);
            count++;
            sum += grey;
            squares += grey * grey;
            if (source.outline || x + 1 == box.x + box.width || y + 1 == box.y + box.height)
                continue;
            const double difference = grey - grey_at(source, x + 1, y) - grey_at(source, x, y + 1) +
                                      grey_at(source, x + 1, y + 1);
            differences++;
            squared_differences += difference * difference;
        }
    }
    const double variance = fmax(squares / count - pow(sum / count, 2), 0);
    return (Cell){sum / count, variance, variance / fmax(count - 1, 1),
                  squared_differences / fmax(4 * differences, 1)};
}

static int cells_along(int length, int across) {
    return (int)fmax(fmin(floor((double)length / MIN_CELL_SIDE), across), length > 0);
}

void cells_measure(Cells *cells, const KsRun *run, KsBox box, int across) {
    const Settings *settings = ks_params(run);
    Node outline[OUTLINE_NODES];
    Source source = {.outline = outline};
    if (snake_is_generated(settings))
        snake_shape(settings->image, settings->size, outline);
    else
        source = (Source){snake_stored_greys(run)};
    const int samples = source.outline ? SAMPLES_ACROSS_SHAPE_CELL : SAMPLES_ACROSS / across;
    const int columns = cells_along(box.width, across);
    const int rows = cells_along(box.height, across);
    cells->count = 0;
    cells->columns = columns;
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++) {
            const int left = box.width * column / columns;
            const int top = box.height * row / rows;
            const KsBox part = {box.x + left, box.y + top,
                                box.width * (column + 1) / columns - left,
                                box.height * (row + 1) / rows - top};
            Cell cell = measure_cell(source, part, samples);
            cell.radius = hypot((2.0 * column + 1) / columns - 1, (2.0 * row + 1) / rows - 1);
            cell.is_border = row == 0 || column == 0 || row == rows - 1 || column == columns - 1;
            cells->cells[cells->count++] = cell;
        }
    }
}

void cells_copy_border(Cells *border, const Cells *cells) {
    border->count = 0;
    for (int i = 0; i < cells->count; i++)
        if (cells->cells[i].is_border)
            border->cells[border->count++] = cells->cells[i];
}

Moments cells_moments_of_means(const Cells *cells) {
    Moments moments = {0};
    for (int i = 0; i < cells->count; i++)
        moments.mean += cells->cells[i].mean / cells->count;
    for (int i = 0; i < cells->count; i++)
        moments.variance += pow(cells->cells[i].mean - moments.mean, 2) / cells->count;
    return moments;
}

Moments cells_moments_of_pixels(const Cells *cells) {
    Moments moments = cells_moments_of_means(cells);
    for (int i = 0; i < cells->count; i++)
        moments.variance += cells->cells[i].variance / cells->count;
    return moments;
}

double cells_threshold(const Cells *cells) {
    double threshold = cells_moments_of_means(cells).mean;
    for (int iteration = 0; iteration < THRESHOLD_ITERATIONS; iteration++) {
        double sums[2] = {0};
        double counts[2] = {0};
        for (int i = 0; i < cells->count; i++) {
            const bool is_bright = cells->cells[i].mean > threshold;
            sums[is_bright] += cells->cells[i].mean;
            counts[is_bright]++;
        }
        if (counts[0] > 0 && counts[1] > 0)
            threshold = (sums[0] / counts[0] + sums[1] / counts[1]) / 2;
    }
    return threshold;
}

// Each slope is the median of those between opposite cells of the border, so an object that
// reaches the border does not tilt it.
void cells_remove_slope(Cells *cells) {
    const int columns = cells->columns;
    const int rows = cells->count / (int)fmax(columns, 1);
    if (columns < 2 || rows < 2)
        return;
    Cell *at = cells->cells;
    double rises[MAX_CELLS_ACROSS];
    for (int row = 0; row < rows; row++)
        rises[row] = at[row * columns + columns - 1].mean - at[(ptrdiff_t)row * columns].mean;
    const double across = ks_median(rises, (size_t)rows) / (columns - 1);
    for (int column = 0; column < columns; column++)
        rises[column] = at[(rows - 1) * columns + column].mean - at[column].mean;
    const double down = ks_median(rises, (size_t)columns) / (rows - 1);
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++)
            at[row * columns + column].mean -= across * column + down * row;
}

CellSummary cells_summarise(const Cells *cells, double low, double high) {
    const double deviations_per_mad = 1.4826; // For the normal distribution.
    double means[MAX_CELLS];
    double errors[MAX_CELLS];
    double noises[MAX_CELLS];
    int count = 0;
    for (const Cell *cell = cells->cells; cell < cells->cells + cells->count; cell++) {
        if (cell->mean <= low || cell->mean > high)
            continue;
        means[count] = cell->mean;
        errors[count] = cell->mean_error;
        noises[count++] = cell->noise;
    }
    if (count == 0)
        return (CellSummary){0};
    CellSummary summary = {count, ks_median(means, (size_t)count), ks_median(errors, (size_t)count),
                           ks_median(noises, (size_t)count)};
    for (int i = 0; i < count; i++)
        means[i] = fabs(means[i] - summary.mean);
    summary.spread = pow(deviations_per_mad * ks_median(means, (size_t)count), 2);
    return summary;
}

bool cells_are_flat(CellSummary summary) {
    return summary.spread <= 4 * summary.mean_error;
}

bool cells_have_two_flat_regions(const Cells *cells) {
    const double threshold = cells_threshold(cells);
    return cells_are_flat(cells_summarise(cells, -INFINITY, threshold)) &&
           cells_are_flat(cells_summarise(cells, threshold, INFINITY));
}
