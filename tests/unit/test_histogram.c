// The histogram's counts are exact on every device and rung, and its observables follow from them.
#include "core/scene_ini.h"
#include "histogram/histogram.h"
#include "synthetic_video.h"

// clang-format off
#define LEVELS "hue_bins=%d saturation_bins=%d value_bins=%d saturation_threshold=%de-3 value_threshold=%de-3"
#define LEVELS_OF(l) (l).hues, (l).saturations, (l).greys, (l).min_saturation, (l).min_value
// clang-format on

static const KsBox everything = {0, 0, 1 << 20, 1 << 20};

static void check_counts(Engine *engine, const uint32_t *expected, Levels levels) {
    g_autoptr(GBytes) bytes = read_buffer(engine, &histogram_counts);
    const uint32_t *counts = g_bytes_get_data(bytes, NULL);
    double total = 0;
    for (int bin = 0; bin < MAX_BINS; bin++) {
        const uint32_t wanted = bin < bins_of(levels) ? expected[bin] : 0;
        if (counts[bin] != wanted)
            fail_msg("bin %d has %u pixels, not %u, with\n%s", bin, counts[bin], wanted,
                     scene_to_text(&built_in_sims, engine_scene(engine), engine_steps(engine)));
        total += wanted;
    }
    assert_near(engine_observables(engine)->values[PIXELS], total, 0);
}

static void check_every_rung(Engine *engine, const uint32_t *expected, Levels levels) {
    const KsSim *sim = engine_sim(engine);
    int checked = 0;
    engine_set_looping(engine, true);
    for (const KsRung *rung = sim->rungs; rung < sim->rungs + sim->rungs_count; rung++) {
        if (!rung_runs_on(rung, engine_device(engine)))
            continue;
        g_autofree char *setting = g_strconcat("kernel=", rung->name, NULL);
        change_settings(engine, setting);
        take_steps(engine, 1);
        assert_ptr_equal(engine_rung(engine), rung);
        check_counts(engine, expected, levels);
        checked++;
    }
    assert_true(checked >= 2);
}

static void the_reference_bins_known_colours(G_GNUC_UNUSED void **state) {
    static const struct {
        Rgb colour;
        int bin;
    } cases[] = {
        {{255, 0, 0}, 90},      {{0, 255, 0}, 93},      {{0, 0, 255}, 96},   {{255, 0, 1}, 99},
        {{0, 0, 0}, 100},       {{255, 255, 255}, 109}, {{50, 0, 0}, 101},   {{51, 0, 0}, 90},
        {{250, 226, 226}, 109}, {{250, 225, 225}, 10},  {{255, 152, 0}, 90}, {{255, 153, 0}, 91},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(expected_bin(cases[i].colour, classic_levels), cases[i].bin);
}

static Rgb each_colour(int x, int y, G_GNUC_UNUSED int frame) {
    return (Rgb){(uint8_t)x, (uint8_t)y, (uint8_t)((y >> 8) * 16 + (x >> 8))};
}

// The colours are symmetric, so errors could cancel over all of them. In the box they cannot.
static void all_colours_are_counted_exactly(void **state) {
    static const SyntheticVideo colours = {4096, 4096, 1, each_colour};
    static const Levels finest = {MAX_HUE_BINS, MAX_SATURATION_BINS, MAX_GREY_BINS, 0, 0};
    const struct {
        Levels levels;
        KsBox box;
    } cases[] = {{classic_levels, everything},
                 {finest, everything},
                 {{63, 31, 7, 333, 1}, {100, 7, 1001, 2999}}};
    device_or_skip(*state);
    if (!g_file_test("colours.ppm", G_FILE_TEST_EXISTS))
        write_synthetic_video("colours.ppm", colours);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const KsBox box = cases[i].box;
        g_autofree uint32_t *expected = expected_counts(colours, 0, box, cases[i].levels);
        g_autoptr(Engine) engine =
            start_on_video("histogram", "colours.ppm", *state, LEVELS " box=%d,%d,%d,%d",
                           LEVELS_OF(cases[i].levels), box.x, box.y, box.width, box.height);
        check_every_rung(engine, expected, cases[i].levels);
    }
}

static void any_size_of_frame_and_group_is_counted(void **state) {
    static const int cases[][3] = {{1, 1, 512},  {3, 1, 512},   {1, 257, 512},
                                   {67, 61, 33}, {202, 203, 1}, {854, 481, 1024}};
    device_or_skip(*state);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const SyntheticVideo still = {cases[i][0], cases[i][1], 1, speckle};
        write_synthetic_video("still.ppm", still);
        g_autofree uint32_t *expected = expected_counts(still, 0, everything, classic_levels);
        g_autoptr(Engine) engine =
            start_on_video("histogram", "still.ppm", *state, "group_size=%d", cases[i][2]);
        check_every_rung(engine, expected, classic_levels);
    }
}

static const SyntheticVideo speckles = {96, 50, 12, speckle};

static void check_frame(Engine *engine, int frame, KsBox box, Levels levels) {
    g_autofree uint32_t *expected = expected_counts(speckles, frame, box, levels);
    assert_near(engine_observables(engine)->values[FRAME], frame, 0);
    check_counts(engine, expected, levels);
}

