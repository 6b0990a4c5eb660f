// Takes one N-body step, with the force launches for each rung and the integrators that call them.
//
// Every step ends by computing the field at the new positions. That gives the potential energy, and
// is also the first thing that the next step needs. So the observables cost no extra force pass.
#include <math.h>

#include "nbody/nbody.h"

enum {
    // 512 MiB. With less, `pairs` needs more launches, and the GPU idles at the end of each.
    MAX_PARTIAL_SUMS = 1 << 25,
    MIN_SOURCE_RANGE = 2048, // Shorter ranges would spend their time on the partial sums.
    MAX_SOURCE_RANGES = 32,
    MAX_REDUCTION_THREADS = 8192,
    BODIES_PER_SUBTOTAL = 16,
};

static uint32_t padded_bodies(const Nbody *nbody) {
    return ks_divide_up((uint32_t)nbody->bodies, MAX_TILE_BODIES) * MAX_TILE_BODIES;
}

static uint32_t bodies_per_thread(const Nbody *nbody) {
    return nbody->precision == FP64 ? BODIES_PER_THREAD_FP64 : BODIES_PER_THREAD_FP32;
}

static uint32_t tile_offsets(const Nbody *nbody, uint32_t per_thread) {
    return padded_bodies(nbody) / (per_thread * PAIRS_GROUP_SIZE) / 2 + 1;
}

// Returns how many rows of partial sums the buffer holds in fp32. It holds half as many in fp64.
// Both numbers are even, as `pairs` uses its rows two at a time.
static uint32_t row_capacity_fp32(const Nbody *nbody) {
    return 4 * ks_least(ks_divide_up(tile_offsets(nbody, BODIES_PER_THREAD_FP32), 2),
                        MAX_PARTIAL_SUMS / 4 / padded_bodies(nbody));
}

static uint32_t reduction_threads(const Nbody *nbody) {
    return ks_least(ks_divide_up((uint32_t)nbody->bodies, BODIES_PER_SUBTOTAL),
                    MAX_REDUCTION_THREADS);
}

void nbody_shape_step_buffers(KsRun *run) {
    const Nbody *nbody = ks_params(run);
    const size_t bodies = (size_t)nbody->bodies;
    ks_shape(run, &nbody_field, KS_SHAPE(bodies, 4));
    ks_shape(run, &nbody_sources, KS_SHAPE(2 * (size_t)padded_bodies(nbody), 4));
    ks_shape(run, &nbody_shares, KS_SHAPE(row_capacity_fp32(nbody), padded_bodies(nbody), 4));
    ks_shape(run, &nbody_memos, KS_SHAPE(bodies, 3, 4));
    ks_shape(run, &nbody_subtotals, KS_SHAPE(TOTALS, reduction_threads(nbody)));
    ks_shape(run, &nbody_totals, KS_SHAPE(TOTALS, TOTAL_PARTS));
}

static uint32_t partial_sum_rows(const Nbody *nbody, size_t rung) {
    const uint32_t capacity = row_capacity_fp32(nbody) / (nbody->precision == FP64 ? 2 : 1);
    const uint32_t offsets = tile_offsets(nbody, bodies_per_thread(nbody));
    if (rung == PAIRS) // As few launches as the capacity allows, all of about equal size.
        return 2 * ks_divide_up(offsets, ks_divide_up(offsets, capacity / 2));
    return rung == SEVERAL ? ks_least(ks_least(capacity, MAX_SOURCE_RANGES),
                                      ks_divide_up(padded_bodies(nbody), MIN_SOURCE_RANGE))
                           : 1;
}

static void launch_pairs(KsRun *run, Gravity gravity) {
    const KsKernel *kernel = gravity.law == LAW_NEWTON ? KERNEL(pairs, forces_pairs_newton)
                                                       : KERNEL(pairs, forces_pairs_exponential);
    const uint32_t per_thread = bodies_per_thread(ks_params(run));
    const uint32_t offsets = tile_offsets(ks_params(run), per_thread);
    for (uint32_t first = 0; first < offsets; first += gravity.rows / 2) {
        const KsGrid grid = {
            {gravity.padded_bodies / per_thread, ks_least(gravity.rows / 2, offsets - first)},
            {PAIRS_GROUP_SIZE},
            .effort = per_thread * per_thread * PAIRS_GROUP_SIZE};
        KS_LAUNCH(run, kernel, grid, &nbody_shares, &nbody_sources, gravity, first);
    }
}

