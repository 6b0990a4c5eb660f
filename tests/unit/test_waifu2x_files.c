// waifu2x's outputs keep 16 bits and the ICC profile where they can, and the colours anyway.
#include <lcms2.h>

#include "clips.h"
#include "core/outputs.h"
#include "media/ffmpeg_quirks.h"
#include "media/still.h"

enum { SIDE = 24, PIXELS = SIDE * SIDE };

static GBytes *bytes_of(cmsHPROFILE profile) {
    uint8_t bytes[4096];
    uint32_t size = sizeof bytes;
    assert_true(cmsSaveProfileToMem(profile, bytes, &size));
    cmsCloseProfile(profile);
    return g_bytes_new(bytes, size);
}

// A profile in which the values are linear light, and for RGB, red and green have changed places.
static GBytes *linear_profile(bool in_colour) {
    cmsToneCurve *line = cmsBuildGamma(NULL, 1);
    const cmsCIExyYTRIPLE primaries = {{0.3, 0.6, 1}, {0.64, 0.33, 1}, {0.15, 0.06, 1}};
    cmsHPROFILE profile = in_colour
                              ? cmsCreateRGBProfile(&(cmsCIExyY){0.3127, 0.329, 1}, &primaries,
                                                    (cmsToneCurve *[]){line, line, line})
                              : cmsCreateGrayProfile(cmsD50_xyY(), line);
    cmsFreeToneCurve(line);
    return bytes_of(profile);
}

// The result comes from a checkpoint, which must therefore hold all that the outputs need.
static Engine *enlarge(const char *name, const Still *still, const char *device) {
    assert_works(still_write(name, still, &error));
    g_autoptr(Scene) scene = scene_with_input("waifu2x", name, "");
    g_autoptr(Engine) engine = start_scene(scene, device);
    Engine *resumed = save_and_resume(engine, device);
    run_to_end(resumed);
    return resumed;
}

static Still *output_of(Engine *engine, const char *extension) {
    g_autoptr(TempFile) path = temp_file(extension, "", 0);
    Still *still = NULL;
    assert_works(engine_write_output(engine, path, &error));
    assert_works(still = still_read(path, STILL_AS_DEEP_RGBA, 4 * (size_t)PIXELS, &error));
    return still;
}

// The whole ramp spans about two levels of 8 bits.
static void sixteen_bits_are_kept(void **state) {
    device_or_skip(*state);
    uint16_t greys[PIXELS];
    for (size_t i = 0; i < PIXELS; i++)
        greys[i] = (uint16_t)(30000 + 20 * (i % SIDE));
    g_autoptr(Engine) engine =
        enlarge("ramp.png", &(Still){SIDE, SIDE, STILL_GREY16, greys}, *state);
    static const char *const extensions[] = {".png", ".tif", ".pgm", ".ppm"};
    for (size_t i = 0; i < KS_COUNT(extensions); i++) {
        g_autoptr(Still) still = output_of(engine, extensions[i]);
        assert_int_equal(still->layout, STILL_RGBA16);
        const uint16_t *row = (const uint16_t *)still->pixels + (size_t)4 * 2 * PIXELS;
        for (size_t x = 16; x < 32; x += 2)
            assert_near(row[4 * (x + 2)] - row[4 * x], 20, 5);
    }
    g_autoptr(Still) shallow = output_of(engine, ".bmp");
    assert_colour(shallow->pixels, 117, 117, 117, 1);
}

static void deep_colour_and_alpha_are_kept(G_GNUC_UNUSED void **state) {
    uint16_t rgba[4 * PIXELS];
    for (size_t i = 0; i < KS_COUNT(rgba); i++)
        rgba[i] = (uint16_t[]){40001, 20002, 10003, 50004}[i % 4];
    g_autoptr(Engine) engine = enlarge("deep.tif", &(Still){SIDE, SIDE, STILL_RGBA16, rgba}, "cpu");
    g_autoptr(Still) still = output_of(engine, ".png");
    const uint16_t *pixel = still->pixels;
    assert_near(pixel[0] - pixel[1], 19999, 1);
    assert_near(pixel[1] - pixel[2], 9999, 1);
    assert_int_equal(pixel[3], 50004);
}

