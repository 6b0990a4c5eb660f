#include "media/still.h"

#include <libavutil/imgutils.h>
#include <libavutil/opt.h>
#include <string.h>

#include "io/file.h"
#include "media/colour_profile.h"
#include "media/decoder_hooks.h"
#include "media/filters.h"
#include "media/sample_depth.h"
#include "media/still_format.h"
#include "media/tiff_writer.h"

enum { JPEG_QUANTISER = 2 }; // About quality 93 in other programs.

typedef struct {
    const char *extension, *other_extension;
    enum AVCodecID codec;
    // The name of the pixel format for each layout, or NULL if something would be lost.
    const char *stored_as[STILL_LAYOUTS];
} FileFormat;

static const FileFormat kinds[] = {
    {".png", ".png", AV_CODEC_ID_PNG, {"gray", "gray16be", "rgb24", "rgba", "rgb48be", "rgba64be"}},
    {".tif", ".tiff", AV_CODEC_ID_TIFF, {"", "", "", "", "", ""}}, // libtiff takes any.
    {".pgm", ".pgm", AV_CODEC_ID_PGM, {"gray", "gray16be", NULL, NULL}},
    {".ppm", ".ppm", AV_CODEC_ID_PPM, {"rgb24", NULL, "rgb24", NULL, "rgb48be"}},
    {".bmp", ".bmp", AV_CODEC_ID_BMP, {"gray", NULL, "bgr24", NULL}},
    {".jpg", ".jpeg", AV_CODEC_ID_MJPEG, {"yuvj420p", NULL, "yuvj444p", NULL}},
};

