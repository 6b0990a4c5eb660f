// The inspector's kernels against the same sums on the host, and its view of a running sim.
#include <float.h>
#include <string.h>

#include "cli/built_ins.h"
#include "core/drawing.h"
#include "debug/debug_commands.h"
#include "debug/debugger.h"
#include "debug/timing.h"
#include "support.h"

enum { ROWS = 37, COLUMNS = 201, COUNT = ROWS * COLUMNS };

static const KsBuffer *put(Engine *engine, const KsBuffer *declared, KsShape shape,
                           const void *data) {
    const Buffer *buffer = NULL;
    assert_works(buffer = buffer_set_auxiliary(engine_buffer_set(engine), declared, shape, &error));
    assert_works(
        memory_transfer(OPERATION_WRITE, buffer->memory, (void *)data, buffer->size, &error));
    return declared;
}

static void check_statistics(Engine *engine, KsType type) {
    static KsBuffer buffers[KS_F64 + 1];
    const KsShape shape = KS_SHAPE(ROWS, COLUMNS);
    g_autofree uint8_t *bytes = g_malloc0((size_t)shape_bytes(type, shape));
    const Values values = {type, shape, bytes};
    double least = INFINITY;
    double most = -INFINITY;
    double sum = 0;
    for (size_t i = 0; i < COUNT; i++) {
        const size_t bit = values_bit(values, i);
        if (type == KS_BITS)
            bytes[bit / 8] |= (i % 3 == 0) << bit % 8;
        else
            number_store(type, (double)(i * 7919 % 1000) * 0.125 - 20, bytes + bit / 8);
        least = fmin(least, values_at(values, i));
        most = fmax(most, values_at(values, i));
        sum += values_at(values, i);
    }
    buffers[type] = (KsBuffer){"data", "", type, KS_SCRATCH};
    HeatMap map = heat_map_of(put(engine, &buffers[type], shape, bytes), type, shape, 1);
    KsRun run = engine_side_run(engine);
    const BufferStatistics statistics = heat_map_statistics(&run, &map);
    uint64_t bars[INSPECTOR_BINS];
    heat_map_set_range(&map, -32, 160, false);
    heat_map_histogram(&run, &map, bars);
    assert_works(run_complete(&run, &error));
    assert_int_equal(statistics.finite, COUNT);
    assert_near(statistics.minimum, least, 0);
    assert_near(statistics.maximum, most, 0);
    assert_near(statistics.mean, sum / COUNT, 1e-3);
    uint64_t up_to_the_middle = 0; // A bar is 4 wide, and values on an edge may round either way.
    uint64_t counted[2] = {0};
    for (size_t i = 0; i < COUNT; i++)
        up_to_the_middle += values_at(values, i) < 64;
    for (size_t i = 0; i < INSPECTOR_BINS; i++)
        counted[i >= INSPECTOR_BINS / 2] += bars[i];
    assert_int_equal(counted[0], up_to_the_middle);
    assert_int_equal(counted[1], COUNT - up_to_the_middle);
}

static void every_type_is_reduced_as_the_host_would(void **state) {
    device_or_skip(*state);
    g_autoptr(Engine) engine = start_ising(*state, "size=36");
    for (KsType type = KS_BITS; type <= KS_F64; type++)
        check_statistics(engine, type);
}

static void bad_values_are_found_in_any_component(void **state) {
    device_or_skip(*state);
    static const KsBuffer first = {"first", "", KS_F64, KS_SCRATCH};
    static const KsBuffer second = {"second", "", KS_F64, KS_SCRATCH};
    const KsShape shape = KS_SHAPE(COUNT / 3, 3);
    g_autoptr(Engine) engine = start_ising(*state, "size=36");
    g_autofree double *values = g_new0(double, COUNT);
    put(engine, &second, shape, values);
    values[5000] = values[7001] = NAN;
    values[4001] = -INFINITY;
    values[30] = 1e300;
    HeatMap map = heat_map_of(put(engine, &first, shape, values), KS_F64, shape, 3);
    map.second = &second;
    map.cells.use = SECOND_IS_PREVIOUS;
    KsRun run = engine_side_run(engine);
    const BufferStatistics statistics = heat_map_statistics(&run, &map);
    assert_works(run_complete(&run, &error));
    assert_int_equal(statistics.nans, 2);
    assert_int_equal(statistics.infinities, 1);
    assert_int_equal(statistics.first_bad, 4001);
    assert_int_equal(statistics.changed, 4);
    assert_near(statistics.maximum, FLT_MAX, 0);
}

