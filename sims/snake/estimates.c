// Estimates the parameters that depend on what the image shows: whether the box encloses an object,
// the noise model, the cost of a node, and the weight of the shape prior.
#include <math.h>

#include "snake/cells.h"
#include "snake/snake.h"

// Cells on a side of the grid, for each estimate.
enum { CONTRAST_CELLS = 8, CLUTTER_CELLS = 16, NOISE_CELLS = MAX_CELLS_ACROSS };

static const double rounding_variance = 1.0 / 12; // Of rounding to whole greys.

// Returns the standard deviation of the cells' means, less what noise could give by chance.
static double contrast_of(const Cells *cells) {
    double noise = 0;
    for (int i = 0; i < cells->count; i++)
        noise += cells->cells[i].mean_error / cells->count;
    // A variance from n values has a relative error of sqrt(2 / n). This allows for three of those.
    const double chance = noise * (1 + 3 * sqrt(2 / fmax(cells->count, 1)));
    return sqrt(fmax(cells_moments_of_means(cells).variance - chance, 0));
}

// Returns the highest contrast of ever larger rectangles round the box, up to the whole `roi`.
static double contrast_around(const KsRun *run) {
    const KsBox bounds = snake_bounds(run);
    double highest = 0;
    KsBox box = {0};
    for (int doublings = 0; box.width < bounds.width || box.height < bounds.height; doublings++) {
        Cells cells;
        box = snake_enlarged_box(run, ldexp(0.5, doublings));
        cells_measure(&cells, run, box, CONTRAST_CELLS);
        highest = fmax(highest, contrast_of(&cells));
    }
    return highest;
}

// Returns whether the cells along the border are alike, and those within stand out from them.
static bool has_isolated_object(const Cells *cells) {
    const double min_contrast = 2.5; // In standard deviations along the border.
    Cells border = {0};
    for (int i = 0; i < cells->count; i++)
        if (cells->cells[i].is_border)
            border.cells[border.count++] = cells->cells[i];
    return contrast_of(cells) > min_contrast * sqrt(cells_moments_of_means(&border).variance);
}

// Returns whether the cells show two flat regions, of which the one at the centre runs out through
// much of the border. The box then lies across the edge of a larger object.
static bool straddles_an_edge(const Cells *cells) {
    const double min_separation = 20; // Of the two means, in standard deviations of either region.
    const double min_border_share = 0.4;
    const double threshold = cells_threshold(cells);
    const CellSummary dark = cells_summarise(cells, -INFINITY, threshold, 0);
    const CellSummary bright = cells_summarise(cells, threshold, INFINITY, 0);
    const double clutter =
        fmax(fmax(dark.spread - 2 * dark.mean_error, bright.spread - 2 * bright.mean_error), 0);
    const Cell *centre = cells->cells;
    for (int i = 0; i < cells->count; i++)
        centre = cells->cells[i].radius < centre->radius ? &cells->cells[i] : centre;
    double border = 0;
    double like_centre = 0;
    for (const Cell *cell = cells->cells; cell < cells->cells + cells->count; cell++) {
        border += cell->is_border;
        like_centre += cell->is_border && (cell->mean > threshold) == (centre->mean > threshold);
    }
    return bright.mean - dark.mean > min_separation * sqrt(clutter) &&
           like_centre > min_border_share * border && like_centre < border;
}

// A box round an object holds the object's edge, and so about as much contrast as any larger one. A
// box within an object holds far less than one that is large enough to reach the edge.
double snake_default_background(KsRun *run) {
    const double min_contrast_share = 0.4;
    if (snake_enlarged_box(run, 0).width == 0)
        return BACKGROUND_WHOLE;
    Cells cells;
    cells_measure(&cells, run, snake_surroundings(run), CLUTTER_CELLS);
    if (has_isolated_object(&cells))
        return BACKGROUND_LOCAL;
    if (straddles_an_edge(&cells))
        return BACKGROUND_WHOLE;
    cells_measure(&cells, run, snake_surroundings(run), CONTRAST_CELLS);
    return contrast_of(&cells) > min_contrast_share * contrast_around(run) ? BACKGROUND_LOCAL
                                                                           : BACKGROUND_WHOLE;
}

// Returns whether a class of cells differ from each other by little more than their noise.
static bool is_flat(CellSummary class) {
    return class.spread <= 2 * class.mean_error;
}