static void compute_field(KsRun *run) {
    const Nbody *nbody = ks_params(run);
    const size_t rung = ks_rung(run);
    const uint32_t bodies = (uint32_t)nbody->bodies;
    const Gravity gravity = {nbody->softening * nbody->softening, (uint32_t)nbody->law, bodies,
                             padded_bodies(nbody), partial_sum_rows(nbody, rung)};
    const uint32_t per_thread = rung == SEVERAL ? bodies_per_thread(nbody) : 1;
    const KsGrid grid = {{ks_divide_up(bodies, per_thread), gravity.rows},
                         {(uint32_t)nbody->group_size},
                         .effort = per_thread * ks_divide_up(bodies, gravity.rows)};
    const KsKernel *kernels[] = {[PLAIN] = KERNEL(plain, forces_plain),
                                 [TILES] = KERNEL(tiles, forces_tiles),
                                 [SEVERAL] = nbody->law == LAW_NEWTON
                                                 ? KERNEL(several, forces_several_newton)
                                                 : KERNEL(several, forces_several_exponential)};

    KS_LAUNCH(run, KERNEL(motion, pack), nbody_grid_1d(gravity.padded_bodies), &nbody_sources,
              &nbody_position, &nbody_mass, gravity);
    if (rung == PAIRS)
        launch_pairs(run, gravity);
    else
        KS_LAUNCH(run, kernels[rung], grid, &nbody_shares, &nbody_sources, gravity);
    KS_LAUNCH(run, KERNEL(motion, gather), nbody_grid_1d(bodies), &nbody_field, &nbody_shares,
              gravity);
    if (nbody->G != 1) // The force kernels leave it out, as it is the same for every pair.
        KS_LAUNCH(run, KERNEL(motion, scale_field), nbody_grid_1d(4 * bodies), &nbody_field, bodies,
                  (Factor){nbody->G});
}

static uint32_t body_count(KsRun *run) {
    return (uint32_t)((const Nbody *)ks_params(run))->bodies;
}

static KsGrid coordinate_grid(KsRun *run) {
    return nbody_grid_1d(3 * body_count(run));
}

static void reduce_totals(KsRun *run) {
    const uint32_t threads = reduction_threads(ks_params(run));
    KsGrid grid = nbody_grid_1d(threads);
    grid.effort = ks_divide_up(body_count(run), threads);
    KS_LAUNCH(run, KERNEL(motion, sum_bodies), grid, &nbody_subtotals, &nbody_mass, &nbody_position,
              &nbody_velocity, &nbody_field, body_count(run), threads);
    KS_LAUNCH(run, KERNEL(motion, sum_subtotals), ((KsGrid){{TOTAL_PARTS, TOTALS}, {TOTAL_PARTS}}),
              &nbody_totals, &nbody_subtotals, threads);
    nbody_report_planets(run);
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
    nbody_record_trails(run);
    integrate(run, nbody->integrator, nbody->dt);
    if (nbody->damping > 0)
        KS_LAUNCH(run, KERNEL(motion, damp), coordinate_grid(run), &nbody_velocity, body_count(run),
                  (Factor){exp(-nbody->damping * nbody->dt)});
    reduce_totals(run);
}

// Counts N^2 interactions for each evaluation of the field, on every rung.
double nbody_giga_interactions(KsRun *run) {
    const Nbody *nbody = ks_params(run);
    const uint32_t evaluations = nbody->integrator == RK4    ? classical.stages
                                 : nbody->integrator == HEUN ? heun.stages
                                                             : 1;
    return 1e-9 * evaluations * nbody->bodies * nbody->bodies;
}
