// The snake reads TIFF, FITS and NumPy files in their own units, and any page of a stack.
#include <math.h>
#include <string.h>

#include "clips.h"
#include "core/scene_input.h"
#include "core/settings.h"
#include "io/npy_header.h"
#include "media/still.h"
#include "tiffs.h"

enum { LEFT = 8, TOP = 3, WIDE = 14, HIGH = 9, BLOCK = 2880 };

static void paint(double values[PAGE_PIXELS], double inside, double outside) {
    for (size_t i = 0; i < PAGE_PIXELS; i++) {
        const size_t x = i % PAGE_WIDTH, y = i / PAGE_WIDTH;
        values[i] = x >= LEFT && x < LEFT + WIDE && y >= TOP && y < TOP + HIGH ? inside : outside;
    }
}

static double observed(Engine *engine, const char *name) {
    const KsSim *sim = engine_scene(engine)->sim;
    const Names names = NAMES(sim->observables, sim->observables_count);
    return engine_observables(engine)->values[names_find(names, name, "observable", NULL)];
}

static void assert_means(Engine *engine, double inside, double outside) {
    run_to_end(engine);
    assert_near(observed(engine, "area"), WIDE * HIGH, 0);
    assert_near(observed(engine, "mean_inside"), inside, 2e-5 * fabs(inside - outside));
    assert_near(observed(engine, "mean_outside"), outside, 2e-5 * fabs(inside - outside));
}

static void assert_means_of(const char *name, const char *settings, double inside, double outside) {
    g_autoptr(Scene) scene = scene_with_input("snake", name, settings);
    g_autoptr(Engine) engine = start_scene(scene, "cpu");
    assert_means(engine, inside, outside);
    g_autoptr(Engine) resumed = save_and_resume(engine, "cpu");
    assert_same_state(engine, resumed);
}

static void signed_and_float_tiffs_keep_their_units(G_GNUC_UNUSED void **state) {
    double values[PAGE_PIXELS];
    paint(values, 40, -1000);
    write_page("ct.tif", "w", (Page){16, SAMPLEFORMAT_INT, .is_tiled = true}, values);
    assert_means_of("ct.tif", "", 40, -1000);
    paint(values, 3e-7, 1e-7);
    write_page("radar.tif", "w", (Page){32, SAMPLEFORMAT_IEEEFP}, values);
    assert_means_of("radar.tif", "", 3e-7, 1e-7);
}

static void any_page_can_be_chosen(G_GNUC_UNUSED void **state) {
    TIFF *tiff = TIFFOpen("stack.tif", "w");
    double values[PAGE_PIXELS];
    for (int page = 1; page <= 3; page++) {
        paint(values, 1000 * page, 10);
        add_page(tiff, (Page){16}, values);
    }
    TIFFClose(tiff);
    assert_means_of("stack.tif", "page=3", 3000, 10);
    g_autoptr(Scene) scene = scene_with_input("snake", "stack.tif", "");
    g_autoptr(Engine) engine = start_scene(scene, "cpu");
    assert_means(engine, 1000, 10);
    change_settings(engine, "page=2");
    assert_means(engine, 2000, 10);

    g_autoptr(Engine) resumed = save_and_resume(engine, "cpu");
    g_autoptr(Scene) saved = scene_copy(engine_scene(resumed));
    assert_works(scene_assign(saved, "page=3", &error));
    assert_refused(scene_update_input(saved, &error), "holds only page 2");
    assert_works(scene_assign(saved, "page=4", &error));
    assert_refused(scene_update_input(saved, &error), "3 pages, so there is no page 4");
    assert_works(scene_open_input(saved, "stack.tif", &error));
    assert_near(scene_get(saved, scene_page_param(saved)), 1, 0);
}

static void write_npy(const char *name, KsShape shape, const double *values) {
    g_autoptr(GByteArray) file = g_bytes_unref_to_array(npy_header_format("<f8", shape));
    g_byte_array_append(file, (const uint8_t *)values, shape_count(shape) * sizeof *values);
    write_file(name, file->data, file->len);
}

