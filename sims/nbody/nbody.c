// Defines the N-body sim and its tables: parameters, presets, observables and rungs. The launches
// are in step.c, all_pairs.c and tree.c.
#include "nbody/nbody.h"

// The cosmic web's picture leaves out the expansion, which is most of each body's path.
static bool can_show_trails(const void *settings) {
    return ((const Nbody *)settings)->shape != SHAPE_COSMIC_WEB;
}

static const KsParam params[] = {
    KS_INT(Nbody, bodies, 8192, .min = 1, .max = MAX_BODIES, .restarts = true,
           .applies = nbody_has_free_count, .automatic = nbody_default_bodies,
           .help = "With all pairs, twice as many are four times the work."),
    KS_CHOICE(Nbody, forces, FORCES_ALL_PAIRS, .choices = KS_NAMES("all-pairs", "tree"),
              .help = "A tree takes distant bodies together: N log N work in place of N²."),
    KS_REAL(Nbody, opening_angle, 0.6, .min = 0, .max = 1.5, .step = 0.05,
            .applies = nbody_uses_tree,
            .help = "A cell that looks wider than this is opened. Less is slower and more exact."),
    KS_REAL(Nbody, dt, 0.015, .min = 1e-15, .max = 1e15, .automatic = nbody_default_dt,
            .help = "The time that one step covers."),
    KS_CHOICE(Nbody, integrator, LEAPFROG,
              .choices = KS_NAMES("euler", "symplectic-euler", "leapfrog", "heun", "rk4"),
              .help = "Their orders are 1, 1, 2, 2 and 4. The symplectic two hold the energy."),
    KS_CHOICE(Nbody, colour, COLOUR_ORIGIN,
              .choices = KS_NAMES("origin", "speed", "mass", "density"), .cosmetic = true,
              .help = "The last three run from blue through rose to gold. Density needs the tree."),
    KS_INT(Nbody, trails, 0, .min = 0, .max = 1000000, .step = 50,
           .automatic = nbody_default_trails, .applies = can_show_trails, .cosmetic = true,
           .help = "How many steps of their paths up to 256 bodies leave behind."),
    KS_REAL(Nbody, softening, 0.03, .min = 0, .max = 1e15, .automatic = nbody_default_softening,
            .help = "Within about this distance, Newton's pull stops growing."),
    KS_CHOICE(Nbody, precision, FP32, .choices = KS_NAMES("fp32", "fp64"),
              .last_needs = KS_NEEDS_DOUBLES, .automatic = nbody_default_precision,
              .help = "Floats or doubles, for all of a step."),
    KS_CHOICE(Nbody, shape, SHAPE_GALAXIES,
              .choices =
                  KS_NAMES("galaxies", "ball", "box", "shell", "plummer", "disc", "big-galaxies",
                           "cosmic-web", "binary", "figure-eight", "solar-system", "file"),
              .last_needs = KS_NEEDS_INPUT, .restarts = true, .help = "Where the bodies start."),
    KS_CHOICE(Nbody, velocities, VELOCITIES_VIRIAL, .choices = KS_NAMES("virial", "random", "rest"),
              .restarts = true, .applies = nbody_is_cloud,
              .help = "At the start. Virial ones just hold the cloud up against gravity."),
    KS_CHOICE(Nbody, masses, MASSES_EQUAL, .choices = KS_NAMES("equal", "unequal"),
              .restarts = true, .applies = nbody_is_cloud,
              .help = "Unequal ones span a factor of 30. Either way they add up to 1."),
    KS_CHOICE(Nbody, law, LAW_NEWTON, .choices = KS_NAMES("newton", "exponential"),
              .help = "The potential: -1/r with softening, or -(1 - exp(-r))/r without."),
    KS_REAL(Nbody, damping, 0, .min = 0, .max = 1000, .step = 0.01,
            .help = "Friction. Speeds shrink by exp(-damping dt) a step, so 0 is none."),
    KS_CHOICE(
        Nbody, view, VIEW_POSITIONS, .choices = KS_NAMES("positions", "velocities", "cells"),
        .cosmetic = true,
        .help = "Each body at its position or its velocity, or with a slice of the tree's cells."),
    KS_INT(Nbody, follow, 0, .min = 0, .max = MAX_BODIES, .step = 1, .cosmetic = true,
           .help = "The body in the middle of the view, from 1. 0 is the centre of mass."),
    KS_REAL(Nbody, brightness, 1, .min = 1.0 / 1024, .max = 1024, .cosmetic = true,
            .help = "The exposure of the picture. Raise it for a dim projector."),
    KS_CHOICE(Nbody, plot, PLOT_DRIFT,
              .choices = KS_NAMES("drift", "virial", "momentum", "spin", "centre"),
              .cosmetic = true, .help = "What is plotted beside the energies."),
    KS_INT(Nbody, group_size, 128, .min = 1, .max = MAX_GROUP_SIZE, .cosmetic = true,
           .help = "Work items in a group, at most. The kernels from blocks on ignore it."),
    KS_CHOICE(Nbody, units, UNITS_HEADER,
              .choices =
                  KS_NAMES("header", "nbody", "au-day", "au-year", "pc-kms", "kpc-kms", "si"),
              .restarts = true,
              .help = "Of your own bodies. They choose G. With au or pc, masses are solar."),
    KS_REAL(Nbody, G, 1, .min = MIN_G, .max = MAX_G, .restarts = true, .automatic = nbody_default_g,
            .help = "The gravitational constant. The built-in shapes are made for 1."),
};

