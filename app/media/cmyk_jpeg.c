#include "media/cmyk_jpeg.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h> // It needs stdio.h.

#include "media/colour_profile.h"
#include "media/sample_depth.h"

enum { INKS = 4 };

static void jump_out(j_common_ptr jpeg) {
    longjmp(*(jmp_buf *)jpeg->client_data, 1);
}

static void say_nothing(G_GNUC_UNUSED j_common_ptr jpeg) {
}

// Fills an RGBA frame with the inks, a byte for each. Returns false after an error.
static bool read_inks(struct jpeg_decompress_struct *jpeg, const AVPacket *packet, AVFrame *frame) {
    if (setjmp(*(jmp_buf *)jpeg->client_data))
        return false;
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, packet->data, (unsigned long)packet->size);
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->out_color_space != JCS_CMYK || jpeg->image_width != (unsigned)frame->width ||
        jpeg->image_height != (unsigned)frame->height)
        return false;
    jpeg_start_decompress(jpeg);
    for (int y = 0; y < frame->height; y++)
        jpeg_read_scanlines(jpeg, &(JSAMPROW){frame->data[0] + (ptrdiff_t)y * frame->linesize[0]},
                            1);
    return true;
}

static void mix_inks(AVFrame *frame, ColourTransform *transform, bool are_inverted) {
    const size_t count = INKS * (size_t)frame->width;
    g_autofree uint16_t *words = g_new(uint16_t, count);
    for (int y = 0; y < frame->height; y++) {
        uint8_t *row = frame->data[0] + (ptrdiff_t)y * frame->linesize[0];
        for (size_t i = 0; i < count; i++)
            words[i] = (uint16_t)(BYTE_TO_WORD * (are_inverted ? UINT8_MAX - row[i] : row[i]));
        transform_apply(transform, words, (uint32_t)frame->width);
        for (size_t i = 0; i < count; i++)
            row[i] = i % INKS == INKS - 1 ? UINT8_MAX : word_to_byte(words[i]);
    }
}

AVFrame *cmyk_jpeg_decode(const AVPacket *packet, const AVFrame *decoded) {
    g_autoptr(GBytes) profile = frame_profile(decoded);
    g_autoptr(ColourTransform) transform =
        profile_space(profile) == PROFILE_CMYK ? transform_to_srgb(profile) : NULL;
    if (!transform)
        return NULL;
    g_autoptr(AVFrame) frame = allocated(av_frame_alloc());
    frame->format = AV_PIX_FMT_RGBA;
    frame->width = decoded->width;
    frame->height = decoded->height;
    if (av_frame_get_buffer(frame, 0) < 0 || av_frame_copy_props(frame, decoded) < 0)
        return NULL;

    jmp_buf on_error;
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&errors), .client_data = &on_error};
    errors.error_exit = jump_out;
    errors.output_message = say_nothing;
    const bool is_read = read_inks(&jpeg, packet, frame);
    if (is_read) // Adobe's programs store 255 for no ink, and mark their files.
        mix_inks(frame, transform, jpeg.saw_Adobe_marker);
    jpeg_destroy_decompress(&jpeg);
    return is_read ? g_steal_pointer(&frame) : NULL;
}
