// The pi sim: estimates pi by Monte Carlo. The fraction of random darts that lands within a quarter
// circle is pi / 4.
#include <math.h>

#include "lab/lab.h"
#include "pi/layout.h"

typedef struct {
    Lab lab;
    int64_t samples;
    int type;
} Pi;

static const KsParam params[] = {
    KS_INT(Pi, samples, 1 << 22, .min = 1, .max = 0x1p40, .help = "Darts in each step."),
    KS_CHOICE(Pi, type, TYPE_FP32, .choices = KS_NAMES("int32", "int64", "fp32", "fp64"),
              .last_needs = KS_NEEDS_DOUBLES, .restarts = true,
              .help = "The arithmetic. int32 has room for only 15 bits a coordinate."),
    LAB_PARAMS,
};

static const KsPreset presets[] = {
    {"darts", "A hundred times as many darts give one more digit.", "", 1},
    LAB_PRESETS("samples=67108864"),
    {"first-darts", "A few darts at a time, to watch the estimate settle.", "samples=4", 1},
    {"bias", "In 32-bit integers, the error stops falling at 0.00012.",
     "type=int32 samples=16777216", 64},
    {"bad-seeds", "Each thread throws one dart, seeded with its number.",
     "generator=mwc seeding=naive samples=64", 1},
    {"full-speed", "Four billion darts in a step, which is enough to keep a GPU busy.",
     "samples=4294967296 groups=4096 group_size=256", 1},
};

// For the plot, history[i] holds the counts after about 2^(i / HISTORY_PER_DOUBLING) darts.
enum { HISTORY_PER_DOUBLING = 6, HISTORY_LENGTH = 64 * HISTORY_PER_DOUBLING };
typedef struct {
    uint64_t hits, samples;
} Count;

typedef struct {
    Count all, history[HISTORY_LENGTH];
} Tally;

static const KsBuffer darts = {"darts", "Recent darts: x, y, and 1 for a miss or 2 for a hit.",
                               KS_F32, KS_STATE};
static const KsBuffer hits = {"hits", "Of this step: the low word, and the high one.", KS_U32,
                              KS_RESULT};
static const KsBuffer tally = {"tally", "Hits and darts so far, and then at earlier moments.",
                               KS_U64, KS_AVERAGE};
static const KsBuffer *const buffers[] = {&darts, &hits, &tally};

enum { ESTIMATE, ERROR_BAR, ERROR, SAMPLES, HITS };
static const KsObservable observables[] = {
    [ESTIMATE] = {"estimate", "4 hits / samples.", "π ≈", .in_full = true, .span = KS_RUNNING_MEAN},
    [ERROR_BAR] = {"error_bar", "Its standard error.", "error bar", .scientific = true,
                   .in_full = true, .span = KS_SO_FAR},
    [ERROR] = {"error", "Its distance from pi.", "true error", .scientific = true, .in_full = true,
               .span = KS_SO_FAR},
    [SAMPLES] = {"samples", "Darts so far.", "darts", .whole = true, .in_full = true,
                 .span = KS_SO_FAR},
    [HITS] = {"hits", "Those within the quarter circle.", .whole = true, .span = KS_SO_FAR},
};

extern const KsProgram pi_plain_program, pi_batches_program;

static bool uses_philox(const void *pi) {
    return !lab_generator_needs_seeds(pi);
}

enum { PLAIN, BATCHES };
static const KsRung rungs[] = {
    [PLAIN] = {"plain", "Each thread throws its darts one by one.", &pi_plain_program},
    [BATCHES] = {"batches", "Sixteen darts at a time, if the generator is Philox.",
                 &pi_batches_program, .same_as = "plain", .can_do = uses_philox},
};

// Of one dart's estimate: 4 sqrt(p (1 - p)), with p = pi / 4.
static const double standard_error = 1.6421834;
static const double pi_on_15_bits = 3.141713824;

static KsKernel kernel_of(const Pi *pi, const KsProgram *program, const char *name) {
    return (KsKernel){pi->type == TYPE_FP64 ? program->in_doubles : program, name};
}

static void layout(KsRun *run) {
    const Pi *pi = ks_params(run);
    lab_check_work(run, (Work){(uint64_t)pi->samples, 1}, "samples");
    ks_shape(run, &darts, KS_SHAPE(KEPT_DARTS, 3));
    ks_shape(run, &hits, KS_SHAPE(2));
    ks_shape(run, &tally, KS_SHAPE(1 + HISTORY_LENGTH, 2));
}

static void start(KsRun *run) {
    ks_clear(run, &darts);
}

// Only a few darts are kept in each step, so that the picture changes calmly.
static uint32_t darts_kept_per_step(const Pi *pi) {
    return (uint32_t)fmin((double)pi->samples, 64);
}

static void keep_darts(KsRun *run, const Pi *pi, Round round) {
    const uint32_t kept = darts_kept_per_step(pi);
    const uint32_t sampled_threads = ks_least(kept, round.threads);
    const KsKernel kernel = kernel_of(pi, &pi_plain_program, "keep_darts");
    KS_LAUNCH(run, &kernel, ((KsGrid){{sampled_threads}, {32}}), &darts, round, (uint32_t)pi->type,
              (uint32_t)(ks_step(run) * kept % KEPT_DARTS), sampled_threads,
              kept / sampled_threads);
}

