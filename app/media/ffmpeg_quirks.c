#include "media/ffmpeg_quirks.h"

#include <libavutil/intreadwrite.h>
#include <math.h>
#include <string.h>

enum { FIRST_CHUNK = 8, DEPTH_AT = 24, COLOUR_TYPE_AT = 25, GREY_TYPE = 0 }; // In a PNG.
enum { NAME_AT = 4, CONTENT_AT = 8, EMPTY_CHUNK_BYTES = 12 };                // In a chunk.
enum { DIRECTORY_OFFSET_AT = 4, EXIF_HEAD_BYTES = 8, ENTRY_BYTES = 12, VALUE_AT = 8 };
enum { ORIENTATION_TAG = 274 };

typedef struct {
    const uint8_t *bytes;
    int64_t size;
} Span;

static bool starts_with(Span span, const char magic[4]) {
    return span.size >= 4 && memcmp(span.bytes, magic, 4) == 0;
}

// Returns the content of the first chunk of that name, or an empty span if there is none.
static Span png_chunk(Span png, const char name[4]) {
    for (int64_t at = FIRST_CHUNK; at + EMPTY_CHUNK_BYTES <= png.size;) {
        const int64_t size = AV_RB32(png.bytes + at), end = at + EMPTY_CHUNK_BYTES + size;
        if (end <= png.size && memcmp(png.bytes + at + NAME_AT, name, 4) == 0)
            return (Span){png.bytes + at + CONTENT_AT, size};
        at = end;
    }
    return (Span){0};
}

static int png_transparent_grey(Span png) {
    if (png.size <= COLOUR_TYPE_AT || png.bytes[COLOUR_TYPE_AT] != GREY_TYPE ||
        (png.bytes[DEPTH_AT] != 2 && png.bytes[DEPTH_AT] != 4))
        return -1;
    const int maxval = (1 << png.bytes[DEPTH_AT]) - 1;
    const Span grey = png_chunk(png, "tRNS");
    return grey.size >= 2 ? (AV_RB16(grey.bytes) & maxval) * (UINT8_MAX / maxval) : -1;
}

static int exif_word(Span exif, int64_t at) {
    return exif.bytes[0] == 'M' ? AV_RB16(exif.bytes + at) : AV_RL16(exif.bytes + at);
}

// Returns a 16-bit value from the first directory of Exif data, or 0 if it is absent.
static int exif_value(Span exif, int tag) {
    if (exif.size < EXIF_HEAD_BYTES || !(starts_with(exif, "MM\0*") || starts_with(exif, "II*\0")))
        return 0;
    const uint8_t *offset = exif.bytes + DIRECTORY_OFFSET_AT;
    const int64_t directory = exif.bytes[0] == 'M' ? AV_RB32(offset) : AV_RL32(offset);
    int entries = directory + 2 <= exif.size ? exif_word(exif, directory) : 0;
    for (int64_t at = directory + 2; entries-- > 0 && at + ENTRY_BYTES <= exif.size;
         at += ENTRY_BYTES)
        if (exif_word(exif, at) == tag)
            return exif_word(exif, at + VALUE_AT);
    return 0;
}

typedef struct {
    uint32_t maxval; // The value of white, or 0 if the file is not a PGM or PPM.
    int64_t end;     // The offset just past the digits of `maxval`.
    bool is_binary;
} Pnm;

// The maximum value is the third number of the header, after the width and the height.
static Pnm pnm_header(Span file) {
    if (file.size < 2 || file.bytes[0] != 'P' || file.bytes[1] < '2' || file.bytes[1] > '6' ||
        file.bytes[1] == '4')
        return (Pnm){0};
    uint32_t number = 0;
    int ended = 0;
    bool in_comment = false;
    for (int64_t at = 2; at < file.size; at++) {
        const char byte = (char)file.bytes[at];
        in_comment = byte == '#' || (in_comment && byte != '\n');
        if (!in_comment && g_ascii_isdigit(byte))
            number = MIN(10 * number + (uint32_t)(byte - '0'), UINT16_MAX);
        else if (number > 0 && ++ended == 3)
            return (Pnm){number, at, file.bytes[1] >= '5'};
        else
            number = 0;
    }
    return (Pnm){0};
}

static double full_scale(Pnm pnm) {
    return pnm.maxval > UINT8_MAX ? UINT16_MAX : UINT8_MAX;
}

// Returns the factor by which FFmpeg scales the values. For binary files, it rounds the factor to 7
// or 15 binary places.
static double value_scale_of(Pnm pnm) {
    const double exact = pnm.maxval > 0 ? full_scale(pnm) / pnm.maxval : 0;
    const double places = (full_scale(pnm) + 1) / 2;
    return pnm.is_binary ? round(exact * places) / places : exact;
}