static void new_levels_count_the_same_frame_again(void **state) {
    static const Levels cases[] = {
        {1, 1, 1, 100, 200}, {24, 3, 256, 500, 0}, {10, 10, 10, 1000, 1000}, {7, 32, 2, 1, 999}};
    device_or_skip(*state);
    write_synthetic_video("clip.ppm", speckles);
    g_autoptr(Engine) engine = start_on_video("histogram", "clip.ppm", *state, " ");
    take_steps(engine, 3);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *settings = g_strdup_printf(LEVELS, LEVELS_OF(cases[i]));
        change_settings(engine, settings);
        check_frame(engine, 2, everything, cases[i]);
    }
}

static void a_box_is_cut_to_the_frame(void **state) {
    static const KsBox boxes[] = {{5, 7, 31, 13}, {95, 49, 1, 1}, {90, 40, 50, 50}, {0, 3, 96, 1}};
    device_or_skip(*state);
    write_synthetic_video("clip.ppm", speckles);
    g_autoptr(Engine) engine = start_on_video("histogram", "clip.ppm", *state, " ");
    for (int i = 0; i < (int)G_N_ELEMENTS(boxes); i++) {
        const KsBox box = boxes[i];
        g_autofree char *setting =
            g_strdup_printf("box=%d,%d,%d,%d", box.x, box.y, box.width, box.height);
        change_settings(engine, setting);
        take_steps(engine, 1);
        check_frame(engine, i, box, classic_levels);
    }
    change_settings(engine, "box=none");
    check_frame(engine, 3, everything, classic_levels);
}

// Red twice, then half red and half black, then blue.
static Rgb cuts(int x, G_GNUC_UNUSED int y, int frame) {
    if (frame == 3)
        return (Rgb){0, 0, 255};
    return (Rgb){frame == 2 && x % 2 ? 0 : 255, 0, 0};
}

static void observables_follow_from_the_counts(G_GNUC_UNUSED void **state) {
    const double half = sqrt(1 - sqrt(0.5));
    const double expected[][OBSERVABLES] = {{NAN, 0, 0, 32, 90, 0, 0},
                                            {0, 0, 0, 32, 90, 1, 0.04},
                                            {half, 1, 0.5, 32, 90, 2, 0.08},
                                            {1, 0, 0, 32, 96, 3, 0.12}};
    write_synthetic_video("cuts.ppm", (SyntheticVideo){8, 4, 4, cuts});
    g_autoptr(Engine) engine = start_on_video("histogram", "cuts.ppm", "cpu", " ");
    for (size_t frame = 0; frame < G_N_ELEMENTS(expected); frame++) {
        assert_false(engine_has_ended(engine));
        take_steps(engine, 1);
        assert_int_equal(isnan(engine_observables(engine)->values[DISTANCE]) != 0, frame == 0);
        for (int i = frame == 0; i < OBSERVABLES; i++)
            assert_near(engine_observables(engine)->values[i], expected[frame][i], 1e-12);
    }
    assert_true(engine_has_ended(engine));
}

static void new_levels_or_a_new_box_are_no_cut(G_GNUC_UNUSED void **state) {
    write_synthetic_video("still.ppm", (SyntheticVideo){40, 30, 1, speckle});
    g_autoptr(Engine) engine = start_on_video("histogram", "still.ppm", "cpu", " ");
    engine_set_looping(engine, true);
    take_steps(engine, 2);
    change_settings(engine, "hue_bins=17 box=1,2,9,9");
    take_steps(engine, 1);
    assert_near(engine_observables(engine)->values[DISTANCE], 0, 1e-7);
}

static void the_samples_cuts_stand_out(G_GNUC_UNUSED void **state) {
    enum { SCENE_FRAMES = 72 };
    g_autoptr(Engine) engine = start_sim(built_in_sim("histogram"), "cpu", "");
    take_steps(engine, 1);
    for (int frame = 1; frame <= 2 * SCENE_FRAMES; frame++) {
        take_steps(engine, 1);
        const double distance = engine_observables(engine)->values[DISTANCE];
        assert_true(frame % SCENE_FRAMES == 0 ? distance > 0.4 : distance < 0.15);
    }
}

static void a_switch_of_device_or_a_checkpoint_keeps_the_place(void **state) {
    device_or_skip(*state);
    write_synthetic_video("clip.ppm", speckles);
    g_autoptr(Engine) steady = start_on_video("histogram", "clip.ppm", "cpu", "hue_bins=12");
    g_autoptr(Engine) moved = start_on_video("histogram", "clip.ppm", "cpu", "hue_bins=12");
    take_steps(moved, 3);
    move_to(moved, *state);
    take_steps(moved, 3);
    g_autoptr(Engine) resumed = save_and_resume(moved, "cpu");
    assert_same_state(resumed, moved);
    take_steps(resumed, 3);
    take_steps(steady, 9);
    assert_same_state(resumed, steady);
    check_frame(resumed, 8, everything, (Levels){12, 10, 10, 100, 200});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reference_bins_known_colours),
        ON_EVERY_BACKEND(all_colours_are_counted_exactly),
        ON_EVERY_BACKEND(any_size_of_frame_and_group_is_counted),
        ON_EVERY_BACKEND(new_levels_count_the_same_frame_again),
        ON_EVERY_BACKEND(a_box_is_cut_to_the_frame),
        cmocka_unit_test(observables_follow_from_the_counts),
        cmocka_unit_test(new_levels_or_a_new_box_are_no_cut),
        cmocka_unit_test(the_samples_cuts_stand_out),
        ON_EVERY_BACKEND(a_switch_of_device_or_a_checkpoint_keeps_the_place),
    };
    return cmocka_run_group_tests(tests, enter_scratch_directory, close_registry_and_leave);
}
