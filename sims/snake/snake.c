// Defines the snake sim and its tables (parameters, presets, observables and rungs), and computes
// the observables. The launches are in search.c.
#include "snake/snake.h"

#include <math.h>

static double longest_side(const KsRun *run) {
    return fmax(snake_roi(run).width, snake_roi(run).height);
}

static double default_first_stride(KsRun *run) {
    return exp2(fmax(round(log2(longest_side(run) / 8)), 3));
}

static double default_shortest_edge(KsRun *run) {
    return fmax(round(sqrt(longest_side(run)) / 6), 2);
}

static bool has_box(const void *params) {
    return ((const Settings *)params)->box.width > 0;
}

static bool is_gamma(const void *params) {
    return ((const Settings *)params)->model == GAMMA;
}

// The automatic values are worked out in this order, and each may depend on those above it.
static const KsParam params[] = {
    KS_CHOICE(Settings, background, BACKGROUND_WHOLE, .choices = KS_NAMES("whole", "local"),
              .restarts = true, .applies = has_box, .automatic = snake_default_background,
              .help =
                  "What the object is judged against: all of the roi, or what is near the box."),
    KS_REAL(Settings, margin, 0.05, .min = 0.01, .max = MAX_IMAGE_SIDE, .restarts = true,
            .applies = snake_is_local, .automatic = snake_default_margin,
            .help = "How far a local background reaches on each side, in sizes of the box."),
    KS_REAL(Settings, prior, 0, .min = 0, .max = MAX_PRIOR, .step = 1, .restarts = true,
            .applies = snake_allows_prior, .automatic = snake_default_prior,
            .help = "How strongly an ellipse in the box is favoured, against clutter."),
    KS_CHOICE(Settings, model, GAMMA, .choices = KS_NAMES("gaussian", "gamma", "poisson"),
              .automatic = snake_default_model, .rescales = true,
              .help = "The noise distribution. Gamma suits speckle, and Poisson counted photons."),
    KS_REAL(Settings, noise, 0, .min = 0, .max = 10, .step = 0.05, .restarts = true,
            .help = "Added Gaussian noise. 1 is a deviation as wide as the image's range."),
    KS_CHOICE(Settings, image, IMAGE_CELL,
              .choices = KS_NAMES("cell", "star", "flower", "horseshoe", "island", "file"),
              .last_needs = KS_NEEDS_INPUT, .restarts = true, .picks_input = true,
              .help = "A real cell, or a shape in speckle. Drop a file to open your own."),
    KS_REAL(Settings, contrast, 2, .min = 0.001, .max = 1000, .step = 0.1, .restarts = true,
            .applies = snake_is_generated,
            .help = "The shape's mean over its ground's. Under 1, it is the darker."),
    KS_INT(Settings, size, 768, .min = 1, .max = 15800, .restarts = true, .picks_input = true,
           .applies = snake_is_generated, .help = "Pixels on a side. 12,248 make 150 million."),
    KS_REAL(Settings, node_cost, 12, .min = 0, .max = MAX_NODE_COST,
            .automatic = snake_default_node_cost,
            .help = "A node that lowers the criterion by less than this is removed."),
    KS_INT(Settings, first_stride, 32, .min = 1, .max = MAX_IMAGE_SIDE,
           .automatic = default_first_stride,
           .help = "How far a node may jump at first, in pixels."),
    KS_INT(Settings, shortest_edge, 4, .min = 2, .max = MAX_IMAGE_SIDE,
           .automatic = default_shortest_edge,
           .help = "Edges are not split into pieces shorter than this, in pixels."),
    KS_INT(Settings, looks, 1, .min = 1, .max = MAX_LOOKS, .applies = is_gamma,
           .automatic = snake_default_looks, .rescales = true,
           .help = "The Gamma law's mean² / variance. With more, pixels are trusted more."),
    KS_BOX(Settings, roi, .restarts = true, .of_input = true,
           .help = "The region of interest. No other pixel counts. Drag one with Shift."),
    KS_BOX(Settings, box, .restarts = true, .of_input = true,
           .help = "The first rectangle. Drag one round an object, or inside it."),
    KS_CHOICE(Settings, view, VIEW_SEARCH, .choices = KS_NAMES("search", "contour", "image"),
              .cosmetic = true, .help = "All of the search, only the contour, or the bare image."),
    KS_INT(Settings, page, 1, .min = 1, .max = 1000000, .step = 1, .restarts = true,
           .picks_page = true, .applies = snake_uses_file,
           .help = "The page of a stack, counted from 1."),
};

#define SLOW_SPEED (1.0 / 8)

