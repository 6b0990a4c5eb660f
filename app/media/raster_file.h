// Reads the formats whose samples FFmpeg would not give as they are: TIFF, FITS and NumPy's .npy.
#ifndef MEDIA_RASTER_FILE_H
#define MEDIA_RASTER_FILE_H

#include "media/media_source.h"
#include "media/raster.h"

typedef enum { RASTER_NONE, RASTER_TIFF, RASTER_FITS, RASTER_NPY } RasterFormat;

// Identifies a source by its first bytes, and waits for those of a pipe. RASTER_NONE leaves the
// source to FFmpeg.
RasterFormat raster_format_of(MediaSource *source);

// Reads a page, counted from 1, of a source in one of those formats. Refuses more than
// `max_pixels`.
Raster *raster_read(MediaSource *source, uint32_t page, size_t max_pixels, GError **error);

#endif
