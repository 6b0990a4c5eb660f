// What a single sweep does to each spin. The state of most cases is the name of a rung.
#include "spins.h"

#define ON_BOTH_RUNGS(test) CASE(test, "with plain", "plain"), CASE(test, "with packed", "packed")

static const double sigmas = 5;

// A row of one colour ends before, at and after the end of a word, and of a tile.
static const int awkward_sizes[] = {4, 6, 62, 64, 66, 254, 256, 258, 520};

static void check_observables(Engine *engine) {
    const Ising *ising = engine_scene(engine)->params;
    const int lattices = ising->layout == LAYOUT_GRID ? ising->lattices : 1;
    const double field =
        ising->field +
        ising->field_swing * sin(2 * G_PI * (double)engine_steps(engine) / ising->field_period);
    double sums[OBSERVABLES] = {0};
    for (int i = 0; i < lattices; i++) {
        g_autofree Spins *spins = spins_read(engine, i);
        sums[ENERGY] += spins_energy(spins, ising->coupling, field);
        sums[MAGNETIZATION] += spins_magnetization(spins, false);
        sums[ABS_MAGNETIZATION] += fabs(spins_magnetization(spins, false));
        sums[STAGGERED_MAGNETIZATION] += spins_magnetization(spins, true);
    }
    const double *reported = engine_observables(engine)->values;
    assert_near(reported[ENERGY], sums[ENERGY] / lattices, 1e-12);
    assert_near(reported[MAGNETIZATION], sums[MAGNETIZATION] / lattices, 1e-12);
    assert_near(reported[ABS_MAGNETIZATION], sums[ABS_MAGNETIZATION] / lattices, 1e-12);
    assert_near(reported[STAGGERED_MAGNETIZATION], sums[STAGGERED_MAGNETIZATION] / lattices, 1e-12);
    assert_near(reported[APPLIED_FIELD], field, 1e-12);
}

static void observables_match_a_count(void **state) {
    static const char *const scenes[] = {"", "layout=grid lattices=3 coupling=-0.7 field=0.3",
                                         "layout=ramp field_swing=0.5 field_period=7"};
    for (size_t i = 0; i < KS_COUNT(awkward_sizes); i++) {
        for (size_t j = 0; j < KS_COUNT(scenes); j++) {
            g_autoptr(Engine) engine = start_ising("cpu", "kernel=%s size=%d %s", (char *)*state,
                                                   awkward_sizes[i], scenes[j]);
            check_observables(engine);
            take_steps(engine, 2);
            check_observables(engine);
        }
    }
}

static void starts_are_up_or_fair(G_GNUC_UNUSED void **state) {
    const int size = 258;
    g_autoptr(Engine) up = start_ising("cpu", "size=%d start=up", size);
    check_observables(up);
    assert_near(engine_observables(up)->values[MAGNETIZATION], 1, 0);
    assert_near(engine_observables(up)->values[ENERGY], -2, 0);

    g_autoptr(Engine) mixed = start_ising("cpu", "size=%d start=random", size);
    assert_near(engine_observables(mixed)->values[MAGNETIZATION], 0, sigmas / size);
    assert_near(engine_observables(mixed)->values[ENERGY], 0, sigmas * sqrt(2) / size);
}

static void sweep_at_zero(Spins *spins, const Ising *ising) {
    for (int colour = 0; colour < 2; colour++) {
        for (int y = 0; y < spins->size; y++) {
            for (int x = (y + colour) % 2; x < spins->size; x += 2) {
                int8_t *spin = &spins->at[y * spins->size + x];
                if (*spin * (ising->coupling * spins_around(spins, x, y) + ising->field) <= 0)
                    *spin = (int8_t)(-*spin);
            }
        }
    }
}

static void frozen_sweep_is_the_textbook_one(void **state) {
    static const char *const scenes[] = {"", "field=0.5", "coupling=-1 field=-2"};
    for (size_t i = 0; i < KS_COUNT(awkward_sizes); i++) {
        for (size_t j = 0; j < KS_COUNT(scenes); j++) {
            const int size = awkward_sizes[i];
            g_autoptr(Engine) engine = start_ising("cpu", "kernel=%s temperature=0 size=%d %s",
                                                   (char *)*state, size, scenes[j]);
            g_autofree Spins *expected = spins_read(engine, 0);
            sweep_at_zero(expected, engine_scene(engine)->params);
            take_steps(engine, 1);
            g_autofree Spins *spins = spins_read(engine, 0);
            assert_memory_equal(spins->at, expected->at, (size_t)size * size);
        }
    }
}

