#include "media/demuxer.h"

#include <libavutil/avstring.h>
#include <libavutil/opt.h>
#include <string.h>

#include "io/file.h"
#include "media/camera.h"
#include "media/decoder_hooks.h"

enum { HEAD_BYTES = 512, MAX_READ_ERRORS = 1000 };
enum { PIPE_CHUNK_BYTES = 1 << 12, FILE_CHUNK_BYTES = 1 << 20, MAX_PIPED_PICTURE_BYTES = 1 << 28 };

// Demuxers that follow names to other files, and those that draw text as pictures.
#define PLAYLIST_FORMATS \
    "concat,hls,dash,webm_dash_manifest,imf,sdp,rtp,rtsp,sap,vobsub,avisynth,vapoursynth"
#define TEXT_FORMATS "tty,bin,xbin,adf,idf,svg_pipe"

static bool refuse_playlist(GError **error) {
    return refusal(error, "it is a playlist, which only names other files; give the video itself");
}

// Refuses a file that no permitted demuxer reads, and says what it seems to be.
static bool refuse_unknown(AVIOContext *io, GError **error) {
    static const char *const playlists[] = {"#EXTM3U", "[playlist]", "<MPD", "<playlist", "<ASX"};
    char head[HEAD_BYTES + 1] = {0};
    const int size = avio_read(io, (uint8_t *)head, HEAD_BYTES);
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

// FFmpeg's own probe wants the size on the second line, which the Netpbm formats do not require.
static bool is_netpbm(AVIOContext *io) {
    uint8_t head[3] = {0};
    const int size = avio_read(io, head, sizeof head);
    avio_skip(io, -MAX(size, 0));
    return head[0] == 'P' && head[1] >= '1' && head[1] <= '6' && g_ascii_isspace(head[2]);
}

// Identifies the format by the content. Only Targa, which has no signature, goes by the file's
// name.
static const AVInputFormat *identify(Demuxer *demuxer, GError **error) {
    const MediaSource *source = demuxer->source;
    const AVInputFormat *format = NULL;
    const int score = av_probe_input_buffer2(demuxer->io, &format, "", NULL, 0, 0);
    if (is_netpbm(demuxer->io))
        return av_find_input_format("ppm_pipe"); // Its decoder reads all six kinds.
    if (score < AVPROBE_SCORE_EXTENSION && source->size > 0 &&
        has_extension(source->path, ".tga")) {
        demuxer->format->video_codec_id = AV_CODEC_ID_TARGA;
        return av_find_input_format("image2pipe");
    }
    if (score < 0 || av_match_name(format->name, TEXT_FORMATS))
        (void)refuse_unknown(demuxer->io, error);
    else if (av_match_name(format->name, PLAYLIST_FORMATS) || (format->flags & AVFMT_NOFILE))
        (void)refuse_playlist(error);
    else
        return format;
    return NULL;
}

static int deny_open(AVFormatContext *format, AVIOContext **io, const char *url, int flags,
                     AVDictionary **options) {
    (void)format, (void)io, (void)url, (void)flags, (void)options;
    return AVERROR(EPERM);
}

static bool holds_pictures(const Demuxer *demuxer) {
    return g_str_has_suffix(demuxer->format->iformat->name, "pipe") &&
           strcmp(demuxer->format->iformat->name, "yuv4mpegpipe") != 0;
}

// Where no parser can tell one picture from the next, the whole file must be one packet.
static void choose_packet_size(const Demuxer *demuxer) {
    const bool is_pipe = demuxer->source->kind == SOURCE_PIPE;
    AVCodecParserContext *parser =
        av_parser_init((int)demuxer->format->streams[0]->codecpar->codec_id);
    const int64_t chunk = is_pipe ? PIPE_CHUNK_BYTES : FILE_CHUNK_BYTES;
    const int64_t whole = is_pipe ? MAX_PIPED_PICTURE_BYTES : demuxer->source->size;
    av_opt_set_int(demuxer->format->priv_data, "frame_size", parser ? chunk : whole, 0);
    av_parser_close(parser);
}

// Probing decodes a few frames, so it needs the pixel limit too. If it fails, the decoder will say
// why.
static void probe_streams(AVFormatContext *format, int64_t max_pixels) {
    const unsigned count = format->nb_streams;
    g_autofree AVDictionary **options = g_new0(AVDictionary *, count);
    for (unsigned i = 0; i < count; i++)
        av_dict_set_int(&options[i], "max_pixels", MIN(max_pixels, INT_MAX), 0);
    (void)avformat_find_stream_info(format, options);
    for (unsigned i = 0; i < count; i++)
        av_dict_free(&options[i]);
}

static bool open_file(Demuxer *demuxer, int64_t max_pixels, GError **error) {
    demuxer->io = media_io_new(demuxer->source);
    demuxer->format = allocated(avformat_alloc_context());
    demuxer->format->pb = demuxer->io;
    demuxer->format->flags |= AVFMT_FLAG_CUSTOM_IO;
    demuxer->format->io_open = deny_open;
    demuxer->format->protocol_whitelist = allocated(av_strdup("none"));
    const AVInputFormat *format = identify(demuxer, error);
    if (!format)
        return false;
    if (avformat_open_input(&demuxer->format, "", format, NULL) < 0)
        return refusal(error, "it is damaged, cut short or of a kind that this FFmpeg lacks; try "
                              "another copy, or convert it");
    if (is_made_of_tiles(demuxer->format))
        return refusal(
            error, "it is made of tiles, which FFmpeg does not join; convert it to JPEG or PNG");
    decoder_hooks_watch_demuxer(demuxer->format, &demuxer->error_offset);
    if (holds_pictures(demuxer))
        choose_packet_size(demuxer);
    else
        probe_streams(demuxer->format, max_pixels);
    return true;
}

// Ranks a stream: a video comes before a single picture, then the stream marked as the default, and
// then the largest. Returns -1 for cover art, or for a stream that is not video.
static int64_t stream_score(const AVStream *stream) {
    const AVCodecParameters *codec = stream->codecpar;
    if (codec->codec_type != AVMEDIA_TYPE_VIDEO ||
        (stream->disposition & AV_DISPOSITION_ATTACHED_PIC))
        return -1;
    const int64_t rank =
        2 * (stream->nb_frames != 1) + !!(stream->disposition & AV_DISPOSITION_DEFAULT);
    return (rank << 32) + CLAMP((int64_t)codec->width * codec->height, 0, INT_MAX);
}

static bool choose_stream(Demuxer *demuxer, GError **error) {
    bool has_audio = false;
    int64_t best = -1;
    for (unsigned i = 0; i < demuxer->format->nb_streams; i++) {
        AVStream *stream = demuxer->format->streams[i];
        has_audio |= stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO;
        stream->discard = AVDISCARD_ALL;
        if (stream_score(stream) > best) {
            best = stream_score(stream);
            demuxer->stream = stream;
        }
    }
    if (!demuxer->stream)
        return refusal(error, "it has %s; choose a video or a picture",
                       has_audio ? "only sound" : "no pictures");
    demuxer->stream->discard = AVDISCARD_DEFAULT;
    return true;
}

Demuxer *demuxer_open(MediaSource *source, int64_t max_pixels, GError **error) {
    decoder_hooks_take_over_log();
    g_autoptr(Demuxer) demuxer = g_new0(Demuxer, 1);
    demuxer->source = source;
    demuxer->error_offset = -1;
    if (source->kind == SOURCE_CAMERA)
        demuxer->format = camera_open(source->path, error);
    else if (!open_file(demuxer, max_pixels, error))
        return NULL;
    return demuxer->format && choose_stream(demuxer, error) ? g_steal_pointer(&demuxer) : NULL;
}

void demuxer_free(Demuxer *demuxer) {
    avformat_close_input(&demuxer->format);
    g_clear_pointer(&demuxer->io, media_io_free);
    g_free(demuxer);
}

// Cameras append previews to a JPEG. Unlike a frame of Motion JPEG, such a file has Exif or MPF
// data, or is named as a JPEG.
static bool is_photograph(const Demuxer *demuxer, const AVPacket *first) {
    if (!av_match_name(demuxer->format->iformat->name, "jpeg_pipe,mjpeg"))
        return false;
    for (int at = 0; at + 5 <= MIN(first->size, HEAD_BYTES); at++)
        if (memcmp(first->data + at, "Exif", 5) == 0 || memcmp(first->data + at, "MPF", 4) == 0)
            return true;
    const char *path = demuxer->source->path;
    return has_extension(path, ".jpg") || has_extension(path, ".jpeg");
}

static bool read_camera(Demuxer *demuxer, AVPacket *packet) {
    const int result = camera_read(demuxer->format, packet, &demuxer->source->cancelled);
    demuxer->error = AVUNERROR(result);
    return result >= 0;
}

bool demuxer_read(Demuxer *demuxer, AVPacket *packet) {
    av_packet_unref(packet);
    if (demuxer->source->kind == SOURCE_CAMERA)
        return read_camera(demuxer, packet);
    if (demuxer->is_photograph)
        return false;
    int errors = 0;
    while (errors < MAX_READ_ERRORS && !demuxer->source->cancelled) {
        av_packet_unref(packet);
        const int result = av_read_frame(demuxer->format, packet);
        if (result == AVERROR_EOF)
            break;
        errors += result < 0 && result != AVERROR(EAGAIN);
        if (result < 0 || packet->stream_index != demuxer->stream->index || packet->size == 0)
            continue;
        const bool follows_error =
            demuxer->error_offset >= 0 && packet->pos >= demuxer->error_offset;
        if (follows_error)
            demuxer->error_offset = -1;
        if (follows_error || errors > 0)
            packet->flags |= AV_PKT_FLAG_CORRUPT;
        if (demuxer->packets++ == 0)
            demuxer->is_photograph = is_photograph(demuxer, packet);
        return true;
    }
    demuxer->is_cut_short = errors > 0 || demuxer->error_offset >= 0;
    return false;
}

bool demuxer_seek(Demuxer *demuxer, int64_t timestamp, int64_t byte) {
    const bool by_byte = demuxer_may_be_discontinuous(demuxer);
    if (by_byte && byte < 0)
        return false;
    const int result =
        av_seek_frame(demuxer->format, demuxer->stream->index, by_byte ? byte : timestamp,
                      by_byte ? AVSEEK_FLAG_BYTE : AVSEEK_FLAG_BACKWARD);
    demuxer->error_offset = -1;
    demuxer->is_cut_short = false;
    return result >= 0;
}

bool demuxer_may_be_discontinuous(const Demuxer *demuxer) {
    return demuxer->format->iformat->flags & AVFMT_TS_DISCONT;
}

double demuxer_duration(const Demuxer *demuxer) {
    const AVFormatContext *format = demuxer->format;
    if (format->duration_estimation_method == AVFMT_DURATION_FROM_BITRATE)
        return 0;
    if (demuxer->stream->duration > 0)
        return (double)demuxer->stream->duration * av_q2d(demuxer->stream->time_base);
    return format->duration > 0 ? (double)format->duration / AV_TIME_BASE : 0;
}
