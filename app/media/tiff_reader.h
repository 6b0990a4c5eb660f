// Reads TIFF and BigTIFF files with libtiff. docs/video.md has the rules.
#ifndef MEDIA_TIFF_READER_H
#define MEDIA_TIFF_READER_H

#include "media/media_source.h"
#include "media/raster.h"

// Reads a page, counted from 1, as grey or RGB. A pipe must have been buffered.
Raster *tiff_read(MediaSource *source, uint32_t page, size_t max_pixels, GError **error);

#endif
