// Defines the waifu2x sim: its tables and its callbacks. A convolutional network of seven layers
// doubles a picture's size, or removes its noise.
#include "waifu2x/waifu2x.h"

#include <math.h>
#include <string.h>

enum { MIN_TILE_SIDE = 8, MAX_TILE_SIDE = 1024, TILES_TO_WATCH = 48 };

// A large tile wastes less on its halo, and keeps a GPU busy, but it needs a kilobyte for each
// pixel.
static double default_tile(KsRun *run) {
    const KsBox whole = waifu2x_result_box(run);
    const double max_side = ks_nominal_gflops(run) > 5000 ? MAX_TILE_SIDE : 256;
    const double side = sqrt((double)whole.width * whole.height / TILES_TO_WATCH);
    return ks_is_watched(run) ? fmin(exp2(round(log2(fmax(side, 32)))), max_side) : max_side;
}

static bool shows_picture(const void *settings) {
    return ((const Waifu2x *)settings)->view == VIEW_PICTURE;
}

static bool shows_layers(const void *settings) {
    return !shows_picture(settings);
}

static bool uses_file(const void *settings) {
    return ((const Waifu2x *)settings)->image == IMAGE_FILE;
}

static const KsParam params[] = {
    KS_CHOICE(Waifu2x, image, IMAGE_SAMPLE, .choices = KS_NAMES("sample", "wall", "file"),
              .last_needs = KS_NEEDS_INPUT, .restarts = true, .picks_input = true,
              .help = "The sample, a wall of 960 by 540 that repeats it, or the INPUT."),
    KS_CHOICE(Waifu2x, model, MODEL_OWN, .choices = KS_NAMES("own", "file"), .restarts = true,
              .read_file = model_read,
              .help = "Our own weights for that scale, or a waifu2x model, in JSON or binary."),
    KS_INT(Waifu2x, scale, 2, .min = 1, .max = 2, .step = 1, .restarts = true,
           .help = "2 doubles the picture. 1 keeps its size, for a model that removes noise."),
    KS_REAL(Waifu2x, noise, 0, .min = 0, .max = 100, .step = 2, .restarts = true,
            .help = "Spoils the picture first, with noise of so many grey levels."),
    KS_INT(Waifu2x, tile, 256, .min = MIN_TILE_SIDE, .max = MAX_TILE_SIDE, .restarts = true,
           .of_input = true, .cosmetic = true, .automatic = default_tile,
           .help = "The longest side of a step's part of the result."),
    KS_CHOICE(Waifu2x, view, VIEW_PICTURE, .choices = KS_NAMES("picture", "layers"),
              .help = "The result beside bicubic, or the planes that each layer makes."),
    KS_REAL(Waifu2x, divider, 0.5, .min = 0, .max = 1, .step = 0.02, .cosmetic = true,
            .applies = shows_picture, .help = "Where bicubic ends and the network begins."),
    KS_INT(Waifu2x, layer, 2, .min = 0, .max = MAX_LAYERS, .step = 1, .cosmetic = true,
           .applies = shows_layers, .help = "The one whose planes are shown. 0 is the input."),
    KS_REAL(Waifu2x, patch_x, 0.62, .min = 0, .max = 1, .step = 0.02, .applies = shows_layers,
            .help = "The middle of the patch whose planes are shown, across the picture."),
    KS_REAL(Waifu2x, patch_y, 0.42, .min = 0, .max = 1, .step = 0.02, .applies = shows_layers,
            .help = "And down it."),
    KS_INT(Waifu2x, page, 1, .min = 1, .max = 1000000, .step = 1, .restarts = true,
           .picks_page = true, .applies = uses_file,
           .help = "The page of a stack, counted from 1."),
};

static const KsPreset presets[] = {
    {"double", "The network doubles the picture, tile by tile. Drag the divider.", "", 0.25},
    {"denoise", "The same layers with other weights take noise out.", "scale=1 noise=16", 0.25},
    {"layers", "Every plane that the layers make of one patch. Click a layer.", "view=layers",
     0.25},
    {"wall", "A result of 1920 by 1080, as in the benchmark. It takes a GPU.",
     "image=wall tile=1024", 1},
};