static const KsPreset presets[] = {
    {"galaxies", "Two disc galaxies collide, throw out tidal tails, and merge.", "", 1},
    {"cold-collapse", "A ball of bodies at rest falls in on itself, and bursts.",
     "shape=ball velocities=rest dt=0.004 softening=0.04 plot=virial", 1},
    {"plummer", "A star cluster in equilibrium: every star moves, and the whole stays.",
     "shape=plummer trails=160", 1},
    {"figure-eight", "Three equal masses chase one another round a single curve.",
     "shape=figure-eight trails=1050", 8},
    {"solar-system", "The Sun and planets, from January 2000. Double-click one to follow it.",
     "shape=solar-system trails=16000", 4},
    {"euler-drift", "Euler's method gains energy. Change integrator to leapfrog, and it holds.",
     "shape=binary integrator=euler trails=4000", 4},
    {"big-galaxies", "The collision with a tree, and as many bodies as this device can move.",
     "forces=tree shape=big-galaxies softening=0.02", 1},
    {"cosmic-web", "Nearly even matter expands, and gathers into filaments and clusters.",
     "forces=tree shape=cosmic-web colour=density brightness=1.5", 1},
    {"barnes-hut", "The cells that one star opens, and those that it takes whole.",
     "forces=tree view=cells follow=1500 bodies=16384 softening=0.02", 0.5},
};

static const KsBuffer *const buffers[] = {
    &nbody_position,      &nbody_velocity, &nbody_mass,        &nbody_looks,
    &nbody_trails,        &nbody_scales,   &nbody_ledger,      &nbody_trail_log,
    &nbody_field,         &nbody_sources,  &nbody_shares,      &nbody_memos,
    &nbody_subtotals,     &nbody_totals,   &nbody_named,       &nbody_last_totals,
    &nbody_quartiles,     &nbody_root,     &nbody_keys,        &nbody_order,
    &nbody_sorted,        &nbody_counts,   &nbody_starts,      &nbody_group_count,
    &nbody_cells,         &nbody_blocks,   &nbody_direct_sums, &nbody_force_errors,
    &nbody_followed_place};

static const KsObservable observables[OBSERVABLES] = {
    [KINETIC] = {"kinetic", "The kinetic energy."},
    [POTENTIAL] = {"potential", "The potential energy, with each pair counted once."},
    [ENERGY] = {"energy", "Their sum.", "E", true},
    [ENERGY_DRIFT] = {"energy_drift", "(E - E0) / |E0|, since law or softening last changed.", "ΔE",
                      true},
    [VIRIAL_RATIO] = {"virial_ratio", "2K / |sum of m x.a|. In equilibrium it is 1.", "Q"},
    [MOMENTUM] = {"momentum", "The size of the total momentum.", "P", true},
    [ANGULAR_MOMENTUM] = {"angular_momentum", "Its size, about the origin.", "L", true},
    [CENTRE_OF_MASS] = {"centre_of_mass", "Its distance from the origin."},
    [TIME] = {"time", "The sum of every step's dt.", "t"},
    [FORCE_ERROR] = {"force_error",
                     "The tree's relative error in acceleration: the median of 256 bodies.", "err",
                     true},
    [FORCE_ERROR_99] = {"force_error_99", "The 99th percentile of the same errors."},
};

static const KsOutput outputs[] = {
    {".csv", "mass,x,y,z,vx,vy,vz for each body, in order. It reads back exactly.",
     nbody_write_csv},
};

static bool uses_all_pairs(const void *settings) {
    return !nbody_uses_tree(settings);
}

// With fewer bodies, a rung would spend its time on padding, or leave most of a GPU idle.
static bool suits_several(const void *settings) {
    return ((const Nbody *)settings)->bodies >= 16;
}

static bool suits_blocks(const void *settings) {
    return ((const Nbody *)settings)->bodies >= 6 * BLOCK_BODIES;
}

static bool suits_warps(const void *settings) {
    return ((const Nbody *)settings)->bodies >= 2 * MAX_TILE_BODIES;
}

static bool suits_pairs(const void *settings) {
    return ((const Nbody *)settings)->bodies >= 64 * MAX_TILE_BODIES;
}

// A group opens other cells than its bodies would alone, so the rungs differ by the tree's error.
#define TREE_TOLERANCE 2e-2

