// Decides what a box means, and so how much of the image round it is the background. A box may be
// drawn round an object, or inside one.
#include <math.h>

#include "snake/cells.h"
#include "snake/snake.h"

// Cells on a side of the grid, for each estimate.
enum { CONTRAST_CELLS = 8, BORDER_CELLS = 16, FILL_CELLS = MAX_CELLS_ACROSS };

// Round a box that encloses its object. A wider margin would take in more of the neighbours.
static const double narrow_margin = 0.05;

// A rectangle that holds an object's edge has about as much contrast as any larger one. With less
// than this share, it is taken to lie within the object.
static const double min_contrast_share = 0.4;

// Returns the standard deviation of the cells' means, less what noise could give by chance.
static double contrast_of(const Cells *cells) {
    double noise = 1e-6; // Covers the error of floating point, in a flat image.
    for (int i = 0; i < cells->count; i++)
        noise += cells->cells[i].mean_error / cells->count;
    // A variance from n values has a relative error of sqrt(2 / n). This allows for three of those.
    const double chance = noise * (1 + 3 * sqrt(2 / fmax(cells->count, 1)));
    return sqrt(fmax(cells_moments_of_means(cells).variance - chance, 0));
}

static double contrast_within(const KsRun *run, double margin) {
    Cells cells;
    cells_measure(&cells, run, snake_enlarged_box(run, margin), CONTRAST_CELLS);
    return contrast_of(&cells);
}

static bool covers_bounds(const KsRun *run, double margin) {
    const KsBox box = snake_enlarged_box(run, margin);
    return box.width == snake_bounds(run).width && box.height == snake_bounds(run).height;
}

// Returns the highest contrast of ever larger rectangles round the box, up to the whole `roi`.
static double highest_contrast(const KsRun *run) {
    double margin = 0.5;
    double highest = contrast_within(run, margin);
    while (!covers_bounds(run, margin)) {
        margin *= 2;
        highest = fmax(highest, contrast_within(run, margin));
    }
    return highest;
}

// Returns whether the cells along the border are alike, and those within stand out from them and
// from their noise.
static bool has_isolated_object(const Cells *cells) {
    Cells border;
    cells_copy_border(&border, cells);
    return contrast_of(cells) >
           fmax(2.5 * contrast_of(&border), 0.7 * sqrt(cells_moments_of_means(&border).variance));
}

// Returns whether the cells show two flat regions, of which the one at the centre runs out through
// much of the border. The box then lies across the edge of a larger object.
static bool straddles_an_edge(const Cells *cells) {
    const double min_border_share = 0.4;
    const double threshold = cells_threshold(cells);
    const Cell *centre = cells->cells;
    for (int i = 0; i < cells->count; i++)
        centre = cells->cells[i].radius < centre->radius ? &cells->cells[i] : centre;
    double border = 0;
    double like_centre = 0;
    for (const Cell *cell = cells->cells; cell < cells->cells + cells->count; cell++) {
        border += cell->is_border;
        like_centre += cell->is_border && (cell->mean > threshold) == (centre->mean > threshold);
    }
    return like_centre > min_border_share * border && like_centre < border &&
           cells_have_two_flat_regions(cells);
}

static bool encloses_an_object(const KsRun *run) {
    Cells cells;
    cells_measure(&cells, run, snake_enlarged_box(run, narrow_margin), BORDER_CELLS);
    return has_isolated_object(&cells) ||
           (!straddles_an_edge(&cells) &&
            contrast_within(run, narrow_margin) > min_contrast_share * highest_contrast(run));
}

// Flood-fills from cell `first`, through the cells on the same side of `threshold` as `grey`.
// Returns whether the fill stays clear of the border. A first cell on the other side gives false.
static bool fill_is_enclosed(const Cells *cells, int first, double grey, double threshold) {
    bool is_queued[MAX_CELLS] = {0};
    int queue[MAX_CELLS] = {first};
    int length = 1;
    is_queued[first] = true;
    for (int next = 0; next < length; next++) {
        const Cell *cell = &cells->cells[queue[next]];
        const bool is_filled = (cell->mean > threshold) == (grey > threshold);
        if (is_filled ? cell->is_border : next == 0)
            return false;
        for (int i = 0; is_filled && i < 9; i++) { // The 3 by 3 cells round this one.
            const int neighbour = queue[next] + (i / 3 - 1) * cells->columns + i % 3 - 1;
            if (!is_queued[neighbour])
                queue[length++] = neighbour;
            is_queued[neighbour] = true;
        }
    }
    return true;
}

// Returns whether the box with this margin holds all of the object that the box lies in. The
// object's edge is taken to be half way between the box's grey and the border's.
static bool holds_whole_object(const KsRun *run, double margin) {
    const KsBox box = snake_enlarged_box(run, 0);
    const KsBox around = snake_enlarged_box(run, margin);
    Cells cells;
    Cells border;
    cells_measure(&cells, run, box, CONTRAST_CELLS);
    const double grey = cells_moments_of_means(&cells).mean;
    cells_measure(&cells, run, around, FILL_CELLS);
    cells_copy_border(&border, &cells);
    const CellSummary ground = cells_summarise(&border, -INFINITY, INFINITY);
    const int rows = cells.count / cells.columns;
    const int column = (box.x + box.width / 2 - around.x) * cells.columns / around.width;
    const int row = (box.y + box.height / 2 - around.y) * rows / around.height;
    // Closer to the noise than four of its deviations, the fill could stop anywhere.
    return fabs(grey - ground.mean) > 4 * sqrt(ground.mean_error) &&
           fill_is_enclosed(&cells, row * cells.columns + column, grey, (grey + ground.mean) / 2);
}

// An object on a plain ground is one however faint it is beside the rest of the image, as a lesion
// is beside the air round a body.
static bool stands_out(const KsRun *run, double margin, double min_contrast) {
    Cells cells;
    cells_measure(&cells, run, snake_enlarged_box(run, margin), BORDER_CELLS);
    return contrast_within(run, margin) > min_contrast || has_isolated_object(&cells);
}

// Returns a margin that holds the object which the box points at, or 0 if it takes the whole `roi`.
static double margin_for_object(const KsRun *run) {
    const double growth = 1.5;
    if (snake_enlarged_box(run, 0).width == 0)
        return 0;
    if (encloses_an_object(run))
        return narrow_margin;
    const double min_contrast = min_contrast_share * highest_contrast(run);
    double margin = MAX_PRIOR_MARGIN;
    while (!covers_bounds(run, margin)) {
        const bool is_enough =
            stands_out(run, margin, min_contrast) && holds_whole_object(run, margin);
        margin = ceil(10 * growth * margin) / 10;
        if (is_enough) // One step more leaves room for what the coarse fill has missed.
            return fmin(margin, MAX_IMAGE_SIDE);
    }
    return 0;
}

double snake_default_background(KsRun *run) {
    return margin_for_object(run) > 0 ? BACKGROUND_LOCAL : BACKGROUND_WHOLE;
}

double snake_default_margin(KsRun *run) {
    return snake_is_local(ks_params(run)) ? fmax(margin_for_object(run), narrow_margin)
                                          : narrow_margin;
}