// Only this file uses these buffers. The others are in buffers.c.
static const KsBuffer colours = {"colours", "The result as RGBA, for the output.", KS_U32,
                                 KS_SCRATCH};
static const KsBuffer deep_colours = {
    "deep_colours", "The same in 16 bits, if the picture has over 8.", KS_U64, KS_SCRATCH};

static const KsBuffer *const buffers[] = {&waifu2x_result,   &waifu2x_source,      &waifu2x_weights,
                                          &waifu2x_biases,   &waifu2x_given,       &waifu2x_made,
                                          &waifu2x_arranged, &waifu2x_features,    &waifu2x_ranges,
                                          &colours,          &waifu2x_deep_source, &deep_colours};

enum { TILES_DONE, TILES, WIDTH, HEIGHT };
static const KsObservable observables[] = {
    [TILES_DONE] = {"tiles_done", "One in each step.", "done", .whole = true, .span = KS_SO_FAR},
    [TILES] = {"tiles", "In all.", "tiles", .whole = true},
    [WIDTH] = {"width", "Of the result.", .whole = true},
    [HEIGHT] = {"height", "Of the result.", .whole = true},
};

static void write_picture(KsRun *run) {
    const KsKernel compose = {&waifu2x_tiles_program, "compose"};
    const KsKernel compose_deep = {&waifu2x_deep_program, "compose_deep"};
    const bool is_deep = waifu2x_is_deep(run);
    const uint32_t width = (uint32_t)waifu2x_result_box(run).width;
    const uint32_t height = (uint32_t)waifu2x_result_box(run).height;
    if (ks_step(run) < waifu2x_tile_count(run))
        ks_warn(run, "only %d of %u tiles were done, so the rest of the picture is bicubic",
                (int)ks_step(run), waifu2x_tile_count(run));
    KS_LAUNCH(run, is_deep ? &compose_deep : &compose, ((KsGrid){{width, height}, {32, 8}}),
              is_deep ? &deep_colours : &colours, is_deep ? &waifu2x_deep_source : &waifu2x_source,
              &waifu2x_result, waifu2x_picture(run), waifu2x_last_tile(run));
    if (is_deep)
        ks_save_deep_colours(run, (KsDeepColours){width, height, ks_read(run, &deep_colours)});
    else
        ks_save_colours(run, (KsColours){width, height, ks_read(run, &colours)});
}

static void write_planes(KsRun *run) {
    ks_save_buffer(run, &waifu2x_result);
}

static const KsOutput outputs[] = {
    {".png", "The picture, with its transparency, 16 bits and profile.", write_picture},
    {".tif", "The same.", write_picture},
    {".tiff", "The same.", write_picture},
    {".jpg", "The picture, on white where it is transparent.", write_picture},
    {".jpeg", "The same.", write_picture},
    {".bmp", "The same.", write_picture},
    {".ppm", "The same.", write_picture},
    {".pgm", "Its luma.", write_picture},
    {".npy", "The network's own planes, as floats.", write_planes},
};

static const KsRung rungs[] = {
    [PLAIN] = {"plain", "A thread for each pixel of each plane.", &waifu2x_plain_program},
    [STRIPS] = {"strips", "A thread keeps 16 pixels of 8 planes in vectors, as suits a CPU.",
                &waifu2x_strips_program},
    [REGISTERS] = {"registers",
                   "8 pixels of 16 planes in registers, and the weights in shared memory.",
                   &waifu2x_registers_program, KS_NEEDS_GROUPS, .group_size = LAYER_THREADS},
    [HALF] = {"half", "Tensor cores, on numbers of 16 bits. It stays within a grey level.",
              &waifu2x_half_program, KS_NEEDS_TENSOR_CORES, .group_size = LAYER_THREADS,
              .tolerance = 0.02},
};

