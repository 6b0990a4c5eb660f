// Defines the Ising sim: its tables (parameters, presets, observables and rungs), and the launches
// that initialise the lattice and take a sweep.
#include "ising/ising.h"

#include <math.h>

static bool has_one_temperature(const void *params) {
    return ((const Ising *)params)->layout == LAYOUT_SINGLE;
}

static bool has_many_temperatures(const void *params) {
    return !has_one_temperature(params);
}

static bool is_grid(const void *params) {
    return ((const Ising *)params)->layout == LAYOUT_GRID;
}

static bool field_oscillates(const void *params) {
    return ((const Ising *)params)->field_swing != 0;
}

static bool flips_clusters(const void *params) {
    return ((const Ising *)params)->rule == RULE_SWENDSEN_WANG;
}

static bool flips_single_spins(const void *params) {
    return !flips_clusters(params);
}

static const KsParam params[] = {
    KS_REAL(Ising, temperature, 2.269185314213022, .min = 0, .max = 100, .step = 0.02,
            .applies = has_one_temperature,
            .help = "Order sets in below 2.269 times the coupling."),
    KS_REAL(Ising, temperature_low, 1.5, .min = 0, .max = 100, .step = 0.05,
            .applies = has_many_temperatures, .help = "The cold end of a grid or a ramp."),
    KS_REAL(Ising, temperature_high, 3.4, .min = 0, .max = 100, .step = 0.05,
            .applies = has_many_temperatures, .help = "The hot end of a grid or a ramp."),
    KS_REAL(Ising, coupling, 1, .min = -10, .max = 10, .step = 0.1,
            .help = "J. Neighbours align if it is positive, and oppose if negative."),
    KS_REAL(Ising, field, 0, .min = -100, .max = 100, .step = 0.01,
            .help = "B. A positive field favours spins that point up."),
    KS_CHOICE(Ising, rule, RULE_METROPOLIS,
              .choices = KS_NAMES("metropolis", "heat-bath", "swendsen-wang"),
              .help = "The last flips whole clusters. All reach the same equilibrium."),
    KS_INT(Ising, size, 1024, .min = 4, .max = 1 << 20, .even = true, .restarts = true,
           .help = "Spins on a side. Any even number."),
    KS_CHOICE(Ising, start, START_RANDOM, .choices = KS_NAMES("random", "up"), .restarts = true,
              .help = "The lattice before the first sweep."),
    KS_CHOICE(Ising, layout, LAYOUT_SINGLE, .choices = KS_NAMES("single", "grid", "ramp"),
              .restarts = true, .help = "One temperature, a lattice for each, or a ramp down one."),
    KS_INT(Ising, lattices, 20, .min = 2, .max = 256, .step = 1, .restarts = true,
           .applies = is_grid, .help = "How many independent lattices the grid has."),
    KS_REAL(Ising, field_swing, 0, .min = 0, .max = 100, .step = 0.05,
            .help = "The amplitude of a sine wave that is added to the field."),
    KS_INT(Ising, field_period, 2000, .min = 4, .max = 1 << 30, .applies = field_oscillates,
           .help = "Sweeps in one swing of the field."),
    KS_CHOICE(Ising, view, VIEW_SPINS, .choices = KS_NAMES("spins", "staggered", "clusters"),
              .cosmetic = true,
              .help = "Staggered inverts every other spin. Clusters are Swendsen and Wang's."),
    KS_INT(Ising, group_size, 64, .min = 1, .max = 1024, .cosmetic = true,
           .help = "Work items in a group, at most. It changes only the speed."),
};

static const KsPreset presets[] = {
    {"critical", "At the critical point, clusters of every size come and go.", "", 8},
    {"quench", "A hot magnet is cooled at once, and its domains grow.", "temperature=1 size=512",
     2},
    {"all-temperatures", "Twenty lattices, from cold to hot, against Onsager's solution.",
     "layout=grid size=128 start=up", 8},
    {"ramp", "One lattice, cold at the top and hot at the bottom.",
     "layout=ramp size=512 temperature_low=1.7 temperature_high=3 start=up", 8},
    {"hysteresis", "The field swings to and fro, and the magnet lags behind.",
     "size=256 temperature=2 field_swing=0.16 field_period=1100 start=up", 2},
    {"antiferromagnet", "Neighbours oppose. Walls part the two kinds of chessboard.",
     "coupling=-1 temperature=1.6 size=80", 0.25},
    {"clusters", "Swendsen and Wang's update in slow motion: bonds, clusters, and the flip.",
     "rule=swendsen-wang view=clusters size=32", 1.0 / 256},
};

// Only this file uses this buffer. The others are in buffers.c.
static const KsBuffer odds = {"odds", "The Odds for each band of rows.", KS_U32, KS_INPUT};