static const KsPreset presets[] = {
    {"cell", "A real cell. Drag a node away, and watch it spring back.", "", SLOW_SPEED / 2},
    {"star",
     "In radar speckle. Hundreds of nodes are tried, and few but the corners pay their cost.",
     "image=star", SLOW_SPEED},
    {"faint", "The flower is 30% brighter than its ground. Press V twice, and look for it.",
     "image=flower contrast=1.3", SLOW_SPEED},
    {"dark", "A hollow shape, darker than its ground.", "image=horseshoe contrast=0.4", SLOW_SPEED},
    {"large", "16 megapixels. Zoom in to single ones, and press K and B.", "image=island size=4000",
     2 * SLOW_SPEED},
    {"huge", "150 megapixels, which take 2.1 GB.", "image=island size=12248", 2 * SLOW_SPEED},
};

static const KsBuffer *const buffers[] = {
    &snake_polygon,   &snake_progress,   &snake_greys,   &snake_sums,    &snake_regions,
    &snake_stretch,   &snake_outcome,    &snake_edits,   &snake_stands,  &snake_spare,
    &snake_crossings, &snake_guesses,    &snake_shares,  &snake_outline, &snake_levels,
    &snake_counts,    &snake_candidates, &snake_shelves, &snake_fresh,   &snake_device_phase,
    &snake_part_sums};

static const KsObservable observables[OBSERVABLES] = {
    [CRITERION] = {"criterion",
                   "What the snake lowers, in nats, with the nodes' cost and the prior."},
    [GAIN] = {"gain",
              "The gain over no polygon, less the nodes' cost. Ending under 0 is finding nothing."},
    [GROSS_GAIN] = {"gross_gain", "The gain before the nodes' cost."},
    [NODES] = {"nodes", "The polygon's.", "nodes", .whole = true},
    [AREA] = {"area", "The pixels inside.", "area", .whole = true},
    [STRIDE] = {"stride", "How far a node may jump, in pixels.", "stride", .whole = true},
    [MEAN_INSIDE] = {"mean_inside", "Of the greys, in the file's own units.", "in"},
    [MEAN_OUTSIDE] = {"mean_outside", "Of the other pixels that count.", "out"},
    [MOVES] = {"moves", "Nodes that the last pass moved or removed.", "moves", .whole = true},
    [CONVERGED] = {"converged", "1 once nothing moves at a stride of one pixel, and otherwise 0."},
};

static const KsOutput outputs[] = {
    {".png", "A mask of the image's size, white inside.", snake_write_mask},
    {".csv", "The polygon: x and y of each node, clockwise.", snake_write_table},
    {".svg", "The polygon, on a page of the image's size.", snake_write_svg},
};

static const KsRung rungs[] = {
    [PLAIN] = {"plain", "A thread for each row, and then for each node.", &snake_plain_program},
    [LAZY] = {"lazy", "A node whose neighbours are still reuses its sums, as suits a CPU.",
              &snake_lazy_program, .same_as = "plain"},
    [GROUPS] = {"groups", "A work group for each row, and then for each node.",
                &snake_groups_program, KS_NEEDS_GROUPS, "plain", GROUP_SIZE},
    [AHEAD] = {"ahead", "The device decides what the next pass does, so the host need not wait.",
               &snake_ahead_program, KS_NEEDS_GROUPS, "plain", GROUP_SIZE},
};

#define WORDS(type) (sizeof(type) / sizeof(int64_t))

static void layout(KsRun *run) {
    const Settings *settings = ks_params(run);
    const KsBox image = snake_whole_image(run);
    const size_t width = (size_t)image.width;
    const size_t height = (size_t)image.height;
    if (width > MAX_IMAGE_SIDE || height > MAX_IMAGE_SIDE)
        ks_refuse(run, "the snake takes up to %d pixels on a side, not %zux%zu; crop the image",
                  MAX_IMAGE_SIDE, width, height);
    ks_check_box(run, "roi", settings->roi, "image", image);
    ks_check_box(run, "box", settings->box, settings->roi.width ? "roi" : "image",
                 snake_bounds(run));
    ks_shape(run, &snake_polygon, KS_SHAPE(MAX_NODES, 2));
    ks_shape(run, &snake_progress, KS_SHAPE(WORDS(Progress)));
    ks_shape(run, &snake_greys, KS_SHAPE(height, width));
    ks_shape(run, &snake_sums, KS_SHAPE(height, width + 1, 3));
    ks_shape(run, &snake_regions, KS_SHAPE(WORDS(Regions)));
    ks_shape(run, &snake_stretch, KS_SHAPE(3));
    ks_shape(run, &snake_outcome, KS_SHAPE(WORDS(Outcome)));
    ks_shape(run, &snake_edits, KS_SHAPE(MAX_NODES, WORDS(Edit)));
    ks_shape(run, &snake_shelves, KS_SHAPE(1 << CACHE_INDEX_BITS, WORDS(Memo)));
    ks_shape(run, &snake_fresh, KS_SHAPE(MAX_NODES / 2, WORDS(Memo)));
    ks_shape(run, &snake_stands, KS_SHAPE(MAX_NODES));
    ks_shape(run, &snake_spare, KS_SHAPE(MAX_NODES, 2));
    ks_shape(run, &snake_crossings, KS_SHAPE(GRID_LINES, GRID_LINES, WORDS(Tally)));
    ks_shape(run, &snake_guesses, KS_SHAPE(GRID_CELLS, GRID_CELLS, GRID_CELLS, WORDS(Guess)));
    ks_shape(run, &snake_shares, KS_SHAPE(2, RECOUNT_LANES, WORDS(Tally)));
    ks_shape(run, &snake_outline, KS_SHAPE(OUTLINE_NODES, 2));
    ks_shape(run, &snake_levels, KS_SHAPE(LEVELS));
    ks_shape(run, &snake_counts, KS_SHAPE(2, HISTOGRAM_BINS + 1));
    ks_shape(run, &snake_candidates, KS_SHAPE(NODES_RATED, CANDIDATES, WORDS(Edit)));
    ks_shape(run, &snake_device_phase, KS_SHAPE(1));
    ks_shape(run, &snake_part_sums, KS_SHAPE(MAX_TALLY_GROUPS, ALL_OPTIONS, WORDS(Tally)));
}

