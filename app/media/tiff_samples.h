// Copies the samples of a TIFF's page from its strips or tiles into a raster, and turns it upright.
#ifndef MEDIA_TIFF_SAMPLES_H
#define MEDIA_TIFF_SAMPLES_H

#include "media/raster.h"
#include "media/tiff_file.h"

// Returns the samples as they are stored: the first `colours` of each pixel, and then the one at
// index `alpha`, unless that is 0.
Raster *tiff_read_samples(TiffFile *file, unsigned colours, unsigned alpha, size_t max_pixels,
                          GError **error);

// Returns the page as libtiff converts it to 8-bit RGB. This is for YCbCr, Lab and LogLuv.
Raster *tiff_read_as_rgb(TiffFile *file, size_t max_pixels, GError **error);

#endif