static const KsBuffer *const buffers[] = {
    &ising_spins,   &odds,          &ising_tallies,     &ising_averages,
    &ising_brush,   &ising_binning, &ising_bond_odds,   &ising_bonds,
    &ising_parents, &ising_roots,   &ising_shown_bonds, &ising_shown_parents};

static const KsObservable observables[OBSERVABLES] = {
    [ENERGY] = {"energy", "Per spin.", "E"},
    [MAGNETIZATION] = {"magnetization", "The mean spin.", "M"},
    [ABS_MAGNETIZATION] = {"abs_magnetization", "The size of the mean spin.", "|M|"},
    [SPECIFIC_HEAT] = {"specific_heat", "N var(E) / T^2, in equilibrium.", "C",
                       .span = KS_RUNNING_MEAN},
    [SUSCEPTIBILITY] = {"susceptibility", "N var(|M|) / T, in equilibrium.", "χ",
                        .span = KS_RUNNING_MEAN},
    [BINDER_CUMULANT] = {"binder_cumulant", "1 - <M^4> / 3<M^2>^2, in equilibrium.", "U",
                         .crosses = true, .span = KS_RUNNING_MEAN},
    [STAGGERED_MAGNETIZATION] = {"staggered_magnetization",
                                 "The mean spin, with every other one inverted."},
    [APPLIED_FIELD] = {"applied_field", "The field with its swing."},
    [CORRELATION_TIME] = {"correlation_time", "The sweeps for which |M| remembers its value.", "τ",
                          .span = KS_SO_FAR},
};

static const KsOutput outputs[] = {
    {".png", "The lattice, a pixel a spin, white for up.", ising_write_png},
    {".npy", "The spins as int8, 1 or -1: [y, x], or [lattice, y, x] for a grid.", ising_write_npy},
};

static const KsRung rungs[] = {
    [PLAIN] = {"plain", "A thread and a random number for each spin.", &ising_plain_program},
    [BLOCKS] = {"blocks", "For swendsen-wang: a group finds a block's clusters in shared memory.",
                &ising_blocks_program, KS_NEEDS_GROUPS, "plain", BLOCK_THREADS,
                .can_do = flips_clusters},
    [PACKED] = {"packed", "For single flips: 128 spins at a time, by bitwise logic.",
                &ising_packed_program, .can_do = flips_single_spins, .draws_otherwise = true},
};

static const KsKernel start_kernel = {&ising_lattice_program, "start"};
static const KsKernel measure_kernel = {&ising_lattice_program, "measure"};
static const KsKernel sweep_plain = {&ising_plain_program, "sweep_plain"};
static const KsKernel sweep_packed = {&ising_packed_program, "sweep_packed"};
static const KsKernel sweep_packed_simple = {&ising_packed_program, "sweep_packed_simple"};

// Returns a grid with a thread for each strip. A group's height is a power of two, so that the
// group lies within one band.
static KsGrid strip_grid(const Ising *ising, Lattice lattice) {
    const uint32_t group_size = (uint32_t)ising->group_size;
    uint32_t width = 1;
    uint32_t height = (1U << lattice.band_shift) / lattice.strip_rows;
    while (width < lattice.row_tiles && 2 * width <= group_size)
        width *= 2;
    while (width * height > group_size)
        height /= 2;
    return (KsGrid){
        {lattice.row_tiles, ks_divide_up(lattice.size, lattice.strip_rows), ising_replicas(ising)},
        {width, height}};
}

static void layout(KsRun *run) {
    const Ising *ising = ks_params(run);
    const Lattice lattice = ising_lattice(ising);
    const size_t replicas = ising_replicas(ising);
    ks_shape(run, &ising_spins, KS_SHAPE(replicas, 2, lattice.size, lattice.size / 2));
    ks_shape(run, &odds, KS_SHAPE(replicas, lattice.bands, sizeof(Odds) / sizeof(uint32_t)));
    ks_shape(run, &ising_tallies,
             KS_SHAPE(replicas, lattice.bands, sizeof(Tally) / sizeof(uint32_t)));
    ks_shape(run, &ising_averages, KS_SHAPE(replicas, sizeof(Averages) / sizeof(double)));
    ks_shape(run, &ising_binning,
             KS_SHAPE(replicas, BINNING_LEVELS, sizeof(BinningLevel) / sizeof(double)));
    ks_shape(run, &ising_brush, KS_SHAPE(1));
    ising_shape_cluster_buffers(run);
}

static void start(KsRun *run) {
    const Ising *ising = ks_params(run);
    const Lattice lattice = ising_lattice(ising);
    const KsGrid grid = {{lattice.row_tiles, lattice.size, ising_replicas(ising)}, {4, 16}};
    const uint32_t all_up = ising->start == START_UP;
    KS_LAUNCH(run, &start_kernel, grid, &ising_spins, lattice, all_up, ks_random_key(run));
}

