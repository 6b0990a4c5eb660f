// Defines the tracker sim and its tables (parameters, presets, observables and rungs), and computes
// the observables. The launches are in filter.c.
#include "tracker/tracker.h"

#include <math.h>

static int first_frame(const void *params) {
    return ((const Tracker *)params)->first_frame;
}

enum { DEFAULT_NOISE = 14 };

// The noise adapts to the target, unless the user has asked for a number of pixels.
static double default_adaptive_noise(KsRun *run) {
    const Tracker *tracker = ks_params(run);
    return tracker->noise_x == DEFAULT_NOISE && tracker->noise_y == DEFAULT_NOISE;
}

// The background is discounted in full, if the first box leaves any of the frame to serve as one.
static double default_discount(KsRun *run) {
    const KsBox box = tracker_first_box(run), frame = whole_frame(run);
    return box.width < frame.width || box.height < frame.height;
}

// A checkpoint that does not list `adaptive_noise` or `discount` resumes with the 0 given here.
static const KsParam params[] = {
    KS_INT(Tracker, particles, 2048, .min = 1, .max = MAX_PARTICLES,
           .help = "Guesses at the target's place and size."),
    KS_REAL(Tracker, adaptive_noise, 0, .min = 0, .max = 1, .step = 0.25,
            .automatic = default_adaptive_noise,
            .help =
                "1: the noise follows the target's size and speed. 0: it is noise_x and noise_y."),
    KS_REAL(Tracker, noise_x, DEFAULT_NOISE, .min = 0, .max = 1000, .step = 0.5,
            .help =
                "Fixed noise: how far a particle strays from its course in a frame, in pixels."),
    KS_REAL(Tracker, noise_y, DEFAULT_NOISE, .min = 0, .max = 1000, .step = 0.5,
            .help = "The same, up and down. Each is a standard deviation."),
    KS_REAL(Tracker, noise_scale, 0.01, .min = 0, .max = 1, .step = 0.001,
            .help = "The same for its size, as a share of the first box's."),
    KS_REAL(Tracker, least_scale, 0.8, .min = 0.01, .max = 1, .step = 0.05,
            .help = "A box well inside the target matches too, so boxes shrink down to this."),
    KS_REAL(Tracker, lambda, 20, .min = 0, .max = 1000, .step = 2,
            .help = "A weight is exp(-lambda (1 - match)). More is more selective."),
    KS_REAL(Tracker, discount, 0, .min = 0, .max = 1, .step = 0.25, .automatic = default_discount,
            .help = "How much of the colours round the first box is subtracted from its own."),
    KS_CHOICE(Tracker, resampling, RESAMPLING_SYSTEMATIC,
              .choices = KS_NAMES("systematic", "copies"),
              .help = "Systematic resampling, or round(weight N) copies of each particle."),
    KS_REAL(Tracker, lost_below, 0.25, .min = 0, .max = 1, .step = 0.05,
            .help = "With less presence, the target counts as lost."),
    KS_BOX(Tracker, box, .restarts = true, .of_input = true,
           .help = "The target, by its top left corner and its size. Drag one."),
    KS_INT(Tracker, first_frame, 0, .min = 0, .max = INT32_MAX, .step = 1, .restarts = true,
           .of_input = true, .help = "The frame that the box is in, counted from 0."),
    KS_CHOICE(Tracker, view, VIEW_VIDEO, .choices = KS_NAMES("video", "repaint"), .cosmetic = true,
              .help = "Repaint gives each pixel its bin's colour: all that the filter sees."),
};

static const KsPreset presets[] = {
    {"follow", "Many guesses, of which the best breed. Drag a box round anything.", "", 1},
    {"hess", "Hess's defaults. They suit a slow target, and lose a fast one.",
     "particles=100 noise_x=1 noise_y=0.5 noise_scale=0.001 least_scale=0.1 discount=0 "
     "resampling=copies",
     1},
    {"few", "So few particles that each can be watched.", "particles=48 noise_x=12 noise_y=12",
     0.5},
    {"swarm", "A wide search, for a GPU.", "particles=16384 noise_x=30 noise_y=30", 1},
    {"lenient", "Poor matches survive, and the cloud spreads out.", "lambda=3", 1},
};

static const KsBuffer *const buffers[] = {
    &ks_pixels,          &tracker_particles, &tracker_target,   &tracker_track,
    &tracker_tables,     &tracker_weights,   &tracker_ends,     &tracker_sums,
    &tracker_bins,       &tracker_offspring, &tracker_copies,   &tracker_matches,
    &tracker_best_match, &tracker_terms,     &tracker_estimate, &tracker_histograms,
    &tracker_line,       &bin_palette,       &tracker_model,    &tracker_keys};

