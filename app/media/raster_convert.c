#include "media/raster_convert.h"

#include "base/text.h"

enum { LEVELS = UINT16_MAX + 1, ALPHA = 3 };

// Besides NaN and infinity, the largest floats stand for "no data" in maps.
static bool is_missing(double value) {
    return !(fabs(value) < 1e38);
}

static double fraction_within(double fraction) {
    return fraction > 0 ? MIN(fraction, 1) : 0; // NaN gives 0.
}

static double opacity_at(const Raster *raster, size_t pixel) {
    return raster->has_alpha
               ? fraction_within(raster_get(raster, pixel, raster->colours) / raster->opaque)
               : 1;
}

// Returns a pixel's luma in the file's units, by the weights of BT.601, blended onto black.
static double luma_at(const Raster *raster, size_t pixel) {
    double luma = raster_get(raster, pixel, 0);
    if (raster->colours == 3) // In this form, a grey keeps its value exactly.
        luma += 0.587 * (raster_get(raster, pixel, 1) - luma) +
                0.114 * (raster_get(raster, pixel, 2) - luma);
    return luma * opacity_at(raster, pixel);
}

static double colour_at(const Raster *raster, size_t pixel, size_t channel) {
    return raster_get(raster, pixel, raster->colours == 3 ? channel : 0);
}

typedef struct {
    double low, high;
    bool is_whole;
    size_t missing;
} Range;

// Returns the range of the luma, or of all the colours' samples.
static Range range_of(const Raster *raster, bool of_luma) {
    Range range = {INFINITY, -INFINITY, true};
    for (size_t pixel = 0; pixel < raster_pixels(raster); pixel++) {
        bool has_gap = false;
        for (size_t channel = 0; channel < (of_luma ? 1 : raster->colours); channel++) {
            const double value =
                of_luma ? luma_at(raster, pixel) : raster_get(raster, pixel, channel);
            has_gap |= is_missing(value);
            if (!is_missing(value))
                range = (Range){MIN(range.low, value), MAX(range.high, value),
                                range.is_whole && value == floor(value), range.missing};
        }
        range.missing += has_gap;
    }
    return range.low <= range.high ? range : (Range){0, 0, true, range.missing};
}

// Chooses how measurements are stored in 16 bits. Whole numbers stay exact if their range allows.
// Zero stays at zero unless that would waste most of the levels, because speckle and counts of
// photons are judged by ratios.
static StillUnits units_for(Range range) {
    enum { MAX_WASTE = 16 };
    const double span = range.high - range.low;
    if (range.is_whole && span <= UINT16_MAX)
        return (StillUnits){range.low >= 0 && range.high <= UINT16_MAX ? 0 : range.low, 1};
    const double offset = range.low >= 0 && span * MAX_WASTE >= range.high ? 0 : range.low;
    const double scale = (range.high - offset) / UINT16_MAX;
    return (StillUnits){offset, isnormal(scale) ? scale : 1};
}

// Stores measurements as greys. A missing one gets the median, so that it does not stand out.
static void quantise(const Raster *raster, Still *still) {
    enum { FEW_LEVELS = 8 };
    const Range range = range_of(raster, true);
    const StillUnits units = still->units = units_for(range);
    const size_t count = raster_pixels(raster);
    uint16_t *greys = still->pixels;
    g_autofree size_t *histogram = g_new0(size_t, LEVELS);
    size_t flattened = 0;
    for (size_t pixel = 0; pixel < count; pixel++) {
        const double value = luma_at(raster, pixel);
        if (is_missing(value))
            continue;
        const double level = (value - units.offset) / units.scale;
        sample_put(KS_U16, greys, pixel, MIN(level, UINT16_MAX));
        histogram[greys[pixel]]++;
        flattened += level != greys[pixel] && MIN(level, UINT16_MAX - level) < FEW_LEVELS;
    }
    uint16_t median = 0;
    for (size_t below = histogram[0]; 2 * below < count - range.missing;)
        below += histogram[++median];
    for (size_t pixel = 0; range.missing > 0 && pixel < count; pixel++)
        if (is_missing(luma_at(raster, pixel)))
            greys[pixel] = median;
    if (range.missing > 0)
        still_warn(still, "%s of its pixels have no value, and are given the median",
                   format_count(range.missing).text);
    if (2 * flattened > count - range.missing)
        still_warn(still,
                   "its values run from %g to %g, so most of them get only a few of the 65,536 "
                   "greys; clip the outliers",
                   range.low, range.high);
}

