// Every way in which a TIFF can store a picture gives that picture, to every reader.
#include <lcms2.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <jpeglib.h> // It needs stdio.h.

#include "clips.h"
#include "media/array_file.h"
#include "media/still.h"
#include "tiffs.h"

enum { MAX_VALUES = 6 * PAGE_PIXELS };

static Still *read_still(const char *name, StillReadMode mode) {
    Still *still = NULL;
    assert_works((still = still_read(name, mode, PAGE_PIXELS, &error)) != NULL);
    assert_false(still->is_damaged);
    return still;
}

static void write_flat(const char *name, Page page, const double pixel[6]) {
    double values[MAX_VALUES];
    for (size_t i = 0; i < MAX_VALUES; i++)
        values[i] = pixel[i % MAX(page.channels, 1)];
    write_page(name, "w", page, values);
}

// Writes values from `low` up in steps of `step`, and reads them back as an array and as greys.
static void assert_values_kept(Page page, const char *mode, double low, double step) {
    const size_t levels = page.bits < 8 ? 1U << page.bits : 251;
    double values[MAX_VALUES];
    for (size_t i = 0; i < MAX_VALUES; i++)
        values[i] = low + step * (double)((i * 7 + i / 5) % levels);
    write_page("values.tif", mode, page, values);
    const bool is_count = page.format == 0 && page.bits <= 16;
    g_autoptr(Array) array = NULL;
    assert_works(array = array_read("values.tif", KS_F64, page.channels, &error));
    const double *read = g_bytes_get_data(array->values, NULL);
    for (size_t i = 0; i < (size_t)PAGE_PIXELS * page.channels; i++)
        assert_near(read[i], is_count ? values[i] / (exp2(page.bits) - 1) : values[i], 0);
    g_autoptr(Still) still = read_still("values.tif", STILL_AS_COUNTS);
    const StillUnits units = still->units;
    for (size_t i = 0; page.channels == 1 && i < PAGE_PIXELS; i++)
        assert_near(units.offset + units.scale * ((uint16_t *)still->pixels)[i], values[i],
                    step == 1 ? 0 : step / 100);
}

static void every_sample_keeps_its_value_in_every_layout(G_GNUC_UNUSED void **state) {
    enum { INT = SAMPLEFORMAT_INT, REAL = SAMPLEFORMAT_IEEEFP };
    static const struct {
        int bits, format;
        double low, step;
    } kinds[] = {{1, 0, 0, 1},          {4, 0, 0, 1},           {8, 0, 0, 1},
                 {12, 0, 3800, 1},      {16, 0, 65000, 1},      {24, 0, 70000, 1},
                 {32, 0, 4e9, 1},       {8, INT, -128, 1},      {12, INT, -2000, 1},
                 {16, INT, -1024, 1},   {32, INT, -2e9, 1e7},   {64, INT, -1e12, 1},
                 {16, REAL, -8, 0.125}, {32, REAL, 0, 0x1p-30}, {64, REAL, 1e6, 1e-3}};
    for (size_t i = 0; i < KS_COUNT(kinds); i++) {
        for (unsigned flags = 0; flags < 32; flags++) {
            const Page page = {kinds[i].bits,
                               kinds[i].format,
                               .channels = flags & 1 ? 3 : 1,
                               .photometric = flags & 1 ? PHOTOMETRIC_RGB : 0,
                               .is_tiled = flags & 2,
                               .is_planar = flags & 4,
                               .compression = flags & 8 ? COMPRESSION_LZW : 0};
            assert_values_kept(page, flags & 16 ? "wb8" : "w", kinds[i].low, kinds[i].step);
        }
    }
    assert_values_kept((Page){32, REAL, 1, .compression = COMPRESSION_ADOBE_DEFLATE,
                              .predictor = PREDICTOR_FLOATINGPOINT},
                       "w", -3, 0.25);
}