static void every_cell_has_one_place(G_GNUC_UNUSED void **state) {
    const KsShape shapes[] = {KS_SHAPE(1),         KS_SHAPE(1000),         KS_SHAPE(4096, 6),
                              KS_SHAPE(5, 30, 17), KS_SHAPE(1, 2, 64, 32), KS_SHAPE(2, 700)};
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        const Cells cells = heat_map_of(NULL, KS_F32, shapes[i], 1).cells;
        assert_true(cells.columns <= 4 * cells.rows && cells.rows <= 4 * cells.columns);
        for (size_t cell = 0; cell < cells.count; cell++) {
            const KsPoint place = heat_map_place(&cells, cell);
            assert_true(place.x < cells.columns && place.y < cells.rows);
            assert_int_equal(cell_at(&cells, (uint32_t)place.x, (uint32_t)place.y), cell);
        }
    }
}

typedef struct {
    Debugger *debugger;
    Engine *engine;
    Controls controls;
    Frame *frame;
} Bench;

static void ignore(G_GNUC_UNUSED void *listener, G_GNUC_UNUSED bool is_warning,
                   G_GNUC_UNUSED const char *text) {
}

static Bench bench_new(const KsSim *sim, const char *settings) {
    Bench bench = {debugger_new(shared_registry(), CHECK_NOTHING), .frame = frame_new()};
    g_autoptr(Scene) scene = scene_with(sim, settings);
    assert_works(bench.engine =
                     engine_new(built_in_context(shared_registry(), &bench.debugger->hooks), scene,
                                NULL, "cpu", &error));
    assert_works(engine_reach_step_end(bench.engine, &error));
    bench.controls = (Controls){bench.engine, .tell = ignore};
    bench.frame->viewport = (Viewport){CAMERA_HOME, 360, 360};
    return bench;
}

static void bench_clear(Bench *bench) {
    frame_free(bench->frame);
    engine_free(bench->engine);
    debugger_free(bench->debugger);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bench, bench_clear)

static const Report *after(Bench *bench, const char *text) {
    g_autoptr(Command) command = command_parse(&all_commands, text, NULL);
    assert_works(
        command->info->handler(command, &(DebugTarget){bench->debugger, &bench->controls}, &error));
    while (bench->debugger->launches_wanted > 0)
        assert_works(engine_advance(bench->engine, &error));
    assert_works(debugger_draw(bench->debugger, bench->engine, bench->frame, &error));
    g_clear_pointer(&bench->frame->report, report_unref);
    bench->frame->report = engine_report(bench->engine);
    bench->frame->is_immediate = true;
    debugger_report(bench->debugger, bench->frame);
    return bench->frame->report;
}

static void every_buffer_of_every_sim_can_be_shown(G_GNUC_UNUSED void **state) {
    for (size_t i = 0; i < built_in_sims.count; i++) {
        g_auto(Bench) bench =
            bench_new(built_in_sims.at[i].sim,
                      g_str_equal(built_in_sims.at[i].sim->name, "nbody") ? "bodies=300" : "");
        for (size_t j = 0; j < built_in_sims.at[i].sim->buffers_count; j++) {
            const char *name = built_in_sims.at[i].sim->buffers[j]->name;
            g_autofree char *command = g_strconcat("inspect ", name, " groups=on scale=log", NULL);
            assert_non_null(strstr(after(&bench, command)->inspection.title, name));
            assert_int_equal(bench.frame->layers->len, 1);
        }
    }
}

// So hot that Metropolis flips every spin, and each launch has one colour of the chessboard.
static void a_stepped_launch_shows_its_arguments_and_changes(G_GNUC_UNUSED void **state) {
    g_auto(Bench) bench = bench_new(built_in_sims.at[0].sim,
                                    "size=64 kernel=plain start=up coupling=0 group_size=64");
    const Report *report = after(&bench, "launch");
    assert_string_equal(report->inspection.launch,
                        "sweep_plain(spins, odds, lattice: Lattice, colour = 0, key: KsRandom) "
                        "over 32×64 items in groups of 32×2");
    assert_near(report->observables[FIGURE_CHANGED], 32 * 64, 0);
    assert_near(report->observables[FIGURE_MEAN], 0.5, 0);
    bench.frame->viewport.has_pointer = true;
    bench.frame->viewport.pointer = (Point){(32 + 5.5) / 64, 9.5 / 64};
    report = after(&bench, "inspect groups=on");
    assert_string_equal(report->inspection.probe, "spins[0, 1, 9, 5] = 1");
    assert_int_equal(bench.frame->marks->len, 3 + 33);
    assert_near(after(&bench, "launch")->observables[FIGURE_MEAN], 0, 0);
    assert_non_null(strstr(after(&bench, "launch")->inspection.title, "tallies"));
    assert_int_equal(engine_steps(bench.engine), 0);

    bench.frame->viewport.camera.zoom = 16;
    after(&bench, "inspect spins low=-1");
    assert_near(bench.frame->report->inspection.low, -1, 0);
    assert_in_range(bench.frame->cell_values->len, 16, 25);
    assert_string_equal(g_array_index(bench.frame->cell_values, CellValue, 0).text, "0");
}

