// Decodes the frames of a media source, in the codec's own pixel format, on the caller's thread.
#ifndef MEDIA_DECODER_H
#define MEDIA_DECODER_H

#include "media/decoder_hooks.h"
#include "media/demuxer.h"
#include "media/ffmpeg_quirks.h"

// Where a packet is in its stream.
typedef struct {
    int64_t pts, dts; // Its presentation and decoding timestamps.
    int64_t byte;     // Its offset in the file, or -1.
} PacketPosition;

static inline PacketPosition packet_position(const AVPacket *packet) {
    return (PacketPosition){packet->pts, packet->dts, packet->pos};
}

typedef struct {
    MediaSource *source;
    int64_t max_pixels;
    int threads;
    Demuxer *demuxer;
    AVCodecContext *codec;
    DecoderHooks *hooks;
    AVPacket *packet;
    bool holds_packet; // `packet` has been read, but not yet sent to the codec.
    bool is_draining;  // The packets have ended, and the codec is returning its last frames.
    bool has_decoded;  // At least one frame has been decoded.
    FfmpegQuirks quirks;
    PacketPosition first; // The position of the first packet.
} Decoder;

// Opens a decoder that uses up to `threads` threads. `source` must outlive it. Refuses frames of
// more than `max_pixels`.
Decoder *decoder_open(MediaSource *source, int64_t max_pixels, int threads, GError **error);
void decoder_free(Decoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Decoder, decoder_free)

// Returns the next frame, for the caller to free, or NULL at the end. `damaged` is set if there was
// damage in this frame or just before it, or just before the end.
AVFrame *decoder_next(Decoder *decoder, bool *damaged);

// Sets a refusal that says why there was no first frame, and returns false.
bool decoder_refuse(const Decoder *decoder, GError **error);

// Goes back to the start by opening the file again, which works for any format. If this fails, the
// decoder can only be freed.
bool decoder_reopen(Decoder *decoder, GError **error);

// Seeks to exactly this keyframe, which is quicker than reopening. If it returns false, the decoder
// is unusable until it has been reopened.
bool decoder_seek_to(Decoder *decoder, PacketPosition key);

// Seeks to a keyframe that is shown no later than `pts`, and gives its position in `key`. If it
// returns false, the decoder is unusable until it has been reopened.
bool decoder_seek_before(Decoder *decoder, int64_t pts, PacketPosition *key);

#endif