// The state is the input's name.
static void a_profile_is_kept_or_applied(void **state) {
    uint8_t rgb[3 * PIXELS];
    for (size_t i = 0; i < sizeof rgb; i++)
        rgb[i] = (uint8_t[]){200, 60, 30}[i % 3];
    g_autoptr(GBytes) profile = linear_profile(true);
    g_autoptr(Engine) engine =
        enlarge(*state, &(Still){SIDE, SIDE, STILL_RGB, rgb, .profile = profile}, "cpu");
    static const char *const extensions[] = {".png", ".tif", ".jpg"};
    for (size_t i = 0; i < KS_COUNT(extensions); i++) {
        g_autoptr(Still) still = output_of(engine, extensions[i]);
        assert_true(still->profile && g_bytes_equal(still->profile, profile));
        assert_colour(still->pixels, 200, 60, 30, 3);
    }
    g_autoptr(Still) converted = output_of(engine, ".bmp");
    assert_colour(converted->pixels, 133, 229, 96, 3); // By sRGB's curve.
    change_settings(engine, "image=sample");
    g_autoptr(TempFile) path = temp_file(".png", "", 0);
    assert_works(engine_write_output(engine, path, &error));
    g_autoptr(Still) sample = still_read(path, STILL_AS_RGBA, KS_MOST_COLOURS, NULL);
    assert_null(sample->profile);
}

static void a_grey_profile_is_kept_or_applied(G_GNUC_UNUSED void **state) {
    uint8_t greys[PIXELS];
    for (size_t i = 0; i < PIXELS; i++)
        greys[i] = 60;
    g_autoptr(GBytes) profile = linear_profile(false);
    g_autoptr(Engine) engine =
        enlarge("grey.png", &(Still){SIDE, SIDE, STILL_GREY8, greys, .profile = profile}, "cpu");
    g_autoptr(Still) kept = output_of(engine, ".tif");
    assert_true(kept->profile && g_bytes_equal(kept->profile, profile));
    g_autoptr(Still) converted = output_of(engine, ".jpg");
    assert_null(converted->profile);
    assert_colour(converted->pixels, 133, 133, 133, 2);
}

// Each box starts with its length and its name. The first `colr` names a standard, and no profile.
static void the_profile_of_an_avif_is_found(G_GNUC_UNUSED void **state) {
    static const char file[] = "\0\0\0\14ftypavif"
                               "\0\0\0\70meta\0\0\0\0"
                               "\0\0\0\54iprp"
                               "\0\0\0\44ipco"
                               "\0\0\0\14colrnclx"
                               "\0\0\0\20colrprofICC!";
    for (size_t size = 0; size < sizeof file; size++) {
        g_autoptr(GBytes) bytes = g_bytes_new(file, size);
        g_autoptr(MediaSource) source = media_source_from_bytes(bytes);
        g_autoptr(GBytes) profile = quirks_find_heif_profile(source);
        assert_int_equal(profile ? g_bytes_get_size(profile) : 0, size + 1 == sizeof file ? 4 : 0);
        if (profile)
            assert_memory_equal(g_bytes_get_data(profile, NULL), "ICC!", 4);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(sixteen_bits_are_kept),
        cmocka_unit_test(deep_colour_and_alpha_are_kept),
        CASE(a_profile_is_kept_or_applied, "from PNG", "in.png"),
        CASE(a_profile_is_kept_or_applied, "from TIFF", "in.tif"),
        CASE(a_profile_is_kept_or_applied, "from JPEG", "in.jpg"),
        cmocka_unit_test(a_grey_profile_is_kept_or_applied),
        cmocka_unit_test(the_profile_of_an_avif_is_found),
    };
    return cmocka_run_group_tests(tests, enter_scratch_directory, close_registry_and_leave);
}