static void colours_are_what_the_tags_say(G_GNUC_UNUSED void **state) {
    enum { RGB = PHOTOMETRIC_RGB, INKS = PHOTOMETRIC_SEPARATED, OTHER = EXTRASAMPLE_UNSPECIFIED };
    enum { PREMULTIPLIED = EXTRASAMPLE_ASSOCALPHA, ALPHA = EXTRASAMPLE_UNASSALPHA };
    static uint16_t palette[768] = {[5] = 200 * 257, [261] = 60 * 257, [517] = 30 * 257};
    static uint16_t shifted[768] = {[5] = 200 << 8, [261] = 60 << 8, [517] = 30 << 8};
    static const struct {
        Page page;
        double stored[6];
        uint8_t rgba[4];
        int tolerance;
    } cases[] = {
        {{8, 0, 4, RGB, .extra_count = 1, {PREMULTIPLIED}}, {100, 30, 15, 128}, {199, 60, 30, 128}},
        {{8, 0, 4, RGB, .extra_count = 1, {ALPHA}}, {100, 30, 15, 128}, {100, 30, 15, 128}},
        {{8, 0, 4, RGB}, {100, 30, 15, 128}, {100, 30, 15, 128}}, // As FFmpeg writes alpha.
        {{8, 0, 4, RGB, .extra_count = 1, {OTHER}}, {100, 30, 15, 9}, {100, 30, 15, 255}},
        {{8, 0, 5, RGB, .is_planar = true, .extra_count = 2, {OTHER, ALPHA}},
         {1, 2, 3, 4, 5},
         {1, 2, 3, 5}},
        {{8, 0, 2, .extra_count = 1, {OTHER}}, {70, 0}, {70, 70, 70, 255}},
        {{32, SAMPLEFORMAT_IEEEFP, 2, .extra_count = 1, {PREMULTIPLIED}},
         {0.05, 0.25},
         {51, 51, 51, 64}},
        {{8, .min_is_white = true}, {55}, {200, 200, 200, 255}},
        {{1, .min_is_white = true, .compression = COMPRESSION_CCITTFAX4},
         {0},
         {255, 255, 255, 255}},
        {{8, 0, 1, PHOTOMETRIC_PALETTE, .palette = palette}, {5}, {200, 60, 30, 255}},
        {{4, 0, 1, PHOTOMETRIC_PALETTE, .palette = shifted}, {5}, {200, 60, 30, 255}},
        {{8, 0, 4, INKS}, {0, 255, 51, 55}, {200, 0, 160, 255}},
        {{16, 0, 5, INKS, .extra_count = 1, {ALPHA}}, {65535, 0, 0, 0, 257}, {0, 255, 255, 1}},
        {{8, .compression = COMPRESSION_JPEG}, {90}, {90, 90, 90, 255}, 1},
        {{8, 0, 3, PHOTOMETRIC_YCBCR, .is_tiled = true, .compression = COMPRESSION_JPEG},
         {200, 60, 30},
         {200, 60, 30, 255},
         3},
    };
    for (size_t i = 0; i < KS_COUNT(cases); i++) {
        write_flat("flat.tif", cases[i].page, cases[i].stored);
        const uint8_t *rgba = cases[i].rgba;
        g_autoptr(Still) still = read_still("flat.tif", STILL_AS_RGBA);
        assert_colour(still->pixels, rgba[0], rgba[1], rgba[2], cases[i].tolerance);
        assert_int_equal(((uint8_t *)still->pixels)[3], rgba[3]);
        g_autoptr(GPtrArray) frames = frames_of("flat.tif");
        assert_near(*pixel_at(frame_at(frames, 0), 0), rgba[0] * rgba[3] / 255.0,
                    cases[i].tolerance + 0.5);
    }
}

// A JPEG goes another way through libtiff than plain samples do.
static void a_jpeg_is_turned_as_plain_samples_are(G_GNUC_UNUSED void **state) {
    double values[MAX_VALUES];
    for (size_t i = 0; i < 3 * (size_t)PAGE_PIXELS; i++)
        values[i] = (double)(i / 3 % PAGE_WIDTH * 2) + floor((double)i / 3 / PAGE_WIDTH) * 7;
    for (int orientation = 1; orientation <= 8; orientation++) {
        write_page("plain.tif", "w",
                   (Page){8, 0, 3, PHOTOMETRIC_RGB, .is_tiled = true, .orientation = orientation},
                   values);
        write_page("jpeg.tif", "w",
                   (Page){8, 0, 3, PHOTOMETRIC_YCBCR, .compression = COMPRESSION_JPEG,
                          .orientation = orientation},
                   values);
        g_autoptr(Still) plain = read_still("plain.tif", STILL_AS_GREY);
        g_autoptr(Still) jpeg = read_still("jpeg.tif", STILL_AS_GREY);
        assert_int_equal(jpeg->width, orientation > 4 ? PAGE_HEIGHT : PAGE_WIDTH);
        for (size_t i = 0; i < PAGE_PIXELS; i++)
            assert_near(((uint8_t *)jpeg->pixels)[i], ((uint8_t *)plain->pixels)[i], 6);
    }
}