static void frozen_energy_never_rises(void **state) {
    static const char *const scenes[] = {"", "rule=heat-bath", "field=-0.3",
                                         "rule=heat-bath coupling=-1 field=2"};
    for (size_t i = 0; i < KS_COUNT(scenes); i++) {
        g_autoptr(Engine) engine =
            start_ising("cpu", "kernel=%s temperature=0 size=66 %s", (char *)*state, scenes[i]);
        for (int sweep = 0; sweep < 40; sweep++) {
            const double before = engine_observables(engine)->values[ENERGY];
            take_steps(engine, 1);
            assert_true(engine_observables(engine)->values[ENERGY] <= before + 1e-12);
        }
        assert_true(engine_observables(engine)->values[ENERGY] < -1.5);
    }
}

static double chance_of_flip(const Ising *ising, int spin, int around) {
    const double cost = 2 * spin * (ising->coupling * around + ising->field);
    const double weight = exp(-cost / ising->temperature);
    return ising->rule == RULE_METROPOLIS ? fmin(1, weight) : weight / (1 + weight);
}

// Sorts the spins by what each saw when its turn came, and counts the flips of each kind.
static void check_flip_rates(const char *rung, const char *settings) {
    g_autoptr(Engine) engine = start_ising("cpu", "kernel=%s size=1500 %s", rung, settings);
    g_autofree Spins *before = spins_read(engine, 0);
    take_steps(engine, 1);
    g_autofree Spins *after = spins_read(engine, 0);
    double tries[2][5] = {{0}};
    double flips[2][5] = {{0}};
    for (int y = 0; y < before->size; y++) {
        for (int x = 0; x < before->size; x++) {
            const int up = spin_at(before, x, y) > 0;
            const int up_around = (spins_around((x + y) % 2 ? after : before, x, y) + 4) / 2;
            tries[up][up_around]++;
            flips[up][up_around] += spin_at(before, x, y) != spin_at(after, x, y);
        }
    }
    for (int up = 0; up < 2; up++) {
        for (int up_around = 0; up_around < 5; up_around++) {
            const double p =
                chance_of_flip(engine_scene(engine)->params, 2 * up - 1, 2 * up_around - 4);
            const double expected = tries[up][up_around] * p;
            const double slack = p < 1 ? 2 : 0; // Very rare events are far from Gaussian.
            assert_near(flips[up][up_around], expected, sigmas * sqrt(expected * (1 - p)) + slack);
        }
    }
}

static void flips_have_the_right_chance(void **state) {
    check_flip_rates(*state, "");
    check_flip_rates(*state, "temperature=3 coupling=-0.8 field=0.7");
    check_flip_rates(*state, "temperature=2 field=-0.4 rule=heat-bath");
    // These temperatures are 4 / ln 3 and its neighbours, at which a chance is 1/4 or just off it.
    check_flip_rates(*state, "temperature=3.6409569065073488 rule=heat-bath");
    check_flip_rates(*state, "temperature=3.6409569065073492 rule=heat-bath");
    check_flip_rates(*state, "temperature=3.6409569065073497 rule=heat-bath");
}

// The energies are those of version 0.1.0, after 50 sweeps.
static void packed_keeps_its_random_stream(void **state) {
    device_or_skip(*state);
    static const struct {
        const char *settings;
        double energy;
    } cases[] = {{"", -1.3536686390532544},
                 {"rule=heat-bath", -1.2984023668639053},
                 {"rule=heat-bath field=0.3", -2.00853550295858},
                 {"rule=heat-bath coupling=0.5 field=1", -1.4525147928994082},
                 {"coupling=-1 field=-0.4", -1.3433254437869824}};
    for (size_t i = 0; i < KS_COUNT(cases); i++) {
        g_autoptr(Engine) engine = start_ising(*state, "size=260 %s", cases[i].settings);
        take_steps(engine, 50);
        assert_near(engine_observables(engine)->values[ENERGY], cases[i].energy, 1e-12);
    }
}

// `packed` settles chances under 1/256 apart from the rest. These are near 1/700 and 1/170.
static void rare_flips_have_the_right_chance(void **state) {
    check_flip_rates(*state, "temperature=0.61");
    check_flip_rates(*state, "temperature=1.22 start=up");
    check_flip_rates(*state, "temperature=1 coupling=0 field=3.3 start=up");
    check_flip_rates(*state, "temperature=1 coupling=0 field=-2.57 rule=heat-bath");
}

