// waifu2x on every rung, against the test's own network in doubles; and its model files.
#include <string.h>

#include "core/outputs.h"
#include "core/settings.h"
#include "lab.h"
#include "media/still.h"

enum { WIDTH = 13, HEIGHT = 9, LAYERS = 3 };
static const int luma_planes[LAYERS + 1] = {1, 37, 70, 1};
static const int rgb_planes[LAYERS + 1] = {3, 5, 16, 3};

static float weight_of(int layer, int index, int inputs) {
    return (float)(sin(1.7 * index * index + layer) / sqrt(9.0 * inputs));
}

static double bias_of(int layer, int output) {
    return layer + 1 == LAYERS ? 0.5 : 0.2 * cos(output + layer);
}

static GString *binary_model(const int *planes) {
    GString *bytes = g_string_new_len((const char *)&(int32_t){LAYERS}, 4);
    for (int layer = 0; layer < LAYERS; layer++) {
        const int32_t head[] = {planes[layer], planes[layer + 1], 3};
        g_string_append_len(bytes, (const char *)head, sizeof head);
        for (int i = 0; i < 9 * planes[layer] * planes[layer + 1]; i++)
            g_string_append_len(bytes, (const char *)&(float){weight_of(layer, i, planes[layer])},
                                4);
        for (int i = 0; i < planes[layer + 1]; i++)
            g_string_append_len(bytes, (const char *)&(double){bias_of(layer, i)}, 8);
    }
    return bytes;
}

static GString *json_model(const int *planes) {
    GString *text = g_string_new("\xEF\xBB\xBF [");
    for (int layer = 0; layer < LAYERS; layer++) {
        const int spans[] = {3, 9, 9 * planes[layer], 9 * planes[layer] * planes[layer + 1]};
        g_string_append_printf(text,
                               "{\"nInputPlane\":%d,\"nOutputPlane\":%d,\"kW\":3,\"kH\":3.0,"
                               "\"class_name\":\"nn\",\"weight\":",
                               planes[layer], planes[layer + 1]);
        for (int i = 0; i < spans[3]; i++) {
            for (int depth = 0; depth < 4; depth++)
                g_string_append(text, i % spans[depth] == 0 ? "[" : "");
            g_string_append(text, format_exact(weight_of(layer, i, planes[layer])).text);
            for (int depth = 0; depth < 4; depth++)
                g_string_append(text, (i + 1) % spans[depth] == 0 ? "]" : "");
            g_string_append_c(text, ',');
        }
        for (int i = 0; i < planes[layer + 1]; i++)
            g_string_append_printf(text, "%s%s", i ? "," : "\"bias\":[",
                                   format_exact(bias_of(layer, i)).text);
        g_string_append(text, layer + 1 < LAYERS ? "]},\r\n" : "]}]\r\n");
    }
    return text;
}

static uint8_t level_at(int x, int y, int channel) {
    return (uint8_t)((x * x * 31 + y * 57 + channel * (90 + x * y)) % 256);
}

static double input_at(int x, int y, int plane, const int *planes, int scale) {
    x = CLAMP(x, 0, scale * WIDTH - 1) / scale;
    y = CLAMP(y, 0, scale * HEIGHT - 1) / scale;
    return (planes[0] == 3 ? level_at(x, y, plane)
                           : 0.299 * level_at(x, y, 0) + 0.587 * level_at(x, y, 1) +
                                 0.114 * level_at(x, y, 2)) /
           255;
}

