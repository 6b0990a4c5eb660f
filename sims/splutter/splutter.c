// The splutter sim: every thread increments random cells of one array. It shows atomics, data
// races, ownership and caches.
#include <math.h>

#include "lab/lab.h"
#include "splutter/layout.h"

typedef struct {
    Lab lab;
    int cells;
    int64_t increments;
    int pattern;
} Splutter;

// With fewer increments than cells, summing the cells would take longer than the increments.
static double default_increments(KsRun *run) {
    return fmax(1 << 20, ((const Splutter *)ks_params(run))->cells);
}

static const KsParam params[] = {
    KS_CHOICE(Splutter, pattern, PATTERN_ATOMIC, .restarts = true,
              .choices = KS_NAMES("atomic", "racy", "dense", "sparse"),
              .help = "Atomics, none, or cells that each thread owns: in a row, or interleaved."),
    KS_INT(Splutter, cells, 4096, .min = 1, .max = 1 << 30, .restarts = true,
           .help = "Of 4 bytes each. The rate drops whenever they outgrow a cache."),
    KS_INT(Splutter, increments, 1 << 20, .min = 1, .max = UINT32_MAX,
           .automatic = default_increments, .help = "In each step, by all the threads together."),
    LAB_PARAMS,
};

static const KsPreset presets[] = {
    {"atomic", "Atomic increments lose nothing, and the counts spread as they should.", "", 1},
    LAB_PRESETS("increments=8388608"),
    {"racy", "Without atomics, threads overwrite each other's updates.", "pattern=racy cells=1024",
     1},
    {"dense", "Each thread owns a slice, so there is nothing to race for.",
     "pattern=dense groups=3 group_size=32", 1},
    {"sparse", "The same, with neighbouring cells owned by neighbouring threads.",
     "pattern=sparse groups=3 group_size=32", 1},
    {"beyond-the-cache", "256 MiB of cells, so increments go to main memory. Zoom in to see them.",
     "cells=67108864", 1},
    {"bad-seeds", "Each thread picks one cell, seeded with its number.",
     "generator=cong seeding=naive increments=512 cells=65536", 1},
};

// The increments that have been attempted, which the cells would add up to if none were lost.
typedef struct {
    double increments;
    double constraints; // The mean of constraints() over them, as the launch shape may change.
} Tried;

static const KsBuffer counts = {"counts", "The cells.", KS_U32, KS_STATE};
static const KsBuffer tried = {"tried", "What they should add up to. See Tried.", KS_F64,
                               KS_HOST_STATE};
static const KsBuffer sums = {"sums", "Of the cells, and of their squares. See Sums.", KS_U32,
                              KS_RESULT};
static const KsBuffer bars = {"bars", "The histogram in the panel.", KS_U32, KS_SCRATCH};
static const KsBuffer *const buffers[] = {&counts, &tried, &sums, &bars};

enum { TOTAL, LOST, LOST_SHARE, CHI_SQUARE, REDUCED_CHI_SQUARE, RATE };
static const KsObservable observables[] = {
    [TOTAL] = {"total", "The sum of the cells.", "total", .whole = true, .in_full = true,
               .span = KS_SO_FAR},
    [LOST] = {"lost", "The increments that are missing from it.", "lost", .whole = true,
              .in_full = true, .span = KS_SO_FAR},
    [LOST_SHARE] = {"lost_share", "The same, as a share of all.", .span = KS_SO_FAR},
    [CHI_SQUARE] = {"chi_square", "Of the cells against their mean.", "χ²", .whole = true,
                    .span = KS_SO_FAR},
    [REDUCED_CHI_SQUARE] = {"reduced_chi_square",
                            "Over its degrees of freedom. Chance gives about 1.", "χ²/ν",
                            .span = KS_SO_FAR},
    [RATE] = {"rate", "G increments/s in the last step."},
};

extern const KsProgram splutter_plain_program, splutter_local_program;
#define KERNEL(file, name) (&(const KsKernel){&splutter_##file##_program, #name})

