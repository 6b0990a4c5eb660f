// The matrix product on every rung, against the test's own in doubles.
#include <float.h>

#include "core/drawing.h"
#include "lab.h"

typedef struct {
    int m, n, k;
} Sizes;

// As `max_error` is defined, but over every entry.
static double true_error(Engine *engine, Sizes sizes) {
    g_autoptr(GBytes) a_bytes = read_named(engine, "a");
    g_autoptr(GBytes) b_bytes = read_named(engine, "b");
    g_autoptr(GBytes) c_bytes = read_named(engine, "c");
    const float *a = g_bytes_get_data(a_bytes, NULL);
    const float *b = g_bytes_get_data(b_bytes, NULL);
    const float *c = g_bytes_get_data(c_bytes, NULL);
    double worst = 0;
    double largest = 0;
    for (int i = 0; i < sizes.m * sizes.n; i++) {
        double sum = 0;
        for (int k = 0; k < sizes.k; k++)
            sum += (double)a[i / sizes.n * sizes.k + k] * b[k * sizes.n + i % sizes.n];
        assert_true(isfinite(c[i]));
        worst = fmax(worst, fabs(c[i] - sum));
        largest = fmax(largest, fabs(sum));
    }
    return worst / largest;
}

static Engine *start_product(const char *id, Sizes sizes, const char *rung, const char *settings) {
    return start_lab("matmul", id, "m=%d n=%d k=%d kernel=%s %s", sizes.m, sizes.n, sizes.k, rung,
                     settings);
}

static void every_rung_multiplies_any_shape(void **state) {
    device_or_skip(*state);
    static const Sizes shapes[] = {{1, 1, 1},      {200, 20, 1000}, {20, 200, 1000}, {129, 131, 17},
                                   {128, 256, 64}, {3, 250, 65},    {130, 70, 1003}};
    const KsSim *sim = built_in_sim("matmul");
    for (const KsRung *rung = sim->rungs; rung < sim->rungs + sim->rungs_count; rung++) {
        for (size_t i = 0; runs_rung(*state, rung) && i < G_N_ELEMENTS(shapes); i++) {
            g_autoptr(Engine) engine = start_product(*state, shapes[i], rung->name, "fill=random");
            assert_true(isnan(observed(engine, "max_error")));
            take_steps(engine, 1);
            const double error = true_error(engine, shapes[i]);
            assert_ptr_equal(engine_rung(engine), rung);
            assert_near(error, 0, 3e-6);
            assert_near(observed(engine, "max_error"), error, 1e-12);
            assert_true(observed(engine, "gflops") > 0);
        }
    }
}

static size_t count_entries(Engine *engine) {
    g_autoptr(GBytes) bytes = read_named(engine, "c");
    const float *c = g_bytes_get_data(bytes, NULL);
    size_t count = 0;
    for (size_t i = 0; i < g_bytes_get_size(bytes) / sizeof *c; i++)
        count += c[i] != 0;
    return count;
}

// The tiles begin at odd columns, and each is another rung's.
static void tiles_fill_the_product_and_start_again(void **state) {
    device_or_skip(*state);
    static const char *const rungs[] = {"wgmma",  "tensor", "registers",
                                        "shared", "strips", "split"};
    static const int filled[] = {21 * 21,          21 * 42,          21 * 50,
                                 21 * 50 + 9 * 21, 21 * 50 + 9 * 42, 30 * 50};
    const Sizes sizes = {30, 50, 40};
    g_autoptr(Engine) engine = start_product(*state, sizes, "plain", "fill=positive tile=21");
    for (size_t i = 0; i < G_N_ELEMENTS(rungs); i++) {
        g_autofree char *setting = g_strconcat("kernel=", rungs[i], NULL);
        change_settings(engine, setting);
        take_steps(engine, 1);
        assert_int_equal(count_entries(engine), filled[i]);
        assert_near(observed(engine, "max_error"), 0, 1e-6);
    }
    assert_near(true_error(engine, sizes), 0, 1e-6);
    g_autoptr(Engine) resumed = save_and_resume(engine, "cpu");
    assert_near(observed(resumed, "max_error"), observed(engine, "max_error"), 0);
    take_steps(resumed, 1);
    assert_int_equal(count_entries(resumed), filled[0]);
}