// As [plane][y][x], after so many layers, with what is left of the margin.
static double *planes_after(int layers, const int *planes, int scale) {
    int width = scale * WIDTH + 2 * LAYERS;
    int height = scale * HEIGHT + 2 * LAYERS;
    double *given = g_new0(double, (size_t)planes[0] * width * height);
    for (int i = 0; i < planes[0] * width * height; i++)
        given[i] = input_at(i % width - LAYERS, i / width % height - LAYERS, i / (width * height),
                            planes, scale);
    for (int layer = 0; layer < layers; layer++, width -= 2, height -= 2) {
        const int area = (width - 2) * (height - 2);
        const int terms = 9 * planes[layer];
        double *made = g_new0(double, (size_t)planes[layer + 1] * area);
        for (int output = 0; output < planes[layer + 1]; output++) {
            double *sums = made + (ptrdiff_t)output * area;
            for (int j = 0; j < terms; j++) {
                const double weight = weight_of(layer, output * terms + j, planes[layer]);
                for (int i = 0; i < area; i++)
                    sums[i] +=
                        weight * given[(j / 9 * height + i / (width - 2) + j % 9 / 3) * width +
                                       i % (width - 2) + j % 3];
            }
            for (int i = 0; i < area; i++) {
                const double sum = sums[i] + bias_of(layer, output);
                sums[i] = layer + 1 == LAYERS ? CLAMP(sum, 0, 1) : fmax(sum, 0.1 * sum);
            }
        }
        g_free(given);
        given = made;
    }
    return given;
}

static Scene *scene_of_still(const Still *still, const char *settings) {
    g_autoptr(TempFile) path = temp_file(".png", "", 0);
    assert_works(still_write(path, still, &error));
    return scene_with_input("waifu2x", path, settings);
}

static bool use_model(Scene *scene, GString *model, GError **error) {
    g_autoptr(TempFile) path = temp_file(", v2.model", model->str, (gssize)model->len);
    g_autofree char *setting = g_strconcat("model=", path, NULL);
    g_string_free(model, TRUE);
    return scene_assign(scene, setting, error);
}

static Scene *scene_of(GString *model, const char *settings) {
    uint8_t pixels[HEIGHT * WIDTH * 3];
    for (int i = 0; i < HEIGHT * WIDTH * 3; i++)
        pixels[i] = level_at(i / 3 % WIDTH, i / 3 / WIDTH, i % 3);
    Scene *scene = scene_of_still(&(Still){WIDTH, HEIGHT, STILL_RGB, pixels}, settings);
    assert_works(use_model(scene, model, &error));
    return scene;
}

static void assert_result(Engine *engine, const double *expected, double tolerance) {
    run_to_end(engine);
    g_autoptr(GBytes) bytes = read_named(engine, "result");
    const float *result = g_bytes_get_data(bytes, NULL);
    for (size_t i = 0; i < g_bytes_get_size(bytes) / sizeof *result; i++)
        assert_near(result[i], expected[i], tolerance);
}

static void every_rung_gives_the_network_without_seams(void **state) {
    device_or_skip(*state);
    for (int variant = 0; variant < 3; variant++) {
        static const char *const settings[] = {"tile=11", "scale=1", "tile=8"};
        const int *planes = variant < 2 ? luma_planes : rgb_planes;
        g_autofree double *expected = planes_after(LAYERS, planes, variant == 1 ? 1 : 2);
        g_autoptr(Scene) scene =
            scene_of((variant ? json_model : binary_model)(planes), settings[variant]);
        for (size_t i = 0; i < scene->sim->rungs_count; i++) {
            scene->rung = &scene->sim->rungs[i];
            if (!runs_rung(*state, scene->rung))
                continue;
            g_autoptr(Engine) engine = start_scene(scene, *state);
            assert_result(engine, expected, scene->rung->tolerance > 0 ? 0.5 / 255 : 2e-6);
            assert_int_equal(engine_steps(engine), variant == 0 ? 6 : variant == 1 ? 1 : 12);
        }
    }
}

static void the_planes_on_show_are_the_layers_own(void **state) {
    device_or_skip(*state);
    g_autoptr(Scene) scene = scene_of(binary_model(rgb_planes), "view=layers kernel=half");
    g_autoptr(Engine) engine = start_scene(scene, *state);
    g_autoptr(GBytes) bytes = read_named(engine, "features");
    const float(*features)[64][64] = g_bytes_get_data(bytes, NULL);
    g_autofree double *second = planes_after(2, rgb_planes, 2);
    for (int plane = 0; plane < rgb_planes[2]; plane++)
        for (int y = 0; y < 2 * HEIGHT; y++)
            for (int x = 0; x < 2 * WIDTH; x++)
                assert_near(features[3 + 5 + plane][y][x],
                            second[(plane * (2 * HEIGHT + 2) + y + 1) * (2 * WIDTH + 2) + x + 1],
                            2e-3);
    take_steps(engine, 1);
    for (int timer = 1; timer <= KS_TIMERS; timer++)
        assert_int_equal(engine_timer(engine)->last_step.timers[timer] > 0, timer <= LAYERS);
}

