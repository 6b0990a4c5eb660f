// Plots both regions' histograms with their fitted distributions, and the gain so far.
#include <math.h>

#include "snake/snake.h"

static const KsKernel count_kernel = {&snake_views_program, "count_regions"};

enum { CURVE_POINTS = 4 * HISTOGRAM_BINS };

// The model's distribution, fitted to a region's mean and variance.
typedef struct {
    int model;
    double mean, variance; // Of the greys.
} Distribution;

static Distribution fit_distribution(const Settings *settings, Tally region) {
    const double count = fmax((double)region.count, 1);
    const double mean = (double)region.sum / count;
    return (Distribution){settings->model, mean,
                          fmax((double)region.squares / count - mean * mean, 0) + 1.0 / 12};
}

static double density(Distribution fit, double grey) {
    const double two_pi = 6.283185307179586;
    const double mean = fit.mean + 1.0 / 256;
    const double shape = mean * mean / fit.variance;
    const double rate = shape / mean;
    if (fit.model == GAUSSIAN)
        return exp(-pow(grey - mean, 2) / (2 * fit.variance)) / sqrt(two_pi * fit.variance);
    if (fit.model == GAMMA)
        return rate * exp((shape - 1) * log(rate * grey) - rate * grey - lgamma(shape));
    // A grey stands for `rate` counts, as it does behind a camera's gain. That makes the mean count
    // equal to `shape`.
    return rate * exp(rate * grey * log(shape) - shape - lgamma(rate * grey + 1));
}

static KsBox bounding_box(Polygon polygon, KsBox roi) {
    KsPoint low = {INFINITY, INFINITY};
    KsPoint high = {0, 0};
    for (int i = 0; i < polygon.count; i++) {
        low = (KsPoint){fmin(low.x, polygon.nodes[i].x), fmin(low.y, polygon.nodes[i].y)};
        high = (KsPoint){fmax(high.x, polygon.nodes[i].x), fmax(high.y, polygon.nodes[i].y)};
    }
    return ks_box_between(low, high, roi);
}

// Chooses bins that are a whole number of greys wide, and that reach three standard deviations from
// either mean.
static Survey histogram_sampling(const Distribution fits[2], Polygon polygon, KsBox roi) {
    double low = INFINITY;
    double high = 0;
    for (int i = 0; i < 2; i++) {
        low = fmin(low, fmax(floor(fits[i].mean - 3 * sqrt(fits[i].variance)), 0));
        high = fmax(high, fmin(fits[i].mean + 3 * sqrt(fits[i].variance), LEVELS));
    }
    return (Survey){{bounding_box(polygon, roi), roi},
                    (uint32_t)low,
                    (uint32_t)ceil((high + 1 - low) / HISTOGRAM_BINS)};
}

// Returns a bin's count as a percentage of the region's samples.
static double percent_in_bin(const uint32_t *counts, int bin) {
    double total = 0;
    for (int i = 0; i <= HISTOGRAM_BINS; i++)
        total += counts[i];
    return 100 * counts[bin] / fmax(total, 1);
}

static void plot_region(KsRun *run, const char *name, const uint32_t *counts, Distribution fit,
                        Survey sampling) {
    ks_series(run, KS_AREA, name);
    for (int bin = 0; bin < HISTOGRAM_BINS; bin++)
        for (uint32_t side = 0; side < 2; side++)
            ks_point(run,
                     snake_in_file_units(run, sampling.first_grey +
                                                  ((uint32_t)bin + side) * sampling.bin_width -
                                                  0.5),
                     percent_in_bin(counts, bin));
    ks_series(run, KS_FIT, NULL);
    for (int i = 0; i <= CURVE_POINTS; i++) {
        const double grey =
            sampling.first_grey + (double)i / CURVE_POINTS * HISTOGRAM_BINS * sampling.bin_width;
        ks_point(run, snake_in_file_units(run, grey),
                 100 * sampling.bin_width * density(fit, fmax(grey, 0.25 * sampling.bin_width)));
    }
}

static void plot_regions(KsRun *run, Polygon polygon) {
    const Snake *snake = &((const Outcome *)ks_host(run, &snake_outcome))->snake;
    const Tally outside = tally_subtract(snake->whole, snake->inside);
    const Distribution fits[] = {
        fit_distribution(ks_params(run), snake->inside),
        fit_distribution(ks_params(run), outside.count > 0 ? outside : snake->whole)};
    const Rules rules = snake_rules(run);
    const Survey sampling = histogram_sampling(fits, polygon, rules.roi);
    ks_write(run, &snake_counts);
    const KsGrid grid = {{SAMPLES_ACROSS / SPAN_PIXELS, SAMPLES_ACROSS, 2},
                         {SAMPLES_ACROSS / SPAN_PIXELS, 8}};
    KS_LAUNCH(run, &count_kernel, grid, &snake_counts, &snake_greys, &snake_polygon,
              (int32_t)polygon.count, sampling, rules);
    const uint32_t(*counts)[HISTOGRAM_BINS + 1] = ks_read(run, &snake_counts);
    if (!counts)
        return;
    double peak = 1;
    for (int bin = 1; bin < HISTOGRAM_BINS; bin++)
        peak = fmax(peak, fmax(percent_in_bin(counts[0], bin), percent_in_bin(counts[1], bin)));
    const double first = fmax(percent_in_bin(counts[0], 0), percent_in_bin(counts[1], 0));
    peak = fmin(fmax(peak, first), 2 * peak); // The black bin may dwarf the rest.
    ks_plot(run,
            (KsAxis){"grey", snake_in_file_units(run, sampling.first_grey),
                     snake_in_file_units(run, sampling.first_grey +
                                                  HISTOGRAM_BINS * sampling.bin_width)},
            (KsAxis){"% pixels", 0, 1.15 * peak});
    plot_region(run, "inside", counts[0], fits[0], sampling);
    plot_region(run, "outside", counts[1], fits[1], sampling);
}

void snake_plot(KsRun *run) {
    const Polygon polygon =
        isnan(ks_observables(run)[NODES]) ? (Polygon){0} : snake_read_polygon(run);
    if (polygon.count == 0)
        return;
    plot_regions(run, polygon);
    ks_plot(run, (KsAxis){"pass", 0, ks_step(run) < 10 ? 10 : 0}, (KsAxis){"gain"});
    ks_history(run, KS_STEP_NUMBER, GROSS_GAIN, "gross");
    ks_history(run, KS_STEP_NUMBER, GAIN, "net");
}
