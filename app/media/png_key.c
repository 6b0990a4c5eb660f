#include "media/png_key.h"

#include <libavutil/intreadwrite.h>
#include <string.h>

enum { FIRST_CHUNK = 8, DEPTH_AT = 24, COLOUR_TYPE_AT = 25, GREY_TYPE = 0 };
enum { NAME_AT = 4, CONTENT_AT = 8, EMPTY_CHUNK_BYTES = 12 }; // In a chunk.

int png_key_of(const AVPacket *packet) {
    const uint8_t *file = packet->data;
    if (packet->size <= COLOUR_TYPE_AT || memcmp(file, "\x89PNG", 4) != 0 ||
        file[COLOUR_TYPE_AT] != GREY_TYPE || (file[DEPTH_AT] != 2 && file[DEPTH_AT] != 4))
        return -1;
    const int white = (1 << file[DEPTH_AT]) - 1;
    for (int64_t at = FIRST_CHUNK; at + EMPTY_CHUNK_BYTES <= packet->size;
         at += EMPTY_CHUNK_BYTES + (int64_t)AV_RB32(file + at))
        if (memcmp(file + at + NAME_AT, "tRNS", 4) == 0)
            return (AV_RB16(file + at + CONTENT_AT) & white) * (UINT8_MAX / white);
    return -1;
}

void png_key_apply(AVFrame *frame, int key) {
    if (key < 0 || frame->format != AV_PIX_FMT_YA8 || av_frame_make_writable(frame) < 0)
        return;
    for (int y = 0; y < frame->height; y++) {
        uint8_t *pixel = frame->data[0] + (ptrdiff_t)y * frame->linesize[0];
        for (int x = 0; x < frame->width; x++, pixel += 2)
            pixel[1] = pixel[0] == key ? 0 : UINT8_MAX;
    }
}