static bool fits_shared_memory(const void *settings) {
    const Splutter *splutter = settings;
    return splutter->pattern == PATTERN_ATOMIC && splutter->cells <= MAX_SHARED_CELLS;
}

enum { PLAIN, LOCAL };
static const KsRung rungs[] = {
    [PLAIN] = {"plain", "Every increment goes to the array.", &splutter_plain_program},
    [LOCAL] = {"local", "Atomics in local memory, for up to 4,096 cells.", &splutter_local_program,
               KS_NEEDS_GROUPS, "plain", .can_do = fits_shared_memory},
};

enum { MIN_OWNED_CELLS = 16 };

static bool is_owned(const Splutter *splutter) {
    return splutter->pattern >= PATTERN_DENSE;
}

// If each thread owned one cell, nothing would be left to chance. So the threads are limited to one
// for every MIN_OWNED_CELLS cells, and the others stay idle.
static Work work_of(const Splutter *splutter) {
    return (Work){(uint64_t)splutter->increments, 1,
                  is_owned(splutter) ? ks_divide_up((uint32_t)splutter->cells, MIN_OWNED_CELLS)
                                     : 0};
}

// Returns how many sums of cells are fixed in advance: one for each owner, or else only the total.
// Each takes a degree of freedom from the chi-square test.
static uint32_t constraints(const Splutter *splutter) {
    return is_owned(splutter) ? lab_thread_count(&splutter->lab, work_of(splutter)) : 1;
}

static void layout(KsRun *run) {
    const Splutter *splutter = ks_params(run);
    lab_check_work(run, work_of(splutter), "increments");
    ks_shape(run, &counts, KS_SHAPE((size_t)splutter->cells));
    ks_shape(run, &tried, KS_SHAPE(2));
    ks_shape(run, &sums, KS_SHAPE(sizeof(Sums) / sizeof(uint64_t), 2));
    ks_shape(run, &bars, KS_SHAPE(HISTOGRAM_BINS));
}

static void start(KsRun *run) {
    ks_clear(run, &counts);
}

static void measure(KsRun *run) {
    const uint32_t cells = (uint32_t)((const Splutter *)ks_params(run))->cells;
    const uint32_t threads =
        ks_least(ks_divide_up(cells, 16), ks_lanes(run) > 0 ? 8 * ks_lanes(run) : 64);
    const uint32_t pattern = ks_lanes(run) > 0 ? PATTERN_SPARSE : PATTERN_DENSE;
    KS_LAUNCH(run, KERNEL(plain, survey),
              ((KsGrid){{threads}, {ks_lanes(run) > 0 ? 128 : 1}, cells / threads}), &sums, &counts,
              cells, threads, pattern);
}

// Returns how many more steps the counts can take before they must be reset. The limit keeps a cell
// from overflowing unless it gets 256 times its expected count.
static double steps_before_overflow(KsRun *run) {
    const Splutter *splutter = ks_params(run);
    const double room = fmax(UINT32_MAX, 0x1p24 * splutter->cells) -
                        ((const Tried *)ks_host(run, &tried))->increments;
    return room / (double)splutter->increments;
}

static bool would_overflow(KsRun *run) {
    return steps_before_overflow(run) < 1;
}

static void step(KsRun *run) {
    const Splutter *splutter = ks_params(run);
    const Work work = work_of(splutter);
    const uint32_t cells = (uint32_t)splutter->cells;
    const KsKernel *unowned_kernel = ks_rung(run) == LOCAL ? KERNEL(local, splutter_local)
                                     : splutter->pattern == PATTERN_RACY
                                         ? KERNEL(plain, splutter_racy)
                                         : KERNEL(plain, splutter_atomic);
    if (would_overflow(run))
        ks_clear(run, &counts);
    for (Round round = lab_begin_rounds(run); lab_next_round(run, work, &round);) {
        const KsGrid grid = lab_grid(run, work, round);
        if (is_owned(splutter))
            KS_LAUNCH(run, KERNEL(plain, splutter_owned), grid, &counts, round, cells,
                      (uint32_t)splutter->pattern);
        else
            KS_LAUNCH(run, unowned_kernel, grid, &counts, round, cells);
    }
    measure(run);
}

