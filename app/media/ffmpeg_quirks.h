// What FFmpeg overlooks in a PNG, a TIFF or a PGM, read from the file itself.
#ifndef MEDIA_FFMPEG_QUIRKS_H
#define MEDIA_FFMPEG_QUIRKS_H

#include "media/ffmpeg.h"

typedef struct {
    // The transparent shade of a 2- or 4-bit grey PNG, in 8 bits, or -1. FFmpeg widens the pixels
    // but not this shade, and so leaves it opaque.
    int clear_shade;
    int orientation; // As in Exif, or 0. Before version 8, FFmpeg reads only a JPEG's or WebP's.
    bool is_jpeg_in_tiff; // FFmpeg makes it black, and reports no error.
    bool is_deep_tiff;    // Of 32- or 64-bit greys, which most versions cannot decode.
    double stretch; // By which it multiplies a PGM's or PPM's values to fill 8 or 16 bits, or 0.
} FfmpegQuirks;

// Takes the first packet of any stream.
FfmpegQuirks quirks_find(const AVPacket *packet);

// Makes the packet of a PGM or PPM state a slightly higher white, where FFmpeg would make it black.
void quirks_fix_packet(AVPacket *packet);

// Gives the frame its transparency and its orientation.
void quirks_fix_frame(const FfmpegQuirks *quirks, AVFrame *frame);

#endif
