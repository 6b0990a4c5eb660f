// Prepares the picture that the network is given, and divides the result into tiles.
#include <math.h>

#include "rng/rng.h"
#include "waifu2x/waifu2x.h"

enum { WALL_WIDTH = 960, WALL_HEIGHT = 540, BLEED_RADIUS = 4 };

static KsColours stored_picture(const KsRun *run) {
    const Waifu2x *settings = ks_params(run);
    return settings->image == IMAGE_FILE ? ks_input_colours(run) : ks_sample_colours(run);
}

KsBox waifu2x_result_box(const KsRun *run) {
    const Waifu2x *settings = ks_params(run);
    const bool is_wall = settings->image == IMAGE_WALL;
    return (KsBox){0, 0,
                   settings->scale * (is_wall ? WALL_WIDTH : (int32_t)stored_picture(run).width),
                   settings->scale * (is_wall ? WALL_HEIGHT : (int32_t)stored_picture(run).height)};
}

bool waifu2x_is_deep(const KsRun *run) {
    return ((const Waifu2x *)ks_params(run))->image == IMAGE_FILE &&
           ks_input_deep_colours(run).values;
}

Picture waifu2x_picture(KsRun *run) {
    const int32_t scale = ((const Waifu2x *)ks_params(run))->scale;
    const KsBox whole = waifu2x_result_box(run);
    return (Picture){whole.width / scale, whole.height / scale, scale,
                     waifu2x_model(run).layers[0].inputs};
}

// A picture whose pixels are four channels of 8 or 16 bits, packed with red in the lowest.
typedef struct {
    uint32_t width, height;
    const void *values;
    int bits;
} Pixels;

static uint64_t pixel_at(Pixels picture, uint32_t x, uint32_t y) {
    const size_t index = (size_t)y * picture.width + x;
    return picture.bits == 8 ? ((const KsColour *)picture.values)[index]
                             : ((const uint64_t *)picture.values)[index];
}

static uint32_t channel_of(uint64_t colour, int channel, int bits) {
    return (uint32_t)(colour >> bits * channel) & ((1U << bits) - 1);
}

// Alpha bleeding. The colour under a transparent pixel is often junk, which would show at the edges
// of the visible ones. So this returns a mean of the visible pixels nearby, weighted strongly
// towards the nearest.
static uint64_t alpha_bleed(Pixels picture, int32_t x, int32_t y) {
    const KsBox window = ks_box_within(
        (KsBox){x - BLEED_RADIUS, y - BLEED_RADIUS, 2 * BLEED_RADIUS + 1, 2 * BLEED_RADIUS + 1},
        (KsBox){0, 0, (int32_t)picture.width, (int32_t)picture.height});
    double sums[3] = {0};
    double total = 1e-9;
    for (int32_t j = window.y; j < window.y + window.height; j++) {
        for (int32_t i = window.x; i < window.x + window.width; i++) {
            const uint64_t colour = pixel_at(picture, (uint32_t)i, (uint32_t)j);
            if (channel_of(colour, 3, picture.bits) == 0)
                continue;
            const double square = (i - x) * (i - x) + (j - y) * (j - y);
            const double weight = channel_of(colour, 3, picture.bits) / (square * square);
            total += weight;
            for (int channel = 0; channel < 3; channel++)
                sums[channel] += weight * channel_of(colour, channel, picture.bits);
        }
    }
    uint64_t mean = 0;
    for (int channel = 0; channel < 3; channel++)
        mean |= (uint64_t)lround(sums[channel] / total) << picture.bits * channel;
    return mean;
}

// `levels` are those of 8 bits, whatever the colour has.
static uint64_t add_brightness(uint64_t colour, double levels, int bits) {
    const double white = (1 << bits) - 1;
    uint64_t changed = (uint64_t)channel_of(colour, 3, bits) << 3 * bits;
    for (int channel = 0; channel < 3; channel++) {
        const double value = channel_of(colour, channel, bits) + levels * (white / UINT8_MAX);
        changed |= (uint64_t)lround(fmin(fmax(value, 0), white)) << bits * channel;
    }
    return changed;
}

static void load_pixels(KsRun *run, Pixels from, const KsRandom *key, void *to) {
    const double noise = ((const Waifu2x *)ks_params(run))->noise;
    const Picture picture = waifu2x_picture(run);
    size_t index = 0;
    for (int32_t y = 0; y < picture.height; y++) {
        Rng rng = {key, (size_t)y};
        for (int32_t x = 0; x < picture.width; x++, index++) {
            uint64_t colour = pixel_at(from, (uint32_t)x % from.width, (uint32_t)y % from.height);
            if (channel_of(colour, 3, from.bits) == 0)
                colour = alpha_bleed(from, x, y);
            if (noise > 0)
                colour = add_brightness(colour, noise * rng_normal(&rng), from.bits);
            if (from.bits == 8)
                ((KsColour *)to)[index] = (KsColour)colour;
            else
                ((uint64_t *)to)[index] = colour;
        }
    }
}

// The window always draws from the source of 8 bits.
void waifu2x_load_source(KsRun *run) {
    const KsColours stored = stored_picture(run);
    const KsRandom key = ks_random_key(run);
    load_pixels(run, (Pixels){stored.width, stored.height, stored.values, 8}, &key,
                ks_write(run, &waifu2x_source));
    void *deep = ks_write(run, &waifu2x_deep_source);
    if (waifu2x_is_deep(run))
        load_pixels(run,
                    (Pixels){stored.width, stored.height, ks_input_deep_colours(run).values, 16},
                    &key, deep);
}

static uint32_t tiles_along(const KsRun *run, int32_t length) {
    return ks_divide_up((uint32_t)length, (uint32_t)((const Waifu2x *)ks_params(run))->tile);
}

uint32_t waifu2x_tile_count(const KsRun *run) {
    const KsBox whole = waifu2x_result_box(run);
    return tiles_along(run, whole.width) * tiles_along(run, whole.height);
}

// The tiles divide the picture evenly, so that none is a sliver that is mostly halo.
KsBox waifu2x_tile(const KsRun *run, uint32_t index) {
    const KsBox whole = waifu2x_result_box(run);
    const uint32_t tiles_across = tiles_along(run, whole.width);
    const uint32_t width = ks_divide_up((uint32_t)whole.width, tiles_across);
    const uint32_t height = ks_divide_up((uint32_t)whole.height, tiles_along(run, whole.height));
    return ks_box_within((KsBox){(int32_t)(index % tiles_across * width),
                                 (int32_t)(index / tiles_across * height), (int32_t)width,
                                 (int32_t)height},
                         whole);
}

KsBox waifu2x_last_tile(const KsRun *run) {
    const uint32_t count = waifu2x_tile_count(run);
    const uint32_t done = ks_step(run) < count ? (uint32_t)ks_step(run) : count;
    return done > 0 ? waifu2x_tile(run, done - 1) : (KsBox){0};
}

static int32_t patch_start(double fraction, int32_t length) {
    return (int32_t)fmax(fmin(fraction * length - PATCH_SIDE / 2.0, length - PATCH_SIDE), 0);
}

KsBox waifu2x_patch(const KsRun *run) {
    const Waifu2x *settings = ks_params(run);
    const KsBox whole = waifu2x_result_box(run);
    return (KsBox){patch_start(settings->patch_x, whole.width),
                   patch_start(settings->patch_y, whole.height), PATCH_SIDE, PATCH_SIDE};
}