// If the polygon holds every pixel, the outside's mean is reported as the inside's.
static void observe(KsRun *run) {
    const Progress *progress = ks_host(run, &snake_progress);
    const Outcome *outcome = ks_host(run, &snake_outcome);
    const Snake *snake = &outcome->snake;
    const Tally outside = tally_subtract(snake->whole, snake->inside);
    double *values = ks_observables(run);
    const int64_t cost = snake->misfit + snake->nodes * snake_rules(run).node_cost;
    values[CRITERION] = (double)(cost + outcome->prior_cost) / ONE_NAT;
    values[GAIN] = (double)(snake->one_region_misfit - cost) / ONE_NAT;
    values[GROSS_GAIN] = (double)(snake->one_region_misfit - snake->misfit) / ONE_NAT;
    values[NODES] = snake->nodes;
    values[AREA] = (double)snake->inside.count;
    values[STRIDE] = (double)progress->stride;
    values[MEAN_INSIDE] = (double)snake->inside.sum / (double)snake->inside.count;
    values[MEAN_OUTSIDE] =
        outside.count > 0 ? (double)outside.sum / (double)outside.count : values[MEAN_INSIDE];
    for (int i = MEAN_INSIDE; i <= MEAN_OUTSIDE; i++)
        values[i] = snake_in_file_units(run, values[i]);
    values[MOVES] = (double)progress->moves;
    values[CONVERGED] = snake_has_converged(progress);
    if (snake_has_converged(progress))
        ks_finish(run);
    // A stride has a few dozen passes, and those that are queued past its end are wasted.
    const uint32_t passes_ahead = 8;
    ks_run_ahead(run, ks_rung(run) == AHEAD && progress->phase != STILL ? passes_ahead : 0);
}

const KsSim snake_sim = {
    .name = "snake",
    .title = "Region snake",
    .help = "A polygon finds an object in noise, by the statistics inside and outside it.",
    .about = "A polygon moves until the greys inside it and outside it differ as much as they "
             "can. It looks for no edges, so it works in noise that hides them. Green marks "
             "are the moves that would help a node.",
    .tries = KS_NAMES("Drag a node away, and let go.",
                      "Press 3 and then V twice, and look for the flower.",
                      "Raise noise until you lose the cell. The snake lasts longer.",
                      "Drop a picture of your own on the window."),
    .params_size = sizeof(Settings),
    KS_TABLE(params),
    KS_TABLE(presets),
    KS_TABLE(buffers),
    KS_TABLE(observables),
    KS_TABLE(outputs),
    .program = &snake_start_program,
    KS_TABLE(rungs),
    .best_on_gpu = AHEAD,
    .best_on_cpu = LAZY,
    .step_name = "pass",
    .tool_help = "a node, or a first box; with Shift, the roi",
    .tool_holds = true,
    .follows_pointer = true,
    .finishes = true,
    .still_buffer = &snake_greys,
    .sample_still = "cell.png",
    .input_help = "A still or a .npy array, of up to 250 million pixels. Colour is taken as luma.",
    .input_settings = "image=file",
    .rate_unit = "passes/s",
    .gpu_bench = "image=island size=4000",
    .cpu_bench = "image=island size=4000",
    .layout = layout,
    .load = snake_load,
    .start = snake_start,
    .resume = snake_resume,
    .configure = snake_configure,
    .step = snake_step,
    .measure = snake_measure,
    .accumulate = snake_accumulate,
    .observe = observe,
    .draw = snake_draw,
    .plot = snake_plot,
    .drag = snake_drag,
};
