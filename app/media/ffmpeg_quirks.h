// Workarounds for what FFmpeg overlooks or gets wrong in PNG, PGM and PPM files. The facts
// are read from the file's own bytes.
#ifndef MEDIA_FFMPEG_QUIRKS_H
#define MEDIA_FFMPEG_QUIRKS_H

#include "media/media_source.h"

typedef struct {
    // The transparent grey of a 2- or 4-bit grey PNG, scaled to 8 bits, or -1. FFmpeg scales the
    // pixels but not this value, and so leaves them opaque.
    int transparent_grey;
    // The Exif orientation, or 0. Before version 8, FFmpeg reads it only from a JPEG or a WebP.
    int orientation;
    double value_scale; // FFmpeg's factor to fill 8 or 16 bits from a PGM or PPM. Otherwise 0.
} FfmpegQuirks;

// Returns the quirks of a file, given its first packet. The stream may be of any format.
FfmpegQuirks quirks_find(const AVPacket *packet);

// Raises the maximum value in a PGM's or PPM's header slightly, if FFmpeg's scaling would otherwise
// overflow and turn white into black.
void quirks_fix_packet(AVPacket *packet);

// Gives a decoded frame the transparency and the orientation that FFmpeg left out.
void quirks_fix_frame(const FfmpegQuirks *quirks, AVFrame *frame);

// Corrects the colours that swscale has made of `decoded`. From YUV to RGBA of 16 bits it shifts
// the samples where it should scale them, which leaves white up to 0.4% dark.
void quirks_fix_white(AVFrame *converted, const AVFrame *decoded);

// Returns the ICC profile of an AVIF or HEIC picture, which FFmpeg 5 overlooks, or NULL.
GBytes *quirks_find_heif_profile(MediaSource *source);

#endif