static const FileFormat *kind_for(const char *path, StillLayout layout, GError **error) {
    static const char *const layouts[] = {"grey",          "16-bit grey",
                                          "colour",        "transparency",
                                          "16-bit colour", "16-bit colour with transparency"};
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

static GBytes *encode_with_ffmpeg(const Still *still, const FileFormat *kind, GError **error) {
    g_autoptr(AVFrame) frame = convert(still, kind, error);
    if (!frame)
        return NULL;
    if (still->profile) {
        const size_t size = g_bytes_get_size(still->profile);
        const AVFrameSideData *side =
            allocated(av_frame_new_side_data(frame, AV_FRAME_DATA_ICC_PROFILE, size));
        memcpy(side->data, g_bytes_get_data(still->profile, NULL), size);
    }
    g_autoptr(AVPacket) packet = allocated(av_packet_alloc());
    const int result = encode(frame, kind, packet);
    if (result >= 0)
        return g_bytes_new(packet->data, (size_t)packet->size);
    (void)failure(error, "%s", av_err2str(result));
    return NULL;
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
    if (!file)
        return false;
    g_autoptr(GBytes) contents = kind->codec == AV_CODEC_ID_TIFF
                                     ? tiff_encode(still, error)
                                     : encode_with_ffmpeg(still, kind, error);
    if (!contents) {
        g_prefix_error(error, "could not write '%s': ", path);
        return false;
    }
    fwrite(g_bytes_get_data(contents, NULL), 1, g_bytes_get_size(contents), file->stream);
    return atomic_file_commit(file, error);
}

enum { GREY = 1, RGB = 3, RGBA = 4 };

static StillLayout layout_with(size_t channels, bool is_deep) {
    static const StillLayout layouts[][2] = {[GREY] = {STILL_GREY8, STILL_GREY16},
                                             [RGB] = {STILL_RGB, STILL_RGB16},
                                             [RGBA] = {STILL_RGBA, STILL_RGBA16}};
    return layouts[channels][is_deep];
}

static size_t channels_of(StillLayout layout) {
    return still_pixel_bytes(layout) / (still_is_deep(layout) ? 2 : 1);
}

// Returns a sample of an RGBA still, in 16 bits.
static uint16_t word_at(const Still *still, size_t index) {
    return still->layout == STILL_RGBA16 ? ((const uint16_t *)still->pixels)[index]
                                         : ((const uint8_t *)still->pixels)[index] * BYTE_TO_WORD;
}

static size_t channels_needed(const Still *still) {
    size_t channels = GREY;
    for (size_t at = 0; at < (size_t)still->width * still->height * RGBA; at += RGBA) {
        if (word_at(still, at + 3) < UINT16_MAX)
            return RGBA;
        if (word_at(still, at) != word_at(still, at + 1) ||
            word_at(still, at) != word_at(still, at + 2))
            channels = RGB;
    }
    return channels;
}

// Returns the layout that loses least, among those that the path's format can hold.
static StillLayout best_layout(const char *path, size_t channels, bool is_deep) {
    const size_t choices[] = {channels, RGB, GREY};
    for (int deep = is_deep; deep >= 0; deep--)
        for (size_t i = 0; i < G_N_ELEMENTS(choices); i++)
            if (kind_for(path, layout_with(choices[i], deep), NULL))
                return layout_with(choices[i], deep);
    return STILL_GREY8;
}

// A profile must be for the colour space that is stored, and a grey JPEG is stored as colour.
static bool holds_profile(const FileFormat *kind, StillLayout layout, ProfileSpace space) {
    if (space != (channels_of(layout) == GREY ? PROFILE_GREY : PROFILE_RGB))
        return false;
    return kind->codec == AV_CODEC_ID_PNG || kind->codec == AV_CODEC_ID_TIFF ||
           (kind->codec == AV_CODEC_ID_MJPEG && space == PROFILE_RGB);
}

// Stores a pixel of 16-bit RGBA. If the still has no alpha, the pixel is blended onto white.
static void put_pixel(Still *still, size_t index, const uint16_t *pixel) {
    const size_t channels = channels_of(still->layout);
    uint32_t words[RGBA] = {pixel[0], pixel[1], pixel[2], pixel[3]};
    for (size_t i = 0; channels != RGBA && i < RGB; i++)
        words[i] = UINT16_MAX - ((UINT16_MAX - words[i]) * words[3] + UINT16_MAX / 2) / UINT16_MAX;
    if (channels == GREY)
        words[0] = (299 * words[0] + 587 * words[1] + 114 * words[2] + 500) / 1000;
    for (size_t i = 0; i < channels; i++) {
        if (still_is_deep(still->layout))
            ((uint16_t *)still->pixels)[index * channels + i] = (uint16_t)words[i];
        else
            ((uint8_t *)still->pixels)[index * channels + i] = word_to_byte(words[i]);
    }
}

static void warn_of_losses(const char *path, const Still *still, size_t needed,
                           StillLayout layout) {
    if (channels_of(layout) < needed)
        log_error("'%s' cannot hold %s; a .png would", path,
                  channels_of(layout) == RGB ? "transparency, so the picture is blended onto white"
                                             : "colour or transparency, so it has only greys");
    if (still_is_deep(still->layout) && !still_is_deep(layout))
        log_error("'%s' cannot hold 16 bits, so it has 8; a .png would", path);
}

bool still_write_to_fit(const char *path, const Still *still, GError **error) {
    const ProfileSpace space = profile_space(still->profile);
    const size_t needed = channels_needed(still);
    const StillLayout layout = best_layout(path, space == PROFILE_RGB ? MAX(needed, RGB) : needed,
                                           still_is_deep(still->layout));
    const FileFormat *kind = kind_for(path, layout, error);
    if (!kind)
        return false;
    const bool keeps_profile = holds_profile(kind, layout, space);
    if (layout == still->layout && (keeps_profile || !still->profile))
        return still_write(path, still, error);
    g_autoptr(Still) fitted = still_new(still->width, still->height, layout, error);
    if (!fitted)
        return false;
    warn_of_losses(path, still, needed, layout);
    still_keep_profile(fitted, keeps_profile ? still->profile : NULL);
    g_autoptr(ColourTransform) transform = keeps_profile ? NULL : transform_to_srgb(still->profile);
    const size_t width = still->width;
    g_autofree uint16_t *row = g_new0(uint16_t, width * RGBA);
    for (size_t y = 0; y < still->height; y++) {
        for (size_t i = 0; i < width * RGBA; i++)
            row[i] = word_at(still, y * width * RGBA + i);
        if (transform)
            transform_apply(transform, row, still->width);
        for (size_t x = 0; x < width; x++)
            put_pixel(fitted, y * width + x, row + x * RGBA);
    }
    return still_write(path, fitted, error);
}
