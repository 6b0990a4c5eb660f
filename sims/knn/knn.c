// Defines the knn sim: its tables and its steps. In incremental k-nearest neighbours, each point,
// once it has a class, may vote on the later ones.
#include "knn/knn.h"

#include <math.h>

static bool hides_classes(const void *settings) {
    return ((const Knn *)settings)->data != DATA_FILE;
}

static bool is_file(const void *settings) {
    return !hides_classes(settings);
}

static bool has_class_count(const void *settings) {
    return knn_is_generated(settings) && ((const Knn *)settings)->data != DATA_MOONS;
}

static bool has_shape(const void *settings) {
    return ((const Knn *)settings)->data < DATA_RANDOM;
}

static const KsParam params[] = {
    KS_CHOICE(Knn, data, DATA_SPIRALS,
              .choices = KS_NAMES("spirals", "moons", "blobs", "random", "iris", "file"),
              .last_needs = KS_NEEDS_INPUT, .restarts = true,
              .help = "Generated points, Fisher's irises, or the INPUT."),
    KS_INT(Knn, k, 5, .min = 1, .max = MAX_K, .step = 1, .restarts = true,
           .help = "The neighbours that vote."),
    KS_CHOICE(Knn, mode, MODE_INCREMENTAL, .choices = KS_NAMES("incremental", "ordinary"),
              .restarts = true, .help = "Earlier points vote too, or only the labelled ones do."),
    KS_INT(Knn, labelled, 18, .min = 1, .max = KS_MOST_EXAMPLES, .restarts = true,
           .applies = hides_classes, .help = "Points that come with their class."),
    KS_INT(Knn, unlabelled, 2400, .min = 0, .max = KS_MOST_EXAMPLES, .restarts = true,
           .applies = knn_is_generated, .help = "Points to classify."),
    KS_INT(Knn, dimensions, 2, .min = 1, .max = KS_MOST_DIMENSIONS, .step = 1, .restarts = true,
           .applies = knn_is_generated,
           .help = "More than two are seen along their principal axes."),
    KS_INT(Knn, classes, 3, .min = 1, .max = KS_MOST_CLASSES, .step = 1, .restarts = true,
           .applies = has_class_count, .help = "Arms of the spiral, blobs, or slices of the cube."),
    KS_REAL(Knn, scatter, 0.025, .min = 0, .max = 1, .step = 0.005, .restarts = true,
            .applies = has_shape,
            .help = "Noise on every axis. The shapes have a radius of about 1."),
    KS_CHOICE(Knn, precision, FP32, .choices = KS_NAMES("fp32", "fp64"),
              .last_needs = KS_NEEDS_DOUBLES, .restarts = true, .applies = is_file,
              .automatic = knn_default_precision,
              .help = "Distances in floats, or in doubles where floats would round them."),
    KS_CHOICE(Knn, view, VIEW_ALL, .choices = KS_NAMES("all", "regions", "points"),
              .cosmetic = true,
              .help = "Regions, links and points; the same without links; or only the points."),
    KS_HEADING(Knn, class_column, .restarts = true, .of_input = true, .applies = is_file,
               .help = "The heading of the INPUT's classes, if it is not class, label or target."),
};

static const KsPreset presets[] = {
    {"spirals", "Classes spread along the arms, as each point waits for its neighbours.", "", 1},
    {"ordinary", "With only the labelled points to ask, it gets the arms wrong.", "mode=ordinary",
     0.5},
    {"moons", "Two waves pass each other.", "data=moons labelled=10 unlabelled=1600 scatter=0.05",
     0.5},
    {"blobs", "Five classes grow until they meet.", "data=blobs classes=5 labelled=25 scatter=0",
     0.125},
    {"iris", "Fisher's 150 flowers, in four dimensions. Thirty keep their species.",
     "data=iris labelled=30", 1.0 / 16},
    {"crowd", "20,000 points among 100,000, in 32 dimensions, as in the benchmark.",
     "data=random labelled=100000 unlabelled=20000 dimensions=32 k=10", 1.0 / 16},
};

// Only this file uses these buffers. The others are in buffers.c.
static const KsBuffer verdicts = {"verdicts", "The class that won this round's vote, or -1.",
                                  KS_I32, KS_SCRATCH};
static const KsBuffer tally = {"tally", "See Tally.", KS_U32, KS_RESULT};