// Computes the flip probabilities on the host, in doubles, so that every device compares its random
// numbers with the same integers.
static void write_flip_odds(KsRun *run) {
    const Ising *ising = ks_params(run);
    const uint32_t bands = ising_lattice(ising).bands;
    const double field = ising_field(ising, ks_step(run) + 1);
    Odds *table = ks_write(run, &odds);
    for (uint32_t replica = 0; replica < ising_replicas(ising); replica++, table += bands)
        for (uint32_t band = 0; band < bands; band++)
            table[band] = band > 0 && ising->layout != LAYOUT_RAMP
                              ? table[0]
                              : ising_odds(ising, ising_temperature(ising, replica, band), field);
}

static void configure(KsRun *run) {
    if (flips_clusters(ks_params(run)))
        ising_write_bond_odds(run);
    else
        write_flip_odds(run);
}

static void measure(KsRun *run) {
    const Ising *ising = ks_params(run);
    const Lattice lattice = ising_lattice_on_device(run);
    KS_LAUNCH(run, &measure_kernel, strip_grid(ising, lattice), &ising_spins, &ising_tallies,
              lattice);
}

static void step_plain(KsRun *run, const Ising *ising) {
    const Lattice lattice = ising_lattice(ising);
    const uint32_t width = ks_least((uint32_t)ising->group_size, 32);
    const KsGrid grid = {{lattice.size / 2, lattice.size, ising_replicas(ising)},
                         {width, (uint32_t)ising->group_size / width}};
    for (uint32_t colour = 0; colour < 2; colour++)
        KS_LAUNCH(run, &sweep_plain, grid, &ising_spins, &odds, lattice, colour,
                  ks_random_key(run));
    measure(run);
}

static void step_packed(KsRun *run, const Ising *ising) {
    const double min_coupling = 1e-6; // Below this, every probability may round to 1.
    const bool simple = ising->rule == RULE_METROPOLIS && ising->coupling > min_coupling &&
                        ising->field == 0 && !field_oscillates(ising);
    const Lattice lattice = ising_lattice_on_device(run);
    for (uint32_t colour = 0; colour < 2; colour++)
        KS_LAUNCH(run, simple ? &sweep_packed_simple : &sweep_packed, strip_grid(ising, lattice),
                  &ising_spins, &odds, &ising_tallies, lattice, colour, ks_random_key(run));
}

static void step(KsRun *run) {
    const Ising *ising = ks_params(run);
    if (field_oscillates(ising))
        configure(run);
    if (flips_clusters(ising)) {
        ising_flip_clusters(run);
        measure(run);
    } else if (ks_rung(run) == PLAIN) {
        step_plain(run, ising);
    } else {
        step_packed(run, ising);
    }
}

static double giga_flips(KsRun *run) {
    const Ising *ising = ks_params(run);
    return 1e-9 * ising_replicas(ising) * pow(ising->size, 2);
}

const KsSim ising_sim = {
    .name = "ising",
    .title = "Ising model",
    .help = "A magnet of spins on a square lattice, and its phase transition.",
    .about = "Each square is a spin, gold for up and blue for down. It likes to agree with its"
             " four neighbours, and heat flips it at random. Below a temperature of 2.269, the"
             " spins order by themselves.",
    .tries = KS_NAMES("Heat and cool it with Right and Left.",
                      "Press 2 to quench it, and 3 for all temperatures at once.",
                      "Drag to paint spins, and watch the wound heal.",
                      "Press T and then K, to see what packing the spins is worth."),
    .params_size = sizeof(Ising),
    KS_TABLE(params),
    KS_TABLE(presets),
    KS_TABLE(buffers),
    KS_TABLE(observables),
    KS_TABLE(outputs),
    .program = &ising_lattice_program,
    KS_TABLE(rungs),
    .best_on_gpu = PACKED,
    .best_on_cpu = PACKED,
    .step_name = "sweep",
    .steps_per_picture = 2, // When hot, Metropolis inverts almost every spin in each sweep.
    .tool_help = "paint spins; with Shift, the other way",
    .rate_unit = "flips/ns",
    .work = giga_flips,
    .gpu_bench = "size=32768",
    .cpu_bench = "size=2048",
    // Below the critical point, a random start would get stuck in domains.
    .sweep = {"size=256 start=up", .warmup = 2000, .steps = 4000, "energy abs_magnetization",
              ising_theory, "Onsager"},
    .layout = layout,
    .start = start,
    .configure = configure,
    .step = step,
    .measure = measure,
    .accumulate = ising_accumulate,
    .observe = ising_observe,
    .draw = ising_draw,
    .plot = ising_plot,
    .drag = ising_drag,
};