// Without coupling, two spins at any distance flip together only as often as chance has it.
static void check_pairs(const char *rung, int size, double p) {
    enum { REACH = 260 }; // Past the same lane of the next tile.
    static const int rows[] = {0, 1, 2, 8};
    g_autoptr(Engine) engine =
        start_ising("cpu", "kernel=%s size=%d coupling=0 start=up temperature=2 field=%s", rung,
                    size, format_exact(-log(p)).text);
    take_steps(engine, 1);
    g_autofree Spins *spins = spins_read(engine, 0);
    unsigned pairs[KS_COUNT(rows)][REACH] = {{0}};
    unsigned flips = 0;
    for (int y = 0; y + rows[KS_COUNT(rows) - 1] < size; y++) {
        for (int x = 0; x + REACH < size; x++) {
            if (spins->at[y * size + x] > 0)
                continue;
            flips++;
            for (size_t i = 0; i < KS_COUNT(rows); i++)
                for (int dx = 0; dx < REACH; dx++)
                    pairs[i][dx] += spins->at[(y + rows[i]) * size + x + dx] < 0;
        }
    }
    const double expected = flips * p;
    assert_true(expected > 50);
    for (size_t i = 0; i < KS_COUNT(rows); i++)
        for (int dx = rows[i] == 0; dx < REACH; dx++)
            assert_near(pairs[i][dx], expected, sigmas * sqrt(expected));
}

static void flips_are_uncorrelated(void **state) {
    check_pairs(*state, 520, 0.3);
    if (g_str_equal(*state, "packed"))
        check_pairs(*state, 4096, 1.0 / 512);
}

static void sweeps_and_lattices_draw_their_own_numbers(void **state) {
    const int size = 128;
    g_autoptr(Engine) engine = start_ising(
        "cpu", "kernel=%s size=%d coupling=0 rule=heat-bath start=up layout=grid lattices=2",
        (char *)*state, size);
    take_steps(engine, 1);
    g_autofree Spins *first = spins_read(engine, 0);
    g_autofree Spins *second = spins_read(engine, 1);
    double overlap = 0;
    for (int i = 0; i < size * size; i++)
        overlap += first->at[i] * second->at[i];
    assert_near(overlap, 0, sigmas * size);
    take_steps(engine, 1); // The same flips again would turn every spin back up.
    assert_near(engine_observables(engine)->values[MAGNETIZATION], 0, sigmas / size);
}

static void zero_field_shortcut_changes_no_bit(G_GNUC_UNUSED void **state) {
    static const char *const scenes[] = {"size=258", "size=520 temperature=0.7",
                                         "size=66 layout=ramp temperature_high=50"};
    for (size_t i = 0; i < KS_COUNT(scenes); i++) {
        g_autoptr(Engine) simple = start_ising("cpu", "kernel=packed %s", scenes[i]);
        g_autoptr(Engine) general = start_ising("cpu", "kernel=packed field=1e-300 %s", scenes[i]);
        take_steps(simple, 20);
        take_steps(general, 20);
        g_autoptr(GBytes) expected = read_buffer(general, &ising_spins);
        g_autoptr(GBytes) spins = read_buffer(simple, &ising_spins);
        assert_true(g_bytes_equal(spins, expected));
    }
}

static void each_part_has_its_own_temperature(void **state) {
    const char *range = "size=256 start=up temperature_low=0 temperature_high=10 rule=heat-bath";
    g_autoptr(Engine) grid =
        start_ising("cpu", "kernel=%s layout=grid lattices=2 %s", (char *)*state, range);
    g_autoptr(Engine) ramp = start_ising("cpu", "kernel=%s layout=ramp %s", (char *)*state, range);
    take_steps(grid, 10);
    take_steps(ramp, 10);
    g_autofree Spins *cold = spins_read(grid, 0);
    g_autofree Spins *hot = spins_read(grid, 1);
    assert_near(spins_magnetization(cold, false), 1, 0);
    assert_near(spins_magnetization(hot, false), 0, 0.05);

    g_autofree Spins *spins = spins_read(ramp, 0);
    double near_top = 0;
    double near_bottom = 0;
    for (int x = 0; x < spins->size; x++) {
        near_top += spin_at(spins, x, 10);
        near_bottom += spin_at(spins, x, -10);
    }
    assert_near(near_top / spins->size, 1, 0);
    assert_near(near_bottom / spins->size, 0, 0.4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(starts_are_up_or_fair),
        ON_BOTH_RUNGS(observables_match_a_count),
        ON_BOTH_RUNGS(frozen_sweep_is_the_textbook_one),
        ON_BOTH_RUNGS(frozen_energy_never_rises),
        ON_BOTH_RUNGS(flips_have_the_right_chance),
        ON_BOTH_RUNGS(rare_flips_have_the_right_chance),
        ON_BOTH_RUNGS(flips_are_uncorrelated),
        ON_BOTH_RUNGS(sweeps_and_lattices_draw_their_own_numbers),
        ON_BOTH_RUNGS(each_part_has_its_own_temperature),
        ON_EVERY_BACKEND(packed_keeps_its_random_stream),
        cmocka_unit_test(zero_field_shortcut_changes_no_bit),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