static const KsBuffer *const buffers[] = {
    &knn_classes,     &knn_rounds,    &knn_neighbours,   &knn_progress,    &knn_clicks,
    &knn_frame,       &knn_points,    &knn_turns,        &knn_queries,     &knn_truths,
    &knn_places,      &knn_plane,     &knn_point_panels, &knn_point_slots, &knn_query_panels,
    &knn_query_slots, &knn_survivors, &knn_counts,       &knn_bars,        &knn_distances,
    &knn_shortlists,  &knn_picked,    &verdicts,         &tally,           &knn_exact,
    &knn_candidates};

static const KsObservable observables[] = {
    [WAITING] = {"waiting", "Points without a class yet.", "waiting", .whole = true,
                 .span = KS_SO_FAR},
    [SETTLED] = {"settled", "Points that have been given one.", "settled", .whole = true,
                 .span = KS_SO_FAR},
    [JUST_SETTLED] = {"just_settled", "In the last round.", .whole = true},
    [ROUNDS] = {"rounds", "Those that had a point to settle.", .whole = true, .span = KS_SO_FAR},
    [ACCURACY] = {"accuracy",
                  "The share of the settled that have their true class, if that is known.", "right",
                  .span = KS_SO_FAR},
    [SEARCH_MS] = {"search_ms", "The kernels' time for the last search for neighbours.",
                   "search, ms", .span = KS_SO_FAR},
};

static const KsOutput outputs[] = {
    {".csv", "The rows, each with its class, and then the points that were added.",
     knn_write_table},
};

static const KsRung rungs[] = {
    [PLAIN] = {"plain", "A thread for each query tries every point.", &knn_plain_program},
    [BATCHES] = {"batches", "Sixteen queries side by side in a vector, as suits a CPU.",
                 &knn_batches_program, .same_as = "plain"},
    [SIEVE] = {"sieve", "Tiles of dot products leave only a few points to measure.",
               &knn_sieve_program, KS_NEEDS_GROUPS, "plain", TILE_THREADS},
};

#define WORDS(type) (sizeof(type) / sizeof(uint32_t))

static void layout(KsRun *run) {
    const size_t k = (size_t)((const Knn *)ks_params(run))->k;
    const DatasetSize dataset = knn_dataset_size(run);
    const uint32_t labelled = dataset.points - dataset.queries;
    if (dataset.points > KS_MOST_EXAMPLES ||
        (size_t)dataset.points * dataset.dimensions > KS_MOST_COORDINATES)
        ks_refuse(run, "there may be 2^20 points with 2^26 coordinates in all, not %u with %u each",
                  dataset.points, dataset.dimensions);
    if (k > labelled)
        ks_refuse(run,
                  "k=%zu neighbours are asked for, but only %u point%s labelled; set k=%u or less, "
                  "or label more",
                  k, labelled, labelled == 1 ? " is" : "s are", labelled);
    const size_t points = dataset.points + MAX_ADDED_POINTS;
    const size_t queries = dataset.queries + MAX_ADDED_POINTS;
    const size_t dimensions = round_up(dataset.dimensions, 4);
    const size_t blocks = REGION_CELLS / REGION_BLOCK + 1;
    const KsBuffer *const per_point[] = {&knn_classes, &knn_rounds, &knn_turns, &knn_truths};
    for (size_t i = 0; i < KS_COUNT(per_point); i++)
        ks_shape(run, per_point[i], KS_SHAPE(points));
    ks_shape(run, &knn_neighbours, KS_SHAPE(queries, k));
    ks_shape(run, &knn_progress, KS_SHAPE(WORDS(Progress)));
    ks_shape(run, &knn_clicks, KS_SHAPE(MAX_ADDED_POINTS, WORDS(Place)));
    ks_shape(run, &knn_frame, KS_SHAPE(sizeof(Axes) / sizeof(double)));
    ks_shape(run, &knn_points, KS_SHAPE(points + BATCH_QUERIES, dimensions));
    ks_shape(run, &knn_queries, KS_SHAPE(queries));
    ks_shape(run, &knn_places, KS_SHAPE(points, WORDS(Place)));
    ks_shape(run, &knn_plane, KS_SHAPE(3, dimensions));
    ks_shape(run, &knn_shortlists, KS_SHAPE(blocks, blocks, SHORTLIST_SIZE));
    ks_shape(run, &knn_picked, KS_SHAPE(WORDS(Picked)));
    ks_shape(run, &verdicts, KS_SHAPE(queries));
    ks_shape(run, &tally, KS_SHAPE(WORDS(Tally)));
    knn_shape_search(run, dataset);
}

