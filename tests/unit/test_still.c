// Stills keep their values, on the way in and on the way out.
#include <png.h>
#include <string.h>

#include "clips.h"
#include "media/still.h"

enum { WIDE = 37, HIGH = 23, PIXELS = WIDE * HIGH };

static Still *read_still(const char *name, StillReadMode reading) {
    Still *still = NULL;
    assert_works((still = still_read(name, reading, PIXELS, &error)) != NULL);
    assert_false(still->is_damaged);
    return still;
}

static Still *noise(StillLayout layout) {
    const size_t size = PIXELS * still_pixel_bytes(layout);
    uint8_t *bytes = g_malloc(size);
    g_autoptr(GRand) random = g_rand_new_with_seed(layout);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)g_rand_int(random);
    return g_memdup2(&(Still){WIDE, HIGH, layout, bytes}, sizeof(Still));
}

static void assert_round_trip(const char *name, StillLayout layout) {
    g_autoptr(Still) written = noise(layout);
    assert_works(still_write(name, written, &error));
    g_autoptr(Still) read = read_still(name, layout >= STILL_RGB ? STILL_AS_RGBA : STILL_AS_GREY);
    assert_true(read->width == WIDE && read->height == HIGH);
    assert_int_equal(read->layout, layout == STILL_RGB ? STILL_RGBA : layout);
    const size_t size = still_pixel_bytes(layout), stride = still_pixel_bytes(read->layout);
    for (size_t i = 0; i < PIXELS; i++)
        if (memcmp((char *)read->pixels + i * stride, (char *)written->pixels + i * size, size) !=
            0)
            fail_msg("pixel %zu of %s has changed", i, name);
}

static void lossless_formats_give_back_every_bit(void **state) {
    (void)state;
    for (StillLayout layout = STILL_GREY8; layout <= STILL_RGBA; layout++) {
        assert_round_trip("trip.png", layout);
        assert_round_trip("trip.TIFF", layout);
    }
    assert_round_trip("trip.pgm", STILL_GREY8);
    assert_round_trip("trip.pgm", STILL_GREY16);
    assert_round_trip("grey.ppm", STILL_GREY8);
    assert_round_trip("colour.ppm", STILL_RGB);
    assert_round_trip("grey.bmp", STILL_GREY8);
    assert_round_trip("colour.bmp", STILL_RGB);
}

static void libpng_reads_what_was_written(void **state) {
    (void)state;
    g_autoptr(Still) still = noise(STILL_GREY16);
    assert_works(still_write("deep.png", still, &error));
    png_image image = {.version = PNG_IMAGE_VERSION};
    uint16_t values[PIXELS];
    assert_true(png_image_begin_read_from_file(&image, "deep.png"));
    assert_int_equal(image.format, PNG_FORMAT_LINEAR_Y);
    assert_true(png_image_finish_read(&image, NULL, values, 0, NULL));
    assert_memory_equal(values, still->pixels, sizeof values);
}

static void jpeg_is_close_and_upright(void **state) {
    (void)state;
    uint8_t rgb[PIXELS][3], grey[PIXELS];
    for (size_t i = 0; i < PIXELS; i++) {
        memcpy(rgb[i], (uint8_t[]){250, 120, 10}, 3);
        grey[i] = i < 8 * (size_t)WIDE ? 5 : 250;
    }
    assert_works(still_write("colour.jpg", &(Still){WIDE, HIGH, STILL_RGB, rgb}, &error));
    g_autoptr(Still) colour = read_still("colour.jpg", STILL_AS_RGBA);
    assert_colour(colour->pixels, 250, 120, 10, 2);
    assert_works(still_write("grey.jpeg", &(Still){WIDE, HIGH, STILL_GREY8, grey}, &error));
    write_with_orientation("turned.jpg", "grey.jpeg", 6);
    g_autoptr(Still) turned = read_still("turned.jpg", STILL_AS_GREY);
    assert_int_equal(turned->width, HIGH);
    assert_near(((uint8_t *)turned->pixels)[0], 250, 1);
    assert_near(((uint8_t *)turned->pixels)[HIGH - 1], 5, 1);
}

static void colour_becomes_luma_on_black(void **state) {
    (void)state;
    uint8_t rgba[] = {255, 0,   0,   255, 0,   255, 0, 255, 0, 0,
                      255, 255, 200, 200, 200, 51,  9, 99,  9, 0};
    assert_works(still_write("colours.png", &(Still){5, 1, STILL_RGBA, rgba}, &error));
    g_autoptr(Still) grey = read_still("colours.png", STILL_AS_GREY);
    assert_memory_equal(grey->pixels, ((uint8_t[]){76, 150, 29, 40, 0}), 5);
}