// Positive terms would show up a sum that is always rounded towards zero.
static void tensor_cores_keep_the_accuracy_of_floats(void **state) {
    if (!(device_info(device_or_skip(*state))->capabilities & KS_NEEDS_TENSOR_CORES))
        skip();
    static const char *const fills[] = {"fill=random", "fill=positive", "fill=waves"};
    const Sizes sizes = {100, 100, 8192};
    for (size_t i = 0; i < G_N_ELEMENTS(fills); i++) {
        g_autoptr(Engine) plain = start_product(*state, sizes, "plain", fills[i]);
        g_autoptr(Engine) tensor = start_product(*state, sizes, "tensor", fills[i]);
        take_steps(plain, 1);
        take_steps(tensor, 1);
        assert_near(true_error(tensor, sizes), 0, true_error(plain, sizes));
        change_settings(tensor, "kernel=wgmma"); // A GPU without it stays with `tensor`.
        take_steps(tensor, 1);
        assert_near(true_error(tensor, sizes), 0, true_error(plain, sizes));
    }
}

static void wgmma_takes_a_large_b_in_two_halves(void **state) {
    if (!(device_info(device_or_skip(*state))->capabilities & KS_NEEDS_WGMMA))
        skip();
    const Sizes sizes = {3, 16500, 1030};
    g_autoptr(Engine) engine = start_product(*state, sizes, "wgmma", "fill=random");
    take_steps(engine, 1);
    assert_near(true_error(engine, sizes), 0, 1e-6);
}

// Neither splits its sums, and the second has more rows of tiles than `wgmma` takes in one band.
static void the_default_rung_multiplies_many_tiles(void **state) {
    device_or_skip(*state);
    static const Sizes shapes[] = {{1100, 1300, 200}, {2300, 700, 37}};
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        g_autoptr(Engine) engine = start_product(*state, shapes[i], "best", "fill=random");
        take_steps(engine, 1);
        assert_near(true_error(engine, shapes[i]), 0, 1e-6);
    }
}

static void a_large_product_is_checked_by_a_sample(G_GNUC_UNUSED void **state) {
    const Sizes sizes = {300, 700, 50};
    g_autoptr(Engine) engine = start_product("cpu", sizes, "best", "fill=random");
    take_steps(engine, 1);
    const double error = true_error(engine, sizes);
    assert_near(observed(engine, "max_error"), error, 0.6 * error);
}

static double error_with_loaded(float entry) {
    const float a[] = {1, 2, 3, entry};
    const float b[] = {1, 0x1p-26F, 1, 1};
    g_autoptr(Scene) scene = scene_with(built_in_sim("matmul"), "m=2 n=2 k=2");
    scene->loads = contents_new(scene->sim);
    scene->loads->pdata[0] = g_bytes_new(a, sizeof a);
    scene->loads->pdata[1] = g_bytes_new(b, sizeof b);
    g_autoptr(Engine) engine = start_scene(scene, "cpu");
    take_steps(engine, 1);
    return observed(engine, "max_error");
}

static void the_error_is_that_of_the_loaded_matrices(G_GNUC_UNUSED void **state) {
    assert_near(error_with_loaded(4), 3 * 0x1p-26 / 7, 1e-20);
    assert_true(isnan(error_with_loaded(NAN)));
}

static void the_plot_shows_the_error_growing_with_k(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) engine = start_product("cpu", (Sizes){20, 20, 5000}, "best", "fill=positive");
    Report *report = engine_report(engine);
    const Series *dots = &g_array_index(report->series, Series, 1);
    const Point *points = &g_array_index(report->points, Point, dots->first);
    assert_int_equal(dots->count, 14);
    assert_near(points[13].x, 5000, 0);
    for (size_t i = 0; i < dots->count; i++)
        assert_near(log2(points[i].y / sqrt(points[i].x)), -25, 1.5);
    report_unref(report);
}