static void missing_values_get_the_median(G_GNUC_UNUSED void **state) {
    double values[PAGE_PIXELS] = {NAN, INFINITY, -3.4e38, 0.5, 9.5};
    for (size_t i = 5; i < PAGE_PIXELS; i++)
        values[i] = 2.25;
    write_page("gaps.tif", "w", (Page){32, SAMPLEFORMAT_IEEEFP}, values);
    g_autoptr(Still) still = read_still("gaps.tif", STILL_AS_COUNTS);
    const uint16_t *greys = still->pixels;
    assert_true(greys[0] == greys[5] && greys[1] == greys[5] && greys[2] == greys[5]);
    assert_int_equal(greys[4], UINT16_MAX);
    assert_non_null(strstr(still->warning, "3 of its pixels have no value"));
    g_autoptr(Still) shown = read_still("gaps.tif", STILL_AS_GREY);
    assert_memory_equal(shown->pixels, ((uint16_t[]){0, 0, 0, 0, UINT16_MAX}), 10);
    values[4] = 1e9;
    write_page("gaps.tif", "w", (Page){32, SAMPLEFORMAT_IEEEFP}, values);
    g_autoptr(Still) flattened = read_still("gaps.tif", STILL_AS_COUNTS);
    assert_non_null(strstr(flattened->warning, "clip the outliers"));
}

static void write_stack(const char *name) {
    TIFF *tiff = TIFFOpen(name, "w");
    for (int i = 1; i <= 4; i++)
        add_page(tiff, (Page){8, .is_thumbnail = i == 2}, (double[PAGE_PIXELS]){i});
    TIFFClose(tiff);
}

static void thumbnails_are_not_pages(G_GNUC_UNUSED void **state) {
    write_stack("stack.tif");
    g_autoptr(Still) still =
        still_read_page("stack.tif", NULL, 2, STILL_AS_GREY, PAGE_PIXELS, NULL);
    assert_true(still->pages == 3 && *(uint8_t *)still->pixels == 3);
    assert_refused(still_read_page("stack.tif", NULL, 4, STILL_AS_GREY, PAGE_PIXELS, &error),
                   "3 pages, so there is no page 4");
    g_autoptr(GPtrArray) frames = frames_of("stack.tif");
    assert_non_null(strstr(frame_at(frames, 0)->warning, "3 pages"));
    g_autoptr(GBytes) whole = contents_of("stack.tif");
    write_file("cut.tif", g_bytes_get_data(whole, NULL), g_bytes_get_size(whole) - 200);
    g_autoptr(Still) cut = read_still("cut.tif", STILL_AS_GREY);
    assert_non_null(strstr(cut->warning, "cut short after page 2"));
}

// Returns the path of a pipe that holds the file, and has ended.
static char *piped(const char *name, int *descriptor) {
    g_autoptr(GBytes) bytes = contents_of(name);
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_true(write(ends[1], g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) > 0);
    close(ends[1]);
    *descriptor = ends[0];
    return g_strdup_printf("/dev/fd/%d", ends[0]);
}

static void a_pipe_serves_as_a_file(G_GNUC_UNUSED void **state) {
    write_stack("stack.tif");
    int ends[2];
    g_autofree char *first = piped("stack.tif", &ends[0]);
    g_autofree char *second = piped("stack.tif", &ends[1]);
    g_autoptr(Still) still = read_still(first, STILL_AS_GREY);
    g_autoptr(Still) last =
        still_read_page(first, still->contents, 3, STILL_AS_GREY, PAGE_PIXELS, NULL);
    assert_int_equal(*(uint8_t *)last->pixels, 4);
    g_autoptr(GPtrArray) frames = frames_of(second);
    assert_colour(pixel_at(frame_at(frames, 0), 0), 1, 1, 1, 0);
    close(ends[0]);
    close(ends[1]);
}

static void damage_is_refused_or_marked(G_GNUC_UNUSED void **state) {
    static const struct {
        int compression;
        const char *strip;
    } broken[] = {{TIFF_PLAIN, "Too short"},
                  {TIFF_LZW, "\x80\x01\x7f\xff\xff\xff"},
                  {TIFF_DEFLATE, "no zlib stream"},
                  {TIFF_JPEG, "no JPEG"},
                  {TIFF_PACKBITS, "\x7fToo long a copy"},
                  {TIFF_PACKBITS, "\x01No"}};
    for (size_t i = 0; i < KS_COUNT(broken); i++) {
        g_autoptr(GBytes) strip = g_bytes_new_static(broken[i].strip, strlen(broken[i].strip));
        write_tiff("broken.tif", (Tiff){PAGE_WIDTH, PAGE_HEIGHT, broken[i].compression, 1}, strip);
        assert_refused(still_read("broken.tif", STILL_AS_GREY, PAGE_PIXELS, &error), "damaged");
        assert_refused(video_open("broken.tif", &error), "damaged");
    }
    g_autoptr(GBytes) run = g_bytes_new_static("\x81!", 2); // Of 128 bytes, where 4 are wanted.
    write_tiff("overrun.tif", (Tiff){2, 2, TIFF_PACKBITS, 1}, run);
    g_autoptr(Still) still = still_read("overrun.tif", STILL_AS_GREY, PAGE_PIXELS, NULL);
    assert_true(still->is_damaged);
    write_tiff("huge.tif", (Tiff){60000, 60000, TIFF_LZW, 1}, run);
    assert_refused(video_open("huge.tif", &error), "over the limit");
    write_flat("complex.tif", (Page){64, SAMPLEFORMAT_COMPLEXIEEEFP}, (double[6]){0});
    assert_refused(video_open("complex.tif", &error), "complex numbers");
}

