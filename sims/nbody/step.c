// Takes one N-body step, with one of the integrators, and adds up the observables.
//
// Every step ends by computing the field at the new positions. That gives the potential energy, and
// is also the first thing that the next step needs. So the observables cost no extra force pass.
#include <math.h>

#include "nbody/nbody.h"

enum {
    // Up to this many threads add up 16 bodies each. Beyond that, each takes more, up to 128.
    REDUCTION_THREADS = 8192,
    MIN_BODIES_PER_SUBTOTAL = 16,
    MAX_BODIES_PER_SUBTOTAL = 128,
};

static uint32_t reduction_threads(const Nbody *nbody) {
    const uint32_t most = ks_divide_up((uint32_t)nbody->bodies, MIN_BODIES_PER_SUBTOTAL);
    const uint32_t least = ks_divide_up((uint32_t)nbody->bodies, MAX_BODIES_PER_SUBTOTAL);
    return least > REDUCTION_THREADS ? least : ks_least(most, REDUCTION_THREADS);
}

void nbody_shape_step_buffers(KsRun *run) {
    const Nbody *nbody = ks_params(run);
    const size_t bodies = (size_t)nbody->bodies;
    ks_shape(run, &nbody_field, KS_SHAPE(bodies, 4));
    nbody_shape_pair_buffers(run);
    nbody_shape_tree_buffers(run);
    ks_shape(run, &nbody_memos, KS_SHAPE(nbody->integrator >= HEUN ? bodies : 0, 3, 4));
    ks_shape(run, &nbody_subtotals, KS_SHAPE(TOTALS, reduction_threads(nbody)));
    ks_shape(run, &nbody_totals, KS_SHAPE(TOTALS, TOTAL_PARTS));
    ks_shape(run, &nbody_last_totals, KS_SHAPE(TOTALS, TOTAL_PARTS));
}

static uint32_t body_count(KsRun *run) {
    return (uint32_t)((const Nbody *)ks_params(run))->bodies;
}

static KsGrid coordinate_grid(KsRun *run) {
    return nbody_grid_1d(3 * body_count(run));
}

static void compute_field(KsRun *run) {
    const Nbody *nbody = ks_params(run);
    (nbody_uses_tree(nbody) ? nbody_compute_field_from_tree : nbody_compute_field_from_pairs)(run);
    if (nbody->G != 1) // The force kernels leave it out, as it is the same for every pair.
        KS_LAUNCH(run, KERNEL(motion, scale_field), nbody_grid_1d(4 * body_count(run)),
                  &nbody_field, body_count(run), (Factor){nbody->G});
}

static void sum_subtotals(KsRun *run, const KsBuffer *totals) {
    KS_LAUNCH(run, KERNEL(motion, sum_subtotals), ((KsGrid){{TOTAL_PARTS, TOTALS}, {TOTAL_PARTS}}),
              totals, &nbody_subtotals, reduction_threads(ks_params(run)));
}

static void reduce_totals(KsRun *run) {
    const uint32_t threads = reduction_threads(ks_params(run));
    KsGrid grid = nbody_grid_1d(threads);
    grid.effort = ks_divide_up(body_count(run), threads);
    KS_LAUNCH(run, KERNEL(motion, sum_bodies), grid, &nbody_subtotals, &nbody_mass, &nbody_position,
              &nbody_velocity, &nbody_field, body_count(run), threads);
    sum_subtotals(run, &nbody_totals);
    nbody_report_planets(run);
    if (nbody_uses_tree(ks_params(run)))
        nbody_measure_force_errors(run);
}

void nbody_measure(KsRun *run) {
    compute_field(run);
    reduce_totals(run);
}

void nbody_virialise(KsRun *run) {
    nbody_measure(run);
    KS_LAUNCH(run, KERNEL(motion, virialise), coordinate_grid(run), &nbody_velocity, &nbody_totals,
              body_count(run));
}

static void kick(KsRun *run, double time) {
    KS_LAUNCH(run, KERNEL(motion, kick), coordinate_grid(run), &nbody_velocity, &nbody_field,
              body_count(run), (Factor){time});
}

static void drift(KsRun *run, double time) {
    KS_LAUNCH(run, KERNEL(motion, drift), coordinate_grid(run), &nbody_position, &nbody_velocity,
              body_count(run), (Factor){time});
}

// The Butcher tableau of a Runge-Kutta method in which each stage uses only the previous stage's
// slope.
typedef struct {
    uint32_t stages;
    double weight[4], advance[4];
} Tableau;

static const Tableau heun = {2, {1.0 / 2, 1.0 / 2}, {1}};
static const Tableau classical = {4, {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6}, {1.0 / 2, 1.0 / 2, 1}};

static void runge_kutta(KsRun *run, const Tableau *tableau, double dt) {
    for (uint32_t i = 0; i < tableau->stages; i++) {
        const Stage stage = {dt * tableau->weight[i], dt * tableau->advance[i], i == 0,
                             i + 1 == tableau->stages};
        KS_LAUNCH(run, KERNEL(motion, runge_kutta), coordinate_grid(run), &nbody_position,
                  &nbody_velocity, &nbody_memos, &nbody_field, body_count(run), stage);
        compute_field(run);
    }
}

static void integrate(KsRun *run, int integrator, double dt) {
    switch (integrator) {
    case EULER: // Both updates use the old values.
        drift(run, dt);
        kick(run, dt);
        compute_field(run);
        break;
    case SYMPLECTIC_EULER: // The drift uses the new velocity, which makes orbits close.
        kick(run, dt);
        drift(run, dt);
        compute_field(run);
        break;
    case LEAPFROG: // Time-symmetric, which gains an order at no extra cost.
        kick(run, dt / 2);
        drift(run, dt);
        compute_field(run);
        kick(run, dt / 2);
        break;
    default:
        runge_kutta(run, integrator == HEUN ? &heun : &classical, dt);
    }
}

void nbody_step(KsRun *run) {
    const Nbody *nbody = ks_params(run);
    if (nbody_samples_trails(run)) {
        // The results are cleared before each step, but the last step's subtotals are still there.
        sum_subtotals(run, &nbody_last_totals);
        nbody_sample_trails(run, &nbody_last_totals,
                            ks_least(reduction_threads(nbody), TOTAL_PARTS));
    }
    integrate(run, nbody->integrator, nbody->dt);
    if (nbody->damping > 0)
        KS_LAUNCH(run, KERNEL(motion, damp), coordinate_grid(run), &nbody_velocity, body_count(run),
                  (Factor){exp(-nbody->damping * nbody->dt)});
    reduce_totals(run);
}

void nbody_accumulate(KsRun *run) {
    Ledger *ledger = ks_host(run, &nbody_ledger);
    ledger->time += ((const Nbody *)ks_params(run))->dt;
    nbody_count_trail_sample(run);
}

// Counts N^2 interactions for each evaluation of the field, on every rung. With the tree, the
// rate is therefore what all pairs would need to keep up.
double nbody_giga_interactions(KsRun *run) {
    const Nbody *nbody = ks_params(run);
    const uint32_t evaluations = nbody->integrator == RK4    ? classical.stages
                                 : nbody->integrator == HEUN ? heun.stages
                                                             : 1;
    return 1e-9 * evaluations * nbody->bodies * nbody->bodies;
}
