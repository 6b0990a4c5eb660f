// How the host checks launches, cuts them into slices, and picks a rung that the device can run.
#include "core/settings.h"
#include "counter_sim.h"
#include "support.h"

enum { CELLS = COUNTER_WIDTH * COUNTER_HEIGHT * COUNTER_DEPTH };

// Less than a group, part of a row, some rows, a plane of groups, and everything.
static const double slice_items[] = {1, 100, 500, 1000, 1e6};

static void check_cells(Engine *engine, uint32_t steps) {
    assert_int_equal(engine_steps(engine), steps);
    g_autoptr(GBytes) contents = read_buffer(engine, &counter_cells);
    const uint32_t *cells = g_bytes_get_data(contents, NULL);
    for (uint32_t i = 0; i < CELLS; i++)
        assert_int_equal(cells[i], (i + 1) * steps);
}

static void check_slices(const char *device_id, const char *settings) {
    g_autoptr(Engine) engine = start_sim(&counter_sim, device_id, settings);
    unsigned last_slices = G_MAXUINT;
    for (uint32_t i = 0; i < KS_COUNT(slice_items); i++) {
        unsigned slices = 0;
        for (double progress = 0; engine_steps(engine) == i; slices++) {
            take_slice(engine, slice_items[i]);
            assert_true(engine_steps(engine) > i || engine_progress(engine) > progress);
            progress = engine_progress(engine);
        }
        check_cells(engine, i + 1);
        assert_true(slices < last_slices);
        last_slices = slices;
    }
    assert_int_equal(last_slices, 1);
}

static void slices_cover_each_item_once(void **state) {
    device_or_skip(*state);
    check_slices(*state, "kernel=plain");
}

static void groups_share_local_memory(void **state) {
    device_or_skip(*state);
    check_slices(*state, "kernel=grouped");
}

static void uneven_slices_on_two_devices_cover_each_item_once(void **state) {
    device_or_skip(*state);
    g_autoptr(Engine) engine = start_sim(&counter_sim, "cpu", "");
    for (unsigned slice = 0; engine_steps(engine) < 8; slice++) {
        move_to(engine, slice % 3 ? "cpu" : *state);
        take_slice(engine, slice_items[slice % (KS_COUNT(slice_items) - 1)]);
    }
    check_cells(engine, 8);
}

// As when a step is carried on by a device that takes smaller groups, and then larger ones again.
static void slices_cover_each_item_once_as_groups_change(G_GNUC_UNUSED void **state) {
    static const uint32_t limits[] = {24, 12, 1024, 4, 1, 24, 2};
    g_autoptr(Engine) engine = start_sim(&counter_sim, "cpu", "");
    Kernel *kernel = device_kernel(engine_buffer_set(engine)->device,
                                   &(KsKernel){counter_sim.program, "count"}, NULL);
    g_assert_nonnull(kernel);
    const uint32_t real_limit = kernel->max_group_size;
    for (unsigned slice = 0; engine_steps(engine) < 20; slice++) {
        kernel->max_group_size = limits[slice % KS_COUNT(limits)];
        take_slice(engine, slice_items[slice % (KS_COUNT(slice_items) - 1)]);
    }
    kernel->max_group_size = real_limit;
    check_cells(engine, 20);
}

static void a_rung_falls_back_and_returns(void **state) {
    device_or_skip(*state);
    g_autoptr(Engine) engine = start_sim(&counter_sim, "cpu", "kernel=grouped");
    for (int round = 0; round < 2; round++) {
        assert_string_equal(engine_rung(engine)->name, "plain");
        assert_string_equal(engine_scene(engine)->rung->name, "grouped");
        take_steps(engine, 1);
        move_to(engine, *state);
        assert_string_equal(engine_rung(engine)->name, "grouped");
        take_slice(engine, 100);
        assert_true(engine_is_mid_step(engine));
        move_to(engine, "cpu"); // It cannot run the rest of this step, so that is done first.
        assert_false(engine_is_mid_step(engine));
    }
    check_cells(engine, 4);
}

static void the_cpu_refuses_kernels_that_cooperate(G_GNUC_UNUSED void **state) {
    assert_refused(device_build(device_or_skip("cpu"), counter_sim.rungs[1].program, &error),
                   "needs cuda, opencl or simt");
}

static void wrong_launches_are_refused(void **state) {
    static const char *const mistakes[][2] = {
        {"too-few", "takes 4 arguments, but its launch gives 3"},
        {"too-many", "takes 4 arguments, but its launch gives 5"},
        {"signed", "takes 'uint height', but its launch gives int"},
        {"real", "takes 'uint depth', but its launch gives float"},
        {"no-buffer", "takes 'uint *cells', but its launch gives uint"},
        {"buffer", "takes 'uint width', but its launch gives a buffer of uint"},
        {"floats", "takes 'uint *cells', but its launch gives a buffer of float"},
        {"stray", "'stray', which it has not laid out"},
        {"name", "has no kernel 'missing'"},
    };
    const Device *device = device_or_skip(*state);
    const size_t used = device_memory_used(device);
    g_autoptr(Scene) scene = scene_new(&counter_sim);
    for (size_t i = 0; i < KS_COUNT(mistakes); i++) {
        assert_works(scene_set(scene, "mistake", mistakes[i][0], &error));
        assert_refused(engine_new(shared_context(), scene, NULL, *state, &error), mistakes[i][1]);
    }
    assert_works(scene_set(scene, "mistake", "host", &error));
    g_autoptr(GError) fault = NULL;
    assert_null(engine_new(shared_context(), scene, NULL, *state, &fault));
    assert_true(fault && g_str_has_suffix(fault->message, "on host state where it may not"));
    assert_int_equal(device_memory_used(device), used);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(slices_cover_each_item_once),
        ON_COMPILING_BACKENDS(groups_share_local_memory),
        ON_EVERY_BACKEND(uneven_slices_on_two_devices_cover_each_item_once),
        cmocka_unit_test(slices_cover_each_item_once_as_groups_change),
        ON_COMPILING_BACKENDS(a_rung_falls_back_and_returns),
        cmocka_unit_test(the_cpu_refuses_kernels_that_cooperate),
        ON_EVERY_BACKEND(wrong_launches_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
