#include "media/container.h"

#include <libavutil/avstring.h>
#include <libavutil/opt.h>
#include <string.h>

#include "io/file.h"
#include "media/camera.h"
#include "media/monitor.h"

enum { HEAD_BYTES = 512, MOST_READ_ERRORS = 1000 };
enum { PIPE_PIECE_BYTES = 1 << 12, FILE_PIECE_BYTES = 1 << 20, MOST_PIPED_PICTURE_BYTES = 1 << 28 };

// Demuxers that follow names to other files, and those that draw text as pictures.
#define PLAYLIST_FORMATS \
    "concat,hls,dash,webm_dash_manifest,imf,sdp,rtp,rtsp,sap,vobsub,avisynth,vapoursynth"
#define TEXT_FORMATS "tty,bin,xbin,adf,idf,svg_pipe"

static bool refuse_playlist(GError **error) {
    return refusal(error, "it is a playlist, which only names other files; give the video itself");
}

// Says what a file that no demuxer may have seems to be.
static bool refuse_unknown(AVIOContext *cursor, GError **error) {
    static const char *const playlists[] = {"#EXTM3U", "[playlist]", "<MPD", "<playlist", "<ASX"};
    char head[HEAD_BYTES + 1] = {0};
    const int size = avio_read(cursor, (uint8_t *)head, HEAD_BYTES);
    if (size == 0 || size == AVERROR_EOF)
        return refusal(error, "it is empty");
    if (size < 0)
        return refusal(error, "%s", av_err2str(size));
    for (size_t i = 0; i < G_N_ELEMENTS(playlists); i++)
        if (av_stristr(head, playlists[i]))
            return refuse_playlist(error);
    return refusal(error, "it is not a video or a picture that FFmpeg knows; convert it to MP4 or "
                          "PNG");
}

// FFmpeg's own test wants the size on the second line, which Netpbm does not.
static bool is_netpbm(AVIOContext *cursor) {
    uint8_t head[3] = {0};
    const int size = avio_read(cursor, head, sizeof head);
    avio_skip(cursor, -MAX(size, 0));
    return head[0] == 'P' && head[1] >= '1' && head[1] <= '6' && g_ascii_isspace(head[2]);
}

// The content decides. Only Targa, which has no signature, goes by its name.
static const AVInputFormat *identify(Container *container, GError **error) {
    const Origin *origin = container->origin;
    const AVInputFormat *format = NULL;
    const int score = av_probe_input_buffer2(container->cursor, &format, "", NULL, 0, 0);
    if (is_netpbm(container->cursor))
        return av_find_input_format("ppm_pipe"); // Its decoder reads all six kinds.
    if (score < AVPROBE_SCORE_EXTENSION && origin->size > 0 &&
        has_extension(origin->path, ".tga")) {
        container->format->video_codec_id = AV_CODEC_ID_TARGA;
        return av_find_input_format("image2pipe");
    }
    if (score < 0 || av_match_name(format->name, TEXT_FORMATS))
        (void)refuse_unknown(container->cursor, error);
    else if (av_match_name(format->name, PLAYLIST_FORMATS) || (format->flags & AVFMT_NOFILE))
        (void)refuse_playlist(error);
    else
        return format;
    return NULL;
}

static int open_nothing(AVFormatContext *format, AVIOContext **cursor, const char *url, int flags,
                        AVDictionary **options) {
    (void)format, (void)cursor, (void)url, (void)flags, (void)options;
    return AVERROR(EPERM);
}

static bool holds_pictures(const Container *container) {
    return g_str_has_suffix(container->format->iformat->name, "pipe") &&
           strcmp(container->format->iformat->name, "yuv4mpegpipe") != 0;
}

// Where no parser can tell one picture from the next, the whole file must be one packet.
static void choose_piece_size(const Container *container) {
    const bool is_pipe = container->origin->kind == ORIGIN_PIPE;
    AVCodecParserContext *parser =
        av_parser_init((int)container->format->streams[0]->codecpar->codec_id);
    const int64_t piece = is_pipe ? PIPE_PIECE_BYTES : FILE_PIECE_BYTES;
    const int64_t whole = is_pipe ? MOST_PIPED_PICTURE_BYTES : container->origin->size;
    av_opt_set_int(container->format->priv_data, "frame_size", parser ? piece : whole, 0);
    av_parser_close(parser);
}

// This decodes a few frames, so it needs the limit too. If it fails, the decoder will say why.
static void study_streams(AVFormatContext *format, int64_t most_pixels) {
    const unsigned count = format->nb_streams;
    g_autofree AVDictionary **options = g_new0(AVDictionary *, count);
    for (unsigned i = 0; i < count; i++)
        av_dict_set_int(&options[i], "max_pixels", MIN(most_pixels, INT_MAX), 0);
    (void)avformat_find_stream_info(format, options);
    for (unsigned i = 0; i < count; i++)
        av_dict_free(&options[i]);
}

