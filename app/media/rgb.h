// Converts a video's frames into the pixels that video.h promises: upright, opaque RGB of one size.
#ifndef MEDIA_RGB_H
#define MEDIA_RGB_H

#include "media/filters.h"
#include "media/still.h"

typedef struct RgbConverter RgbConverter;

// Returns a converter whose results all have this size.
RgbConverter *rgb_converter_new(int width, int height);
void rgb_converter_free(RgbConverter *converter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RgbConverter, rgb_converter_free)

// Returns a frame's pixels, laid out as in VideoFrame, with any transparency blended onto black.
// The caller drops the reference, which may outlive the converter. The CPU time that the conversion
// took is added to `seconds`.
GBytes *rgb_convert(RgbConverter *converter, AVFrame *frame, Orientation orientation,
                    double *seconds, GError **error);

// Takes the pixels of a STILL_RGBA picture, and returns them in the same form.
GBytes *rgb_of_still(Still *still);

#endif
