#include "media/recorder.h"

#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <math.h>
#include <stdatomic.h>

#include "base/system.h"
#include "io/file.h"
#include "media/decoder_hooks.h"
#include "media/ffmpeg.h"
#include "media/filters.h"

// A GIF counts time in hundredths of a second, and players slow down one that is faster than 50.
enum { MP4_RATE = 30, GIF_RATE = 25, MAX_GIF_RATE = 50, FRAMES_IN_FLIGHT = 3 };

// The wall-clock time between MP4 fragments. Video time would not do, as a slow sim's frames come
// seldom.
static const double fragment_seconds = 0.5;

struct Recorder {
    char *path;
    bool is_gif;
    int rate;
    AVFormatContext *format;
    AVCodecContext *codec;
    Graph graph;
    int input_width, input_height; // The frame size that the graph was built for.
    int64_t frame_count;
    double fragment_time;

    GThread *thread;
    GAsyncQueue *frames;     // The AVFrames to encode. One without pixels marks the end.
    GAsyncQueue *free_slots; // A token for each further frame that may be queued.
    atomic_int error_code;   // FFmpeg's code for the first error, or 0.
};

bool recorder_check_path(const char *path, GError **error) {
    if (!has_extension(path, ".mp4") && !has_extension(path, ".gif"))
        return refusal(error, "cannot record '%s'; end the name with .mp4 or .gif", path);
    return check_writable(path, error);
}

static int write_packet(Recorder *recorder, AVPacket *packet) {
    packet->duration = 1;
    av_packet_rescale_ts(packet, recorder->codec->time_base,
                         recorder->format->streams[0]->time_base);
    int result = av_write_frame(recorder->format, packet);
    av_packet_unref(packet);
    if (result >= 0 && !recorder->is_gif && now() - recorder->fragment_time >= fragment_seconds) {
        recorder->fragment_time = now();
        result = av_write_frame(recorder->format, NULL);
    }
    avio_flush(recorder->format->pb);
    return result < 0 ? result : recorder->format->pb->error;
}

static bool is_drained(int result) {
    return result == AVERROR(EAGAIN) || result == AVERROR_EOF;
}

// Encodes a frame and writes its packets. A NULL frame flushes the encoder.
static int encode(Recorder *recorder, const AVFrame *frame) {
    g_autoptr(AVPacket) packet = allocated(av_packet_alloc());
    int result = avcodec_send_frame(recorder->codec, frame);
    while (result >= 0 && (result = avcodec_receive_packet(recorder->codec, packet)) >= 0)
        result = write_packet(recorder, packet);
    return is_drained(result) ? 0 : result;
}

// Filters a frame and encodes the result. A NULL frame flushes the graph.
static int filter(Recorder *recorder, AVFrame *frame) {
    g_autoptr(AVFrame) filtered = allocated(av_frame_alloc());
    int result =
        recorder->graph.graph ? av_buffersrc_add_frame(recorder->graph.source, frame) : AVERROR_EOF;
    while (result >= 0 && (result = av_buffersink_get_frame(recorder->graph.sink, filtered)) >= 0) {
        result = encode(recorder, filtered);
        av_frame_unref(filtered);
    }
    return is_drained(result) ? 0 : result;
}

// Rounds a length down to an even number, because YUV 4:2:0 stores colour for 2 by 2 pixels.
static int even(int length) {
    return MAX(2, length & ~1);
}

