// FFmpeg's headers, automatic clean-up for its types, and wrappers for what differs between
// versions 5.1 and 8.
#ifndef MEDIA_FFMPEG_H
#define MEDIA_FFMPEG_H

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/pixdesc.h>

#include "base/error.h"

static inline void free_frame(AVFrame *frame) {
    av_frame_free(&frame);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AVFrame, free_frame)

static inline void free_packet(AVPacket *packet) {
    av_packet_free(&packet);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AVPacket, free_packet)

static inline void free_codec(AVCodecContext *codec) {
    avcodec_free_context(&codec);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AVCodecContext, free_codec)

// Returns `pointer`, and ends the program if it is NULL, as GLib's allocators do. This is for
// FFmpeg's small structs.
static inline void *allocated(void *pointer) {
    if (!pointer)
        g_error("out of memory");
    return pointer;
}

static inline bool is_yuv(enum AVPixelFormat format) {
    const AVPixFmtDescriptor *descriptor = av_pix_fmt_desc_get(format);
    return descriptor->nb_components >= 3 && !(descriptor->flags & AV_PIX_FMT_FLAG_RGB);
}

// Whether the frame has one of HDR's transfer curves: PQ or HLG.
static inline bool is_hdr(const AVFrame *frame) {
    return frame->color_trc == AVCOL_TRC_SMPTE2084 || frame->color_trc == AVCOL_TRC_ARIB_STD_B67;
}

// Returns a copy of a frame's ICC profile, or NULL if it has none.
static inline GBytes *frame_profile(const AVFrame *frame) {
    const AVFrameSideData *side = av_frame_get_side_data(frame, AV_FRAME_DATA_ICC_PROFILE);
    return side ? g_bytes_new(side->data, side->size) : NULL;
}

// Returns a frame's duration in the stream's time base, or 0 if it is unknown.
static inline int64_t frame_duration(const AVFrame *frame) {
#if LIBAVUTIL_VERSION_MAJOR >= 58
    return frame->duration;
#else
    return frame->pkt_duration;
#endif
}

// Returns the stream's 3 by 3 display matrix, which the stream owns, or NULL if it has none.
static inline const int32_t *stream_display_matrix(const AVStream *stream) {
    size_t size = 0;
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
    const AVPacketSideData *side =
        av_packet_side_data_get(stream->codecpar->coded_side_data,
                                stream->codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
    const void *matrix = side ? side->data : NULL;
    size = side ? side->size : 0;
#else
    const void *matrix = av_stream_get_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, &size);
#endif
    return size >= 9 * sizeof(int32_t) ? matrix : NULL;
}

// Whether the picture is a grid of tiles, each a stream of its own, as in the HEIC and AVIF
// photographs of phones. It is always false before FFmpeg 7.
static inline bool is_made_of_tiles(const AVFormatContext *format) {
#if LIBAVFORMAT_VERSION_MAJOR >= 61
    for (unsigned i = 0; i < format->nb_stream_groups; i++)
        if (format->stream_groups[i]->type == AV_STREAM_GROUP_PARAMS_TILE_GRID)
            return true;
#endif
    (void)format;
    return false;
}

#endif