static const KsRung rungs[] = {
    [PLAIN] = {"plain", "A thread for each body, which sums all others, or walks the tree.",
               &nbody_plain_program},
    [TILES] = {"tiles", "A group shares each tile of bodies in local memory.", &nbody_tiles_program,
               KS_NEEDS_GROUPS, .can_do = uses_all_pairs},
    [SEVERAL] = {"several", "Several bodies a thread, in registers or vectors.",
                 &nbody_several_program, .suits = suits_several, .can_do = uses_all_pairs,
                 .suits_only_cpu = true},
    [BLOCKS] = {"blocks", "Each pair once, in blocks that fit a CPU's cache.",
                &nbody_blocks_program, KS_NEEDS_CPU, .suits = suits_blocks,
                .can_do = uses_all_pairs},
    [WARPS] = {"warps", "Each pair once, with a warp for each pair of small tiles.",
               &nbody_warps_program, KS_NEEDS_GROUPS, .group_size = WARPS_GROUP_SIZE,
               .suits = suits_warps, .can_do = uses_all_pairs},
    [PAIRS] = {"pairs", "Each pair once, in large tiles, for the most bodies.",
               &nbody_pairs_program, KS_NEEDS_GROUPS, .group_size = PAIRS_GROUP_SIZE,
               .suits = suits_pairs, .can_do = uses_all_pairs},
    [GROUPS] = {"groups", "For the tree: neighbours share a walk, and a series for far cells.",
                &nbody_groups_program, .suits = nbody_uses_tree, .can_do = nbody_uses_tree,
                .suits_only_cpu = true, .tolerance = TREE_TOLERANCE},
    [LISTS] = {"lists", "For the tree: a warp walks for a group, and fills interaction lists.",
               &nbody_lists_program, KS_NEEDS_GROUPS, .group_size = LIST_LANES,
               .suits = nbody_uses_tree, .can_do = nbody_uses_tree, .tolerance = TREE_TOLERANCE},
};

static void layout(KsRun *run) {
    const Nbody *nbody = ks_params(run);
    const size_t bodies = (size_t)nbody->bodies;
    const KsMatrix input = ks_input(run);
    if (input.rows > 0 &&
        (input.columns < COLUMNS || input.columns > COLUMN_G + 1 || input.rows > MAX_BODIES))
        ks_refuse(run, "its input should have %d columns, and at most %d rows", COLUMNS,
                  MAX_BODIES);
    nbody_check_units(run);
    if (!nbody_has_free_count(nbody) && nbody->bodies != nbody_fixed_count(run))
        ks_refuse(run, "its shape has %.0f bodies, not %zu", nbody_fixed_count(run), bodies);
    ks_shape(run, &nbody_mass, KS_SHAPE(bodies));
    ks_shape(run, &nbody_position, KS_SHAPE(bodies, 3));
    ks_shape(run, &nbody_velocity, KS_SHAPE(bodies, 3));
    ks_shape(run, &nbody_ledger, KS_SHAPE(sizeof(Ledger) / sizeof(double)));
    nbody_shape_step_buffers(run);
    nbody_shape_picture_buffers(run);
}

const KsSim nbody_sim = {
    .name = "nbody",
    .title = "N-body gravity",
    .help = "Every body pulls on every other: galaxies, star clusters and planets.",
    .about = "Each light is a body, and every body pulls on every other. Twice as many are "
             "four times the work. The plot shows whether energy is being kept, as it should "
             "be.",
    .tries = KS_NAMES("Drag to go round, and turn the wheel to fly in.",
                      "Double-click a body to follow it.",
                      "Press 6, and change the integrator to leapfrog.",
                      "Press T and then K, to climb the kernels."),
    .params_size = sizeof(Nbody),
    KS_TABLE(params),
    KS_TABLE(presets),
    KS_TABLE(buffers),
    KS_TABLE(observables),
    KS_TABLE(outputs),
    .program = &nbody_motion_program,
    KS_TABLE(rungs),
    .best_on_gpu = LISTS,
    .best_on_cpu = GROUPS,
    .tolerance = 1e-4, // Each rung sums up to millions of floats in its own order.
    .step_name = "step",
    .halts = true,
    .tool_help = "follow a body; on empty sky, stop",
    .input_help = "a Tipsy file, or CSV with the columns mass,x,y,z,vx,vy,vz",
    .input_settings = "shape=file",
    .rate_unit = "G interactions/s",
    .work = nbody_giga_interactions,
    .gpu_bench = "bodies=262144",
    .cpu_bench = "bodies=8192",
    .read = nbody_read,
    .layout = layout,
    .start = nbody_start,
    .step = nbody_step,
    .measure = nbody_measure,
    .accumulate = nbody_accumulate,
    .observe = nbody_observe,
    .draw = nbody_draw,
    .plot = nbody_plot,
};
