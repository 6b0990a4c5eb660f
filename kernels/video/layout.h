// What the sims that bin a video's colours share with their kernels. Both sides compile this file.
//
// A pixel that is too pale or too dark to have a trustworthy hue is a grey, and is binned by its
// value alone. The bins are numbered
//
//     saturation level * hues + hue level     for a colour,
//     saturations * hues + value level        for a grey.
#ifndef VIDEO_LAYOUT_H
#define VIDEO_LAYOUT_H

enum {
    MOST_HUES = 64,
    MOST_SATURATIONS = 32,
    MOST_GREYS = 256,
    MOST_BINS = MOST_HUES * MOST_SATURATIONS + MOST_GREYS,
    NO_BIN = MOST_BINS,

    FULL_SATURATION = 1000,
    FULL_VALUE = 255,
};

// Both thresholds are at least 1, so a pixel without any hue is always a grey.
typedef struct {
    uint32_t hues, saturations, greys; // Levels of each.
    uint32_t least_saturation;         // Of a colour, out of FULL_SATURATION.
    uint32_t least_value;              // Out of FULL_VALUE.
} Binning;

// How a frame is shown.
typedef struct {
    KsBox focus;        // Outside it, the frame is dimmed
    uint32_t dimmed;    // to so many 256ths.
    uint32_t lit;       // The bin whose pixels stand out, or NO_BIN.
    uint32_t repainted; // Each pixel takes its bin's colour.
} Look;

static inline uint32_t first_grey(Binning binning) {
    return binning.hues * binning.saturations;
}

static inline uint32_t bin_count(Binning binning) {
    return first_grey(binning) + binning.greys;
}

// Charts go round the hues, from pale to vivid within each, and end with the greys.
static inline uint32_t bin_at_place(Binning binning, uint32_t place) {
    if (place >= first_grey(binning))
        return place;
    return place % binning.saturations * binning.hues + place / binning.saturations;
}

#endif