// Rebuilds the filter graph if the frame size has changed. Each frame of a GIF has a palette of its
// own, since one for all could be known only at the end.
static int update_graph(Recorder *recorder, int width, int height) {
    const AVCodecContext *codec = recorder->codec;
    if (width == recorder->input_width && height == recorder->input_height)
        return 0;
    recorder->input_width = width;
    recorder->input_height = height;
    const int even_width = even(width);
    const int even_height = even(height);
    const double scale =
        fmin((double)codec->width / even_width, (double)codec->height / even_height);
    g_autofree char *description = g_strdup_printf(
        "buffer@in=video_size=%dx%d:pix_fmt=rgb0:time_base=1/%d:pixel_aspect=1/1,vflip,"
        "crop=%d:%d:0:0,scale=%d:%d:out_color_matrix=bt709,format=%s,pad=%d:%d:-1:-1,setsar=1,%"
        "sbuffersink@out",
        width, height, recorder->rate, MIN(width, even_width), MIN(height, even_height),
        even((int)lround(scale * even_width)), even((int)lround(scale * even_height)),
        recorder->is_gif ? "rgb24" : "yuv420p", codec->width, codec->height,
        recorder->is_gif ? "split[a][b];[a]palettegen=stats_mode=single[colours];[b][colours]"
                           "paletteuse=new=1:dither=bayer:bayer_scale=4,"
                         : "format=yuv420p,");
    const int result = filter(recorder, NULL);
    return result < 0 ? result : graph_build(&recorder->graph, description, 1);
}

static void *run_encoder(void *data) {
    Recorder *recorder = data;
    for (;;) {
        g_autoptr(AVFrame) frame = g_async_queue_pop(recorder->frames);
        if (!frame->data[0])
            break;
        int result = recorder->error_code;
        result = result < 0 ? result : update_graph(recorder, frame->width, frame->height);
        recorder->error_code = result < 0 ? result : filter(recorder, frame);
        g_async_queue_push(recorder->free_slots, recorder);
    }
    int result = recorder->error_code;
    result = result < 0 ? result : filter(recorder, NULL);
    result = result < 0 ? result : encode(recorder, NULL);
    recorder->error_code = result < 0 ? result : av_write_trailer(recorder->format);
    return NULL;
}

// x264 is told to hold no frames back. Not every FFmpeg has it, so MPEG-4 is the fallback.
static int open_codec(Recorder *recorder, int width, int height) {
    const AVCodec *encoder = recorder->is_gif ? avcodec_find_encoder(AV_CODEC_ID_GIF)
                                              : avcodec_find_encoder_by_name("libx264");
    const bool is_plain_mpeg = !encoder;
    encoder = encoder ? encoder : avcodec_find_encoder(AV_CODEC_ID_MPEG4);
    if (!encoder)
        return AVERROR_ENCODER_NOT_FOUND;
    AVCodecContext *codec = recorder->codec = allocated(avcodec_alloc_context3(encoder));
    codec->width = even(width);
    codec->height = even(height);
    codec->time_base = (AVRational){1, recorder->rate};
    codec->framerate = (AVRational){recorder->rate, 1};
    codec->gop_size = 2 * recorder->rate;
    codec->pix_fmt = recorder->is_gif ? AV_PIX_FMT_PAL8 : AV_PIX_FMT_YUV420P;
    codec->colorspace = AVCOL_SPC_BT709;
    codec->color_primaries = AVCOL_PRI_BT709;
    codec->color_trc = AVCOL_TRC_BT709;
    codec->flags |= recorder->is_gif ? 0 : AV_CODEC_FLAG_GLOBAL_HEADER;
    AVDictionary *options = NULL;
    av_dict_parse_string(&options,
                         is_plain_mpeg ? "qmin=2:qmax=3"
                                       : "preset=veryfast:tune=zerolatency:crf=19:threads=auto",
                         "=", ":", 0);
    const int result = avcodec_open2(codec, encoder, &options);
    av_dict_free(&options);
    return result;
}

