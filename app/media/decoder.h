// A container's frames, as the codec gives them, on the caller's thread.
#ifndef MEDIA_DECODER_H
#define MEDIA_DECODER_H

#include "media/decoder_hooks.h"
#include "media/demuxer.h"
#include "media/ffmpeg_quirks.h"

typedef struct {
    int64_t pts, dts;
    int64_t byte; // In the file, or -1.
} Stamps;

static inline Stamps stamps_of(const AVPacket *packet) {
    return (Stamps){packet->pts, packet->dts, packet->pos};
}

typedef struct {
    MediaSource *source;
    int64_t max_pixels;
    int threads;
    Demuxer *demuxer;
    AVCodecContext *codec;
    DecoderHooks *hooks;
    AVPacket *packet;
    bool holds_packet; // It has been read, but not yet sent.
    bool is_draining;
    bool has_decoded;
    FfmpegQuirks quirks;
    Stamps first; // Of the first packet.
} Decoder;

Decoder *decoder_open(MediaSource *source, int64_t max_pixels, int threads, GError **error);
void decoder_free(Decoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Decoder, decoder_free)

// NULL at the end. `damaged` tells of damage in this frame or just before it, or before the end.
AVFrame *decoder_next(Decoder *decoder, bool *damaged);

// Says why there was no first frame, and is false.
bool decoder_refuse(const Decoder *decoder, GError **error);

// Goes back to the start by opening the file again, which works for any format. If this fails, the
// decoder can only be freed.
bool decoder_reopen(Decoder *decoder, GError **error);

// These two are quicker, but if they are false, the decoder is lost until it has been reopened.
// The first goes to exactly this keyframe. The second goes to one that is shown no later than
// `pts`, and gives its stamps.
bool decoder_jump_to(Decoder *decoder, Stamps key);
bool decoder_jump_before(Decoder *decoder, int64_t pts, Stamps *key);

#endif