// Returns the values to show as black and white, in `low` and `high`. Measurements are stretched
// over their range, unless they lie from 0 to 1.
static Range shown_range(const Raster *raster, Still *still) {
    if (raster->white > 0)
        return (Range){0, raster->white};
    Range range = range_of(raster, false);
    if (range.missing > 0)
        still_warn(still, "%s of its pixels have no value, and are black",
                   format_count(range.missing).text);
    if (range.low >= 0 && range.high <= 1)
        range = (Range){0, 1};
    else
        still_warn(still, "its values, from %g to %g, are stretched from black to white", range.low,
                   range.high);
    return raster->min_is_white ? (Range){range.high, range.low} : range;
}

static void shade(const Raster *raster, Still *still) {
    const Range range = shown_range(raster, still);
    const KsType type = still_is_deep(still->layout) ? KS_U16 : KS_U8;
    const double white = type == KS_U16 ? UINT16_MAX : UINT8_MAX;
    const size_t channels = still_pixel_bytes(still->layout) / type_size(type);
    for (size_t pixel = 0; pixel < raster_pixels(raster); pixel++) {
        for (size_t channel = 0; channel < MIN(channels, ALPHA); channel++) {
            const double value =
                channels == 1 ? luma_at(raster, pixel) : colour_at(raster, pixel, channel);
            const double fraction =
                is_missing(value) ? 0 : (value - range.low) / (range.high - range.low);
            sample_put(type, still->pixels, pixel * channels + channel,
                       white * fraction_within(fraction));
        }
        if (channels > ALPHA)
            sample_put(type, still->pixels, pixel * channels + ALPHA,
                       white * opacity_at(raster, pixel));
    }
}

Still *raster_to_still(const Raster *raster, StillReadMode mode, GError **error) {
    g_autoptr(Still) still = still_new(
        raster->width, raster->height,
        mode == STILL_AS_COUNTS ? STILL_GREY16 : still_layout_for(mode, raster->type != KS_U8),
        error);
    if (!still)
        return NULL;
    still->is_damaged = raster->is_damaged;
    still->pages = raster->pages;
    still->warning = g_strdup(raster->warning);
    still_keep_profile(still, raster->profile);
    if (mode != STILL_AS_COUNTS)
        shade(raster, still);
    else if (raster->white == 0)
        quantise(raster, still);
    else
        for (size_t pixel = 0; pixel < raster_pixels(raster); pixel++)
            sample_put(KS_U16, still->pixels, pixel, luma_at(raster, pixel));
    return g_steal_pointer(&still);
}

Array *raster_to_array(const Raster *raster, KsType type, size_t channels, GError **error) {
    const KsShape shape = channels == 1 ? KS_SHAPE(raster->height, raster->width)
                                        : KS_SHAPE(raster->height, raster->width, channels);
    const double size = shape_bytes(type, shape);
    if (!check_array_memory(size, error))
        return NULL;
    g_autofree void *values = g_malloc((size_t)size);
    for (size_t i = 0; i < raster_pixels(raster) * channels; i++) {
        const size_t pixel = i / channels, channel = i % channels;
        double value = channels == 1      ? luma_at(raster, pixel)
                       : channel == ALPHA ? raster->opaque * opacity_at(raster, pixel)
                                          : colour_at(raster, pixel, channel);
        if (raster->white > 0)
            value = type_is_float(type) ? value / raster->white : rint(value);
        if (!value_store((Value){.real = value}, type, values, i)) {
            (void)refuse_value(format_exact(value).text, i, shape, type, error);
            return NULL;
        }
    }
    return array_new(type, shape, g_bytes_new_take(g_steal_pointer(&values), (size_t)size));
}
