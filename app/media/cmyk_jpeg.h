// Decodes a JPEG of printing inks through its ICC profile. FFmpeg mixes the black ink into the
// others as it decodes, after which no profile can be applied, so libjpeg does this.
#ifndef MEDIA_CMYK_JPEG_H
#define MEDIA_CMYK_JPEG_H

#include "media/ffmpeg.h"

// `decoded` is what FFmpeg made of the file in `packet`. Returns the same frame in sRGB, for the
// caller to free, or NULL unless the file is a sound JPEG with a CMYK profile.
AVFrame *cmyk_jpeg_decode(const AVPacket *packet, const AVFrame *decoded);

#endif
