// Reads the images of a FITS file, the format of astronomy, in their physical units.
#ifndef MEDIA_FITS_READER_H
#define MEDIA_FITS_READER_H

#include "media/media_source.h"
#include "media/raster.h"

// Reads a page, counted from 1. Each plane of each image in the file is a page. BSCALE and BZERO
// are applied, and BLANK pixels become NaN. A pipe must have been buffered.
Raster *fits_read(MediaSource *source, uint32_t page, size_t max_pixels, GError **error);

#endif
