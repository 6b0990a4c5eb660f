// A step: the launches for the forces on each rung, and the integrators around them.
//
// Every step ends by working out the field at the new positions. That gives the potential energy,
// and is also the first thing that the next step needs. So the observables cost no extra pass.
#include <math.h>

#include "nbody/nbody.h"

enum {
    MOST_SHARES = 1 << 25, // 512 MiB. With less, `pairs` has more launches, and each ends idle.
    SHORTEST_RANGE = 2048, // Of sources. Shorter ones would spend their time on the shares.
    MOST_RANGES = 32,
    MOST_SUMMING_ITEMS = 8192,
    BODIES_TO_A_SUM = 16,
};

const KsKernel *nbody_kernel(KsRun *run, KsKernel *kernel) {
    if (((const Nbody *)ks_params(run))->precision == FP64)
        kernel->program = kernel->program->in_doubles;
    return kernel;
}

KsGrid nbody_line_of(uint32_t items) {
    return (KsGrid){{items}, {64}};
}

static uint32_t padded(const Nbody *nbody) {
    return ks_divide_up((uint32_t)nbody->bodies, LARGEST_TILE) * LARGEST_TILE;
}

static uint32_t held_by(const Nbody *nbody) {
    return nbody->precision == FP64 ? HELD_DOUBLES : HELD_FLOATS;
}

static uint32_t ring_offsets(const Nbody *nbody, uint32_t held) {
    return padded(nbody) / (held * PAIRS_GROUP) / 2 + 1;
}

// The rows of floats that `shares` has room for. It holds half as many of doubles, in pairs too.
static uint32_t room_in_floats(const Nbody *nbody) {
    return 4 * ks_least(ks_divide_up(ring_offsets(nbody, HELD_FLOATS), 2),
                        MOST_SHARES / 4 / padded(nbody));
}

static uint32_t summing_items(const Nbody *nbody) {
    return ks_least(ks_divide_up((uint32_t)nbody->bodies, BODIES_TO_A_SUM), MOST_SUMMING_ITEMS);
}

void nbody_lay_out_steps(KsRun *run) {
    const Nbody *nbody = ks_params(run);
    const size_t bodies = (size_t)nbody->bodies;
    ks_shape(run, &nbody_field, KS_SHAPE(bodies, 4));
    ks_shape(run, &nbody_sources, KS_SHAPE(2 * (size_t)padded(nbody), 4));
    ks_shape(run, &nbody_shares, KS_SHAPE(room_in_floats(nbody), padded(nbody), 4));
    ks_shape(run, &nbody_memos, KS_SHAPE(bodies, 3, 4));
    ks_shape(run, &nbody_subtotals, KS_SHAPE(TOTALS, summing_items(nbody)));
    ks_shape(run, &nbody_totals, KS_SHAPE(TOTALS, TOTAL_PARTS));
}

static uint32_t rows_of_shares(const Nbody *nbody, size_t rung) {
    const uint32_t room = room_in_floats(nbody) / (nbody->precision == FP64 ? 2 : 1);
    const uint32_t offsets = ring_offsets(nbody, held_by(nbody));
    if (rung == PAIRS) // As few launches as there is room for, and those of about equal size.
        return 2 * ks_divide_up(offsets, ks_divide_up(offsets, room / 2));
    return rung == SEVERAL
               ? ks_least(ks_least(room, MOST_RANGES), ks_divide_up(padded(nbody), SHORTEST_RANGE))
               : 1;
}

static void launch_pairs(KsRun *run, Gravity gravity) {
    const KsKernel *kernel = gravity.law == LAW_NEWTON ? KERNEL(pairs, forces_pairs_newton)
                                                       : KERNEL(pairs, forces_pairs_exponential);
    const uint32_t held = held_by(ks_params(run));
    const uint32_t offsets = ring_offsets(ks_params(run), held);
    for (uint32_t first = 0; first < offsets; first += gravity.rows / 2) {
        const KsGrid grid = {{gravity.padded / held, ks_least(gravity.rows / 2, offsets - first)},
                             {PAIRS_GROUP},
                             .effort = held * held * PAIRS_GROUP};
        KS_LAUNCH(run, kernel, grid, &nbody_shares, &nbody_sources, gravity, first);
    }
}

