#include "media/keyframe.h"

enum {
    MAX_REORDERED = 32,   // No codec reorders a frame by more than this many positions.
    MAX_EMPTY_MPEG4 = 19, // An MPEG-4 packet of up to this many bytes may hold no frame.
    VP8_SHOW_FRAME = 0x10,
};

typedef struct {
    int64_t count;
    int64_t recent[MAX_REORDERED]; // The timestamps of the last few packets, in a ring buffer.
    int64_t latest_pts, last_dts;
    Keyframe found;
    Keyframe candidate; // Frames that come after it in the file may yet be shown before it.
} PacketCounter;

bool keyframes_are_reliable(const Decoder *decoder) {
    const AVCodecParameters *codec = decoder->demuxer->stream->codecpar;
    if (decoder->first.pts == AV_NOPTS_VALUE || decoder->demuxer->is_photograph ||
        (decoder->demuxer->format->iformat->flags & AVFMT_NOTIMESTAMPS))
        return false;
    switch (codec->codec_id) {
    case AV_CODEC_ID_H264: // An interlaced stream may have a packet for each field.
    case AV_CODEC_ID_HEVC:
        return codec->field_order <= AV_FIELD_PROGRESSIVE;
    case AV_CODEC_ID_AV1:
    case AV_CODEC_ID_VP8:
    case AV_CODEC_ID_VP9:
    case AV_CODEC_ID_MPEG1VIDEO:
    case AV_CODEC_ID_MPEG2VIDEO:
    case AV_CODEC_ID_MPEG4:
    case AV_CODEC_ID_FFV1:
        return true;
    default: {
        const AVCodecDescriptor *descriptor = avcodec_descriptor_get(codec->codec_id);
        return descriptor && (descriptor->props & AV_CODEC_PROP_INTRA_ONLY);
    }
    }
}

static bool is_shown(const AVPacket *packet, enum AVCodecID codec, int64_t first_pts) {
    if (codec == AV_CODEC_ID_VP8 && !(packet->data[0] & VP8_SHOW_FRAME))
        return false;
    return !(packet->flags & AV_PKT_FLAG_DISCARD) && packet->pts >= first_pts;
}

static bool is_unreliable(const PacketCounter *counter, const AVPacket *packet,
                          enum AVCodecID codec) {
    return packet->pts == AV_NOPTS_VALUE || (packet->flags & AV_PKT_FLAG_CORRUPT) ||
           (packet->dts != AV_NOPTS_VALUE && packet->dts < counter->last_dts) ||
           (codec == AV_CODEC_ID_MPEG4 && packet->size <= MAX_EMPTY_MPEG4);
}

static bool is_out_of_order(const PacketCounter *counter, const AVPacket *packet) {
    for (int64_t i = 0; i < MIN(counter->count, MAX_REORDERED); i++)
        if (counter->recent[i] == packet->pts)
            return true;
    return (packet->flags & AV_PKT_FLAG_KEY) && packet->pts < counter->latest_pts;
}

static void accept_candidate(PacketCounter *counter, const KeyframeSearch *search) {
    if (counter->candidate.number <= search->max_number &&
        counter->candidate.position.pts <= search->max_pts)
        counter->found = counter->candidate;
}

static void count_packet(PacketCounter *counter, const AVPacket *packet,
                         const KeyframeSearch *search) {
    if (packet->pts < counter->candidate.position.pts)
        counter->candidate.number++;
    else
        accept_candidate(counter, search);
    if (packet->flags & AV_PKT_FLAG_KEY)
        counter->candidate = (Keyframe){packet_position(packet), counter->count};
    counter->recent[counter->count++ % MAX_REORDERED] = packet->pts;
    counter->latest_pts = MAX(counter->latest_pts, packet->pts);
}

Keyframe keyframe_find(const Decoder *decoder, KeyframeSearch search) {
    PacketCounter counter = {
        .latest_pts = INT64_MIN, .last_dts = INT64_MIN, .candidate.position.pts = INT64_MIN};
    g_autoptr(Demuxer) demuxer = demuxer_open(decoder->source, decoder->max_pixels, NULL);
    g_autoptr(AVPacket) packet = allocated(av_packet_alloc());
    const enum AVCodecID codec = decoder->codec->codec_id;
    int beyond = 0;
    while (demuxer && beyond < MAX_REORDERED && !*search.cancel) {
        if (!demuxer_read(demuxer, packet)) {
            accept_candidate(&counter, &search);
            break;
        }
        if (is_unreliable(&counter, packet, codec))
            break;
        counter.last_dts = MAX(counter.last_dts, packet->dts);
        if (!is_shown(packet, codec, search.first_pts))
            continue;
        if (is_out_of_order(&counter, packet))
            break;
        count_packet(&counter, packet, &search);
        beyond += counter.count > search.max_number || packet->pts > search.max_pts;
    }
    return counter.found;
}