static KsGrid grid_1d(uint32_t count) {
    return (KsGrid){{count}, {128}};
}

static void start(KsRun *run) {
    Progress *progress = ks_host(run, &knn_progress);
    *progress = (Progress){.dataset = knn_dataset_size(run)};
    const uint32_t count = progress->dataset.points + MAX_ADDED_POINTS;
    KS_LAUNCH(run, KERNEL(rounds, begin), grid_1d(count), &knn_classes, &knn_rounds, &knn_truths,
              &knn_turns, count);
}

static void add_clicked_point(KsRun *run, uint32_t index) {
    const Progress *progress = ks_host(run, &knn_progress);
    const Place *clicks = ks_host(run, &knn_clicks);
    const uint32_t dimensions = knn_search(run).dimensions;
    KS_LAUNCH(run, KERNEL(rounds, add_point), grid_1d(dimensions), &knn_points, &knn_places,
              &knn_plane, dimensions, progress->dataset.points + index, clicks[index]);
    if (knn_uses_doubles(ks_params(run)))
        KS_LAUNCH(run, KERNEL(exact, widen_point), grid_1d(dimensions), &knn_exact, &knn_points,
                  dimensions, progress->dataset.points + index,
                  progress->dataset.points + MAX_ADDED_POINTS);
}

static bool is_in_range(double coordinate) {
    return fabs(coordinate) < 1e9;
}

static void check_range(KsRun *run, const KsBuffer *buffer, size_t count, int32_t low,
                        uint32_t end) {
    const int32_t *values = ks_read(run, buffer);
    for (size_t i = 0; values && i < count; i++)
        if (values[i] < low || values[i] >= (int32_t)end)
            ks_refuse(run, "'%s' holds %d, and may hold from %d to %u", buffer->name, values[i],
                      low, end - 1);
}

// Validates the state, which may have come from a file, and adds the clicked points again.
static void resume(KsRun *run) {
    Progress *progress = ks_host(run, &knn_progress);
    const Place *clicks = ks_host(run, &knn_clicks);
    progress->dataset = knn_dataset_size(run);
    const Search search = knn_search(run);
    if (progress->added > MAX_ADDED_POINTS || progress->searched > search.count ||
        progress->rounds > KS_MOST_EXAMPLES * 2) {
        ks_refuse(run, "'progress' counts more points or rounds than there can be");
        return;
    }
    check_range(run, &knn_classes, progress->dataset.points + MAX_ADDED_POINTS, UNKNOWN,
                progress->dataset.classes);
    check_range(run, &knn_neighbours, (size_t)progress->searched * search.k, 0, search.points);
    for (uint32_t i = 0; i < progress->added; i++) {
        if (!is_in_range(clicks[i].x) || !is_in_range(clicks[i].y))
            ks_refuse(run, "click %u has a position that is out of range", i + 1);
        add_clicked_point(run, i);
    }
}

enum { MIN_CHAIN_ROUNDS = 64 };

static void tally_queries(KsRun *run, uint32_t round) {
    const uint32_t count = knn_search(run).count;
    KS_LAUNCH(run, KERNEL(rounds, take_stock), grid_1d(count), &tally, &knn_classes, &knn_rounds,
              &knn_truths, &knn_queries, count, (int32_t)round);
}

static void measure(KsRun *run) {
    tally_queries(run, ((const Progress *)ks_host(run, &knn_progress))->rounds);
}

// In rows that are in order of time, each point waits for the one before it. A round then settles
// about one point, and costs as much as any other.
static bool is_chain(KsRun *run) {
    enum { MAX_ROUNDS_LEFT = 1000 };
    const Progress *progress = ks_host(run, &knn_progress);
    const Tally *counts = ks_host(run, &tally);
    return progress->rounds >= MIN_CHAIN_ROUNDS && progress->searched == knn_search(run).count &&
           counts->waiting / MAX_ROUNDS_LEFT >= counts->just_classified;
}