static void accumulate(KsRun *run) {
    const Splutter *splutter = ks_params(run);
    const double added = (double)splutter->increments;
    Tried *attempted = ks_host(run, &tried);
    attempted->increments = (would_overflow(run) ? 0 : attempted->increments) + added;
    attempted->constraints +=
        (constraints(splutter) - attempted->constraints) * (added / attempted->increments);
}

static void observe(KsRun *run) {
    const Splutter *splutter = ks_params(run);
    const Sums *measured = ks_host(run, &sums);
    Tried *attempted = ks_host(run, &tried);
    if (ks_step(run) == 0) // The cells may have been loaded from a file.
        *attempted = (Tried){(double)measured->total, 1};
    // The variance is the difference of two huge numbers, so it is computed exactly, in integers.
    const __uint128_t squares = ((__uint128_t)measured->squares_high << 32) + measured->squares_low;
    const __uint128_t scaled_variance =
        squares * (uint32_t)splutter->cells - (__uint128_t)measured->total * measured->total;
    double *values = ks_observables(run);
    values[TOTAL] = (double)measured->total;
    values[LOST] = attempted->increments - values[TOTAL];
    values[LOST_SHARE] = values[LOST] / attempted->increments;
    values[CHI_SQUARE] = (double)scaled_variance / values[TOTAL];
    values[REDUCED_CHI_SQUARE] = values[CHI_SQUARE] / (splutter->cells - attempted->constraints);
    values[RATE] = ks_rate(run);
    ks_run_ahead(run, (uint32_t)fmax(0, fmin(steps_before_overflow(run) - 1, KS_ANY_STEPS)));
}

// The mean count that the cells should have, and the range that their counts do lie in.
typedef struct {
    double expected, low, high;
} Range;

static Range range_of(KsRun *run, double deviations) {
    const double cells = ((const Splutter *)ks_params(run))->cells;
    const double *values = ks_observables(run);
    const double mean = values[TOTAL] / cells;
    const double half_width = deviations * sqrt(fmax(mean * values[CHI_SQUARE] / cells, 0.1));
    return (Range){mean + values[LOST] / cells, floor(fmax(0, mean - half_width)),
                   ceil(mean + half_width)};
}

static void mark_owner(KsRun *run, const Splutter *splutter, KsPoint size, uint32_t thread,
                       KsColour colour) {
    enum { MAX_MARKED_CELLS = 1024 };
    const OwnedCells owned = owned_cells((uint32_t)splutter->pattern, (uint32_t)splutter->cells,
                                         constraints(splutter), thread);
    for (uint32_t i = 0; i < ks_least(owned.count, MAX_MARKED_CELLS); i++) {
        const double cell = owned.first + owned.stride * i;
        const KsPoint at = {fmod(cell, size.x) + 0.5, floor(cell / size.x) + 0.5};
        ks_line(run, at, at, 16, KS_RGBA(0, 0, 0, 255));
        ks_line(run, at, at, 12, colour);
    }
}

static void draw(KsRun *run) {
    const Splutter *splutter = ks_params(run);
    const Range range = range_of(run, 2.5);
    const KsPoint size = ks_heat_map(run, &counts, range.low, range.high);
    // The middle owner, or 0 if there is only one.
    const uint32_t middle = constraints(splutter) / 2;
    const KsRect view = ks_view(run);
    const KsPoint top = {view.x + view.width / 2, view.y + 0.03 * view.height};
    ks_text(run, top, 0.5, KS_TAG, "Blue is %.0f and gold %.0f. The mean should be %.*f.",
            range.low, range.high, range.expected < 10 ? 2 : 0, range.expected);
    if (middle > 0) {
        ks_text(run, (KsPoint){top.x, view.y + 0.08 * view.height}, 0.5, KS_TAG,
                "Thread %u owns the white cells, and thread %u the green.", middle - 1, middle);
        mark_owner(run, splutter, size, middle - 1, KS_RGBA(255, 255, 255, 255));
        mark_owner(run, splutter, size, middle, KS_RGBA(40, 230, 170, 255));
    }
}