// Raises `maxval` until white no longer overflows. A factor that was rounded up can take white past
// full scale, where it wraps round to black.
static Pnm without_overflow(Pnm pnm) {
    const double maxval = pnm.maxval;
    while (round(maxval * value_scale_of(pnm)) > full_scale(pnm))
        pnm.maxval++;
    return pnm;
}

void quirks_fix_packet(AVPacket *packet) {
    const Pnm stated = pnm_header((Span){packet->data, packet->size});
    uint32_t maxval = without_overflow(stated).maxval;
    if (maxval == stated.maxval || av_packet_make_writable(packet) < 0)
        return;
    for (int64_t at = stated.end - 1; maxval > 0; maxval /= 10)
        packet->data[at--] = (uint8_t)('0' + maxval % 10);
}

FfmpegQuirks quirks_find(const AVPacket *packet) {
    const Span file = {packet->data, packet->size};
    if (starts_with(file, "\x89PNG"))
        return (FfmpegQuirks){.transparent_grey = png_transparent_grey(file),
                              .orientation = exif_value(png_chunk(file, "eXIf"), ORIENTATION_TAG)};
    return (FfmpegQuirks){.transparent_grey = -1,
                          .value_scale = value_scale_of(without_overflow(pnm_header(file)))};
}

void quirks_fix_frame(const FfmpegQuirks *quirks, AVFrame *frame) {
    if (quirks->orientation > 0)
        av_dict_set_int(&frame->metadata, "Orientation", quirks->orientation, 0);
    if (quirks->transparent_grey < 0 || frame->format != AV_PIX_FMT_YA8 ||
        av_frame_make_writable(frame) < 0)
        return;
    for (int y = 0; y < frame->height; y++) {
        uint8_t *pixel = frame->data[0] + (ptrdiff_t)y * frame->linesize[0];
        for (int x = 0; x < frame->width; x++, pixel += 2)
            pixel[1] = pixel[0] == quirks->transparent_grey ? 0 : UINT8_MAX;
    }
}

void quirks_fix_white(AVFrame *converted, const AVFrame *decoded) {
    const AVPixFmtDescriptor *descriptor = av_pix_fmt_desc_get(decoded->format);
    if (converted->format != AV_PIX_FMT_RGBA64 || !is_yuv(decoded->format) || is_hdr(decoded) ||
        g_str_has_prefix(descriptor->name, "xyz"))
        return;
    const int bits =
        decoded->color_range == AVCOL_RANGE_JPEG ? MIN(descriptor->comp[0].depth, 16) : 8;
    const uint32_t white = (1U << 16) - (1U << (16 - bits));
    for (int y = 0; y < converted->height; y++) {
        uint16_t *pixel = (uint16_t *)(converted->data[0] + (ptrdiff_t)y * converted->linesize[0]);
        for (int x = 0; x < converted->width; x++, pixel += 4)
            for (int i = 0; i < 3; i++)
                pixel[i] = (uint16_t)((MIN(pixel[i], white) * UINT16_MAX + white / 2) / white);
    }
}

// Returns the content of the first box of that name and with that start, or an empty span.
static Span heif_box(Span boxes, const char *name_and_start) {
    enum { HEADER_BYTES = 8 };
    const int64_t length = (int64_t)strlen(name_and_start);
    for (int64_t at = 0; at + NAME_AT + length <= boxes.size;) {
        const int64_t size = AV_RB32(boxes.bytes + at);
        if (size < HEADER_BYTES || at + size > boxes.size)
            break;
        if (size >= NAME_AT + length &&
            memcmp(boxes.bytes + at + NAME_AT, name_and_start, (size_t)length) == 0)
            return (Span){boxes.bytes + at + NAME_AT + length, size - NAME_AT - length};
        at += size;
    }
    return (Span){0};
}

GBytes *quirks_find_heif_profile(MediaSource *source) {
    enum { MAX_METADATA_BYTES = 4 << 20, VERSION_BYTES = 4 };
    if (!media_source_can_seek(source) ||
        memcmp(media_source_head(source) + NAME_AT, "ftyp", 4) != 0)
        return NULL;
    g_autofree uint8_t *start = g_malloc(MAX_METADATA_BYTES);
    const size_t size = media_source_read(source, 0, start, MAX_METADATA_BYTES);
    const Span meta = heif_box((Span){start, (int64_t)size}, "meta");
    if (meta.size < VERSION_BYTES)
        return NULL;
    const Span boxes = {meta.bytes + VERSION_BYTES, meta.size - VERSION_BYTES};
    const Span properties = heif_box(heif_box(boxes, "iprp"), "ipco");
    Span profile = heif_box(properties, "colrprof");
    profile = profile.bytes ? profile : heif_box(properties, "colrrICC");
    return profile.bytes ? g_bytes_new(profile.bytes, (size_t)profile.size) : NULL;
}
