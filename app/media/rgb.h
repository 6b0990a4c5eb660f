// Makes a video's frames into the pixels that video.h promises: upright, opaque and of one size.
#ifndef MEDIA_RGB_H
#define MEDIA_RGB_H

#include "media/filters.h"

typedef struct RgbMaker RgbMaker;

RgbMaker *rgb_maker_new(int width, int height);
void rgb_maker_free(RgbMaker *maker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RgbMaker, rgb_maker_free)

// Adds the processor's time to `seconds`. The pixels may outlive the maker.
GBytes *rgb_make(RgbMaker *maker, AVFrame *frame, Orientation orientation, double *seconds,
                 GError **error);

#endif