static void step(KsRun *run) {
    const Pi *pi = ks_params(run);
    const Work one_by_one = {(uint64_t)pi->samples, 1};
    const Round rounds = lab_begin_rounds(run);
    Round first = rounds;
    lab_next_round(run, one_by_one, &first);
    keep_darts(run, pi, first);

    const bool in_batches = ks_rung(run) == BATCHES;
    const Work work = {one_by_one.units, 1, .batch_size = in_batches ? BATCH_DARTS : 1};
    const KsKernel kernel = in_batches ? kernel_of(pi, &pi_batches_program, "throw_batches")
                                       : kernel_of(pi, &pi_plain_program, "throw_plain");
    for (Round round = rounds; lab_next_round(run, work, &round);)
        KS_LAUNCH(run, &kernel, lab_grid(run, work, round), &hits, round, (uint32_t)pi->type);
}

static void accumulate(KsRun *run) {
    const Pi *pi = ks_params(run);
    Tally *totals = ks_host(run, &tally);
    totals->all.hits += *(const uint64_t *)ks_host(run, &hits);
    totals->all.samples += (uint64_t)pi->samples;
    const double entry = HISTORY_PER_DOUBLING * log2((double)totals->all.samples);
    totals->history[(size_t)fmin(fmax(entry, 0), HISTORY_LENGTH - 1)] = totals->all;
}

static double estimate_of(Count count) {
    return 4 * (double)count.hits / (double)count.samples;
}

static void observe(KsRun *run) {
    const Count all = ((const Tally *)ks_host(run, &tally))->all;
    double *values = ks_observables(run);
    values[ESTIMATE] = estimate_of(all);
    values[ERROR_BAR] = sqrt(values[ESTIMATE] * (4 - values[ESTIMATE]) / (double)all.samples);
    values[ERROR] = fabs(values[ESTIMATE] - M_PI);
    values[SAMPLES] = (double)all.samples;
    values[HITS] = (double)all.hits;
    ks_run_ahead(run, KS_ANY_STEPS);
}

static KsPoint on_arc(double angle) {
    return (KsPoint){PICTURE_MARGIN + cos(angle), PICTURE_MARGIN + 1 - sin(angle)};
}

static void draw(KsRun *run) {
    enum { ARC_SEGMENTS = 96 };
    const Pi *pi = ks_params(run);
    const KsColour line = KS_RGBA(125, 135, 170, 255);
    const uint64_t kept = ks_step(run) * darts_kept_per_step(pi);
    const double thickness = fmin(14, 600 / sqrt(fmin((double)kept + 1, KEPT_DARTS)));
    ks_world(run, 1 + 2 * PICTURE_MARGIN, 1 + 2 * PICTURE_MARGIN);
    KS_LAUNCH(run, &((KsKernel){&pi_plain_program, "draw_darts"}), ((KsGrid){{KEPT_DARTS}, {64}}),
              &ks_canvas, ks_marks(run, KEPT_DARTS), &darts, (uint32_t)(kept % KEPT_DARTS),
              (float)thickness);
    ks_outline(run, (KsRect){PICTURE_MARGIN, PICTURE_MARGIN, 1, 1}, 2, line);
    for (int i = 0; i < ARC_SEGMENTS; i++) {
        const double from = M_PI_2 * i / ARC_SEGMENTS;
        const double to = M_PI_2 * (i + 1) / ARC_SEGMENTS;
        ks_line(run, on_arc(from), on_arc(to), 3, line);
    }
}

static void plot(KsRun *run) {
    const Pi *pi = ks_params(run);
    const Tally *totals = ks_host(run, &tally);
    const double ends[] = {(double)pi->samples,
                           fmax((double)totals->all.samples, 100.0 * (double)pi->samples)};
    ks_plot(run, (KsAxis){"darts", .is_log = true}, (KsAxis){"error", .is_log = true});
    ks_series(run, KS_THEORY, "1.64/√n");
    for (int i = 0; i < 2; i++)
        ks_point(run, ends[i], standard_error / sqrt(ends[i]));
    if (pi->type == TYPE_INT32) {
        ks_series(run, KS_LINE, "bias");
        for (int i = 0; i < 2; i++)
            ks_point(run, ends[i], pi_on_15_bits - M_PI);
    }
    ks_series(run, KS_DOTS, NULL);
    for (const Count *entry = totals->history; entry < totals->history + HISTORY_LENGTH; entry++)
        ks_point(run, (double)entry->samples, fabs(estimate_of(*entry) - M_PI));
}

static double theory(const void *pi, size_t observable) {
    (void)pi;
    return observable == ESTIMATE ? M_PI : NAN;
}

static double giga_samples(KsRun *run) {
    return 1e-9 * (double)((const Pi *)ks_params(run))->samples;
}

const KsSim pi_sim = {
    .name = "pi",
    .title = "Pi by darts",
    .help = "Random darts land on a quarter circle, and their share gives pi.",
    .about = "Random darts land on a square, and pi/4 of them fall within the quarter circle. "
             "The error shrinks with the root of their number, so each digit costs a hundred "
             "times as many.",
    .tries = KS_NAMES("Press 2, 3 and 4, and compare the rates of three launch shapes.",
                      "Press 6: with short integers, the error stops falling.",
                      "Press 7 to see what careless seeds do."),
    .params_size = sizeof(Pi),
    KS_TABLE(params),
    KS_TABLE(presets),
    KS_TABLE(buffers),
    KS_TABLE(observables),
    .program = &pi_plain_program,
    KS_TABLE(rungs),
    .best_on_gpu = BATCHES,
    .best_on_cpu = BATCHES,
    .step_name = "step",
    .rate_unit = "G samples/s",
    .work = giga_samples,
    .gpu_bench = "samples=4294967296 groups=4096 group_size=256",
    .cpu_bench = "samples=33554432 groups=16",
    .sweep = {.plotted = "estimate", theory, "π"},
    .layout = layout,
    .start = start,
    .step = step,
    .accumulate = accumulate,
    .observe = observe,
    .draw = draw,
    .plot = plot,
};