static void step(KsRun *run) {
    const Progress *progress = ks_host(run, &knn_progress);
    const Search search = knn_search(run);
    knn_find_neighbours(run, progress->searched);
    if (is_chain(run)) {
        knn_settle_in_order(run);
        tally_queries(run, progress->rounds + 1);
        return;
    }
    KS_LAUNCH(run, KERNEL(rounds, vote), grid_1d(search.count), &verdicts, &knn_classes,
              &knn_neighbours, &knn_queries, search);
    KS_LAUNCH(run, KERNEL(rounds, settle), grid_1d(search.count), &knn_classes, &knn_rounds, &tally,
              &verdicts, &knn_truths, &knn_queries, search.count, (int32_t)progress->rounds + 1);
}

static void accumulate(KsRun *run) {
    Progress *progress = ks_host(run, &knn_progress);
    const Tally *counts = ks_host(run, &tally);
    progress->searched = knn_search(run).count;
    progress->rounds += counts->just_classified > 0;
    if (counts->waiting == 0 && progress->rounds > MIN_CHAIN_ROUNDS)
        progress->rounds = knn_last_round(run);
    if (counts->waiting > 0 && counts->just_classified == 0)
        ks_refuse(run, "the points wait for each other, so 'neighbours' or 'classes' is damaged");
}

static void observe(KsRun *run) {
    const Tally *counts = ks_host(run, &tally);
    double *values = ks_observables(run);
    values[WAITING] = counts->waiting;
    values[SETTLED] = knn_search(run).count - counts->waiting;
    values[JUST_SETTLED] = counts->just_classified;
    values[ROUNDS] = ((const Progress *)ks_host(run, &knn_progress))->rounds;
    values[ACCURACY] = counts->with_truth > 0 ? (double)counts->correct / counts->with_truth : NAN;
    if (ks_seconds(run, SEARCH_TIMER) > 0)
        values[SEARCH_MS] = 1e3 * ks_seconds(run, SEARCH_TIMER);
    if (counts->waiting == 0)
        ks_finish(run);
}

static void drag(KsRun *run, const KsStroke *stroke) {
    Progress *progress = ks_host(run, &knn_progress);
    if (!stroke->begins || !is_in_range(stroke->to_x) || !is_in_range(stroke->to_y))
        return;
    if (progress->added == MAX_ADDED_POINTS) {
        ks_warn(run, "%d points have been added, and there is no room for more; press R",
                MAX_ADDED_POINTS);
        return;
    }
    const Axes *frame = ks_host(run, &knn_frame);
    const double y = progress->dataset.dimensions > 1 ? stroke->to_y : frame->height / 2;
    ((Place *)ks_host(run, &knn_clicks))[progress->added] = (Place){(float)stroke->to_x, (float)y};
    add_clicked_point(run, progress->added++);
}

const KsSim knn_sim = {
    .name = "knn",
    .title = "Nearest neighbours",
    .help = "Points take the class of their nearest neighbours, and pass it on to later ones.",
    .about = "Each grey point takes the commonest class of its nearest neighbours, once those "
             "have theirs. Grey links show for whom it waits. The tint is the class that a new"
             " point would get there.",
    .tries = KS_NAMES("Point at a point to see its neighbours, and click to add one.",
                      "Press 2: with only the labelled points to ask, it gets the arms wrong.",
                      "Change k, or drop a CSV file of your own on the window."),
    .params_size = sizeof(Knn),
    KS_TABLE(params),
    KS_TABLE(presets),
    KS_TABLE(buffers),
    KS_TABLE(observables),
    KS_TABLE(outputs),
    .program = &knn_rounds_program,
    KS_TABLE(rungs),
    .best_on_gpu = SIEVE,
    .best_on_cpu = BATCHES,
    .step_name = "round",
    .tool_help = "adds a point",
    .follows_pointer = true,
    .finishes = true,
    .sample_examples = "iris.csv",
    .input_help = "A CSV or ARFF file of coordinates and a class, which is empty if unknown.",
    .input_settings = "data=file",
    .rate_unit = "rounds/s",
    .gpu_bench = "data=random labelled=100000 unlabelled=20000 dimensions=32 k=10",
    .cpu_bench = "data=random labelled=5000 unlabelled=1000 dimensions=32 k=10",
    .layout = layout,
    .load = knn_load,
    .start = start,
    .resume = resume,
    .step = step,
    .measure = measure,
    .accumulate = accumulate,
    .observe = observe,
    .draw = knn_draw,
    .plot = knn_plot,
    .drag = drag,
};
