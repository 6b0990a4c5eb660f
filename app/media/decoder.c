#include "media/decoder.h"

#include "media/camera.h"
#include "media/raster.h"

enum {
    MAX_PACKETS_BEFORE_A_FRAME = 2000, // A recording may begin long before its first keyframe.
    MAX_ERRORS_IN_DRAINING = 64,
    MAX_PIXELS_IN_FLIGHT = 1 << 28,
    SEEK_ATTEMPTS = 3,
};

static bool refuse_size(const Decoder *decoder, int64_t pixels, GError **error) {
    return refuse_pixel_count((double)pixels, (double)decoder->max_pixels, error);
}

// FFmpeg's own decoders for VP8 and VP9 ignore the alpha that WebM keeps beside the frames.
static const AVCodec *codec_for(const AVStream *stream) {
    const enum AVCodecID id = stream->codecpar->codec_id;
    const AVDictionaryEntry *alpha = av_dict_get(stream->metadata, "alpha_mode", NULL, 0);
    const AVCodec *with_alpha = NULL;
    if (alpha && g_str_equal(alpha->value, "1") && (id == AV_CODEC_ID_VP8 || id == AV_CODEC_ID_VP9))
        with_alpha = avcodec_find_decoder_by_name(id == AV_CODEC_ID_VP8 ? "libvpx" : "libvpx-vp9");
    return with_alpha ? with_alpha : avcodec_find_decoder(id);
}

static bool open_codec(Decoder *decoder, GError **error) {
    const AVStream *stream = decoder->demuxer->stream;
    const int64_t pixels = (int64_t)stream->codecpar->width * stream->codecpar->height;
    if (pixels > decoder->max_pixels)
        return refuse_size(decoder, pixels, error);
    const AVCodec *implementation = codec_for(stream);
    if (!implementation)
        return refusal(error, "this FFmpeg cannot decode its codec (%s); convert it to H.264",
                       avcodec_get_name(stream->codecpar->codec_id));
    AVCodecContext *codec = decoder->codec = allocated(avcodec_alloc_context3(implementation));
    decoder->hooks = decoder_hooks_new(codec, decoder->max_pixels);
    codec->pkt_timebase = stream->time_base;
    codec->thread_type = FF_THREAD_FRAME;
    codec->thread_count = (int)CLAMP(MAX_PIXELS_IN_FLIGHT / MAX(pixels, 1), 1, decoder->threads);
    return (avcodec_parameters_to_context(codec, stream->codecpar) >= 0 &&
            avcodec_open2(codec, implementation, NULL) >= 0) ||
           decoder_refuse(decoder, error);
}

static void close_all(Decoder *decoder) {
    av_packet_unref(decoder->packet); // A camera's packets point into its demuxer's memory.
    avcodec_free_context(&decoder->codec);
    g_clear_pointer(&decoder->hooks, decoder_hooks_free);
    g_clear_pointer(&decoder->demuxer, demuxer_free);
}

bool decoder_reopen(Decoder *decoder, GError **error) {
    close_all(decoder);
    decoder->is_draining = false;
    decoder->demuxer = demuxer_open(decoder->source, decoder->max_pixels, error);
    if (!decoder->demuxer || !open_codec(decoder, error))
        return false;
    decoder->holds_packet = demuxer_read(decoder->demuxer, decoder->packet);
    decoder->first = packet_position(decoder->packet);
    decoder->quirks = quirks_find(decoder->packet);
    return decoder->holds_packet || decoder_refuse(decoder, error);
}

Decoder *decoder_open(MediaSource *source, int64_t max_pixels, int threads, GError **error) {
    g_autoptr(Decoder) decoder = g_new0(Decoder, 1);
    decoder->source = source;
    decoder->max_pixels = max_pixels;
    decoder->threads = threads;
    decoder->packet = allocated(av_packet_alloc());
    return decoder_reopen(decoder, error) ? g_steal_pointer(&decoder) : NULL;
}

void decoder_free(Decoder *decoder) {
    close_all(decoder);
    av_packet_free(&decoder->packet);
    g_free(decoder);
}

bool decoder_refuse(const Decoder *decoder, GError **error) {
    if (decoder->demuxer->error != 0)
        return camera_refuse(decoder->demuxer->error, error);
    // A decoder may give up after its header, before it asks for memory.
    const int64_t pixels = MAX(decoder_hooks_denied_pixels(decoder->hooks),
                               (int64_t)decoder->codec->width * decoder->codec->height);
    if (pixels > decoder->max_pixels)
        return refuse_size(decoder, pixels, error);
    if (decoder->demuxer->source->kind == SOURCE_PIPE)
        return refusal(error, "no frame of it can be decoded; most MP4 files need to seek, so send "
                              "Matroska, MPEG-TS or Y4M through a pipe");
    return refusal(error,
                   "no frame of it can be decoded, as it is damaged, cut short, far too large or "
                   "of a kind that this FFmpeg lacks; try another copy, or convert it");
}