static void timing_counts_each_kernel_and_keeps_each_rate(G_GNUC_UNUSED void **state) {
    g_auto(Bench) bench = bench_new(built_in_sims.at[0].sim, "size=64");
    for (int step = 0; step < 12; step++) {
        if (step == 5)
            change_settings(bench.engine, "kernel=plain");
        take_steps(bench.engine, 1);
        debugger_record_step(bench.debugger, bench.engine);
    }
    const Timings *timings = &after(&bench, "timing")->timings;
    assert_int_equal(timings->tried_count, 2);
    assert_string_equal(timings->tried[0].name, "cpu packed");
    assert_true(timings->tried[0].rate > 0 && !timings->tried[0].is_current &&
                timings->tried[1].is_current);
    assert_string_equal(timings->spent[0].name, "clear tallies");
    assert_string_equal(timings->spent[1].name, "sweep_plain");
    assert_near(timings->spent[1].calls, 2 * timings->steps, 0);
    assert_true(timings->spent[1].seconds > 0);
}

static void comparing_values_follows_its_rules(G_GNUC_UNUSED void **state) {
    const float a[] = {1000, 0, INFINITY, NAN, 0};
    const float b[] = {1001, 0.1F, INFINITY, NAN, INFINITY};
    const Values floats = {KS_F32, KS_SHAPE(5), a};
    assert_int_equal(values_compare(floats, b, 1e-3, false).first, 3);
    assert_int_equal(values_compare(floats, b, 1e-3, true).first, 4);
    assert_int_equal(values_compare(floats, b, 1e-4, false).count, 4);
    assert_int_equal(values_compare(floats, a, 1, false).count, 1);
    for (int i = 0; i < 3;
         i++) { // A marker must not hide the rest, but large data keeps its slack.
        const float marker = (float[]){1e9F, FLT_MAX, 1e12F}[i];
        const float usual = i < 2 ? 1 : 1e9F;
        const Values marked = {KS_F32, KS_SHAPE(3), (float[]){marker, marker, usual + 640}};
        assert_int_equal(
            values_compare(marked, (float[]){marker, marker, usual}, 1e-7, false).count, i < 2);
    }
    const Values large = {KS_U64, KS_SHAPE(1), &(uint64_t){UINT64_MAX}};
    assert_int_equal(values_compare(large, &(uint64_t){UINT64_MAX - 1}, 1, false).count, 1);
    assert_string_equal(values_text(large, 0).text, "18446744073709551615");
}

// As in a product whose check on the host takes longer on one rung than on another.
static void rungs_are_charted_by_their_kernels_time(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) engine = start_sim(built_in_sim("matmul"), "cpu", "kernel=plain");
    Timing timing = {0};
    for (int rung = 0; rung < 2; rung++) {
        take_steps(engine, 1);
        ((StepTimer *)engine_timer(engine))->step =
            (StepTime){.device.kernel = 0.002, .wall = 0.003 + 0.004 * rung};
        timing_record_step(&timing, engine, false);
        assert_near(timing.shown.tried[rung].rate, engine_work(engine) / 0.002, 1e-9);
        change_settings(engine, "kernel=coalesced");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(every_type_is_reduced_as_the_host_would),
        ON_EVERY_BACKEND(bad_values_are_found_in_any_component),
        cmocka_unit_test(every_cell_has_one_place),
        cmocka_unit_test(every_buffer_of_every_sim_can_be_shown),
        cmocka_unit_test(a_stepped_launch_shows_its_arguments_and_changes),
        cmocka_unit_test(timing_counts_each_kernel_and_keeps_each_rate),
        cmocka_unit_test(comparing_values_follows_its_rules),
        cmocka_unit_test(rungs_are_charted_by_their_kernels_time),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