static const KsObservable observables[OBSERVABLES] = {
    [X] = {"x", "The estimate's centre, in pixels from the left.", "x"},
    [Y] = {"y", "And from the top.", "y"},
    [WIDTH] = {"width", "The estimate's, in pixels.", "w"},
    [HEIGHT] = {"height", "Likewise.", "h"},
    [MATCH] = {"match", "The sum of sqrt(p q), for the estimate and the target. From 0 to 1.", "ρ"},
    [EFFECTIVE_PARTICLES] = {"effective_particles", "1 / the sum of the squared weights.", "eff"},
    [PRESENCE] = {"presence", "How much of what set the first box apart is in the estimate."},
    [LOST] = {"lost", "1 if the presence is under lost_below, and otherwise 0."},
    [FRAME] = {"frame", "Counted from 0."},
    [TIME] = {"time", "The frame's, in seconds after frame 0."},
};

static void write_row(KsRun *run) {
    static const int columns[] = {FRAME, TIME, X, Y, WIDTH, HEIGHT, MATCH, LOST};
    for (size_t i = 0; i < KS_COUNT(columns); i++)
        ks_cell(run, ks_observables(run)[columns[i]], "%s", observables[columns[i]].name);
}

static const KsOutput outputs[] = {
    {".csv", "A row for each frame: frame, time, x, y, width, height, match, lost.",
     .row = write_row},
};

static const KsRung rungs[] = {
    [PLAIN] = {"plain", "A thread and a histogram for each particle.", &tracker_plain_program},
    [SLIDING] = {"sliding", "A histogram slides from one box to the next, as suits a CPU.",
                 &tracker_sliding_program, .same_as = "plain"},
    [GROUPS] = {"groups", "A work group for each particle, counting in local memory.",
                &tracker_groups_program, KS_NEEDS_GROUPS, "plain", GROUP_SIZE},
};

static void layout(KsRun *run) {
    const KsVideo video = ks_video(run);
    const size_t word = sizeof(uint32_t);
    ks_check_box(run, "box", ((const Tracker *)ks_params(run))->box, "frame", whole_frame(run));
    if (video.width > MAX_FRAME_SIDE || video.height > MAX_FRAME_SIDE)
        ks_refuse(run, "the tracker takes frames of up to %d pixels on a side, not %ux%u",
                  MAX_FRAME_SIDE, video.width, video.height);
    ks_shape(run, &tracker_particles, KS_SHAPE(MAX_PARTICLES, 2, 3));
    ks_shape(run, &tracker_target, KS_SHAPE(2, BINS));
    ks_shape(run, &tracker_track, KS_SHAPE(sizeof(Track) / word));
    ks_shape(run, &tracker_tables, KS_SHAPE(sizeof(Tables) / word));
    ks_shape(run, &tracker_model, KS_SHAPE(BINS));
    ks_shape(run, &tracker_weights, KS_SHAPE(MAX_PARTICLES));
    ks_shape(run, &tracker_ends, KS_SHAPE(MAX_PARTICLES + 1));
    ks_shape(run, &tracker_sums, KS_SHAPE(sizeof(Sums) / sizeof(uint64_t)));
    ks_shape(run, &tracker_bins, KS_SHAPE(video.height, video.width));
    ks_shape(run, &tracker_offspring, KS_SHAPE(MAX_PARTICLES, 2, 3));
    ks_shape(run, &tracker_copies, KS_SHAPE(MAX_PARTICLES + 1));
    ks_shape(run, &tracker_keys, KS_SHAPE(MAX_PARTICLES));
    ks_shape(run, &tracker_line, KS_SHAPE(MAX_PARTICLES));
    ks_shape(run, &tracker_matches, KS_SHAPE(MAX_PARTICLES));
    ks_shape(run, &tracker_best_match, KS_SHAPE(1));
    ks_shape(run, &tracker_terms, KS_SHAPE(MAX_PARTICLES, sizeof(Sums) / sizeof(uint64_t)));
    ks_shape(run, &tracker_estimate, KS_SHAPE(sizeof(Estimate) / word));
    ks_shape(run, &tracker_histograms, KS_SHAPE(3, BINS));
    ks_shape(run, &bin_palette, KS_SHAPE(BINS));
}