static void a_transparent_shade_of_four_bits_is_kept(void **state) {
    (void)state;
    FILE *file = fopen("key.png", "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, 2, 1, 4, PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_NONE, 0, 0);
    png_set_tRNS(png, info, NULL, 0, &(png_color_16){.gray = 0xa});
    png_write_info(png, info);
    png_write_row(png, (uint8_t[]){0x5a});
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    fclose(file);
    g_autoptr(Still) still = read_still("key.png", STILL_AS_RGBA);
    assert_memory_equal(still->pixels, "\x55\x55\x55\xff\xaa\xaa\xaa\0", 8);
}

static void a_pgm_is_stretched_to_the_full_range(void **state) {
    (void)state;
    static const char pgm[] = "P5\n# ten bits\n3 1\n1023\n\0\0\x02\0\x03\xff";
    g_autoptr(GBytes) bytes = g_bytes_new_static(pgm, sizeof pgm - 1);
    g_autoptr(Still) still = still_read_bytes(bytes, STILL_AS_GREY, 3, NULL);
    assert_int_equal(still->layout, STILL_GREY16);
    assert_memory_equal(still->pixels, ((uint16_t[]){0, 32800, 65535}), 6);
}

static void counts_are_those_of_the_file(void **state) {
    (void)state;
    static const unsigned deep[] = {256, 1023, 4095, 40000, 50001, 65000, 65533, 65534, 65535};
    for (unsigned i = 1; i < 256 + G_N_ELEMENTS(deep); i++) {
        const unsigned count = (i < 256 ? i : deep[i - 256]) + 1;
        g_autoptr(GString) pgm = g_string_new(NULL);
        g_string_printf(pgm, "P5 # 7 8\n%u 1\r\n%u\n", count, count - 1);
        for (unsigned value = 0; value < count; value++) {
            const char bytes[] = {(char)(value >> 8), (char)value};
            g_string_append_len(pgm, bytes + (count <= 256), count <= 256 ? 1 : 2);
        }
        g_autoptr(GBytes) bytes = g_bytes_new_static(pgm->str, pgm->len);
        g_autoptr(Still) still =
            still_read_bytes(bytes, STILL_AS_COUNTS, 2 * (size_t)count + 64, NULL);
        g_assert_nonnull(still);
        assert_int_equal(still->layout, STILL_GREY16);
        for (unsigned value = 0; value < count; value++)
            assert_int_equal(((uint16_t *)still->pixels)[value], value);
    }
}

static void the_callers_limit_holds(void **state) {
    (void)state;
    static const char *const names[] = {"big.png", "big.tif", "big.pgm", "big.bmp", "big.jpg"};
    g_autoptr(Still) still = noise(STILL_GREY8);
    for (size_t i = 0; i < KS_COUNT(names); i++) {
        assert_works(still_write(names[i], still, &error));
        assert_refused(still_read(names[i], STILL_AS_GREY, PIXELS - 1, &error) != NULL,
                       "851 pixels, over the limit of 850");
    }
}

static void a_picture_cut_short_is_refused_or_marked(void **state) {
    const char *name = *state;
    ffmpeg(MOVING(1) "-frames:v 1 %s", name);
    g_autoptr(GBytes) file = contents_of(name);
    write_file(name, g_bytes_get_data(file, NULL), g_bytes_get_size(file) * 3 / 4);
    g_autoptr(GError) error = NULL;
    g_autoptr(Still) still = still_read(name, STILL_AS_RGBA, MAX_VIDEO_PIXELS, &error);
    assert_true(still ? still->is_damaged : strstr(error->message, "cut short") != NULL);
}

static void nothing_is_written_that_would_lose_values(void **state) {
    (void)state;
    g_autoptr(Still) deep = noise(STILL_GREY16);
    write_text("old.jpg", "old");
    assert_refused(still_write("old.jpg", deep, &error), "cannot hold 16-bit grey");
    g_autoptr(GBytes) old = contents_of("old.jpg");
    assert_int_equal(g_bytes_get_size(old), 3);
    g_autoptr(Still) colour = noise(STILL_RGB);
    g_autoptr(Still) transparent = noise(STILL_RGBA);
    assert_refused(still_write("a.pgm", colour, &error), "cannot hold colour");
    assert_refused(still_write("a.bmp", transparent, &error), "cannot hold transparency");
    assert_refused(still_write("a.gif", colour, &error), "must end with");
    assert_refused(still_write("missing/a.png", deep, &error), "cannot write");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lossless_formats_give_back_every_bit),
        cmocka_unit_test(libpng_reads_what_was_written),
        cmocka_unit_test(jpeg_is_close_and_upright),
        cmocka_unit_test(colour_becomes_luma_on_black),
        cmocka_unit_test(a_transparent_shade_of_four_bits_is_kept),
        cmocka_unit_test(a_pgm_is_stretched_to_the_full_range),
        cmocka_unit_test(counts_are_those_of_the_file),
        cmocka_unit_test(the_callers_limit_holds),
        CASE(a_picture_cut_short_is_refused_or_marked, "as PGM", "cut.pgm"),
        CASE(a_picture_cut_short_is_refused_or_marked, "as PNG", "cut.png"),
        CASE(a_picture_cut_short_is_refused_or_marked, "as JPEG", "cut.jpg"),
        CASE(a_picture_cut_short_is_refused_or_marked, "as GIF", "cut.gif"),
        CASE(a_picture_cut_short_is_refused_or_marked, "as TIFF", "cut.tif"),
        cmocka_unit_test(nothing_is_written_that_would_lose_values),
    };
    return cmocka_run_group_tests(tests, enter_scratch_directory, leave_scratch_directory);
}
