// FFmpeg widens the pixels of a 2- or 4-bit grey PNG to 8 bits, but not the shade that the file
// declares transparent, and so leaves that shade opaque.
#ifndef MEDIA_PNG_KEY_H
#define MEDIA_PNG_KEY_H

#include "media/ffmpeg.h"

// The transparent shade in 8 bits, or -1 if the packet is no such PNG.
int png_key_of(const AVPacket *packet);

// Does nothing for a key of -1.
void png_key_apply(AVFrame *frame, int key);

#endif
