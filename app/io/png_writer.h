// PNG files, written a row at a time so that a picture may be larger than memory.
#ifndef IO_PNG_WRITER_H
#define IO_PNG_WRITER_H

#include "base/error.h"
#include "kernelscope/sim.h"

// A row is `width` bytes of grey, or with `colour`, three times that of red, green and blue.
bool image_write_png(const char *path, size_t width, size_t height, bool colour,
                     KsRowFunction *fill, const void *source, GError **error);

#endif