// Each model says how the noise's variance grows with the mean: as its power 0 for Gaussian noise,
// 1 for Poisson and 2 for Gamma. The dark cells and the bright ones give two points on that curve.
//
// Where texture or blur outweighs the noise, no model is true, and what matters is where each puts
// a blurred edge. The Gaussian and Gamma models put it far out on the dark side, and the Poisson
// model nearest half way, which is where people draw it.
double snake_default_model(KsRun *run) {
    const double max_speckle_looks = 32;
    if (snake_is_generated(ks_params(run)))
        return GAMMA;
    Cells cells;
    cells_measure(&cells, run, snake_roi(run), NOISE_CELLS);
    const double threshold = cells_threshold(&cells);
    const CellSummary dark = cells_summarise(&cells, -INFINITY, threshold, 0);
    const CellSummary bright = cells_summarise(&cells, threshold, INFINITY, 0);
    if (dark.count == 0 || bright.count == 0)
        return GAMMA;
    const double power =
        log((bright.noise + rounding_variance) / (dark.noise + rounding_variance)) /
        log((bright.mean + rounding_variance) / (dark.mean + rounding_variance));
    if (power > 1.5 && bright.mean * bright.mean < max_speckle_looks * bright.noise)
        return GAMMA;
    if (power < 0.5 && is_flat(dark) && is_flat(bright))
        return GAUSSIAN;
    // Greys that vary much less than counts would give the Poisson model too little evidence. The
    // Gamma model is much the same at such a low contrast, and its `looks` make up the weight.
    const Moments greys = cells_moments_of_pixels(&cells);
    return greys.variance < greys.mean / 2 ? GAMMA : POISSON;
}

// The pixels that count, with the `noise` parameter's share of the variance.
typedef struct {
    double mean, variance;
    double noise;   // The part of the variance that changes from each pixel to the next.
    double clutter; // The part that is structure in the background, on the scale of a cell or more.
} Scatter;

static Scatter measure_scatter(const KsRun *run) {
    const double min_background_radius = 0.8;
    Cells cells;
    cells_measure(&cells, run, snake_roi(run), CLUTTER_CELLS);
    const Moments greys = cells_moments_of_pixels(&cells);
    const CellSummary rim = cells_summarise(&cells, -INFINITY, INFINITY, min_background_radius);
    const double added = pow(snake_added_deviation(run), 2);
    double noise = added;
    for (int i = 0; i < cells.count; i++)
        noise += cells.cells[i].noise / cells.count;
    // Twice the error is taken off, as the spread is itself only an estimate.
    return (Scatter){greys.mean + rounding_variance, greys.variance + added + rounding_variance,
                     noise, fmax(rim.spread - 2 * rim.mean_error, 0)};
}

// The Poisson model takes greys for counts, whose variance equals their mean. Greys that vary k
// times as much overstate every gain k times, so a node must cost that much more. Round a box, the
// texture counts as noise too.
double snake_default_node_cost(KsRun *run) {
    const Settings *settings = ks_params(run);
    double cost = log(fmax((double)snake_roi(run).width * snake_roi(run).height, 2));
    if (settings->model == POISSON && !snake_is_generated(settings)) {
        const Scatter scatter = measure_scatter(run);
        const double variance =
            snake_is_local(settings) ? scatter.noise + scatter.clutter : scatter.noise;
        cost *= fmax(variance / scatter.mean, 1);
    }
    return fmin(round(10 * cost) / 10, MAX_NODE_COST);
}

// Noise averages out over a region, and the likelihood copes with it. Clutter, such as a shadow or
// a neighbour, does not. So the prior grows with the clutter, and on a plain background it is 0.
double snake_default_prior(KsRun *run) {
    const double prior_per_clutter = 10;
    if (!snake_is_local(ks_params(run)) || snake_is_generated(ks_params(run)))
        return 0;
    const Scatter scatter = measure_scatter(run);
    return fmin(round(10 * prior_per_clutter * sqrt(scatter.clutter / scatter.variance)) / 10,
                MAX_PRIOR);
}

// Returns how many nats the model gives for what the Gaussian model counts as one. With this
// factor, `prior` has the same effect under every model, and in any units of grey.
static double nats_of_model(const KsRun *run) {
    const Settings *settings = ks_params(run);
    if (settings->model == GAUSSIAN || snake_is_generated(settings))
        return 1;
    const Scatter scatter = measure_scatter(run);
    const double dispersion = scatter.variance / scatter.mean;
    return settings->model == POISSON ? dispersion : dispersion * settings->looks / scatter.mean;
}

Prior snake_prior(const KsRun *run) {
    if (!snake_has_prior(ks_params(run)))
        return (Prior){0};
    const KsBox box = snake_enlarged_box(run, 0);
    const double weight = ((const Settings *)ks_params(run))->prior * nats_of_model(run);
    // edge_prior() has 12 times the integral, over a box whose area is 4, out of PRIOR_UNIT^4.
    const double scale =
        weight * ONE_NAT * box.width * box.height / (4 * 12) * 0x1p64 / pow(PRIOR_UNIT, 4);
    return (Prior){box, llround(fmin(scale, 0x1p62))};
}