// Sends a packet, or after the last one, asks for the frames that the codec still holds.
static void send_next_packet(Decoder *decoder) {
    AVPacket *packet = decoder->packet;
    decoder->is_draining = !decoder->holds_packet && !demuxer_read(decoder->demuxer, packet);
    if (!decoder->is_draining && (packet->flags & AV_PKT_FLAG_CORRUPT))
        decoder_hooks_note_damage(decoder->hooks, packet->pts);
    // After a seek into the last open GOP, the H.264 decoder would drop its last frames as corrupt.
    if (decoder->is_draining && decoder->has_decoded &&
        decoder->codec->codec_id == AV_CODEC_ID_H264)
        decoder->codec->flags |= AV_CODEC_FLAG_OUTPUT_CORRUPT;
    if (!decoder->is_draining && decoder->quirks.value_scale > 0)
        quirks_fix_packet(packet);
    const int result = avcodec_send_packet(decoder->codec, decoder->is_draining ? NULL : packet);
    decoder->holds_packet = false;
    if (result < 0)
        decoder_hooks_note_damage(decoder->hooks, AV_NOPTS_VALUE);
}

static bool should_give_up(const Decoder *decoder, int64_t tries) {
    return !decoder->has_decoded &&
           (tries > MAX_PACKETS_BEFORE_A_FRAME || decoder_hooks_denied_pixels(decoder->hooks) > 0);
}

AVFrame *decoder_next(Decoder *decoder, bool *damaged) {
    g_autoptr(AVFrame) frame = allocated(av_frame_alloc());
    int errors = 0;
    for (int64_t tries = 0; !decoder->source->cancelled && !should_give_up(decoder, tries);
         tries++) {
        const int result = avcodec_receive_frame(decoder->codec, frame);
        if (result >= 0) {
            decoder->has_decoded = true;
            quirks_fix_frame(&decoder->quirks, frame);
            *damaged = decoder_hooks_take_damage(decoder->hooks, frame->pts) ||
                       frame->decode_error_flags || (frame->flags & AV_FRAME_FLAG_CORRUPT);
            return g_steal_pointer(&frame);
        }
        if (result == AVERROR_EOF || (decoder->is_draining && ++errors > MAX_ERRORS_IN_DRAINING))
            break;
        if (result != AVERROR(EAGAIN))
            decoder_hooks_note_damage(decoder->hooks, AV_NOPTS_VALUE);
        if (!decoder->is_draining)
            send_next_packet(decoder);
    }
    *damaged =
        decoder_hooks_take_damage(decoder->hooks, AV_NOPTS_VALUE) || decoder->demuxer->is_cut_short;
    return NULL;
}

// Seeks, reads on to the first keyframe that is shown at or after `min_pts`, and holds its packet.
static bool seek_to_keyframe(Decoder *decoder, int64_t timestamp, int64_t byte, int64_t min_pts) {
    decoder->codec->flags &= ~AV_CODEC_FLAG_OUTPUT_CORRUPT;
    avcodec_flush_buffers(decoder->codec);
    (void)decoder_hooks_take_damage(decoder->hooks, AV_NOPTS_VALUE);
    decoder->is_draining = decoder->holds_packet = false;
    if (!demuxer_seek(decoder->demuxer, timestamp, byte))
        return false;
    const AVPacket *packet = decoder->packet;
    while (!decoder->holds_packet && demuxer_read(decoder->demuxer, decoder->packet))
        decoder->holds_packet = (packet->flags & AV_PKT_FLAG_KEY) && packet->pts >= min_pts;
    return decoder->holds_packet && packet->pts != AV_NOPTS_VALUE;
}

// Some demuxers seek by presentation time, and some by decoding time, which is never later.
static int64_t earlier_timestamp(PacketPosition position) {
    return position.dts == AV_NOPTS_VALUE ? position.pts : MIN(position.dts, position.pts);
}

bool decoder_seek_to(Decoder *decoder, PacketPosition key) {
    return seek_to_keyframe(decoder, earlier_timestamp(key), key.byte, key.pts) &&
           decoder->packet->pts == key.pts;
}

bool decoder_seek_before(Decoder *decoder, int64_t pts, PacketPosition *key) {
    int64_t timestamp = pts;
    for (int attempt = 0;
         attempt < SEEK_ATTEMPTS && seek_to_keyframe(decoder, timestamp, -1, INT64_MIN);
         attempt++) {
        *key = packet_position(decoder->packet);
        if (key->pts <= pts)
            return true;
        timestamp = MIN(timestamp, earlier_timestamp(*key)) - 1;
    }
    return false;
}
