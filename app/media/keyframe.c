#include "media/keyframe.h"

enum {
    MAX_REORDERED = 32,   // No codec moves a frame further than this from its turn.
    MAX_EMPTY_MPEG4 = 19, // Bytes in a packet that may stand for no frame.
    VP8_SHOW_FRAME = 0x10,
};

typedef struct {
    int64_t count;
    int64_t recent[MAX_REORDERED]; // The timestamps of the last few, in a ring.
    int64_t latest_pts, last_dts;
    Keyframe found;
    Keyframe candidate; // Frames that come after it in the file may yet be shown before it.
} Tally;

bool keyframes_are_reliable(const Decoder *decoder) {
    const AVCodecParameters *codec = decoder->demuxer->stream->codecpar;
    if (decoder->first.pts == AV_NOPTS_VALUE || decoder->demuxer->is_photograph ||
        (decoder->demuxer->format->iformat->flags & AVFMT_NOTIMESTAMPS))
        return false;
    switch (codec->codec_id) {
    case AV_CODEC_ID_H264: // Interlaced, it may have a packet for each field.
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
        const AVCodecDescriptor *about = avcodec_descriptor_get(codec->codec_id);
        return about && (about->props & AV_CODEC_PROP_INTRA_ONLY);
    }
    }
}

static bool is_shown(const AVPacket *packet, enum AVCodecID codec, int64_t first_pts) {
    if (codec == AV_CODEC_ID_VP8 && !(packet->data[0] & VP8_SHOW_FRAME))
        return false;
    return !(packet->flags & AV_PKT_FLAG_DISCARD) && packet->pts >= first_pts;
}

static bool is_doubtful(const Tally *tally, const AVPacket *packet, enum AVCodecID codec) {
    return packet->pts == AV_NOPTS_VALUE || (packet->flags & AV_PKT_FLAG_CORRUPT) ||
           (packet->dts != AV_NOPTS_VALUE && packet->dts < tally->last_dts) ||
           (codec == AV_CODEC_ID_MPEG4 && packet->size <= MAX_EMPTY_MPEG4);
}

static bool is_out_of_orientation(const Tally *tally, const AVPacket *packet) {
    for (int64_t i = 0; i < MIN(tally->count, MAX_REORDERED); i++)
        if (tally->recent[i] == packet->pts)
            return true;
    return (packet->flags & AV_PKT_FLAG_KEY) && packet->pts < tally->latest_pts;
}

static void accept_candidate(Tally *tally, const KeyframeSearch *search) {
    if (tally->candidate.number <= search->max_number &&
        tally->candidate.stamps.pts <= search->max_pts)
        tally->found = tally->candidate;
}

static void count_packet(Tally *tally, const AVPacket *packet, const KeyframeSearch *search) {
    if (packet->pts < tally->candidate.stamps.pts)
        tally->candidate.number++;
    else
        accept_candidate(tally, search);
    if (packet->flags & AV_PKT_FLAG_KEY)
        tally->candidate = (Keyframe){stamps_of(packet), tally->count};
    tally->recent[tally->count++ % MAX_REORDERED] = packet->pts;
    tally->latest_pts = MAX(tally->latest_pts, packet->pts);
}

Keyframe keyframe_find(const Decoder *decoder, KeyframeSearch search) {
    Tally tally = {
        .latest_pts = INT64_MIN, .last_dts = INT64_MIN, .candidate.stamps.pts = INT64_MIN};
    g_autoptr(Demuxer) demuxer = demuxer_open(decoder->source, decoder->max_pixels, NULL);
    g_autoptr(AVPacket) packet = allocated(av_packet_alloc());
    const enum AVCodecID codec = decoder->codec->codec_id;
    int beyond = 0;
    while (demuxer && beyond < MAX_REORDERED && !*search.abandon) {
        if (!demuxer_read(demuxer, packet)) {
            accept_candidate(&tally, &search);
            break;
        }
        if (is_doubtful(&tally, packet, codec))
            break;
        tally.last_dts = MAX(tally.last_dts, packet->dts);
        if (!is_shown(packet, codec, search.first_pts))
            continue;
        if (is_out_of_orientation(&tally, packet))
            break;
        count_packet(&tally, packet, &search);
        beyond += tally.count > search.max_number || packet->pts > search.max_pts;
    }
    return tally.found;
}