static void layout(KsRun *run) {
    const Model model = waifu2x_model(run);
    const Picture picture = waifu2x_picture(run);
    const size_t width = (size_t)waifu2x_result_box(run).width;
    const size_t height = (size_t)waifu2x_result_box(run).height;
    const KsShape source_shape = KS_SHAPE((size_t)picture.height, (size_t)picture.width);
    const KsShape unused = KS_SHAPE(1, 1);
    const bool is_deep = waifu2x_is_deep(run);
    ks_shape(run, &waifu2x_source, source_shape);
    ks_shape(run, &waifu2x_deep_source, is_deep ? source_shape : unused);
    ks_shape(run, &waifu2x_result,
             picture.planes == 1 ? KS_SHAPE(height, width)
                                 : KS_SHAPE(picture.planes, height, width));
    ks_shape(run, &colours, is_deep ? unused : KS_SHAPE(height, width));
    ks_shape(run, &deep_colours, is_deep ? KS_SHAPE(height, width) : unused);
    if (width == 0 || height == 0 || width * height > 4 * (size_t)KS_MOST_COLOURS)
        ks_refuse(run, "a result of %zu by %zu pixels is empty or too large", width, height);
    else
        waifu2x_shape_network(run, &model);
}

// Nothing in a model file says what it is for, but the published ones say so in their names.
static void load(KsRun *run) {
    const Waifu2x *settings = ks_params(run);
    const char *name = settings->model == MODEL_FILE ? ks_param_file(run).name : "";
    if (settings->scale == 2 && strstr(name, "noise") && !strstr(name, "scale"))
        ks_warn(run, "by its name, '%s' removes noise; if so, set scale=1", name);
    waifu2x_load_source(run);
    waifu2x_load_weights(run);
}

static void start(KsRun *run) {
    ks_clear(run, &waifu2x_result);
}

static void configure(KsRun *run) {
    if (shows_layers(ks_params(run)))
        waifu2x_compute_features(run, waifu2x_patch(run));
}

static void step(KsRun *run) {
    if (ks_step(run) < waifu2x_tile_count(run))
        waifu2x_process_tile(run, waifu2x_tile(run, (uint32_t)ks_step(run)));
}

static void observe(KsRun *run) {
    double *values = ks_observables(run);
    values[TILES] = waifu2x_tile_count(run);
    values[TILES_DONE] = fmin((double)ks_step(run), values[TILES]);
    values[WIDTH] = waifu2x_result_box(run).width;
    values[HEIGHT] = waifu2x_result_box(run).height;
    if (values[TILES_DONE] == values[TILES])
        ks_finish(run);
}

static double megapixels(KsRun *run) {
    return 1e-6 * waifu2x_result_box(run).width * waifu2x_result_box(run).height /
           waifu2x_tile_count(run);
}

const KsSim waifu2x_sim = {
    .name = "waifu2x",
    .title = "waifu2x",
    .help = "A network of seven layers doubles a picture, or takes the noise out of it.",
    .about = "A neural network of seven layers doubles a picture, tile by tile. Left of the "
             "divider is plain bicubic enlargement, and right of it the network's.",
    .tries = KS_NAMES("Drag the divider, and zoom in on an edge.",
                      "Press V for the planes that each layer makes, and click a layer.",
                      "Press 2 to take out noise, or drop a picture of your own on the window."),
    .params_size = sizeof(Waifu2x),
    KS_TABLE(params),
    KS_TABLE(presets),
    KS_TABLE(buffers),
    KS_TABLE(observables),
    KS_TABLE(outputs),
    .program = &waifu2x_tiles_program,
    KS_TABLE(rungs),
    .best_on_gpu = REGISTERS,
    .best_on_cpu = STRIPS,
    .tolerance = 1e-4,
    .step_name = "tile",
    .tool_help = "the divider; among the layers, a layer or the patch",
    .finishes = true,
    .sample_still = "waifu2x/sample.png",
    .still_buffer = &waifu2x_source,
    .still_in_colour = true,
    .input_help = "A still of up to 60 million pixels.",
    .input_settings = "image=file",
    .rate_unit = "Mpixel/s",
    .work = megapixels,
    .gpu_bench = "image=wall",
    .cpu_bench = "scale=1",
    .layout = layout,
    .load = load,
    .start = start,
    .configure = configure,
    .step = step,
    .observe = observe,
    .draw = waifu2x_draw,
    .plot = waifu2x_plot,
    .drag = waifu2x_drag,
};
