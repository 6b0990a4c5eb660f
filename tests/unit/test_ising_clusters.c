// The Swendsen-Wang update: its clusters against a flood fill, and the same bits everywhere.
// test_ising_equilibrium.c checks its averages.
#include "core/drawing.h"
#include "spins.h"

// A row ends before, at and after the end of a word, and the lattice at that of a block.
static const int awkward_sizes[] = {4, 30, 32, 34, 64, 66, 128, 130, 290};
static const char *const scenes[] = {"", "temperature=0 start=up",
                                     "temperature=1.2 start=up field=-0.002",
                                     "layout=grid lattices=3 coupling=-0.9 field=0.05",
                                     "layout=ramp field_swing=0.1 field_period=5"};

static Engine *start_clusters(const char *device, const char *rung, int size, const char *scene) {
    return start_ising(device, "rule=swendsen-wang kernel=%s size=%d %s", rung, size, scene);
}

typedef struct {
    int size;
    const Bonds *bonds;
    const Spins *before, *after;
} Sweep;

#define BIT(sweep, field, x, y) \
    ((sweep)->bonds[(y) * (((sweep)->size + 31) / 32) + (x) / 32].field >> (x) % 32 & 1)

// Collects the cluster of `first`, and returns its number of sites.
static int flood(const Sweep *sweep, int first, bool *is_seen, int *sites) {
    const int size = sweep->size;
    int count = 0;
    sites[count++] = first;
    is_seen[first] = true;
    for (int i = 0; i < count; i++) {
        const int x = sites[i] % size;
        const int y = sites[i] / size;
        const int left = (x + size - 1) % size;
        const int up = (y + size - 1) % size;
        const int neighbours[] = {BIT(sweep, right, x, y) ? y * size + (x + 1) % size : first,
                                  BIT(sweep, down, x, y) ? (y + 1) % size * size + x : first,
                                  BIT(sweep, right, left, y) ? y * size + left : first,
                                  BIT(sweep, down, x, up) ? up * size + x : first};
        for (size_t j = 0; j < KS_COUNT(neighbours); j++) {
            if (!is_seen[neighbours[j]])
                sites[count++] = neighbours[j];
            is_seen[neighbours[j]] = true;
        }
    }
    return count;
}

static void check_sweep(const Sweep *sweep, double coupling, double field) {
    const int size = sweep->size;
    g_autofree bool *is_seen = g_new0(bool, (size_t)size *size);
    g_autofree int *sites = g_new(int, (size_t)size *size);
    for (int first = 0; first < size * size; first++) {
        const int x = first % size;
        const int y = first / size;
        const int spin = spin_at(sweep->before, x, y);
        assert_true(!BIT(sweep, right, x, y) ||
                    coupling * spin * spin_at(sweep->before, x + 1, y) > 0);
        assert_true(!BIT(sweep, down, x, y) ||
                    coupling * spin * spin_at(sweep->before, x, y + 1) > 0);
        assert_true(!BIT(sweep, ghost, x, y) || field * spin > 0);

        const int count = is_seen[first] ? 0 : flood(sweep, first, is_seen, sites);
        bool flips = BIT(sweep, coins, x, y);
        for (int i = 0; i < count; i++)
            flips &= !BIT(sweep, ghost, sites[i] % size, sites[i] / size);
        for (int i = 0; i < count; i++)
            assert_int_equal(sweep->after->at[sites[i]] != sweep->before->at[sites[i]], flips);
    }
}

static void each_cluster_follows_the_coin_of_its_lowest_site(G_GNUC_UNUSED void **state) {
    for (size_t i = 0; i < KS_COUNT(awkward_sizes) * KS_COUNT(scenes); i++) {
        const int size = awkward_sizes[i / KS_COUNT(scenes)];
        g_autoptr(Engine) engine =
            start_clusters("cpu", "best", size, scenes[i % KS_COUNT(scenes)]);
        take_steps(engine, 6);
        g_autofree Spins *before = spins_read(engine, 0);
        take_steps(engine, 1);
        g_autofree Spins *after = spins_read(engine, 0);
        g_autoptr(GBytes) bonds = read_buffer(engine, &ising_bonds);
        const Ising *ising = engine_scene(engine)->params;
        check_sweep(&(Sweep){size, g_bytes_get_data(bonds, NULL), before, after}, ising->coupling,
                    engine_observables(engine)->values[APPLIED_FIELD]);
    }
}

static void every_rung_gives_the_same_bits(void **state) {
    device_or_skip(*state);
    for (size_t i = 0; i < KS_COUNT(awkward_sizes) * KS_COUNT(scenes); i++) {
        const int size = awkward_sizes[i / KS_COUNT(scenes)];
        const char *scene = scenes[i % KS_COUNT(scenes)];
        g_autoptr(Engine) reference = start_clusters("cpu", "plain", size, scene);
        g_autoptr(Engine) plain = start_clusters(*state, "plain", size, scene);
        g_autoptr(Engine) best = start_clusters(*state, "best", size, scene);
        assert_string_equal(engine_rung(best)->name, "blocks");
        take_steps(reference, 8);
        take_steps(plain, 8);
        take_steps(best, 8);
        assert_same_state(plain, reference);
        assert_same_state(best, reference);
    }
}

