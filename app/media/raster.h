// A raster is a picture's samples with the values that its file gives them, which may be signed or
// floats. The readers of TIFF, FITS and NumPy files fill one, and raster_convert.h turns it into
// what a sim takes.
#ifndef MEDIA_RASTER_H
#define MEDIA_RASTER_H

#include <math.h>

#include "io/array.h"

typedef struct {
    uint32_t width, height;
    unsigned colours; // 1 for grey, or 3 for red, green and blue. Briefly 4, for CMYK.
    bool has_alpha;   // Alpha follows the colours, which are not multiplied by it.
    KsType type;      // KS_U8, KS_U16, KS_F32 or KS_F64.
    void *samples;    // Upright, row by row, with each pixel's channels together.
    // The value of white, for unsigned samples of up to 16 bits. It is 0 for other samples, which
    // are measurements with no agreed full scale.
    double white;
    double opaque;     // The value of alpha that hides the background.
    bool min_is_white; // Measurements are to be shown as a negative.
    uint32_t pages;    // In the whole file.
    GBytes *profile;   // The file's ICC profile, or NULL.
    char *warning;     // What of the file was left out, or NULL.
    bool is_damaged;   // The decoder had to guess a part of the picture.
} Raster;

// Returns a raster of one page, with no samples yet. Its type, `white` and `opaque` suit numbers of
// this kind and size.
Raster *raster_new(NumberKind kind, unsigned bits);
void raster_free(Raster *raster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Raster, raster_free)

// Sets the size and allocates samples of zero, for the channels that the raster has. Refuses an
// empty picture, or one of more than `max_pixels`.
bool raster_allocate(Raster *raster, size_t width, size_t height, size_t max_pixels,
                     GError **error);

// Refuses a page, counted from 1, that a file of so many pages lacks.
bool check_page(uint32_t page, uint32_t pages, GError **error);

// Sets the refusal for a picture of too many pixels, and returns false.
bool refuse_pixel_count(double pixels, double limit, GError **error);

static inline size_t raster_channels(const Raster *raster) {
    return raster->colours + raster->has_alpha;
}

static inline size_t raster_pixels(const Raster *raster) {
    return (size_t)raster->width * raster->height;
}

// Reads an element of an array whose type is one of a raster's.
static inline double sample_get(KsType type, const void *samples, size_t index) {
    switch (type) {
    case KS_U8:
        return ((const uint8_t *)samples)[index];
    case KS_U16:
        return ((const uint16_t *)samples)[index];
    case KS_F32:
        return ((const float *)samples)[index];
    default:
        return ((const double *)samples)[index];
    }
}

// Writes such an element. An integer type must have room for the value, which is rounded.
static inline void sample_put(KsType type, void *samples, size_t index, double value) {
    if (type == KS_U8)
        ((uint8_t *)samples)[index] = (uint8_t)rint(value);
    else if (type == KS_U16)
        ((uint16_t *)samples)[index] = (uint16_t)rint(value);
    else if (type == KS_F32)
        ((float *)samples)[index] = (float)value;
    else
        ((double *)samples)[index] = value;
}

static inline double raster_get(const Raster *raster, size_t pixel, size_t channel) {
    return sample_get(raster->type, raster->samples, pixel * raster_channels(raster) + channel);
}

static inline void raster_put(Raster *raster, size_t pixel, size_t channel, double value) {
    sample_put(raster->type, raster->samples, pixel * raster_channels(raster) + channel, value);
}

#endif
