// Defines the histogram sim: its tables (parameters, presets, observables and rungs), and the
// launches that count a frame.
#include "histogram/histogram.h"

#include <math.h>
#include <string.h>

static const KsParam params[] = {
    KS_CHOICE(Histogram, view, VIEW_BARS, .choices = KS_NAMES("bars", "wheel", "scroll", "repaint"),
              .cosmetic = true, .help = "Point at a bin in any of them to light up its pixels."),
    KS_INT(Histogram, hue_bins, CLASSIC_LEVELS, .min = 1, .max = MAX_HUE_BINS, .step = 1,
           .shapes_output = true, .help = "Levels of hue, round the colour wheel from red."),
    KS_INT(Histogram, saturation_bins, CLASSIC_LEVELS, .min = 1, .max = MAX_SATURATION_BINS,
           .step = 1, .shapes_output = true, .help = "Levels of saturation within each hue."),
    KS_INT(Histogram, value_bins, CLASSIC_LEVELS, .min = 1, .max = MAX_GREY_BINS, .step = 1,
           .shapes_output = true, .help = "Levels for the greys, from black to white."),
    KS_REAL(Histogram, saturation_threshold, CLASSIC_SATURATION, .min = 0, .max = 1, .step = 0.02,
            .help = "A paler pixel counts as a grey."),
    KS_REAL(Histogram, value_threshold, CLASSIC_VALUE, .min = 0, .max = 1, .step = 0.02,
            .help = "A darker pixel counts as a grey."),
    KS_BOX(Histogram, box, .of_input = true,
           .help = "Only these pixels count. Drag one, and click to drop it."),
    KS_INT(Histogram, group_size, 1024, .min = 1, .max = 1024, .cosmetic = true,
           .help = "Work items in a group, at most. It changes only the speed."),
};

static const KsPreset presets[] = {
    {"bars", "110 bins, each in its own colour. Point at one.", "", 1},
    {"wheel", "Hue goes round, and saturation outwards.", "view=wheel hue_bins=24", 1},
    {"scroll", "The histogram over time. A cut is an edge.", "view=scroll", 1},
    {"repaint", "Each pixel in its bin's colour: all that the histogram knows.", "view=repaint", 1},
    {"rainbow", "Hue alone, finely cut.", "hue_bins=64 saturation_bins=1 value_bins=4", 1},
    {"poster", "So few bins that the picture is a poster.",
     "view=repaint hue_bins=6 saturation_bins=2 value_bins=4 saturation_threshold=0.3", 1},
};

// Only this file uses these buffers. The others are in buffers.c.
static const KsBuffer cropped = {"cropped", "The box's pixels.", KS_U32, KS_SCRATCH};
static const KsBuffer partial_counts = {"partial_counts", "Each strip's own bins.", KS_U32,
                                        KS_SCRATCH};

static const KsBuffer *const buffers[] = {&ks_pixels,        &cropped,          &partial_counts,
                                          &histogram_counts, &histogram_scroll, &histogram_past,
                                          &bin_palette};

static const KsObservable observables[OBSERVABLES] = {
    [DISTANCE] = {"distance", "Bhattacharyya's, from the frame before: 0 is alike, 1 is apart.",
                  "d"},
    [ENTROPY] = {"entropy", "Of the histogram, in bits.", "bits"},
    [GREY_SHARE] = {"grey_share", "The share of the pixels that are greys.", "grey"},
    [PIXELS] = {"pixels", "The sum of the counts."},
    [FULLEST_BIN] = {"fullest_bin", "The bin with the most pixels."},
    [FRAME] = {"frame", "Counted from 0."},
    [TIME] = {"time", "The frame's, in seconds after frame 0."},
};

static void write_row(KsRun *run) {
    const BinCounts histogram = histogram_bin_counts(run);
    ks_cell(run, (double)ks_video(run).frame, "frame");
    ks_cell(run, ks_video(run).time, "time");
    for (uint32_t bin = 0; bin < bin_count(histogram.binning); bin++)
        ks_cell(run, histogram.counts[bin], "bin%u", bin);
}

static const KsOutput outputs[] = {
    {".csv", "A row for each frame: frame, time, and the counts bin0, bin1 and so on.",
     .row = write_row},
};

