// Generates or uploads the image that the snake works on, adds its noise, and estimates its number
// of looks and its contrast stretch.
#include <math.h>

#include "snake/snake.h"

static const KsKernel speckle_kernel = {&snake_image_program, "make_speckle"};
static const KsKernel noise_kernel = {&snake_image_program, "add_noise"};
static const KsKernel levels_kernel = {&snake_image_program, "count_levels"};
static const KsKernel stretch_kernel = {&snake_image_program, "find_stretch"};

// Speckle reaches 16 times its mean once in ten million pixels, so 16 bits hold nearly all of it.
static const double brighter_mean = 4000;

static void generate(KsRun *run, Rules rules) {
    const Settings *settings = ks_params(run);
    snake_shape(settings->image, settings->size, ks_write(run, &snake_outline));
    const uint32_t inside = (uint32_t)lround(brighter_mean * fmin(settings->contrast, 1));
    const uint32_t outside = (uint32_t)lround(brighter_mean / fmax(settings->contrast, 1));
    const uint32_t side = (uint32_t)settings->size;
    const KsGrid grid = {{ks_divide_up(side, SPAN_PIXELS), side}, {4, 32}, 2 * OUTLINE_NODES};
    KS_LAUNCH(run, &speckle_kernel, grid, &snake_greys, &snake_outline, (int32_t)OUTLINE_NODES,
              inside, outside, ks_random_key(run), rules);
}

// Returns the range of the greys, but at least 1, so that noise can be added even to a flat image.
static double range_of(KsGreys greys) {
    uint16_t low = UINT16_MAX;
    uint16_t high = 0;
    for (size_t i = 0; i < (size_t)greys.width * greys.height; i++) {
        low = greys.values[i] < low ? greys.values[i] : low;
        high = greys.values[i] > high ? greys.values[i] : high;
    }
    return fmax(high - low, 1);
}

double snake_added_deviation(const KsRun *run) {
    const double noise = ((const Settings *)ks_params(run))->noise;
    return noise > 0 ? noise * range_of(snake_stored_greys(run)) : 0;
}

// Estimates the equivalent number of looks, which is the squared mean over the variance, from a
// sample of the region of interest. The object adds to that variance, so the estimate errs towards
// trusting pixels too little.
double snake_default_looks(KsRun *run) {
    const Settings *settings = ks_params(run);
    const KsGreys greys = snake_stored_greys(run);
    const KsBox roi = snake_roi(run);
    if (snake_is_generated(settings) || roi.width == 0)
        return 1;
    double count = 0;
    double sum = 0;
    double squares = 0;
    for (int y = roi.y; y < roi.y + roi.height; y += roi.height / SAMPLES_ACROSS + 1) {
        for (int x = roi.x; x < roi.x + roi.width; x += roi.width / SAMPLES_ACROSS + 1) {
            const double grey = greys.values[(size_t)y * greys.width + (size_t)x];
            count++;
            sum += grey;
            squares += grey * grey;
        }
    }
    const double mean = sum / count;
    const double added = snake_added_deviation(run);
    const double variance = squares / count - mean * mean + added * added + 1.0 / 12;
    return fmin(fmax(floor(mean * mean / variance), 1), MAX_LOOKS);
}

bool snake_uses_file(const void *params) {
    return ((const Settings *)params)->image == IMAGE_FILE;
}

double snake_in_file_units(const KsRun *run, double grey) {
    const KsUnits units = snake_uses_file(ks_params(run)) ? ks_input_units(run) : (KsUnits){0, 1};
    return units.offset + units.scale * grey;
}

static void add_noise(KsRun *run, Rules rules) {
    const Settings *settings = ks_params(run);
    const double range =
        snake_is_generated(settings) ? brighter_mean : range_of(snake_stored_greys(run));
    const double deviation_of_draws = LEVELS * sqrt(8.0 / 12);
    const int64_t scale = llround(0x1p24 * settings->noise * range / deviation_of_draws);
    const KsGrid grid = {{(uint32_t)rules.width, (uint32_t)rules.height}, {64, 4}};
    KS_LAUNCH(run, &noise_kernel, grid, &snake_greys, scale, ks_random_key(run), rules);
}

void snake_load(KsRun *run) {
    const Settings *settings = ks_params(run);
    const Rules rules = snake_rules(run);
    if (snake_is_generated(settings))
        generate(run, rules);
    else
        ks_upload(run, &snake_greys, snake_stored_greys(run).values);
    if (settings->noise > 0)
        add_noise(run, rules);
    ks_write(run, &snake_levels);
    const uint32_t columns = ks_least((uint32_t)rules.roi.width, SAMPLES_ACROSS);
    const uint32_t rows = ks_least((uint32_t)rules.roi.height, SAMPLES_ACROSS);
    KS_LAUNCH(run, &levels_kernel, ((KsGrid){{columns, rows}, {32, 4}}), &snake_levels,
              &snake_greys, (int32_t)columns, (int32_t)rows, rules);
    KS_LAUNCH(run, &stretch_kernel, (KsGrid){{1}}, &snake_stretch, &snake_levels, columns * rows);
}