static bool open_file(Container *container, int64_t most_pixels, GError **error) {
    container->cursor = cursor_new(container->origin);
    container->format = allocated(avformat_alloc_context());
    container->format->pb = container->cursor;
    container->format->flags |= AVFMT_FLAG_CUSTOM_IO;
    container->format->io_open = open_nothing;
    container->format->protocol_whitelist = allocated(av_strdup("none"));
    const AVInputFormat *format = identify(container, error);
    if (!format)
        return false;
    if (avformat_open_input(&container->format, "", format, NULL) < 0)
        return refusal(error, "it is damaged, cut short or of a kind that this FFmpeg lacks; try "
                              "another copy, or convert it");
    if (is_made_of_tiles(container->format))
        return refusal(
            error, "it is made of tiles, which FFmpeg does not join; convert it to JPEG or PNG");
    monitor_demuxer(container->format, &container->complaint_at);
    if (holds_pictures(container))
        choose_piece_size(container);
    else
        study_streams(container->format, most_pixels);
    return true;
}

// The stream marked as the default comes first, then a film before a picture, then the largest.
static int64_t merit(const AVStream *stream) {
    const AVCodecParameters *codec = stream->codecpar;
    if (codec->codec_type != AVMEDIA_TYPE_VIDEO ||
        (stream->disposition & AV_DISPOSITION_ATTACHED_PIC))
        return -1;
    const int64_t rank =
        2 * (stream->nb_frames != 1) + !!(stream->disposition & AV_DISPOSITION_DEFAULT);
    return (rank << 32) + CLAMP((int64_t)codec->width * codec->height, 0, INT_MAX);
}

static bool choose_stream(Container *container, GError **error) {
    bool has_sound = false;
    int64_t best = -1;
    for (unsigned i = 0; i < container->format->nb_streams; i++) {
        AVStream *stream = container->format->streams[i];
        has_sound |= stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO;
        stream->discard = AVDISCARD_ALL;
        if (merit(stream) > best) {
            best = merit(stream);
            container->stream = stream;
        }
    }
    if (!container->stream)
        return refusal(error, "it has %s; choose a video or a picture",
                       has_sound ? "only sound" : "no pictures");
    container->stream->discard = AVDISCARD_DEFAULT;
    return true;
}

Container *container_open(Origin *origin, int64_t most_pixels, GError **error) {
    monitor_take_over_log();
    g_autoptr(Container) container = g_new0(Container, 1);
    container->origin = origin;
    container->complaint_at = -1;
    if (origin->kind == ORIGIN_CAMERA)
        container->format = camera_open(origin->path, error);
    else if (!open_file(container, most_pixels, error))
        return NULL;
    return container->format && choose_stream(container, error) ? g_steal_pointer(&container)
                                                                : NULL;
}

void container_free(Container *container) {
    avformat_close_input(&container->format);
    g_clear_pointer(&container->cursor, cursor_free);
    g_free(container);
}

// Cameras append previews to a JPEG. Unlike the frames of Motion JPEG, it then has Exif or MPF.
static bool is_photograph(const Container *container, const AVPacket *first) {
    if (!av_match_name(container->format->iformat->name, "jpeg_pipe,mjpeg"))
        return false;
    for (int at = 0; at + 5 <= MIN(first->size, HEAD_BYTES); at++)
        if (memcmp(first->data + at, "Exif", 5) == 0 || memcmp(first->data + at, "MPF", 4) == 0)
            return true;
    const char *path = container->origin->path;
    return has_extension(path, ".jpg") || has_extension(path, ".jpeg");
}

static bool read_camera(Container *container, AVPacket *packet) {
    const int result = camera_read(container->format, packet, &container->origin->cancelled);
    container->error = AVUNERROR(result);
    return result >= 0;
}

bool container_read(Container *container, AVPacket *packet) {
    av_packet_unref(packet);
    if (container->origin->kind == ORIGIN_CAMERA)
        return read_camera(container, packet);
    if (container->is_photograph)
        return false;
    int errors = 0;
    while (errors < MOST_READ_ERRORS && !container->origin->cancelled) {
        av_packet_unref(packet);
        const int result = av_read_frame(container->format, packet);
        if (result == AVERROR_EOF)
            break;
        errors += result < 0 && result != AVERROR(EAGAIN);
        if (result < 0 || packet->stream_index != container->stream->index || packet->size == 0)
            continue;
        const bool follows_complaint =
            container->complaint_at >= 0 && packet->pos >= container->complaint_at;
        if (follows_complaint)
            container->complaint_at = -1;
        if (follows_complaint || errors > 0)
            packet->flags |= AV_PKT_FLAG_CORRUPT;
        if (container->packets++ == 0)
            container->is_photograph = is_photograph(container, packet);
        return true;
    }
    container->is_cut_short = errors > 0 || container->complaint_at >= 0;
    return false;
}

bool container_seek(Container *container, int64_t stamp, int64_t byte) {
    const bool by_byte = container_may_jump(container);
    if (by_byte && byte < 0)
        return false;
    const int result =
        av_seek_frame(container->format, container->stream->index, by_byte ? byte : stamp,
                      by_byte ? AVSEEK_FLAG_BYTE : AVSEEK_FLAG_BACKWARD);
    container->complaint_at = -1;
    container->is_cut_short = false;
    return result >= 0;
}

bool container_may_jump(const Container *container) {
    return container->format->iformat->flags & AVFMT_TS_DISCONT;
}

double container_duration(const Container *container) {
    const AVFormatContext *format = container->format;
    if (format->duration_estimation_method == AVFMT_DURATION_FROM_BITRATE)
        return 0;
    if (container->stream->duration > 0)
        return (double)container->stream->duration * av_q2d(container->stream->time_base);
    return format->duration > 0 ? (double)format->duration / AV_TIME_BASE : 0;
}