static size_t size_of(Engine *engine, const KsBuffer *buffer) {
    return buffer_set_find(engine_buffer_set(engine), buffer)->size;
}

static void the_rule_changes_live_and_takes_memory_only_while_it_is_used(void **state) {
    device_or_skip(*state);
    g_autoptr(Engine) reference = start_ising("cpu", "size=200");
    g_autoptr(Engine) engine = start_ising(*state, "size=200");
    static const char *const rules[] = {"rule=swendsen-wang", "rule=heat-bath",
                                        "rule=swendsen-wang"};
    for (size_t i = 0; i < KS_COUNT(rules); i++) {
        take_steps(reference, 2);
        take_steps(engine, 1);
        take_slice(engine, 1);
        change_settings(reference, rules[i]);
        change_settings(engine, rules[i]);
        assert_works(engine_reach_step_end(engine, &error));
        assert_same_state(engine, reference);
        assert_int_equal(size_of(engine, &ising_parents), i == 1 ? 0 : sizeof(int) * 200 * 224);
    }
    take_steps(engine, 70);
    g_autoptr(Engine) resumed = save_and_resume(engine, "cpu");
    take_steps(engine, 3);
    take_steps(resumed, 3);
    assert_same_state(engine, resumed);
}

static void a_lattice_that_is_too_large_goes_on_as_it_was(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) engine = start_ising("cpu", "size=2048");
    g_autoptr(Scene) scene = scene_with(engine_sim(engine), "size=2048 rule=swendsen-wang");
    DeviceInfo *device = (DeviceInfo *)engine_device(engine);
    const double memory = device->memory;
    device->memory = 20e6;
    assert_refused(engine_change(engine, scene, false, &error), "has room for");
    device->memory = memory;
    g_autoptr(Scene) huge = scene_with(engine_sim(engine), "size=50000 rule=swendsen-wang");
    assert_refused(engine_change(engine, huge, false, &error), "at most 46336");

    g_autoptr(Engine) reference = start_ising("cpu", "size=2048");
    take_steps(engine, 1);
    take_steps(reference, 1);
    assert_same_state(engine, reference);
}

static void the_picture_has_the_bonds_of_the_next_sweep(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) engine =
        start_clusters("cpu", "best", 40, "view=clusters field_swing=0.3 field_period=5");
    take_steps(engine, 3);
    Frame *frame = frame_new();
    frame->viewport = (Viewport){.width = 64, .height = 64, .camera = {0.5, 0.5, 1}};
    assert_works(engine_draw(engine, frame, &error));
    frame_free(frame);
    assert_int_equal(engine_steps_per_picture(engine), 1);
    take_steps(engine, 1);
    g_autoptr(GBytes) shown = read_buffer(engine, &ising_shown_bonds);
    g_autoptr(GBytes) used = read_buffer(engine, &ising_bonds);
    assert_true(g_bytes_equal(shown, used));
}

// If each sample keeps a share of the last, the correlations add up to share / (1 - share).
static void binning_finds_a_known_correlation_time(G_GNUC_UNUSED void **state) {
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    static const double shares[] = {0, 0.5, 0.9, 0.99};
    for (size_t i = 0; i < KS_COUNT(shares); i++) {
        Binning binning = {0};
        assert_true(isnan(binning_correlation_time(&binning)));
        double value = 0;
        for (int step = 0; step < 2000000; step++) {
            value = shares[i] * value + g_rand_double_range(rng, -1, 1);
            binning_add(&binning, 1000 + value);
        }
        const double tau = shares[i] / (1 - shares[i]);
        assert_near(binning_correlation_time(&binning), tau, 0.12 * (tau + 0.5));
    }
}

static void clusters_cure_critical_slowing_down(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) engine = start_ising("cpu", "size=32 rule=heat-bath");
    take_steps(engine, 40000);
    assert_true(engine_observables(engine)->values[CORRELATION_TIME] > 40);
    change_settings(engine, "rule=swendsen-wang");
    take_steps(engine, 20000);
    assert_near(engine_observables(engine)->values[CORRELATION_TIME], 3.3, 1.5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_cluster_follows_the_coin_of_its_lowest_site),
        ON_COMPILING_BACKENDS(every_rung_gives_the_same_bits),
        ON_EVERY_BACKEND(the_rule_changes_live_and_takes_memory_only_while_it_is_used),
        cmocka_unit_test(a_lattice_that_is_too_large_goes_on_as_it_was),
        cmocka_unit_test(the_picture_has_the_bonds_of_the_next_sweep),
        cmocka_unit_test(binning_finds_a_known_correlation_time),
        cmocka_unit_test(clusters_cure_critical_slowing_down),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