enum { PLAIN, STRIPS, GROUPS, TUNED };
static const KsRung rungs[] = {
    [PLAIN] = {"plain", "A thread and a global atomic for each pixel.", &histogram_plain_program},
    [STRIPS] = {"strips", "A few threads with bins of their own, as suits a CPU.",
                &histogram_strips_program, .same_as = "plain"},
    [GROUPS] = {"groups", "Bins private to a work group, in local memory.",
                &histogram_groups_program, KS_NEEDS_GROUPS, "plain"},
    [TUNED] = {"tuned", "No divisions, wide loads, and a copy of the bins in each bank.",
               &histogram_tuned_program, KS_NEEDS_GROUPS, "plain"},
};

static const KsKernel count_kernels[] = {
    [PLAIN] = {&histogram_plain_program, "count_plain"},
    [STRIPS] = {&histogram_strips_program, "count_strips"},
    [GROUPS] = {&histogram_groups_program, "count_in_groups"},
    [TUNED] = {&histogram_tuned_program, "count_tuned"},
};
static const KsKernel crop_kernel = {&histogram_views_program, "crop"};
static const KsKernel remember_kernel = {&histogram_views_program, "remember"};

enum {
    MIN_STRIP_LENGTH = 4096,
    THREADS_PER_LANE = 8,       // Enough to hide the latency of memory.
    MIN_PIXELS_PER_THREAD = 16, // With fewer, private bins would cost more than they save.
    CPU_GROUPS = 64,
};

static uint32_t area_of(KsBox box) {
    return (uint32_t)box.width * (uint32_t)box.height;
}

static void layout(KsRun *run) {
    ks_check_box(run, "box", ((const Histogram *)ks_params(run))->box, "frame", whole_frame(run));
    ks_shape(run, &cropped, KS_SHAPE(area_of(whole_frame(run))));
    ks_shape(run, &partial_counts, KS_SHAPE(MAX_STRIPS, MAX_BINS, STRIP_COPIES));
    ks_shape(run, &histogram_counts, KS_SHAPE(MAX_BINS));
    ks_shape(run, &histogram_scroll, KS_SHAPE((size_t)SCROLL_FRAMES * MAX_BINS));
    ks_shape(run, &histogram_past, KS_SHAPE(sizeof(Past) / sizeof(uint32_t)));
    ks_shape(run, &bin_palette, KS_SHAPE(MAX_BINS));
}

static void start(KsRun *run) {
    ((Past *)ks_host(run, &histogram_past))->distance = NAN;
}

static void configure(KsRun *run) {
    const Binning binning = histogram_binning(run);
    Past *past = ks_host(run, &histogram_past);
    write_palette(run, binning);
    if (binning.hues != past->binning.hues || binning.saturations != past->binning.saturations ||
        binning.greys != past->binning.greys) {
        ks_write(run, &histogram_scroll); // Writing nothing clears the old bins' history.
        past->peak_fraction = 0;
    }
    past->binning = binning;
}

// Returns just enough groups to fill the device. The kernels cover the pixels with a grid-stride
// loop.
static KsGrid device_filling_grid(const KsRun *run, uint32_t pixel_count, uint32_t group_size) {
    const uint32_t device_threads =
        ks_lanes(run) > 0 ? ks_lanes(run) * THREADS_PER_LANE : CPU_GROUPS * group_size;
    return (KsGrid){{ks_least(device_threads, ks_divide_up(pixel_count, MIN_PIXELS_PER_THREAD))},
                    {group_size}};
}

static void count(KsRun *run) {
    const KsBox box = histogram_box(run);
    const uint32_t pixel_count = area_of(box);
    const uint32_t group_size = (uint32_t)((const Histogram *)ks_params(run))->group_size;
    const KsBuffer *pixels = pixel_count < area_of(whole_frame(run)) ? &cropped : &ks_pixels;
    if (pixels == &cropped) {
        const KsGrid grid = {{(uint32_t)box.width, (uint32_t)box.height}, {32, 8}};
        KS_LAUNCH(run, &crop_kernel, grid, &cropped, &ks_pixels, ks_video(run).width, box);
    }

    const KsKernel *kernel = &count_kernels[ks_rung(run)];
    if (ks_rung(run) == STRIPS) {
        const uint32_t length =
            MIN_STRIP_LENGTH * ks_divide_up(pixel_count, MIN_STRIP_LENGTH * MAX_STRIPS);
        const KsGrid grid = {{ks_divide_up(pixel_count, length)}, {1}, .effort = length};
        KS_LAUNCH(run, kernel, grid, &histogram_counts, pixels, pixel_count, histogram_binning(run),
                  &partial_counts, length);
        return;
    }
    const KsGrid grid = ks_rung(run) == PLAIN ? (KsGrid){{pixel_count}, {group_size}}
                                              : device_filling_grid(run, pixel_count, group_size);
    KS_LAUNCH(run, kernel, grid, &histogram_counts, pixels, pixel_count, histogram_binning(run));
}