// Describes a press whose first ink is black, and whose others are clear.
static cmsInt32Number print_in_black(const uint16_t inks[], uint16_t lab[],
                                     G_GNUC_UNUSED void *data) {
    cmsFloat2LabEncoded(lab, &(cmsCIELab){100 - 100.0 * inks[0] / UINT16_MAX, 0, 0});
    return true;
}

// Writes one pixel as Adobe's programs do, with 255 for no ink.
static void write_cmyk_jpeg(const char *name, J_COLOR_SPACE space, GBytes *profile,
                            uint8_t inks[4]) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    unsigned char *bytes = NULL;
    unsigned long size = 0;
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &bytes, &size);
    jpeg.image_width = jpeg.image_height = 1;
    jpeg.input_components = 4;
    jpeg.in_color_space = JCS_CMYK;
    jpeg_set_defaults(&jpeg);
    jpeg_set_colorspace(&jpeg, space);
    jpeg_start_compress(&jpeg, TRUE);
    jpeg_write_icc_profile(&jpeg, g_bytes_get_data(profile, NULL),
                           (unsigned)g_bytes_get_size(profile));
    jpeg_write_scanlines(&jpeg, &inks, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    write_file(name, bytes, size);
    free(bytes);
}

static void inks_follow_their_profile(G_GNUC_UNUSED void **state) {
    cmsHPROFILE press = cmsCreateProfilePlaceholder(NULL);
    cmsSetProfileVersion(press, 4.3);
    cmsSetDeviceClass(press, cmsSigOutputClass);
    cmsSetColorSpace(press, cmsSigCmykData);
    cmsSetPCS(press, cmsSigLabData);
    cmsPipeline *pipeline = cmsPipelineAlloc(NULL, 4, 3);
    cmsStage *table = cmsStageAllocCLut16bit(NULL, 2, 4, 3, NULL);
    cmsStageSampleCLut16bit(table, print_in_black, NULL, 0);
    cmsPipelineInsertStage(pipeline, cmsAT_END, cmsStageAllocToneCurves(NULL, 4, NULL));
    cmsPipelineInsertStage(pipeline, cmsAT_END, table);
    cmsPipelineInsertStage(pipeline, cmsAT_END, cmsStageAllocToneCurves(NULL, 3, NULL));
    cmsWriteTag(press, cmsSigAToB0Tag, pipeline);
    uint8_t bytes[4096];
    uint32_t size = sizeof bytes;
    assert_true(cmsSaveProfileToMem(press, bytes, &size));
    cmsPipelineFree(pipeline);
    cmsCloseProfile(press);
    g_autoptr(GBytes) profile = g_bytes_new(bytes, size);
    write_flat("press.tif", (Page){8, 0, 4, PHOTOMETRIC_SEPARATED, .profile = profile},
               (double[6]){128, 0, 255, 0});
    g_autoptr(Still) still = read_still("press.tif", STILL_AS_RGBA);
    assert_colour(still->pixels, 118, 118, 118, 3); // A lightness of 50.
    assert_null(still->profile);
    for (J_COLOR_SPACE space = JCS_CMYK; space <= JCS_YCCK; space++) {
        write_cmyk_jpeg("press.jpg", space, profile, (uint8_t[]){127, 200, 30, 100});
        g_autoptr(Still) jpeg = read_still("press.jpg", STILL_AS_RGBA);
        assert_colour(jpeg->pixels, 118, 118, 118, 3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sample_keeps_its_value_in_every_layout),
        cmocka_unit_test(colours_are_what_the_tags_say),
        cmocka_unit_test(a_jpeg_is_turned_as_plain_samples_are),
        cmocka_unit_test(missing_values_get_the_median),
        cmocka_unit_test(thumbnails_are_not_pages),
        cmocka_unit_test(a_pipe_serves_as_a_file),
        cmocka_unit_test(damage_is_refused_or_marked),
        cmocka_unit_test(inks_follow_their_profile),
    };
    return cmocka_run_group_tests(tests, enter_scratch_directory, leave_scratch_directory);
}
