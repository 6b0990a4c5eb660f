#include "media/still.h"

#include <libavutil/imgutils.h>
#include <libavutil/opt.h>

#include "io/file.h"
#include "media/decoder_hooks.h"
#include "media/filters.h"
#include "media/still_format.h"

enum { JPEG_QUANTISER = 2 }; // About quality 93 in other programs.

typedef struct {
    const char *extension, *other_extension;
    enum AVCodecID codec;
    // The name of the pixel format for each layout, or NULL if something would be lost.
    const char *stored_as[STILL_RGBA + 1];
} FileFormat;

static const FileFormat kinds[] = {
    {".png", ".png", AV_CODEC_ID_PNG, {"gray", "gray16be", "rgb24", "rgba"}},
    {".tif", ".tiff", AV_CODEC_ID_TIFF, {"gray", "gray16le", "rgb24", "rgba"}},
    {".pgm", ".pgm", AV_CODEC_ID_PGM, {"gray", "gray16be", NULL, NULL}},
    {".ppm", ".ppm", AV_CODEC_ID_PPM, {"rgb24", NULL, "rgb24", NULL}},
    {".bmp", ".bmp", AV_CODEC_ID_BMP, {"gray", NULL, "bgr24", NULL}},
    {".jpg", ".jpeg", AV_CODEC_ID_MJPEG, {"yuvj420p", NULL, "yuvj444p", NULL}},
};

static const FileFormat *kind_for(const char *path, StillLayout layout, GError **error) {
    static const char *const layouts[] = {"grey", "16-bit grey", "colour", "transparency"};
    for (const FileFormat *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++) {
        if (!has_extension(path, kind->extension) && !has_extension(path, kind->other_extension))
            continue;
        if (kind->stored_as[layout])
            return kind;
        (void)refusal(error, "'%s' cannot hold %s; end the name with .png or .tif", path,
                      layouts[layout]);
        return NULL;
    }
    (void)refusal(error, "the name '%s' must end with .png, .tif, .pgm, .ppm, .bmp or .jpg", path);
    return NULL;
}

static AVFrame *convert(const Still *still, const FileFormat *kind, GError **error) {
    g_autoptr(AVFrame) frame = allocated(av_frame_alloc());
    frame->width = (int)still->width;
    frame->height = (int)still->height;
    frame->format = still_pixel_format(still->layout);
    frame->data[0] = still->pixels; // The filters take a padded copy.
    frame->linesize[0] = (int)(still->width * still_pixel_bytes(still->layout));
    g_autoptr(Filters) filters = filters_new();
    const enum AVPixelFormat format = av_get_pix_fmt(kind->stored_as[still->layout]);
    return filters_run(filters, frame, conversion_of(frame, (Orientation){0}, format), error);
}

static int encode(AVFrame *frame, const FileFormat *kind, AVPacket *packet) {
    const AVCodec *encoder = avcodec_find_encoder(kind->codec);
    if (!encoder)
        return AVERROR_ENCODER_NOT_FOUND;
    g_autoptr(AVCodecContext) codec = allocated(avcodec_alloc_context3(encoder));
    codec->width = frame->width;
    codec->height = frame->height;
    codec->pix_fmt = frame->format;
    codec->color_range = AVCOL_RANGE_JPEG;
    codec->time_base = (AVRational){1, 1};
    codec->flags |= AV_CODEC_FLAG_QSCALE | AV_CODEC_FLAG_BITEXACT;
    frame->quality = codec->global_quality = JPEG_QUANTISER * FF_QP2LAMBDA;
    if (kind->codec == AV_CODEC_ID_PNG)
        av_opt_set(codec->priv_data, "pred", "paeth", 0);
    int result = avcodec_open2(codec, encoder, NULL);
    if (result >= 0)
        result = avcodec_send_frame(codec, frame);
    if (result >= 0)
        result = avcodec_send_frame(codec, NULL);
    return result < 0 ? result : avcodec_receive_packet(codec, packet);
}

bool still_write(const char *path, const Still *still, GError **error) {
    decoder_hooks_take_over_log();
    const FileFormat *kind = kind_for(path, still->layout, error);
    if (!kind)
        return false;
    if (av_image_check_size(still->width, still->height, 0, NULL) < 0)
        return refusal(error, "cannot write '%s': FFmpeg takes no picture of %u by %u pixels", path,
                       still->width, still->height);
    g_autoptr(AtomicFile) file = atomic_file_open(path, error);
    g_autoptr(AVFrame) frame = file ? convert(still, kind, error) : NULL;
    if (!frame)
        return false;
    g_autoptr(AVPacket) packet = allocated(av_packet_alloc());
    const int result = encode(frame, kind, packet);
    if (result < 0)
        return failure(error, "could not write '%s': %s", path, av_err2str(result));
    fwrite(packet->data, 1, (size_t)packet->size, file->stream);
    return atomic_file_commit(file, error);
}

static StillLayout smallest_layout(const uint8_t *pixels, size_t count) {
    StillLayout layout = STILL_GREY8;
    for (const uint8_t *pixel = pixels; pixel < pixels + 4 * count; pixel += 4) {
        if (pixel[3] < UINT8_MAX)
            return STILL_RGBA;
        layout = pixel[0] == pixel[1] && pixel[1] == pixel[2] ? layout : STILL_RGB;
    }
    return layout;
}

static void flatten(uint8_t *to, const uint8_t *pixel, StillLayout layout) {
    unsigned on_white[3];
    for (int i = 0; i < 3; i++)
        on_white[i] = UINT8_MAX - ((UINT8_MAX - pixel[i]) * pixel[3] + UINT8_MAX / 2) / UINT8_MAX;
    for (int i = 0; layout == STILL_RGB && i < 3; i++)
        to[i] = (uint8_t)on_white[i];
    if (layout == STILL_GREY8)
        *to = (uint8_t)((299 * on_white[0] + 587 * on_white[1] + 114 * on_white[2] + 500) / 1000);
}

bool still_write_to_fit(const char *path, const Still *still, GError **error) {
    const size_t count = (size_t)still->width * still->height;
    const StillLayout needed = smallest_layout(still->pixels, count);
    const StillLayout layout = kind_for(path, needed, NULL)      ? needed
                               : kind_for(path, STILL_RGB, NULL) ? STILL_RGB
                                                                 : STILL_GREY8;
    if (layout == STILL_RGBA)
        return still_write(path, still, error);
    if (layout != needed)
        log_error("'%s' cannot hold %s; a .png would", path,
                  layout == STILL_RGB ? "transparency, so the picture is blended onto white"
                                      : "colour or transparency, so it has only greys");
    const size_t size = still_pixel_bytes(layout);
    g_autofree uint8_t *pixels = g_malloc_n(count, size);
    for (size_t i = 0; i < count; i++)
        flatten(pixels + i * size, (const uint8_t *)still->pixels + 4 * i, layout);
    return still_write(path, &(Still){still->width, still->height, layout, pixels}, error);
}
