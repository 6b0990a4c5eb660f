// Steps that run in batches give the same observables and the same state as single ones.
#include <string.h>

#include "core/settings.h"
#include "counter_sim.h"
#include "support.h"

// What a listener has been told.
typedef struct {
    Engine *engine;
    GArray *rows; // Each step's number, and then its observables.
    unsigned batched;
} Log;

// Measured times are left out.
static void log_step(void *listener) {
    Log *log = listener;
    const KsSim *sim = engine_sim(log->engine);
    g_array_append_vals(log->rows, &(double){(double)engine_steps(log->engine)}, 1);
    for (size_t i = 0; i < sim->observables_count; i++)
        if (!strstr("rate gflops", sim->observables[i].name))
            g_array_append_vals(log->rows, &engine_observables(log->engine)->values[i], 1);
    log->batched += engine_timer(log->engine)->step.is_from_batch;
}

// Takes up to `steps` steps, at most `at_once` in a call. No call is cut short by the clock.
static Log run_logged(Engine *engine, uint64_t steps, uint64_t at_once) {
    Log log = {engine, g_array_new(FALSE, FALSE, sizeof(double))};
    const uint64_t end = engine_steps(engine) + steps;
    while (engine_steps(engine) < end && !engine_has_ended(engine) && !engine_halt(engine)) {
        const StepRequest request = {MIN(at_once, end - engine_steps(engine)), 1e6, log_step, &log};
        assert_works(engine_run(engine, request, &error));
    }
    return log;
}

static void assert_same_buffers(Engine *a, Engine *b) {
    const KsSim *sim = engine_sim(a);
    for (size_t i = 0; i < sim->buffers_count; i++) {
        if (!buffer_is_state(sim->buffers[i]) && sim->buffers[i]->role != KS_RESULT)
            continue;
        g_autoptr(GBytes) first = read_buffer(a, sim->buffers[i]);
        g_autoptr(GBytes) second = read_buffer(b, sim->buffers[i]);
        if (!g_bytes_equal(first, second))
            fail_msg("%s: '%s' differs after batches", sim->name, sim->buffers[i]->name);
    }
}

// Takes both engines the same way, and returns how many of the second's steps ran in batches.
static unsigned run_both(Engine *single, Engine *ahead, uint64_t steps, uint64_t at_once) {
    const Log expected = run_logged(single, steps, 1);
    const Log found = run_logged(ahead, steps, at_once);
    assert_int_equal(expected.batched, 0);
    assert_int_equal(found.rows->len, expected.rows->len);
    assert_memory_equal(found.rows->data, expected.rows->data, found.rows->len * sizeof(double));
    assert_same_buffers(single, ahead);
    g_array_unref(expected.rows);
    g_array_unref(found.rows);
    return found.batched;
}

static void batches_change_no_bits(void **state) {
    device_or_skip(*state);
    static const char *const cases[][2] = {
        {"ising", "size=40"},
        {"ising", "size=36 layout=grid lattices=3 rule=heat-bath field_swing=0.3 field_period=7"},
        {"nbody", "shape=figure-eight trails=50"},
        {"nbody", "shape=solar-system integrator=rk4 trails=9000 follow=3"},
        {"pi", "samples=1000 groups=2"},
        {"splutter", "cells=50 increments=300 groups=2"},
        {"segments", "count=40 lifetime=9 groups=2"},
        {"matmul", "m=20 n=30 k=10 tile=8"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Engine) single = start_sim(built_in_sim(cases[i][0]), *state, cases[i][1]);
        g_autoptr(Engine) ahead = start_sim(built_in_sim(cases[i][0]), *state, cases[i][1]);
        // Calls of one length use the same CUDA graphs again, and a long one fills several batches.
        assert_true(run_both(single, ahead, 60, 11) > 40);
        change_settings(single, "kernel=plain");
        change_settings(ahead, "kernel=plain");
        assert_true(run_both(single, ahead, 700, UINT64_MAX) > 690);
    }
}

// The two bodies fall straight at each other, and meet after a hundred steps or so.
static void a_blow_up_lands_on_its_step(void **state) {
    device_or_skip(*state);
    const char *settings = "shape=ball bodies=2 velocities=rest softening=0 dt=0.01 trails=20";
    g_autoptr(Engine) single = start_sim(built_in_sim("nbody"), *state, settings);
    g_autoptr(Engine) ahead = start_sim(built_in_sim("nbody"), *state, settings);
    assert_true(run_both(single, ahead, 100000, UINT64_MAX) > 10);
    assert_non_null(engine_halt(single));
    assert_string_equal(engine_halt(ahead), engine_halt(single));
    assert_true(engine_timer(ahead)->step.is_from_batch);
    assert_int_equal(engine_halt_count(ahead), 1);
}