static void a_checkpoint_keeps_the_picture_and_the_model(void **state) {
    device_or_skip(*state);
    g_autofree double *expected = planes_after(LAYERS, rgb_planes, 2);
    g_autoptr(Scene) scene = scene_of(json_model(rgb_planes), "tile=8");
    g_autoptr(Engine) engine = start_scene(scene, "cpu");
    take_steps(engine, 5);
    g_autoptr(Engine) resumed = save_and_resume(engine, *state);
    assert_int_equal(engine_steps(resumed), 5);
    assert_result(resumed, expected, 2e-6);
    assert_works(use_model(scene, binary_model(luma_planes), &error));
    assert_non_null(scene_needs_restart(engine_scene(engine), scene));
}

static GString *changed(GString *text, const char *from, const char *to) {
    assert_int_equal(g_string_replace(text, from, to, 1), 1);
    return text;
}

static GString *without_last(GString *text, size_t bytes) {
    return g_string_truncate(text, text->len - bytes);
}

static void a_faulty_model_is_refused_with_its_layer_named(G_GNUC_UNUSED void **state) {
    const int *planes = rgb_planes;
    const struct {
        GString *model;
        const char *message;
    } cases[] = {
        {without_last(binary_model(planes), 1), "cut short in layer 3 of 3"},
        {g_string_truncate(binary_model(planes), 600), "cut short in layer 2 of 3"},
        {g_string_truncate(binary_model(planes), 10), "cut short in layer 1 of 3"},
        {g_string_overwrite(binary_model(planes), 596, "\6"),
         "layer 2 takes 6 planes, but layer 1 makes 5"},
        {g_string_overwrite(binary_model(planes), 700, "\xFF\xFF\xFF\xFF"), "layer 2 has a weight"},
        {g_string_append(binary_model(planes), "more"), "4 bytes too many after layer 3"},
        {binary_model((int[]){3, 4, 4, 1}),
         "layer 3, the last, makes 1 planes, but layer 1 takes 3"},
        {binary_model((int[]){2, 4, 4, 2}), "layer 1 takes 2 planes"},
        {binary_model((int[]){1, 257, 1, 1}), "layer 1 makes 257 planes"},
        {g_string_truncate(json_model(planes), 5000), "cut short in layer 2"},
        {without_last(json_model(planes), 3), "cut short after layer 3"},
        {changed(json_model(planes), "\"nInputPlane\":16", "\"nInputPlane\":17"),
         "layer 3 takes 17 planes, but layer 2 makes 16"},
        {changed(json_model(planes), "\"nOutputPlane\":16", "\"nOutputPlane\":15"),
         "layer 2 should have a \"weight\" of 15 by 5"},
        {changed(json_model(planes), "\"bias\":[0.5,", "\"bias\":["),
         "layer 3 should have a \"bias\" of 3"},
        {changed(json_model(planes), "\"bias\":[0.5", "\"bias\":[1e99"),
         "layer 3 has a weight or a bias"},
        {changed(json_model(planes), "\"bias\":[0.5", "\"bias\":[oops"),
         "layer 3 is not valid JSON"},
        {changed(json_model(planes), "3.0", "4"), "layer 1 has a filter of 4"},
        {changed(json_model(planes), "kW", "kw"), "layer 1 gives no whole number for \"kW\""},
        {g_string_new(""), "neither"},
        {g_string_new("<!DOCTYPE html>"), "neither"},
    };
    g_autoptr(Scene) scene = scene_new(built_in_sim("waifu2x"));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(use_model(scene, cases[i].model, &error), cases[i].message);
    assert_refused(scene_assign(scene, "model=file", &error), "model=FILE");
    assert_null(scene->param_file);
}