static void accumulate(KsRun *run) {
    const double decay = 0.99;
    const BinCounts histogram = histogram_bin_counts(run);
    Past *past = ks_host(run, &histogram_past);
    if (ks_step(run) > 1)
        past->distance =
            sqrt(fmax(0, 1 - bhattacharyya_coefficient(
                                 histogram, (BinCounts){histogram.binning, past->counts})));
    past->peak_fraction = fmax(max_bin_fraction(histogram), decay * past->peak_fraction);

    const uint32_t frame = (uint32_t)((ks_step(run) - 1) % SCROLL_FRAMES);
    const KsGrid grid = {{bin_count(histogram.binning)}, {64}};
    KS_LAUNCH(run, &remember_kernel, grid, &histogram_scroll, frame, &histogram_counts,
              area_of(histogram_box(run)), histogram.binning);
}

static void observe(KsRun *run) {
    const BinCounts histogram = histogram_bin_counts(run);
    const double total = total_count(histogram);
    double entropy = 0;
    double greys = 0;
    uint32_t fullest = 0;
    for (uint32_t bin = 0; bin < bin_count(histogram.binning); bin++) {
        const double count = histogram.counts[bin];
        entropy += count > 0 ? count / total * log2(total / count) : 0;
        greys += bin >= first_grey(histogram.binning) ? count : 0;
        fullest = count > histogram.counts[fullest] ? bin : fullest;
    }

    // The counts are saved here, and not in `accumulate`, because a change of the bins or the box
    // counts this frame again. The next frame is then compared with counts of the same kind.
    Past *past = ks_host(run, &histogram_past);
    memcpy(past->counts, histogram.counts, sizeof past->counts);

    double *values = ks_observables(run);
    values[DISTANCE] = past->distance;
    values[ENTROPY] = entropy;
    values[GREY_SHARE] = greys / total;
    values[PIXELS] = total;
    values[FULLEST_BIN] = fullest;
    values[FRAME] = (double)ks_video(run).frame;
    values[TIME] = ks_video(run).time;
}

static double megapixels(KsRun *run) {
    return 1e-6 * area_of(histogram_box(run));
}

const KsSim histogram_sim = {
    .name = "histogram",
    .title = "Colour histogram",
    .help = "The hues, saturations and greys of a video, counted in every frame.",
    .about = "Every pixel of the video goes into a bin by its hue and saturation, or by its "
             "value if it is grey. Each bar is a bin, in its own colour. Many threads count "
             "into few bins, so they collide.",
    .tries = KS_NAMES("Point at a bar to light up its pixels.", "Drag a box to count only that.",
                      "Press V for other views, and drop a video of your own on the window.",
                      "Press K, and watch where a frame's time goes."),
    .params_size = sizeof(Histogram),
    KS_TABLE(params),
    KS_TABLE(presets),
    KS_TABLE(buffers),
    KS_TABLE(observables),
    KS_TABLE(outputs),
    .program = &histogram_views_program,
    KS_TABLE(rungs),
    .best_on_gpu = TUNED,
    .best_on_cpu = STRIPS,
    .step_name = "step",
    .tool_help = "count only a box; a click drops it",
    .follows_pointer = true,
    .plays_video = true,
    .input_help = "A video, a still, or a camera such as /dev/video0.",
    .rate_unit = "Mpixel/s",
    .work = megapixels,
    .layout = layout,
    .start = start,
    .configure = configure,
    .step = count,
    .measure = count,
    .accumulate = accumulate,
    .observe = observe,
    .draw = histogram_draw,
    .plot = histogram_plot,
    .drag = histogram_drag,
};