static void the_snake_drops_the_passes_after_a_stride_has_ended(void **state) {
    device_or_skip(*state);
    const KsSim *sim = built_in_sim("snake");
    g_autoptr(Engine) single = start_sim(sim, *state, "image=star size=1100 kernel=plain");
    g_autoptr(Engine) ahead = start_sim(sim, *state, "image=star size=1100 kernel=ahead");
    assert_true(run_both(single, ahead, 100000, UINT64_MAX) > engine_steps(single) / 2);
    assert_true(engine_has_finished(ahead));
}

// The counts are reset when the increments would pass 2^32, which is here in the tenth step.
static void splutter_waits_for_the_step_that_resets_its_counts(void **state) {
    device_or_skip(*state);
    Engine *engines[2];
    for (size_t i = 0; i < 2; i++) {
        engines[i] = start_sim(built_in_sim("splutter"), *state, "cells=4 increments=100 groups=1");
        take_steps(engines[i], 1);
        BufferSet *buffers = engine_buffer_set(engines[i]);
        double *tried = buffers->buffers[buffer_find(engine_sim(engines[i]), "tried", NULL)].host;
        *tried = UINT32_MAX - 1050.0;
    }
    assert_true(run_both(engines[0], engines[1], 40, UINT64_MAX) > 25);
    assert_near(engine_observables(engines[1])->values[0], 30 * 100, 0);
    engine_free(engines[0]);
    engine_free(engines[1]);
}

static void a_sim_that_says_nothing_takes_single_steps(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) single = start_sim(&counter_sim, "cpu", "");
    g_autoptr(Engine) other = start_sim(&counter_sim, "cpu", "");
    assert_int_equal(run_both(single, other, 50, UINT64_MAX), 0);
}

static void reads_the_device(KsRun *run) {
    ks_run_ahead(run, KS_ANY_STEPS);
    ks_read(run, &counter_cells);
}

static void queues_work(KsRun *run) {
    ks_run_ahead(run, KS_ANY_STEPS);
    ks_clear(run, &counter_cells);
}

static void halts_unannounced(KsRun *run) {
    ks_run_ahead(run, KS_ANY_STEPS);
    if (ks_step(run) == 9)
        ks_halt(run, "Halted.");
}

static void ignore_step(G_GNUC_UNUSED void *listener) {
}

static void a_broken_promise_is_a_fault(G_GNUC_UNUSED void **state) {
    static const struct {
        void (*observe)(KsRun *);
        const char *message;
    } cases[] = {{reads_the_device, "calls ks_read where it may not"},
                 {queues_work, "after ks_run_ahead()"},
                 {halts_unannounced, "must set `halts`"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        KsSim sim = counter_sim;
        sim.observe = cases[i].observe;
        g_autoptr(Engine) engine = start_sim(&sim, "cpu", "");
        take_steps(engine, 3);
        g_autoptr(GError) error = NULL;
        assert_false(engine_run(engine, (StepRequest){50, 1e6, ignore_step}, &error));
        assert_non_null(strstr(error->message, cases[i].message));
    }
}

// A mistake in these would go unseen, as the sim would then open with its defaults.
static void every_opening_is_valid(G_GNUC_UNUSED void **state) {
    for (const BuiltInSim *entry = built_in_sims.at; entry < built_in_sims.at + built_in_sims.count;
         entry++) {
        for (size_t i = 0; i < MAX_OPENINGS && entry->openings[i].settings; i++) {
            g_autoptr(Scene) scene = scene_with(entry->sim, entry->openings[i].settings);
            assert_ptr_equal(
                sim_list_opening(&built_in_sims, entry->sim, entry->openings[i].min_gflops),
                entry->openings[i].settings);
        }
        assert_null(sim_list_opening(&built_in_sims, entry->sim, 1));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(batches_change_no_bits),
        ON_EVERY_BACKEND(a_blow_up_lands_on_its_step),
        ON_COMPILING_BACKENDS(the_snake_drops_the_passes_after_a_stride_has_ended),
        ON_EVERY_BACKEND(splutter_waits_for_the_step_that_resets_its_counts),
        cmocka_unit_test(a_sim_that_says_nothing_takes_single_steps),
        cmocka_unit_test(a_broken_promise_is_a_fault),
        cmocka_unit_test(every_opening_is_valid),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
