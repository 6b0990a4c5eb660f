// The Ising sim's averages against exact results, on every rung and rule.

#include "spins.h"

#define CRITICAL 2.269185314213022

enum { LATTICES = 32 };
static const double sigmas = 4.5;

// An exact value, and a bound on the standard error that keeps the comparison sharp.
typedef struct {
    double value, largest_error;
} Exact;

typedef struct {
    const char *settings;
    double temperature;
    unsigned sweeps;
    Exact energy, specific_heat, order; // Zeros where none is known.
} Known;

static const Known in_a_field = {"size=4 field=0.5 start=up", 2.5, 6000,
                                 .energy = {-2.1192423200, 0.004}, .order = {0.8887488227, 0.003}};
static const Known critical = {"size=16 start=up", CRITICAL, 2000, .energy = {-1.4530648528, 0.005},
                               .specific_heat = {1.4987049594, 0.04}};
static const Known cold = {"size=40 start=up",
                           2,
                           300,
                           .energy = {-1.7455645753, 0.0025},
                           .specific_heat = {0.72487145, 0.04},
                           .order = {0.9113193779, 0.002}};
static const Known hot = {"size=40", 3, 300, .energy = {-0.8173095925, 0.002},
                          .specific_heat = {0.40137958, 0.015}};
// Inverting every other spin turns this into `critical`.
static const Known antiferromagnet = {"size=16 coupling=-1", CRITICAL, 2000,
                                      .energy = {-1.4530648528, 0.005},
                                      .specific_heat = {1.4987049594, 0.04}};

static double mean_of(const double values[LATTICES]) {
    double sum = 0;
    for (int i = 0; i < LATTICES; i++)
        sum += values[i];
    return sum / LATTICES;
}

// The lattices are independent, so their scatter gives the standard error of their mean.
static void compare(const char *what, const char *method, const double values[LATTICES],
                    Exact exact) {
    const double mean = mean_of(values);
    double scatter = 0;
    for (int i = 0; i < LATTICES; i++)
        scatter += pow(values[i] - mean, 2);
    const double error = sqrt(scatter / (LATTICES - 1) / LATTICES);
    if (exact.largest_error > 0 &&
        !(error < exact.largest_error && fabs(mean - exact.value) < sigmas * error))
        fail_msg("with %s, the %s is %.5f +- %.5f, and should be %.5f +- at most %.5f", method,
                 what, mean, error, exact.value, exact.largest_error);
}

static void check_method(const Known *known, const char *method) {
    const ShortString temperature = format_exact(known->temperature);
    g_autoptr(Engine) engine =
        start_ising("cpu", "layout=grid lattices=%d temperature_low=%s temperature_high=%s %s %s",
                    LATTICES, temperature.text, temperature.text, known->settings, method);
    take_steps(engine, known->sweeps / 4);
    buffer_set_clear_averages(engine_buffer_set(engine));

    // In a field, the known value is that of m and not of |m|, and only the spins give that.
    const Ising *ising = engine_scene(engine)->params;
    const unsigned between_looks = 10;
    double signed_m[LATTICES] = {0};
    for (unsigned sweep = 0; sweep < known->sweeps; sweep += between_looks) {
        take_steps(engine, between_looks);
        for (int i = 0; ising->field != 0 && i < LATTICES; i++) {
            g_autofree Spins *spins = spins_read(engine, i);
            signed_m[i] += spins_magnetization(spins, false) * between_looks / known->sweeps;
        }
    }

    const Averages *averages = buffer_set_find(engine_buffer_set(engine), &ising_averages)->host;
    double energy[LATTICES];
    double order[LATTICES];
    double heat[LATTICES];
    for (int i = 0; i < LATTICES; i++) {
        energy[i] = averages[i].energy;
        order[i] = ising->field != 0 ? signed_m[i] : averages[i].abs_m;
    }
    // A variance about the lattice's own mean would come out too small in so short a run.
    for (int i = 0; i < LATTICES; i++)
        heat[i] = pow(ising->size / known->temperature, 2) *
                  (averages[i].energy_squared_deviations / averages[i].samples +
                   pow(energy[i] - mean_of(energy), 2));
    compare("energy", method, energy, known->energy);
    compare("specific heat", method, heat, known->specific_heat);
    compare("magnetization", method, order, known->order);
}

static void averages_are_exact(void **state) {
    check_method(*state, "kernel=plain rule=metropolis");
    check_method(*state, "kernel=plain rule=heat-bath");
    check_method(*state, "kernel=packed rule=metropolis");
    check_method(*state, "kernel=packed rule=heat-bath");
    check_method(*state, "rule=swendsen-wang");
}

static void onsager_curves_are_right(G_GNUC_UNUSED void **state) {
    assert_near(onsager_energy(1, 1.5), -1.9511165731, 1e-9);
    assert_near(onsager_energy(1, 2), -1.7455645753, 1e-9);
    assert_near(onsager_energy(1, 3), -0.8173095925, 1e-9);
    assert_near(onsager_energy(1, CRITICAL), -sqrt(2), 1e-9);
    assert_near(onsager_energy(-2, 4), 2 * -1.7455645753, 1e-9);
    assert_near(onsager_energy(1, 0), -2, 1e-12);
    assert_near(onsager_energy(0, 1), 0, 0);

    assert_near(onsager_order_parameter(1, 1.5), 0.9864996026, 1e-9);
    assert_near(onsager_order_parameter(1, 2), 0.9113193779, 1e-9);
    assert_near(onsager_order_parameter(-2, 4), 0.9113193779, 1e-9);
    assert_near(onsager_order_parameter(1, 0), 1, 0);
    assert_near(onsager_order_parameter(1, 2.27), 0, 0);
    assert_near(onsager_order_parameter(0, 0), 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(onsager_curves_are_right),
        CASE(averages_are_exact, "in a field", &in_a_field),
        CASE(averages_are_exact, "at the critical point", &critical),
        CASE(averages_are_exact, "when cold", &cold),
        CASE(averages_are_exact, "when hot", &hot),
        CASE(averages_are_exact, "for an antiferromagnet", &antiferromagnet),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
