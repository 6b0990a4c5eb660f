// TIFF files that a suite writes for itself, with libtiff.
#ifndef TESTS_TIFFS_H
#define TESTS_TIFFS_H

#include <glib.h>
#include <stdbool.h>
#include <tiffio.h>

// No tile or strip divides this size, and its rows do not end on a whole byte.
enum { PAGE_WIDTH = 37, PAGE_HEIGHT = 23, PAGE_PIXELS = PAGE_WIDTH * PAGE_HEIGHT };

// How a page is stored. Fields of 0 give one channel of unsigned greys, in plain strips.
typedef struct {
    int bits, format, channels;
    int photometric; // 0 stands for PHOTOMETRIC_MINISBLACK. See `min_is_white`.
    bool min_is_white, is_tiled, is_planar, is_thumbnail;
    int compression, predictor, orientation;
    int extra_count;
    uint16_t extras[2];
    uint16_t *palette; // 256 reds, then greens, then blues.
    GBytes *profile;
} Page;

// Adds a page to an open file. `values` has each pixel's channels together.
void add_page(TIFF *tiff, Page page, const double *values);

// Writes a file of one page. `mode` is TIFFOpen()'s: "w", or "wb8" for a big-endian BigTIFF.
void write_page(const char *name, const char *mode, Page page, const double *values);

#endif