static void an_array_is_a_picture_or_a_stack(G_GNUC_UNUSED void **state) {
    double values[2 * PAGE_PIXELS];
    paint(values, 0.5, -2.5);
    paint(values + PAGE_PIXELS, 1e6, 2e5);
    write_npy("one.npy", KS_SHAPE(PAGE_HEIGHT, PAGE_WIDTH), values);
    assert_means_of("one.npy", "", 0.5, -2.5);
    write_npy("two.npy", KS_SHAPE(2, PAGE_HEIGHT, PAGE_WIDTH), values);
    assert_means_of("two.npy", "page=2", 1e6, 2e5);
    write_npy("rgb.npy", KS_SHAPE(1, 2, 3), (double[]){1, 0, 0.2, 0, 1, 0});
    g_autoptr(Still) still = still_read("rgb.npy", STILL_AS_RGBA, 2, NULL);
    assert_memory_equal(still->pixels, "\xff\0\x33\xff\0\xff\0\xff", 8);
    write_npy("rgba.npy", KS_SHAPE(1, 2, 4), (double[]){1, 0, 0, 255, 0, 1, 0, 51});
    g_autoptr(Still) faint = still_read("rgba.npy", STILL_AS_RGBA, 2, NULL);
    assert_memory_equal(faint->pixels, "\xff\0\0\xff\0\xff\0\x33", 8);
    write_npy("list.npy", KS_SHAPE(9), values);
    assert_refused(still_read("list.npy", STILL_AS_COUNTS, 9, &error), "rows and columns");
    assert_refused(still_read("one.npy", STILL_AS_COUNTS, 9, &error), "over the limit of 9");
}

// `cards` are separated by commas.
static void add_header(GString *file, const char *cards) {
    g_auto(GStrv) lines = g_strsplit(cards, ",", 0);
    for (char **line = lines; *line; line++)
        g_string_append_printf(file, "%-80s", *line);
    g_string_append_printf(file, "%-*s", (int)(BLOCK - file->len % BLOCK), "END");
}

static void add_plane(GString *file, const double values[PAGE_PIXELS]) {
    for (size_t i = 0; i < PAGE_PIXELS; i++) {
        const size_t row = PAGE_HEIGHT - 1 - i / PAGE_WIDTH;
        const int16_t word = GINT16_TO_BE((int16_t)values[row * PAGE_WIDTH + i % PAGE_WIDTH]);
        g_string_append_len(file, (const char *)&word, sizeof word);
    }
}

static void fits_has_its_physical_units_and_its_top_row_last(G_GNUC_UNUSED void **state) {
    g_autoptr(GString) file = g_string_new(NULL);
    add_header(file, "SIMPLE  = T,BITPIX  = 8,NAXIS   = 0");
    add_header(file, "XTENSION= 'IMAGE   ',BITPIX  = 16,NAXIS   = 3,NAXIS1  = 37,NAXIS2  = 23,"
                     "NAXIS3  = 2,BSCALE  = 2.5D-1 / Jy,BZERO   = 100,BLANK   = -32768");
    for (int plane = 1; plane <= 2; plane++) {
        double values[PAGE_PIXELS];
        paint(values, 1001 * plane, -6);
        values[PAGE_PIXELS - 1] = INT16_MIN;
        add_plane(file, values);
    }
    write_file("sky.fits", file->str, file->len);
    assert_means_of("sky.fits", "", 350.25, 98.5);
    assert_means_of("sky.fits", "page=2", 600.5, 98.5);
    g_autoptr(Still) still = still_read("sky.fits", STILL_AS_COUNTS, PAGE_PIXELS, NULL);
    assert_int_equal(((uint16_t *)still->pixels)[TOP * PAGE_WIDTH + LEFT], UINT16_MAX);
    write_file("cut.fits", file->str, 2 * BLOCK + 100);
    assert_refused(still_read("cut.fits", STILL_AS_COUNTS, PAGE_PIXELS, &error), "cut short");
    write_file("cut.fits", file->str, BLOCK);
    assert_refused(still_read("cut.fits", STILL_AS_COUNTS, PAGE_PIXELS, &error), "no plain image");
}

static void colour_fits_has_its_physical_units_too(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *cards;
        double inside, outside;
    } files[] = {{"BZERO   = 0", 1001, -6},
                 {"BZERO   = 32768", 33769, 32762},
                 {"BSCALE  = 0.001", 1.001, -0.006},
                 {"BSCALE  = 100,BZERO   = 32768", 132868, 32168}};
    double values[PAGE_PIXELS];
    paint(values, 1001, -6);
    for (size_t i = 0; i < KS_COUNT(files); i++) {
        g_autoptr(GString) file = g_string_new(NULL);
        g_autofree char *cards = g_strconcat("SIMPLE  = T,BITPIX  = 16,NAXIS   = 3,NAXIS1  = 37,"
                                             "NAXIS2  = 23,NAXIS3  = 3,CTYPE3  = 'RGB',",
                                             files[i].cards, NULL);
        add_header(file, cards);
        for (int plane = 0; plane < 3; plane++)
            add_plane(file, values);
        write_file("colour.fits", file->str, file->len);
        assert_means_of("colour.fits", "", files[i].inside, files[i].outside);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signed_and_float_tiffs_keep_their_units),
        cmocka_unit_test(any_page_can_be_chosen),
        cmocka_unit_test(an_array_is_a_picture_or_a_stack),
        cmocka_unit_test(fits_has_its_physical_units_and_its_top_row_last),
        cmocka_unit_test(colour_fits_has_its_physical_units_too),
    };
    return cmocka_run_group_tests(tests, enter_scratch_directory, close_registry_and_leave);
}