static void find_field(KsRun *run) {
    const Nbody *nbody = ks_params(run);
    const size_t rung = ks_rung(run);
    const uint32_t bodies = (uint32_t)nbody->bodies;
    const Gravity gravity = {nbody->softening * nbody->softening, (uint32_t)nbody->law, bodies,
                             padded(nbody), rows_of_shares(nbody, rung)};
    const uint32_t held = rung == SEVERAL ? held_by(nbody) : 1;
    const KsGrid grid = {{ks_divide_up(bodies, held), gravity.rows},
                         {(uint32_t)nbody->group_size},
                         .effort = held * ks_divide_up(bodies, gravity.rows)};
    const KsKernel *one_way[] = {[PLAIN] = KERNEL(plain, forces_plain),
                                 [TILES] = KERNEL(tiles, forces_tiles),
                                 [SEVERAL] = nbody->law == LAW_NEWTON
                                                 ? KERNEL(several, forces_several_newton)
                                                 : KERNEL(several, forces_several_exponential)};

    KS_LAUNCH(run, KERNEL(motion, pack), nbody_line_of(gravity.padded), &nbody_sources,
              &nbody_position, &nbody_mass, gravity);
    if (rung == PAIRS)
        launch_pairs(run, gravity);
    else
        KS_LAUNCH(run, one_way[rung], grid, &nbody_shares, &nbody_sources, gravity);
    KS_LAUNCH(run, KERNEL(motion, gather), nbody_line_of(bodies), &nbody_field, &nbody_shares,
              gravity);
}

static uint32_t count_of(KsRun *run) {
    return (uint32_t)((const Nbody *)ks_params(run))->bodies;
}

static KsGrid each_axis(KsRun *run) {
    return nbody_line_of(3 * count_of(run));
}

static void add_up(KsRun *run) {
    const uint32_t items = summing_items(ks_params(run));
    KsGrid grid = nbody_line_of(items);
    grid.effort = ks_divide_up(count_of(run), items);
    KS_LAUNCH(run, KERNEL(motion, sum_bodies), grid, &nbody_subtotals, &nbody_mass, &nbody_position,
              &nbody_velocity, &nbody_field, count_of(run), items);
    KS_LAUNCH(run, KERNEL(motion, sum_subtotals), ((KsGrid){{TOTAL_PARTS, TOTALS}, {TOTAL_PARTS}}),
              &nbody_totals, &nbody_subtotals, items);
    nbody_report_places(run);
}

void nbody_measure(KsRun *run) {
    find_field(run);
    add_up(run);
}

void nbody_virialise(KsRun *run) {
    nbody_measure(run);
    KS_LAUNCH(run, KERNEL(motion, virialise), each_axis(run), &nbody_velocity, &nbody_totals,
              count_of(run));
}

static void kick(KsRun *run, double time) {
    KS_LAUNCH(run, KERNEL(motion, kick), each_axis(run), &nbody_velocity, &nbody_field,
              count_of(run), (Factor){time});
}

static void drift(KsRun *run, double time) {
    KS_LAUNCH(run, KERNEL(motion, drift), each_axis(run), &nbody_position, &nbody_velocity,
              count_of(run), (Factor){time});
}

// A Runge-Kutta method in which each stage looks along the slope of the one before.
typedef struct {
    uint32_t stages;
    double weight[4], reach[4];
} Tableau;

static const Tableau heun = {2, {1.0 / 2, 1.0 / 2}, {1}};
static const Tableau classical = {4, {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6}, {1.0 / 2, 1.0 / 2, 1}};

static void runge_kutta(KsRun *run, const Tableau *tableau, double dt) {
    for (uint32_t i = 0; i < tableau->stages; i++) {
        const Stage stage = {dt * tableau->weight[i], dt * tableau->reach[i], i == 0,
                             i + 1 == tableau->stages};
        KS_LAUNCH(run, KERNEL(motion, runge_kutta), each_axis(run), &nbody_position,
                  &nbody_velocity, &nbody_memos, &nbody_field, count_of(run), stage);
        find_field(run);
    }
}

static void integrate(KsRun *run, int integrator, double dt) {
    switch (integrator) {
    case EULER: // Both by the old values.
        drift(run, dt);
        kick(run, dt);
        find_field(run);
        break;
    case SYMPLECTIC_EULER: // The other way round, and the orbits close.
        kick(run, dt);
        drift(run, dt);
        find_field(run);
        break;
    case LEAPFROG: // The same backwards as forwards, which gains an order for nothing.
        kick(run, dt / 2);
        drift(run, dt);
        find_field(run);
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
        KS_LAUNCH(run, KERNEL(motion, damp), each_axis(run), &nbody_velocity, count_of(run),
                  (Factor){exp(-nbody->damping * nbody->dt)});
    add_up(run);
}

// N^2 for each time that the field is found, on every rung.
double nbody_giga_interactions(KsRun *run) {
    const Nbody *nbody = ks_params(run);
    const uint32_t fields = nbody->integrator == RK4    ? classical.stages
                            : nbody->integrator == HEUN ? heun.stages
                                                        : 1;
    return 1e-9 * fields * nbody->bodies * nbody->bodies;
}