static void plot(KsRun *run) {
    const uint32_t cells = (uint32_t)((const Splutter *)ks_params(run))->cells;
    const uint32_t samples = ks_least(cells, 1 << 14);
    Range range = range_of(run, 4); // The next lines widen it to cover the Poisson curve.
    range.low = fmin(range.low, floor(fmax(0, range.expected - 4 * sqrt(range.expected))));
    range.high = fmax(range.high, ceil(range.expected + 4 * sqrt(range.expected)));
    if (!(range.high <= UINT32_MAX))
        return;
    const double width = ceil((range.high + 1 - range.low) / HISTOGRAM_BINS);
    ks_clear(run, &bars);
    KS_LAUNCH(run, KERNEL(plain, count_bars), ((KsGrid){{samples}, {64}}), &bars, &counts, cells,
              samples, (uint32_t)range.low, (uint32_t)width);
    const uint32_t *histogram = ks_read(run, &bars);
    ks_plot(run, (KsAxis){"count"}, (KsAxis){"% of cells"});
    ks_series(run, KS_AREA, NULL);
    for (int i = 0; histogram && i < HISTOGRAM_BINS && range.low + i * width <= range.high; i++)
        for (int side = 0; side < 2; side++)
            ks_point(run, range.low + (i + side) * width - 0.5, 100.0 * histogram[i] / samples);
    ks_series(run, KS_THEORY, "Poisson");
    for (int i = 0; i <= 4 * HISTOGRAM_BINS; i++) {
        const double count = round(range.low + (range.high - range.low) * i / (4 * HISTOGRAM_BINS));
        const double probability =
            exp(count * log(range.expected) - range.expected - lgamma(count + 1));
        ks_point(run, count, 100 * fmin(1, width * probability));
    }
    const bool is_racy = ((const Splutter *)ks_params(run))->pattern == PATTERN_RACY;
    ks_plot(run, (KsAxis){"step"}, (KsAxis){is_racy ? "share lost" : "χ²/ν"});
    ks_history(run, KS_STEP_NUMBER, is_racy ? LOST_SHARE : REDUCED_CHI_SQUARE, NULL);
    ks_level(run, !is_racy, NULL);
}

static double theory(const void *settings, size_t observable) {
    const Splutter *splutter = settings;
    return observable == CHI_SQUARE           ? (double)splutter->cells - constraints(splutter)
           : observable == REDUCED_CHI_SQUARE ? 1
                                              : NAN;
}

static double giga_increments(KsRun *run) {
    return 1e-9 * (double)((const Splutter *)ks_params(run))->increments;
}

const KsSim splutter_sim = {
    .name = "splutter",
    .title = "Memory scatter",
    .help = "Threads increment random cells: atomics, races, ownership and caches.",
    .about = "Each square is a cell of memory, and its colour is how often threads have added "
             "to it. Two threads that add at once can lose an increment, unless they use "
             "atomics or own their cells.",
    .tries = KS_NAMES("Press 5 to drop the atomics, and watch increments get lost.",
                      "Press 6 and 7 for two ways to own cells.",
                      "Raise cells until they outgrow the cache, and the rate falls."),
    .params_size = sizeof(Splutter),
    KS_TABLE(params),
    KS_TABLE(presets),
    KS_TABLE(buffers),
    KS_TABLE(observables),
    .program = &splutter_plain_program,
    KS_TABLE(rungs),
    .best_on_gpu = LOCAL,
    .best_on_cpu = PLAIN,
    .step_name = "step",
    .rate_unit = "G adds/s",
    .work = giga_increments,
    .gpu_bench = "cells=1024 increments=268435456 group_size=256",
    .cpu_bench = "cells=1024 increments=4194304 groups=16",
    .sweep = {.warmup = 2, .steps = 10, "rate", theory, "chance"},
    .layout = layout,
    .start = start,
    .step = step,
    .measure = measure,
    .accumulate = accumulate,
    .observe = observe,
    .draw = draw,
    .plot = plot,
};
