// The mapping from a still's layout to FFmpeg's pixel format, which reading and writing share.
#ifndef MEDIA_STILL_FORMAT_H
#define MEDIA_STILL_FORMAT_H

#include "media/ffmpeg.h"
#include "media/still.h"

static inline enum AVPixelFormat still_pixel_format(StillLayout layout) {
    static const enum AVPixelFormat formats[] = {
        [STILL_GREY8] = AV_PIX_FMT_GRAY8, [STILL_GREY16] = AV_PIX_FMT_GRAY16,
        [STILL_RGB] = AV_PIX_FMT_RGB24,   [STILL_RGBA] = AV_PIX_FMT_RGBA,
        [STILL_RGB16] = AV_PIX_FMT_RGB48, [STILL_RGBA16] = AV_PIX_FMT_RGBA64};
    return formats[layout];
}

#endif
