#include "tiffs.h"

#include <math.h>
#include <string.h>

enum { BLOCK_SIDE = 16, MAX_ROW_BYTES = PAGE_WIDTH * 8 * 8 };

// For zero, and for normal numbers that a half holds exactly.
static uint64_t half_bits(double value) {
    int exponent = 0;
    const double fraction = frexp(fabs(value), &exponent);
    return value == 0 ? 0
                      : (uint64_t)(value < 0) << 15 | (uint64_t)(exponent + 14) << 10 |
                            (uint64_t)(2048 * fraction - 1024);
}

static void put_sample(uint8_t *row, size_t index, Page page, double value) {
    uint64_t bits = 0;
    if (page.format != SAMPLEFORMAT_IEEEFP)
        bits = (uint64_t)(int64_t)value;
    else if (page.bits == 16)
        bits = half_bits(value);
    else
        memcpy(&bits, page.bits == 32 ? (void *)&(float){(float)value} : &value, page.bits / 8);
    if (page.bits % 8 == 0)
        memcpy(row + index * page.bits / 8, &bits, page.bits / 8);
    for (size_t i = 0, at = index * page.bits; page.bits % 8 && i < (size_t)page.bits; i++, at++)
        row[at / 8] |= (bits >> (page.bits - 1 - i) & 1) << (7 - at % 8);
}

static void set_tags(TIFF *tiff, Page page) {
    const int greys = page.min_is_white ? PHOTOMETRIC_MINISWHITE : PHOTOMETRIC_MINISBLACK;
    const int tags[][2] = {
        {TIFFTAG_IMAGEWIDTH, PAGE_WIDTH},
        {TIFFTAG_IMAGELENGTH, PAGE_HEIGHT},
        {TIFFTAG_BITSPERSAMPLE, page.bits},
        {TIFFTAG_SAMPLESPERPIXEL, page.channels},
        {TIFFTAG_SAMPLEFORMAT, page.format},
        {TIFFTAG_PLANARCONFIG, page.is_planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG},
        {TIFFTAG_COMPRESSION, page.compression},
        {TIFFTAG_PREDICTOR, page.predictor},
        {TIFFTAG_ORIENTATION, page.orientation},
        {TIFFTAG_SUBFILETYPE, page.is_thumbnail},
        {page.is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, BLOCK_SIDE},
        {TIFFTAG_TILEWIDTH, page.is_tiled ? BLOCK_SIDE : 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(tags); i++)
        if (tags[i][1] != 0)
            TIFFSetField(tiff, tags[i][0], tags[i][1]);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, page.photometric ? page.photometric : greys);
    if (page.photometric == PHOTOMETRIC_YCBCR)
        TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    if (page.extra_count > 0)
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, page.extra_count, page.extras);
    if (page.palette)
        TIFFSetField(tiff, TIFFTAG_COLORMAP, page.palette, page.palette + 256, page.palette + 512);
    if (page.profile)
        TIFFSetField(tiff, TIFFTAG_ICCPROFILE, (uint32_t)g_bytes_get_size(page.profile),
                     g_bytes_get_data(page.profile, NULL));
}

static void write_block(TIFF *tiff, Page page, const double *values, uint32_t left, uint32_t top,
                        uint16_t plane) {
    const size_t width = page.is_tiled ? BLOCK_SIDE : PAGE_WIDTH;
    const size_t rows = MIN(BLOCK_SIDE, PAGE_HEIGHT - top);
    const size_t per_pixel = page.is_planar ? 1 : page.channels;
    const size_t row_bytes = (width * per_pixel * page.bits + 7) / 8;
    uint8_t block[BLOCK_SIDE * MAX_ROW_BYTES] = {0};
    for (size_t y = 0; y < rows; y++)
        for (size_t i = 0; i < MIN(width, PAGE_WIDTH - left) * per_pixel; i++)
            put_sample(block + y * row_bytes, i, page,
                       values[((top + y) * PAGE_WIDTH + left + i / per_pixel) * page.channels +
                              plane + i % per_pixel]);
    const tmsize_t written = page.is_tiled
                                 ? TIFFWriteTile(tiff, block, left, top, 0, plane)
                                 : TIFFWriteEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane),
                                                         block, (tmsize_t)(rows * row_bytes));
    g_assert_true(written > 0);
}

void add_page(TIFF *tiff, Page page, const double *values) {
    page.channels = MAX(page.channels, 1);
    set_tags(tiff, page);
    for (int plane = 0; plane < (page.is_planar ? page.channels : 1); plane++)
        for (uint32_t top = 0; top < PAGE_HEIGHT; top += BLOCK_SIDE)
            for (uint32_t left = 0; left < (page.is_tiled ? PAGE_WIDTH : 1); left += BLOCK_SIDE)
                write_block(tiff, page, values, left, top, (uint16_t)plane);
    g_assert_true(TIFFWriteDirectory(tiff));
}

void write_page(const char *name, const char *mode, Page page, const double *values) {
    TIFF *tiff = TIFFOpen(name, mode);
    g_assert_nonnull(tiff);
    add_page(tiff, page, values);
    TIFFClose(tiff);
}
