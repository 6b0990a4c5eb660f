// Encodes a still as a TIFF, with libtiff.
#ifndef MEDIA_TIFF_WRITER_H
#define MEDIA_TIFF_WRITER_H

#include "media/still.h"

// Returns the file's contents, compressed without loss and with the still's profile.
GBytes *tiff_encode(const Still *still, GError **error);

#endif