static Still *output_of(Engine *engine, const char *extension) {
    g_autoptr(TempFile) path = temp_file(extension, "", 0);
    Still *still = NULL;
    assert_works(engine_write_output(engine, path, &error));
    assert_works(still = still_read(path, STILL_AS_RGBA, KS_MOST_COLOURS, &error));
    return still;
}

enum { SIDE = 32 };

// Of rings that are drawn `side` pixels across, with smooth edges.
static double ring_level(int x, int y, int side) {
    enum { FINE = 8 };
    int bright = 0;
    for (int j = 0; j < FINE; j++)
        for (int i = 0; i < FINE; i++)
            bright += (int)(9 * hypot((x + (i + 0.5) / FINE) / side - 0.3,
                                      (y + (j + 0.5) / FINE) / side - 0.4)) %
                      2;
    return 50 + 150.0 * bright / (FINE * FINE);
}

static double decibels(Engine *engine) {
    g_autoptr(Still) still = output_of(engine, ".pgm");
    const int side = (int)still->width;
    double sum = 0;
    for (int i = 0; i < side * side; i++)
        sum += pow(((const uint8_t *)still->pixels)[(size_t)4 * i] -
                       ring_level(i % side, i / side, side),
                   2);
    return 10 * log10(255.0 * 255 * side * side / sum);
}

// Before the first step, the output is bicubic, or at scale 1 the noisy picture.
static void our_own_weights_improve_a_picture(void **state) {
    device_or_skip(*state);
    uint8_t pixels[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++)
        pixels[i] = (uint8_t)lround(ring_level(i % SIDE, i / SIDE, SIDE));
    static const char *const tasks[] = {"kernel=half", "kernel=half scale=1 noise=15"};
    for (size_t i = 0; i < G_N_ELEMENTS(tasks); i++) {
        g_autoptr(Scene) scene =
            scene_of_still(&(Still){SIDE, SIDE, STILL_GREY8, pixels}, tasks[i]);
        g_autoptr(Engine) engine = start_scene(scene, *state);
        const double before = decibels(engine);
        run_to_end(engine);
        assert_true(before > 22);
        assert_true(decibels(engine) > before + 3);
    }
}

// Orange on the left, and on the right nothing but junk under clear pixels.
static void colour_and_transparency_come_through(G_GNUC_UNUSED void **state) {
    KsColour pixels[8 * 16];
    for (size_t i = 0; i < G_N_ELEMENTS(pixels); i++)
        pixels[i] =
            i % 16 < 8 ? KS_RGBA(230, 120, 20, 255) : KS_RGBA(i * 97 % 256, i * 31 % 256, 255, 0);
    g_autoptr(Scene) scene = scene_of_still(&(Still){16, 8, STILL_RGBA, pixels}, "");
    g_autoptr(Engine) engine = start_scene(scene, "cpu");
    run_to_end(engine);
    g_autoptr(Still) clear = output_of(engine, ".png");
    g_autoptr(Still) on_white = output_of(engine, ".bmp");
    const uint8_t(*row)[4] = clear->pixels;
    static const uint8_t alphas[] = {255, 255, 255, 203, 52, 0, 0};
    for (int i = 0; i < 7; i++) {
        assert_int_equal(row[12 + i][3], alphas[i]);
        for (int channel = 0; alphas[i] > 0 && channel < 3; channel++)
            assert_near(row[12 + i][channel], pixels[0] >> 8 * channel & 255, 2);
    }
    assert_int_equal(((const KsColour *)on_white->pixels)[31], KS_RGBA(255, 255, 255, 255));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(every_rung_gives_the_network_without_seams),
        ON_EVERY_BACKEND(the_planes_on_show_are_the_layers_own),
        ON_EVERY_BACKEND(a_checkpoint_keeps_the_picture_and_the_model),
        cmocka_unit_test(a_faulty_model_is_refused_with_its_layer_named),
        ON(our_own_weights_improve_a_picture, "cuda"),
        ON(our_own_weights_improve_a_picture, "cpu"),
        cmocka_unit_test(colour_and_transparency_come_through),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