static void a_matrix_past_the_limit_is_refused(G_GNUC_UNUSED void **state) {
    g_autoptr(Scene) scene = scene_with(built_in_sim("matmul"), "m=65536 n=65536 k=1");
    assert_refused(scene_layout(scene, &error), "up to 2^30 entries");
}

static void load_matrix(Engine *engine, Scene *scene, const char *name, size_t index, float value) {
    size_t size = 0;
    float *entries = g_bytes_unref_to_data(read_named(engine, name), &size);
    entries[index] = value;
    scene->loads->pdata[buffer_find(scene->sim, name, NULL)] = g_bytes_new_take(entries, size);
}

// A has an infinity in row 3, and B the largest float in column 130.
static void every_rung_carries_infinity_through(void **state) {
    device_or_skip(*state);
    const Sizes sizes = {140, 150, 40};
    g_autoptr(Engine) plain = start_product("cpu", sizes, "plain", "fill=positive");
    g_autoptr(Scene) scene = scene_copy(engine_scene(plain));
    scene->loads = contents_new(scene->sim);
    load_matrix(plain, scene, "a", 3 * sizes.k + 17, -INFINITY);
    load_matrix(plain, scene, "b", 5 * sizes.n + 130, FLT_MAX);
    const KsSim *sim = scene->sim;
    for (scene->rung = sim->rungs; scene->rung < sim->rungs + sim->rungs_count; scene->rung++) {
        g_autoptr(Engine) engine = start_scene(scene, *state);
        take_steps(engine, 1);
        g_autoptr(GBytes) bytes = read_named(engine, "c");
        const float *c = g_bytes_get_data(bytes, NULL);
        for (int i = 0; i < sizes.m * sizes.n; i++)
            assert_true(i / sizes.n == 3 ? c[i] == -INFINITY : isfinite(c[i]) && c[i] > 0);
    }
}

static void loaded_matrices_outlive_a_checkpoint_and_a_restart(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) made = start_product("cpu", (Sizes){9, 7, 5}, "plain", "");
    g_autoptr(Scene) scene = scene_copy(engine_scene(made));
    scene->loads = contents_new(scene->sim);
    load_matrix(made, scene, "a", 0, 42);
    load_matrix(made, scene, "c", 0, 43); // A step changes this one.
    g_autoptr(Engine) engine = start_scene(scene, "cpu");
    take_steps(engine, 1);
    g_autoptr(Engine) resumed = save_and_resume(engine, "cpu");
    assert_near(true_error(resumed, (Sizes){9, 7, 5}), 0, 1e-6);
    change_settings(resumed, "tile=4");
    g_autoptr(GBytes) a = read_named(resumed, "a");
    g_autoptr(GBytes) c = read_named(resumed, "c");
    assert_near(*(const float *)g_bytes_get_data(a, NULL), 42, 0);
    assert_near(*(const float *)g_bytes_get_data(c, NULL), 43, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(every_rung_multiplies_any_shape),
        ON_EVERY_BACKEND(tiles_fill_the_product_and_start_again),
        ON(tensor_cores_keep_the_accuracy_of_floats, "cuda"),
        ON(wgmma_takes_a_large_b_in_two_halves, "cuda"),
        ON(the_default_rung_multiplies_many_tiles, "cuda"),
        cmocka_unit_test(a_large_product_is_checked_by_a_sample),
        cmocka_unit_test(the_error_is_that_of_the_loaded_matrices),
        cmocka_unit_test(the_plot_shows_the_error_growing_with_k),
        cmocka_unit_test(a_matrix_past_the_limit_is_refused),
        ON_EVERY_BACKEND(every_rung_carries_infinity_through),
        cmocka_unit_test(loaded_matrices_outlive_a_checkpoint_and_a_restart),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
