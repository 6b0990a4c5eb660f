// Estimates the criterion's parameters from the pixels that count: the noise model, the cost of a
// node, and the weight of the shape prior.
#include <math.h>

#include "snake/cells.h"
#include "snake/snake.h"

// Cells on a side of the grid, for each estimate.
enum { CLUTTER_CELLS = 16, NOISE_CELLS = MAX_CELLS_ACROSS };

static const double rounding_variance = 1.0 / 12; // Of rounding to whole greys.

// Each model says how the noise's variance grows with the mean: as its power 0 for Gaussian noise,
// 1 for Poisson and 2 for Gamma. The dark cells and the bright ones give two points on that curve.
//
// Where texture or blur outweighs the noise, no model is true, and what matters is where each puts
// a blurred edge. The Gaussian and Gamma models put it far out on the dark side, and the Poisson
// model nearest half way, which is where people draw it.
double snake_default_model(KsRun *run) {
    // With few looks the power is hard to measure, but little else is as noisy as speckle.
    const double few_looks = 3;
    const double max_speckle_looks = 32;
    if (snake_is_generated(ks_params(run)))
        return GAMMA;
    Cells cells;
    cells_measure(&cells, run, snake_roi(run), NOISE_CELLS);
    const double threshold = cells_threshold(&cells);
    const CellSummary dark = cells_summarise(&cells, -INFINITY, threshold);
    const CellSummary bright = cells_summarise(&cells, threshold, INFINITY);
    if (dark.count == 0 || bright.count == 0)
        return GAMMA;
    const double power =
        log((bright.noise + rounding_variance) / (dark.noise + rounding_variance)) /
        log((bright.mean + rounding_variance) / (dark.mean + rounding_variance));
    const double noise = bright.noise + pow(snake_added_deviation(run), 2) + rounding_variance;
    const double looks = bright.mean * bright.mean / noise;
    if (noise > 2 * bright.mean && looks < (power > 1.5 ? max_speckle_looks : few_looks))
        return GAMMA;
    Cells level = cells;
    cells_remove_slope(&level);
    if (power < 0.5 && (cells_have_two_flat_regions(&cells) || cells_have_two_flat_regions(&level)))
        return GAUSSIAN;
    // Greys that vary much less than counts would give the Poisson model too little evidence. The
    // Gamma model is much the same at such a low contrast, and its `looks` make up the weight, as
    // far as their limit.
    const Moments greys = cells_moments_of_pixels(&cells);
    if (greys.mean * greys.mean > MAX_LOOKS * greys.variance)
        return GAUSSIAN;
    return greys.variance < greys.mean / 2 ? GAMMA : POISSON;
}

// The pixels that count, with the `noise` parameter's share of the variance.
typedef struct {
    double mean, variance;
    double noise;   // The part of the variance that changes from each pixel to the next.
    double clutter; // The part that is structure in the background, on the scale of a cell or more.
} Scatter;

static CellSummary summarise_border(const Cells *cells) {
    Cells border;
    cells_copy_border(&border, cells);
    return cells_summarise(&border, -INFINITY, INFINITY);
}

// Even shading does not count, unless it outweighs the object, so that the likelihood would rather
// divide the shading in two.
static double clutter_of(const Cells *cells) {
    Cells level = *cells;
    cells_remove_slope(&level);
    const bool is_gently_shaded =
        cells_are_flat(summarise_border(&level)) &&
        2 * cells_moments_of_means(&level).variance > cells_moments_of_means(cells).variance;
    const CellSummary rim = summarise_border(is_gently_shaded ? &level : cells);
    // Twice the error is taken off, as the spread is itself only an estimate.
    return fmax(rim.spread - 2 * rim.mean_error, 0);
}

static Scatter measure_scatter(const KsRun *run) {
    Cells cells;
    cells_measure(&cells, run, snake_roi(run), CLUTTER_CELLS);
    const Moments greys = cells_moments_of_pixels(&cells);
    const double added = pow(snake_added_deviation(run), 2);
    double noise = added;
    for (int i = 0; i < cells.count; i++)
        noise += cells.cells[i].noise / cells.count;
    return (Scatter){greys.mean + rounding_variance, greys.variance + added + rounding_variance,
                     noise, clutter_of(&cells)};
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
    if (!snake_allows_prior(ks_params(run)) || snake_is_generated(ks_params(run)))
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
