// Writes PNG files a row at a time, so that a picture may be larger than memory.
#ifndef IO_PNG_WRITER_H
#define IO_PNG_WRITER_H

#include "base/error.h"
#include "kernelscope/sim.h"

// Writes a PNG file atomically. It calls `fill` with `source` for each row, from the top. A row is
// `width` bytes of grey, or with `colour`, `width` triples of red, green and blue bytes.
bool image_write_png(const char *path, size_t width, size_t height, bool colour,
                     KsRowFunction *fill, const void *source, GError **error);

#endif
