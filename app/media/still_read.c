#include "media/still.h"

#include <math.h>
#include <string.h>

#include "media/cmyk_jpeg.h"
#include "media/decoder.h"
#include "media/filters.h"
#include "media/raster_convert.h"
#include "media/raster_file.h"
#include "media/sample_depth.h"
#include "media/still_format.h"

// Chooses the format that swscale converts to. pack() does the last steps, because swscale's
// rounding would alter values.
static enum AVPixelFormat format_for(const AVFrame *frame, StillReadMode mode) {
    const AVPixFmtDescriptor *descriptor = av_pix_fmt_desc_get(frame->format);
    const bool is_deep = descriptor->comp[0].depth > 8;
    const bool is_grey =
        descriptor->nb_components <= 2 && !(descriptor->flags & AV_PIX_FMT_FLAG_PAL);
    const bool has_alpha = descriptor->flags & AV_PIX_FMT_FLAG_ALPHA;
    if (is_grey && is_deep)
        return has_alpha ? AV_PIX_FMT_YA16 : AV_PIX_FMT_GRAY16;
    const bool has_luma =
        is_grey || (!(descriptor->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) &&
                    frame->color_range == AVCOL_RANGE_JPEG);
    if (still_layout_for(mode, false) == STILL_GREY8 && has_luma && !has_alpha && !is_deep)
        return AV_PIX_FMT_GRAY8;
    return is_deep ? AV_PIX_FMT_RGBA64 : AV_PIX_FMT_RGBA;
}

// A colour with 16 bits in each channel.
typedef struct {
    uint32_t red, green, blue, alpha;
} Colour;

static Colour colour_at(const void *row, size_t x, enum AVPixelFormat format) {
    const uint8_t *bytes = row;
    const uint16_t *words = row;
    switch (format) {
    case AV_PIX_FMT_GRAY16:
        return (Colour){words[x], words[x], words[x], UINT16_MAX};
    case AV_PIX_FMT_YA16:
        return (Colour){words[2 * x], words[2 * x], words[2 * x], words[2 * x + 1]};
    case AV_PIX_FMT_RGBA64:
        return (Colour){words[4 * x], words[4 * x + 1], words[4 * x + 2], words[4 * x + 3]};
    default:
        return (Colour){bytes[4 * x] * BYTE_TO_WORD, bytes[4 * x + 1] * BYTE_TO_WORD,
                        bytes[4 * x + 2] * BYTE_TO_WORD, bytes[4 * x + 3] * BYTE_TO_WORD};
    }
}

// Returns the luma of a colour that is blended onto black, with the weights of BT.601, as in JPEG.
static uint16_t luma_on_black(Colour colour) {
    const uint64_t divisor = 1000 * (uint64_t)UINT16_MAX;
    const uint64_t thousandths = 299 * colour.red + 587 * colour.green + 114 * colour.blue;
    return (uint16_t)((thousandths * colour.alpha + divisor / 2) / divisor);
}

static void pack_row(const Still *still, void *to, const void *from, enum AVPixelFormat format) {
    uint8_t *bytes = to;
    uint16_t *words = to;
    for (size_t x = 0; x < still->width; x++) {
        const Colour colour = colour_at(from, x, format);
        if (still->layout == STILL_GREY16) {
            words[x] = luma_on_black(colour);
        } else if (still->layout == STILL_GREY8) {
            bytes[x] = word_to_byte(luma_on_black(colour));
        } else if (still->layout == STILL_RGBA16) {
            words[4 * x] = (uint16_t)colour.red;
            words[4 * x + 1] = (uint16_t)colour.green;
            words[4 * x + 2] = (uint16_t)colour.blue;
            words[4 * x + 3] = (uint16_t)colour.alpha;
        } else {
            bytes[4 * x] = word_to_byte(colour.red);
            bytes[4 * x + 1] = word_to_byte(colour.green);
            bytes[4 * x + 2] = word_to_byte(colour.blue);
            bytes[4 * x + 3] = word_to_byte(colour.alpha);
        }
    }
}

static Still *pack(const AVFrame *frame, StillReadMode mode, GError **error) {
    const bool is_deep = av_pix_fmt_desc_get(frame->format)->comp[0].depth > 8;
    Still *still = still_new((uint32_t)frame->width, (uint32_t)frame->height,
                             still_layout_for(mode, is_deep), error);
    if (!still)
        return NULL;
    g_autoptr(GBytes) profile = frame_profile(frame);
    still_keep_profile(still, profile);
    const size_t row_bytes = still->width * still_pixel_bytes(still->layout);
    const bool is_ready = frame->format == still_pixel_format(still->layout);
    for (size_t y = 0; y < still->height; y++) {
        uint8_t *to = (uint8_t *)still->pixels + y * row_bytes;
        const uint8_t *from = frame->data[0] + (ptrdiff_t)y * frame->linesize[0];
        if (is_ready)
            memcpy(to, from, row_bytes);
        else
            pack_row(still, to, from, frame->format);
    }
    return still;
}

