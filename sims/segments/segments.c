// The segments sim: scatters random line segments in a periodic box, and counts the pairs that
// touch.
#include <math.h>
#include <string.h>

#include "lab/lab.h"
#include "segments/layout.h"

typedef struct {
    Lab lab;
    int count;
    double length, distance;
    int lifetime;
} Segments;

// The maxima of `length` and `distance` add up to half the box, so that a segment can touch only
// one periodic image of another.
static const KsParam params[] = {
    KS_INT(Segments, count, 2048, .min = 2, .max = 1 << 20, .restarts = true,
           .help = "Segments in the box."),
    KS_REAL(Segments, length, 0.1, .min = 0, .max = 0.4, .step = 0.01, .restarts = true,
            .help = "Of each one. The box has sides of 1."),
    KS_REAL(Segments, distance, 0.003, .min = 0, .max = 0.1, .rescales = true,
            .help = "Two segments that come closer than this are in contact."),
    KS_INT(Segments, lifetime, 256, .min = 1, .max = 1 << 20,
           .help = "The steps until a segment is scattered anew. They take turns."),
    LAB_PARAMS,
};

static const KsPreset presets[] = {
    {"needles", "Segments come and go, and those in contact light up.", "", 1},
    LAB_PRESETS(""),
    {"crowd", "65,536 segments make two billion pairs. It takes a GPU.",
     "count=65536 length=0.03 distance=0.0002", 1},
    {"straws", "A few long ones, to see each contact.",
     "count=96 length=0.4 distance=0.008 lifetime=512", 1},
    {"lattice", "Seeded with its thread's number, each segment starts on a lattice.",
     "generator=mwc seeding=naive count=8192 length=0.008 lifetime=1", 1.0 / 64},
};

static const KsBuffer segments = {"segments", "[segment, start or end, axis]", KS_F32, KS_STATE};
static const KsBuffer nearest = {"nearest", "Each one's distance from the nearest other.", KS_F32,
                                 KS_STATE};
static const KsBuffer bundles = {"bundles", "The segments' bounding spheres. See Bundle.", KS_F32,
                                 KS_SCRATCH};
static const KsBuffer tally = {"tally", "A Tally of lengths and contacts.", KS_U32, KS_RESULT};
static const KsBuffer *const buffers[] = {&segments, &nearest, &bundles, &tally};

enum { CONTACTS, EXPECTED_CONTACTS, TOUCHING, MEAN_LENGTH, MEAN_NEAREST, MIN_DISTANCE };
static const KsObservable observables[] = {
    [CONTACTS] = {"contacts", "Pairs that are in contact.", "pairs in contact", .whole = true,
                  .in_full = true},
    [EXPECTED_CONTACTS] = {"expected_contacts", "What theory says of that."},
    [TOUCHING] = {"touching", "Segments with at least one contact.", .whole = true},
    [MEAN_LENGTH] = {"mean_length", "As the device measures it.", "mean length", .in_full = true},
    [MEAN_NEAREST] = {"mean_nearest", "The mean distance from a segment to the nearest other."},
    [MIN_DISTANCE] = {"min_distance", "Of the closest pair."},
};

extern const KsProgram segments_scatter_program, segments_plain_program, segments_balls_program;
#define KERNEL(file, name) (&(const KsKernel){&segments_##file##_program, #name})

enum { PLAIN, BALLS };
static const KsRung rungs[] = {
    [PLAIN] = {"plain", "The true distance of every pair.", &segments_plain_program},
    [BALLS] = {"balls", "Only of those whose bounding balls are close.", &segments_balls_program,
               .same_as = "plain"},
};

// A unit of work is one segment against all the others. Sixteen bounding-sphere tests cost about as
// much as one dart of pi.
static Work pair_work(const Segments *box) {
    return (Work){(uint64_t)box->count, ks_divide_up((uint32_t)box->count, BUNDLE_SEGMENTS)};
}

