#include "media/rgb.h"

#include <string.h>

#include "media/decoder_hooks.h"

enum { PIXEL_BYTES = 4, PIXELS_PER_THREAD = 1 << 17, MAX_THREADS = 4 };

struct RgbConverter {
    int width, height, threads;
    size_t row_bytes, bytes;
    Filters *filters;
    AVBufferPool *pool; // Fresh memory would cost a page fault for every thousand pixels.
};

RgbConverter *rgb_converter_new(int width, int height) {
    RgbConverter *converter = g_new(RgbConverter, 1);
    const int cores = MIN((int)g_get_num_processors(), MAX_THREADS);
    const size_t row_bytes = (size_t)width * PIXEL_BYTES;
    *converter = (RgbConverter){.width = width,
                                .height = height,
                                .threads = CLAMP(width * height / PIXELS_PER_THREAD, 1, cores),
                                .row_bytes = row_bytes,
                                .bytes = row_bytes * (size_t)height,
                                .filters = filters_new()};
    converter->pool = allocated(av_buffer_pool_init(converter->bytes, NULL));
    return converter;
}

void rgb_converter_free(RgbConverter *converter) {
    filters_free(converter->filters);
    av_buffer_pool_uninit(&converter->pool);
    g_free(converter);
}

// Tone-mapped HDR, and RGB and grey of more than 8 bits, stay deep here. swscale would take them to
// 8 bits by way of YUV, which is off by a few levels.
static enum AVPixelFormat format_for(const AVFrame *frame) {
    const AVPixFmtDescriptor *descriptor = av_pix_fmt_desc_get(frame->format);
    if (is_hdr(frame) || (!is_yuv(frame->format) && descriptor->comp[0].depth > 8))
        return AV_PIX_FMT_RGBA64;
    return descriptor->flags & (AV_PIX_FMT_FLAG_ALPHA | AV_PIX_FMT_FLAG_PAL) ? AV_PIX_FMT_RGBA
                                                                             : AV_PIX_FMT_RGB0;
}

static void blend_on_black(uint8_t *to, const uint8_t *from, size_t count) {
    for (size_t at = 0; at < count; at += PIXEL_BYTES) {
        for (size_t i = at; i < at + 3; i++)
            to[i] = (uint8_t)((from[i] * from[at + 3] + UINT8_MAX / 2) / UINT8_MAX);
        to[at + 3] = UINT8_MAX;
    }
}

static void blend_deep_on_black(uint8_t *to, const uint16_t *from, size_t count) {
    const uint64_t divisor = (uint64_t)UINT16_MAX * (UINT16_MAX / UINT8_MAX);
    for (size_t at = 0; at < count; at += PIXEL_BYTES) {
        for (size_t i = at; i < at + 3; i++)
            to[i] = (uint8_t)(((uint64_t)from[i] * from[at + 3] + divisor / 2) / divisor);
        to[at + 3] = UINT8_MAX;
    }
}

static void release_buffer(void *buffer) {
    av_buffer_unref((AVBufferRef **)&buffer);
}

static void release_frame(void *frame) {
    free_frame(frame);
}

static GBytes *repack(RgbConverter *converter, const AVFrame *frame, GError **error) {
    AVBufferRef *buffer = av_buffer_pool_get(converter->pool);
    if (!buffer) {
        (void)failure(error, "there is not enough memory for a frame");
        return NULL;
    }
    for (int y = 0; y < converter->height; y++) {
        const void *from = frame->data[0] + (ptrdiff_t)y * frame->linesize[0];
        uint8_t *to = buffer->data + (size_t)y * converter->row_bytes;
        if (frame->format == AV_PIX_FMT_RGBA64)
            blend_deep_on_black(to, from, converter->row_bytes);
        else if (frame->format == AV_PIX_FMT_RGBA)
            blend_on_black(to, from, converter->row_bytes);
        else
            memcpy(to, from, converter->row_bytes);
    }
    return g_bytes_new_with_free_func(buffer->data, converter->bytes, release_buffer, buffer);
}

GBytes *rgb_of_still(Still *still) {
    const size_t size = (size_t)still->width * still->height * PIXEL_BYTES;
    blend_on_black(still->pixels, still->pixels, size);
    return g_bytes_new_take(g_steal_pointer(&still->pixels), size);
}

GBytes *rgb_convert(RgbConverter *converter, AVFrame *frame, Orientation orientation,
                    double *seconds, GError **error) {
    // swscale's quick conversion dithers more than 8 bits, and tints grey.
    const bool is_deep = av_pix_fmt_desc_get(frame->format)->comp[0].depth > 8;
    const Conversion conversion = {converter->width,  converter->height,  orientation,
                                   format_for(frame), converter->threads, .is_accurate = is_deep};
    const double start = thread_seconds();
    AVFrame *converted = filters_run(converter->filters, frame, conversion, error);
    if (!converted)
        return NULL;
    const double filtered = thread_seconds();
    *seconds +=
        (filtered - start) * converter->threads; // This thread does an equal share of the rows.
    if (converted->format == AV_PIX_FMT_RGB0 && converted->linesize[0] == (int)converter->row_bytes)
        return g_bytes_new_with_free_func(converted->data[0], converter->bytes, release_frame,
                                          converted);
    GBytes *pixels = repack(converter, converted, error);
    av_frame_free(&converted);
    *seconds += thread_seconds() - filtered;
    return pixels;
}