// Extends the trail, which restarts where the video jumps. A camera's skipped frames are not a
// jump.
static void accumulate(KsRun *run) {
    const KsVideo video = ks_video(run);
    Track *track = ks_host(run, &tracker_track);
    if ((uint32_t)video.frame != track->frame + 1 && !video.is_live)
        track->trail_steps = 0;
    track->frame = (uint32_t)video.frame;
    track->trail[track->trail_steps++ % TRAIL_LENGTH] =
        ((const Estimate *)ks_host(run, &tracker_estimate))->mean;
}

// Returns how much of the target is in the estimated box, from 0 to 1. The match cannot tell that
// the target has gone, because the background in the first box still matches. So this function
// looks at the colours that the first box had more of than the ring around it. The other colours
// have a small weight, and decide the result if there were no such colours, as inside a large plain
// object.
static double presence(const Histograms *histograms) {
    const double base_weight = 1.0 / BASE_WEIGHT_DIVISOR;
    const double estimate_area = total_count((BinCounts){tracker_binning(), histograms->estimate});
    const double target_area = total_count((BinCounts){tracker_binning(), histograms->target});
    const double surround_area = total_count((BinCounts){tracker_binning(), histograms->surround});
    double distinctive = 0;
    double present = 0;
    for (int bin = 0; bin < BINS; bin++) {
        const double background = ((double)histograms->surround[bin] - histograms->target[bin]) /
                                  fmax(surround_area - target_area, 1);
        const double in_target = histograms->target[bin] / target_area;
        const double in_estimate = histograms->estimate[bin] / estimate_area;
        const double excess = fmax(in_target - background, 0);
        distinctive += excess + base_weight * in_target;
        present += fmin(fmax(in_estimate - background, 0), excess) +
                   base_weight * fmin(in_estimate, in_target);
    }
    return present / fmax(distinctive, base_weight);
}

static void observe(KsRun *run) {
    const Estimate *estimate = ks_host(run, &tracker_estimate);
    const Histograms *histograms = ks_host(run, &tracker_histograms);
    const KsBox box = tracker_first_box(run);
    double *values = ks_observables(run);
    values[X] = (double)estimate->mean.x / ONE_PIXEL;
    values[Y] = (double)estimate->mean.y / ONE_PIXEL;
    values[WIDTH] = (double)estimate->mean.scale / ONE_SCALE * box.width;
    values[HEIGHT] = (double)estimate->mean.scale / ONE_SCALE * box.height;
    values[MATCH] = bhattacharyya_coefficient((BinCounts){tracker_binning(), histograms->estimate},
                                              (BinCounts){tracker_binning(), histograms->target});
    values[EFFECTIVE_PARTICLES] =
        pow((double)estimate->weight, 2) / (double)estimate->squared_weight;
    values[PRESENCE] = presence(histograms);
    values[LOST] = values[PRESENCE] < ((const Tracker *)ks_params(run))->lost_below;
    values[FRAME] = (double)ks_video(run).frame;
    values[TIME] = ks_video(run).time;
}

const KsSim tracker_sim = {
    .name = "tracker",
    .title = "Particle filter",
    .help = "A cloud of guesses follows a patch of colours through a video.",
    .about = "Each dot is a guess at where the target is. Those whose colours match the first "
             "box breed, and the others die out. Below are the histograms of that box and of "
             "the best guess.",
    .tries = KS_NAMES("Drag a box round anything colourful.",
                      "Press 3, pause, and step with N to watch single guesses.",
                      "Lower noise_x and noise_y until a bounce throws the cloud off.",
                      "Press V to see what the filter sees."),
    .params_size = sizeof(Tracker),
    KS_TABLE(params),
    KS_TABLE(presets),
    KS_TABLE(buffers),
    KS_TABLE(observables),
    KS_TABLE(outputs),
    .program = &tracker_filter_program,
    KS_TABLE(rungs),
    .best_on_gpu = GROUPS,
    .best_on_cpu = SLIDING,
    .step_name = "step",
    .tool_help = "a box round what to follow",
    .tool_holds = true,
    .follows_pointer = true,
    .plays_video = true,
    .first_frame = first_frame,
    .input_help = "A video, or a camera such as /dev/video0.",
    .rate_unit = "frames/s",
    .gpu_bench = "particles=16384",
    .layout = layout,
    .start = tracker_start,
    .configure = tracker_configure,
    .step = tracker_step,
    .measure = tracker_measure,
    .accumulate = accumulate,
    .observe = observe,
    .draw = tracker_draw,
    .plot = tracker_plot,
    .drag = tracker_drag,
};