static void layout(KsRun *run) {
    const Segments *box = ks_params(run);
    const uint32_t count = (uint32_t)box->count;
    lab_check_work(run, pair_work(box), "count");
    ks_shape(run, &segments, KS_SHAPE(count, 2, 3));
    ks_shape(run, &nearest, KS_SHAPE(count));
    ks_shape(run, &bundles, KS_SHAPE(ks_divide_up(count, BUNDLE_SEGMENTS), 4, BUNDLE_SEGMENTS));
    ks_shape(run, &tally, KS_SHAPE(sizeof(Tally) / sizeof(uint32_t)));
}

static void scatter(KsRun *run, uint64_t step, int lifetime) {
    const Segments *box = ks_params(run);
    const Work work = {(uint64_t)box->count, WORDS_PER_SEGMENT / 2, .follows_start = step > 0};
    for (Round round = lab_begin_rounds(run); lab_next_round(run, work, &round);)
        KS_LAUNCH(run, KERNEL(scatter, scatter), lab_grid(run, work, round), &segments, round,
                  (float)box->length, (uint32_t)(step % (uint64_t)lifetime), (uint32_t)lifetime);
}

static void start(KsRun *run) {
    scatter(run, 0, 1);
}

// Checks the segments, which may have come from a file.
static void resume(KsRun *run) {
    enum { MAX_COORDINATE = 100 };
    const float *coordinates = ks_read(run, &segments);
    for (int i = 0; coordinates && i < 6 * ((const Segments *)ks_params(run))->count; i++)
        if (!(fabsf(coordinates[i]) <= MAX_COORDINATE))
            ks_refuse(run, "segment %d has a coordinate of %g; the box runs from 0 to 1", i / 6,
                      coordinates[i]);
}

static void measure(KsRun *run) {
    const Segments *box = ks_params(run);
    const uint32_t count = (uint32_t)box->count;
    const float contact_distance = (float)box->distance;
    const Work work = pair_work(box);
    KS_LAUNCH(run, KERNEL(scatter, measure), ((KsGrid){{count + BUNDLE_SEGMENTS}, {64}}), &tally,
              &bundles, &segments, count);
    for (Round round = lab_begin_rounds(run); lab_next_round(run, work, &round);) {
        const KsGrid grid = lab_grid(run, work, round);
        if (ks_rung(run) == PLAIN)
            KS_LAUNCH(run, KERNEL(plain, pairs_plain), grid, &tally, &nearest, &segments, round,
                      count, contact_distance);
        else
            KS_LAUNCH(run, KERNEL(balls, pairs_balls), grid, &tally, &nearest, &segments, &bundles,
                      round, count, contact_distance);
    }
}

static void step(KsRun *run) {
    scatter(run, ks_step(run) + 1, ((const Segments *)ks_params(run))->lifetime);
    measure(run);
}

// Returns the expected number of pairs closer than d: the number of pairs, times the mean excluded
// volume of two segments.
static double expected_pairs_within(const Segments *box, double d) {
    const double l = box->length;
    return box->count * (box->count - 1.0) / 2 * M_PI *
           (l * l * d / 2 + 2 * l * d * d + 4 * d * d * d / 3);
}

static double wide_counter_value(const uint32_t counter[2]) {
    return counter[0] + 0x1p32 * counter[1];
}

static void observe(KsRun *run) {
    const Segments *box = ks_params(run);
    const Tally *totals = ks_host(run, &tally);
    float closest = 0;
    memcpy(&closest, &(uint32_t){~totals->closest}, sizeof closest);
    double *values = ks_observables(run);
    values[CONTACTS] = 0;
    for (int bin = 0; bin < BINS; bin++)
        values[CONTACTS] += wide_counter_value(totals->bins[bin]);
    values[EXPECTED_CONTACTS] = expected_pairs_within(box, box->distance);
    values[TOUCHING] = totals->touching;
    values[MEAN_LENGTH] = wide_counter_value(totals->length_sum) * LENGTH_UNIT / box->count;
    values[MEAN_NEAREST] = wide_counter_value(totals->nearest_sum) * LENGTH_UNIT / box->count;
    values[MIN_DISTANCE] = closest;
    ks_run_ahead(run, KS_ANY_STEPS);
}