// Restores the file's own values. FFmpeg scales every depth to 8 or 16 bits, which dividing and
// rounding undoes exactly. The loop runs backwards, as bytes become words in the same memory.
static bool restore_counts(Still *still, double value_scale, GError **error) {
    const bool is_deep = still->layout == STILL_GREY16;
    const uint32_t full_scale = is_deep ? UINT16_MAX : UINT8_MAX;
    const size_t count = (size_t)still->width * still->height;
    uint16_t *words = g_try_realloc_n(still->pixels, count, sizeof *words);
    if (!words)
        return failure(error, "there is not enough memory for it");
    still->layout = STILL_GREY16;
    still->pixels = words;
    if (value_scale == 1 && is_deep)
        return true;
    g_autofree uint16_t *counts = g_new(uint16_t, full_scale + 1);
    for (uint32_t value = 0; value <= full_scale; value++)
        counts[value] = (uint16_t)lround(value / value_scale);
    for (size_t i = count; i-- > 0;)
        words[i] = counts[is_deep ? words[i] : ((const uint8_t *)words)[i]];
    return true;
}

static double value_scale_of(const Decoder *decoder, const AVFrame *frame) {
    const int depth = av_pix_fmt_desc_get(frame->format)->comp[0].depth;
    if (decoder->quirks.value_scale > 0)
        return decoder->quirks.value_scale;
    return depth > 8 && depth < 16 ? (double)UINT16_MAX / ((1 << depth) - 1) : 1;
}

// Decodes and converts the first frame. The decoder's memory is freed before the still allocates
// its own.
static AVFrame *decode_upright(MediaSource *source, StillReadMode mode, size_t max_pixels,
                               bool *damaged, double *value_scale, GError **error) {
    g_autoptr(Decoder) decoder = decoder_open(source, (int64_t)MIN(max_pixels, INT_MAX), 1, error);
    if (!decoder)
        return NULL;
    AVPacket *file = allocated(av_packet_clone(decoder->packet));
    g_autoptr(AVFrame) decoded = decoder_next(decoder, damaged);
    g_autoptr(AVFrame) from_inks = decoded ? cmyk_jpeg_decode(file, decoded) : NULL;
    av_packet_free(&file);
    const AVFrame *frame = from_inks ? from_inks : decoded;
    if (!frame) {
        (void)decoder_refuse(decoder, error);
        return NULL;
    }
    *value_scale = value_scale_of(decoder, frame);
    g_autoptr(Filters) filters = filters_new();
    const Orientation orientation = orientation_of(frame, decoder->demuxer->stream);
    AVFrame *converted = filters_run(
        filters, frame, conversion_of(frame, orientation, format_for(frame, mode)), error);
    if (converted)
        quirks_fix_white(converted, frame);
    return converted;
}

static Still *read_with_ffmpeg(MediaSource *source, StillReadMode mode, size_t max_pixels,
                               GError **error) {
    bool is_damaged = false;
    double value_scale = 1;
    g_autoptr(AVFrame) frame =
        decode_upright(source, mode, max_pixels, &is_damaged, &value_scale, error);
    g_autoptr(Still) still = frame ? pack(frame, mode, error) : NULL;
    if (!still || (mode == STILL_AS_COUNTS && !restore_counts(still, value_scale, error)))
        return NULL;
    still->is_damaged = is_damaged;
    g_autoptr(GBytes) profile = still->profile ? NULL : quirks_find_heif_profile(source);
    still_keep_profile(still, profile);
    return g_steal_pointer(&still);
}

Still *still_read_page(const char *path, GBytes *contents, uint32_t page, StillReadMode mode,
                       size_t max_pixels, GError **error) {
    g_autoptr(MediaSource) source =
        contents ? media_source_from_bytes(contents) : media_source_open(path, error);
    if (!source)
        return NULL;
    if (raster_format_of(source) == RASTER_NONE)
        return check_page(page, 1, error) ? read_with_ffmpeg(source, mode, max_pixels, error)
                                          : NULL;
    g_autoptr(Raster) raster = raster_read(source, page, max_pixels, error);
    Still *still = raster ? raster_to_still(raster, mode, error) : NULL;
    if (still && still->pages > 1 && source->bytes)
        still->contents = g_bytes_ref(source->bytes);
    return still;
}

Still *still_read(const char *path, StillReadMode mode, size_t max_pixels, GError **error) {
    return still_read_page(path, NULL, 1, mode, max_pixels, error);
}

Still *still_read_bytes(GBytes *bytes, StillReadMode mode, size_t max_pixels, GError **error) {
    return still_read_page(NULL, bytes, 1, mode, max_pixels, error);
}
