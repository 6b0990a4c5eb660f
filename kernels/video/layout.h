// The HSV colour bins that the histogram and tracker sims share. Host code and kernels both compile
// this file.
//
// A pixel that is too pale or too dark to have a reliable hue is a grey, and is binned by its value
// (brightness) alone. The bins are numbered
//
//     saturation level * hues + hue level     for a colour,
//     saturations * hues + value level        for a grey.
#ifndef VIDEO_LAYOUT_H
#define VIDEO_LAYOUT_H

enum {
    MAX_HUE_BINS = 64,
    MAX_SATURATION_BINS = 32,
    MAX_GREY_BINS = 256,
    MAX_BINS = MAX_HUE_BINS * MAX_SATURATION_BINS + MAX_GREY_BINS,
    NO_BIN = MAX_BINS,

    FULL_SATURATION = 1000,
    FULL_VALUE = 255,
};

// How colours are divided into bins. Both thresholds are at least 1, so a pixel without any hue is
// always a grey.
typedef struct {
    uint32_t hues, saturations, greys; // The number of levels of each.
    uint32_t min_saturation;           // A paler pixel is a grey. Out of FULL_SATURATION.
    uint32_t min_value;                // A darker pixel is a grey. Out of FULL_VALUE.
} Binning;

// How a video frame is displayed.
typedef struct {
    KsBox focus;          // The frame is dimmed outside this box.
    uint32_t dim_gain;    // The brightness outside `focus`, out of 256.
    uint32_t highlighted; // The bin whose pixels stand out, or NO_BIN.
    uint32_t repainted;   // Nonzero to draw each pixel in its bin's colour.
} Look;

static inline uint32_t first_grey(Binning binning) {
    return binning.hues * binning.saturations;
}

static inline uint32_t bin_count(Binning binning) {
    return first_grey(binning) + binning.greys;
}

// Returns the bin at a position along a chart. Charts go around the hues, from pale to vivid within
// each hue, and end with the greys.
static inline uint32_t bin_at_chart_index(Binning binning, uint32_t index) {
    if (index >= first_grey(binning))
        return index;
    return index % binning.saturations * binning.hues + index / binning.saturations;
}

#endif