// Draws only some of the segments if there are many. When the device is a CPU, OpenGL probably
// renders in software, where a million lines would take a minute.
static void draw(KsRun *run) {
    const Segments *box = ks_params(run);
    const uint32_t count = ks_least((uint32_t)box->count, ks_lanes(run) > 0 ? 1 << 17 : 1 << 14);
    const double light = fmin(6, 80 / pow(count * fmax(box->length, 0.005), 0.85));
    ks_space(run, 0.9 + box->length / 2, 22, 28);
    if (count < (uint32_t)box->count)
        ks_name(run, (double[]){0, 0, 0.75}, "Only some are drawn");
    KS_LAUNCH(run, KERNEL(scatter, draw_segments), ((KsGrid){{count}, {64}}), &ks_canvas,
              ks_lines(run, 3 * count), &segments, &nearest, count, (float)box->distance,
              (uint32_t)(ks_step(run) % (uint64_t)box->lifetime), (uint32_t)box->lifetime,
              (float)light);
    KS_LAUNCH(run, KERNEL(scatter, draw_box), ((KsGrid){{BOX_VERTICES}, {64}}), &ks_canvas,
              ks_lines(run, BOX_VERTICES));
}

static void plot(KsRun *run) {
    const Segments *box = ks_params(run);
    const Tally *totals = ks_host(run, &tally);
    ks_plot(run, (KsAxis){"step"}, (KsAxis){"contacts"});
    ks_history(run, KS_STEP_NUMBER, CONTACTS, NULL);
    ks_level(run, expected_pairs_within(box, box->distance), "theory");

    ks_plot(run, (KsAxis){"distance"}, (KsAxis){"closer pairs"});
    ks_series(run, KS_THEORY, "theory");
    for (int bin = 0; bin <= BINS; bin++)
        ks_point(run, box->distance * bin / BINS,
                 expected_pairs_within(box, box->distance * bin / BINS));
    ks_series(run, KS_DOTS, NULL);
    double pairs = 0;
    for (int bin = 0; bin < BINS; bin++)
        ks_point(run, box->distance * (bin + 1) / BINS,
                 pairs += wide_counter_value(totals->bins[bin]));
}

static double theory(const void *settings, size_t observable) {
    const Segments *box = settings;
    return observable == CONTACTS      ? expected_pairs_within(box, box->distance)
           : observable == MEAN_LENGTH ? box->length
                                       : NAN;
}

static double giga_pairs(KsRun *run) {
    const double count = ((const Segments *)ks_params(run))->count;
    return 1e-9 * count * (count - 1) / 2;
}

const KsSim segments_sim = {
    .name = "segments",
    .title = "Random segments",
    .help = "Segments scattered in a box, and the distance between every pair.",
    .about = "Needles are scattered in a box, and the distance between every two is measured. "
             "Those that touch light up. Their number is known from geometry, which tests the "
             "random numbers too.",
    .tries = KS_NAMES("Drag to go round the box.",
                      "Press 6 for a few long ones, and 7 for careless seeds.",
                      "Press T and then K: a cheap test spares most of the pairs."),
    .params_size = sizeof(Segments),
    KS_TABLE(params),
    KS_TABLE(presets),
    KS_TABLE(buffers),
    KS_TABLE(observables),
    .program = &segments_scatter_program,
    KS_TABLE(rungs),
    .best_on_gpu = BALLS,
    .best_on_cpu = BALLS,
    .step_name = "step",
    .rate_unit = "G pairs/s",
    .work = giga_pairs,
    .gpu_bench = "count=65536 length=0.03 distance=0.0002 lifetime=1",
    .cpu_bench = "lifetime=1",
    .sweep = {"lifetime=1", .plotted = "contacts", theory, "theory"},
    .layout = layout,
    .start = start,
    .resume = resume,
    .step = step,
    .measure = measure,
    .observe = observe,
    .draw = draw,
    .plot = plot,
};