// An MP4 is written in fragments, so that it needs no index at its end.
static int open_file(Recorder *recorder) {
    g_autofree char *address = g_strconcat("file:", recorder->path, NULL);
    int result = avformat_alloc_output_context2(&recorder->format, NULL,
                                                recorder->is_gif ? "gif" : "mp4", NULL);
    if (result < 0)
        return result;
    AVStream *stream = allocated(avformat_new_stream(recorder->format, NULL));
    stream->time_base = recorder->codec->time_base;
    stream->avg_frame_rate = recorder->codec->framerate;
    AVDictionary *options = NULL;
    av_dict_set(&options, "movflags", "frag_custom+frag_keyframe+empty_moov+default_base_moof", 0);
    result = avcodec_parameters_from_context(stream->codecpar, recorder->codec);
    result = result < 0 ? result : avio_open(&recorder->format->pb, address, AVIO_FLAG_WRITE);
    result = result < 0 ? result : avformat_write_header(recorder->format, &options);
    av_dict_free(&options);
    return result;
}

// A GIF counts its delays in hundredths of a second.
int recorder_rate_for(const char *path, int wanted) {
    const bool is_gif = has_extension(path, ".gif");
    int rate = wanted > 0 ? wanted : is_gif ? GIF_RATE : MP4_RATE;
    while (is_gif && (rate > MAX_GIF_RATE || 100 % rate != 0))
        rate--;
    return rate;
}

Recorder *recorder_open(const char *path, int width, int height, int rate, GError **error) {
    decoder_hooks_take_over_log();
    Recorder *recorder = g_new0(Recorder, 1);
    recorder->path = g_strdup(path);
    recorder->is_gif = has_extension(path, ".gif");
    recorder->rate = recorder_rate_for(path, rate);
    recorder->frames = g_async_queue_new();
    recorder->free_slots = g_async_queue_new();
    for (int i = 0; i < FRAMES_IN_FLIGHT; i++)
        g_async_queue_push(recorder->free_slots, recorder);
    int result = open_codec(recorder, width, height);
    result = result < 0 ? result : open_file(recorder);
    if (result < 0) {
        recorder->error_code = result;
        recorder_close(recorder, error);
        return NULL;
    }
    recorder->thread = g_thread_new("recorder", run_encoder, recorder);
    return recorder;
}

int recorder_rate(const Recorder *recorder) {
    return recorder->rate;
}

const char *recorder_path(const Recorder *recorder) {
    return recorder->path;
}

bool recorder_can_accept(const Recorder *recorder) {
    return g_async_queue_length(recorder->free_slots) > 0;
}

static void free_pixels(G_GNUC_UNUSED void *context, uint8_t *pixels) {
    g_free(pixels);
}

bool recorder_add(Recorder *recorder, uint8_t *pixels, int width, int height) {
    AVFrame *frame = allocated(av_frame_alloc());
    frame->width = width;
    frame->height = height;
    frame->format = AV_PIX_FMT_RGB0;
    frame->pts = recorder->frame_count++;
    frame->buf[0] = allocated(av_buffer_create(pixels, 4 * (size_t)width * (size_t)height,
                                               free_pixels, NULL, AV_BUFFER_FLAG_READONLY));
    frame->data[0] = pixels;
    frame->linesize[0] = 4 * width;
    g_async_queue_pop(recorder->free_slots);
    g_async_queue_push(recorder->frames, frame);
    return recorder->error_code >= 0;
}

bool recorder_close(Recorder *recorder, GError **error) {
    if (recorder->thread) {
        g_async_queue_push(recorder->frames, allocated(av_frame_alloc()));
        g_thread_join(recorder->thread);
    }
    const int closed = recorder->format ? avio_closep(&recorder->format->pb) : 0;
    const int result = recorder->error_code < 0 ? recorder->error_code : closed;
    if (result < 0)
        (void)failure(error, "could not record '%s': %s", recorder->path, av_err2str(result));
    avformat_free_context(recorder->format);
    avcodec_free_context(&recorder->codec);
    avfilter_graph_free(&recorder->graph.graph);
    g_async_queue_unref(recorder->frames);
    g_async_queue_unref(recorder->free_slots);
    g_free(recorder->path);
    g_free(recorder);
    return result >= 0;
}
