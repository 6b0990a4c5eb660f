// The snake's plots: both regions' histograms under the laws fitted to them, and the gain so far.
#include <math.h>

#include "snake/snake.h"

static const KsKernel count_kernel = {&snake_views_program, "count_regions"};

enum { CURVE_POINTS = 4 * HISTOGRAM_BINS };

// The model's law, with a region's mean and as far as it can, its variance.
typedef struct {
    int model;
    double mean, variance; // Of the greys.
} Law;

static Law law_of(const Settings *settings, Tally region) {
    const double count = fmax((double)region.count, 1);
    const double mean = (double)region.sum / count;
    return (Law){settings->model, mean,
                 fmax((double)region.squares / count - mean * mean, 0) + 1.0 / 12};
}

static double density(Law law, double grey) {
    const double two_pi = 6.283185307179586;
    const double mean = law.mean + 1.0 / 256;
    const double shape = mean * mean / law.variance;
    const double rate = shape / mean;
    if (law.model == GAUSSIAN)
        return exp(-pow(grey - mean, 2) / (2 * law.variance)) / sqrt(two_pi * law.variance);
    if (law.model == GAMMA)
        return rate * exp((shape - 1) * log(rate * grey) - rate * grey - lgamma(shape));
    return exp(grey * log(mean) - mean - lgamma(grey + 1));
}

static KsBox box_round(Polygon polygon, KsBox roi) {
    KsPoint low = {INFINITY, INFINITY};
    KsPoint high = {0, 0};
    for (int i = 0; i < polygon.count; i++) {
        low = (KsPoint){fmin(low.x, polygon.nodes[i].x), fmin(low.y, polygon.nodes[i].y)};
        high = (KsPoint){fmax(high.x, polygon.nodes[i].x), fmax(high.y, polygon.nodes[i].y)};
    }
    return ks_box_between(low, high, roi);
}

// Bins are a whole number of greys wide, and reach three deviations from either mean.
static Survey survey_of(const Law laws[2], Polygon polygon, KsBox roi) {
    double low = INFINITY;
    double high = 0;
    for (int i = 0; i < 2; i++) {
        low = fmin(low, fmax(floor(laws[i].mean - 3 * sqrt(laws[i].variance)), 0));
        high = fmax(high, fmin(laws[i].mean + 3 * sqrt(laws[i].variance), LEVELS));
    }
    return (Survey){{box_round(polygon, roi), roi},
                    (uint32_t)low,
                    (uint32_t)ceil((high + 1 - low) / HISTOGRAM_BINS)};
}

// In per cent of the region's pixels.
static double share_in(const uint32_t *counts, int bin) {
    double total = 0;
    for (int i = 0; i <= HISTOGRAM_BINS; i++)
        total += counts[i];
    return 100 * counts[bin] / fmax(total, 1);
}

static void plot_region(KsRun *run, const char *name, const uint32_t *counts, Law law,
                        Survey survey) {
    ks_series(run, KS_AREA, name);
    for (int bin = 0; bin < HISTOGRAM_BINS; bin++)
        for (uint32_t side = 0; side < 2; side++)
            ks_point(run, survey.least + ((uint32_t)bin + side) * survey.bin_width - 0.5,
                     share_in(counts, bin));
    ks_series(run, KS_FIT, NULL);
    for (int i = 0; i <= CURVE_POINTS; i++) {
        const double grey =
            survey.least + (double)i / CURVE_POINTS * HISTOGRAM_BINS * survey.bin_width;
        ks_point(run, grey,
                 100 * survey.bin_width * density(law, fmax(grey, 0.25 * survey.bin_width)));
    }
}

static void plot_regions(KsRun *run, Polygon polygon) {
    const Snake *snake = &((const Outcome *)ks_host(run, &snake_outcome))->snake;
    const Tally outside = minus(snake->whole, snake->inside);
    const Law laws[] = {law_of(ks_params(run), snake->inside),
                        law_of(ks_params(run), outside.count > 0 ? outside : snake->whole)};
    const Rules rules = snake_rules(run);
    const Survey survey = survey_of(laws, polygon, rules.roi);
    ks_write(run, &snake_counts);
    const KsGrid grid = {{SAMPLES_ACROSS / SPAN, SAMPLES_ACROSS, 2}, {SAMPLES_ACROSS / SPAN, 8}};
    KS_LAUNCH(run, &count_kernel, grid, &snake_counts, &snake_greys, &snake_polygon,
              (int32_t)polygon.count, survey, rules);
    const uint32_t(*counts)[HISTOGRAM_BINS + 1] = ks_read(run, &snake_counts);
    if (!counts)
        return;
    double tallest = 1;
    for (int bin = 1; bin < HISTOGRAM_BINS; bin++)
        tallest = fmax(tallest, fmax(share_in(counts[0], bin), share_in(counts[1], bin)));
    const double first = fmax(share_in(counts[0], 0), share_in(counts[1], 0));
    tallest = fmin(fmax(tallest, first), 2 * tallest); // Black may tower over all the rest.
    ks_plot(run, (KsAxis){"grey", survey.least, survey.least + HISTOGRAM_BINS * survey.bin_width},
            (KsAxis){"% pixels", 0, 1.15 * tallest});
    plot_region(run, "inside", counts[0], laws[0], survey);
    plot_region(run, "outside", counts[1], laws[1], survey);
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
