// Lays out the network's weights and planes, and launches the layers for one tile.
#include "waifu2x/waifu2x.h"

#define KERNEL(file, name) (&(const KsKernel){&waifu2x_##file##_program, #name})

static const float negative_slope = 0.1F;

// The passes over one tile. Pass 0 stands for cutting the tile out, and has no weights.
typedef struct {
    Tile tile;
    uint32_t layers;
    Pass passes[1 + MAX_LAYERS];
    uint32_t weights, biases; // The totals over all layers, including padding.
} Plan;

uint32_t waifu2x_first_plane(const Model *model, uint32_t stage) {
    uint32_t planes = stage > 0 ? model->layers[0].inputs : 0;
    for (uint32_t i = 1; i < stage; i++)
        planes += model->layers[i - 1].outputs;
    return planes;
}

static Plan plan_for(const Model *model, KsBox box) {
    const uint32_t pitch = round_up((uint32_t)box.width + 2 * model->count, THREAD_PIXELS);
    // Per layer.
    const uint32_t shrinkage = round_up((FILTER_SIDE - 1) * (pitch + 1), PLANE_ALIGNMENT);
    const uint32_t last = round_up((uint32_t)box.height * pitch, PLANE_ALIGNMENT);
    const uint32_t first = last + model->count * shrinkage;
    // The stride is an odd multiple of PLANE_ALIGNMENT, so that the planes do not all map to the
    // same few cache sets.
    Plan plan = {{box, (int32_t)model->count, pitch, first | PLANE_ALIGNMENT}, model->count};
    plan.passes[0] = (Pass){0, model->layers[0].inputs, first, pitch, plan.tile.stride};
    for (uint32_t i = 1; i <= model->count; i++) {
        const Layer layer = model->layers[i - 1];
        plan.passes[i] = (Pass){layer.inputs,          layer.outputs,
                                first - i * shrinkage, pitch,
                                plan.tile.stride,      plan.weights,
                                plan.biases,           i < model->count ? negative_slope : 1};
        plan.weights += round_up(layer.outputs, GROUP_PLANES) * layer.inputs * TAPS;
        plan.biases += round_up(layer.outputs, CHUNK_PLANES);
    }
    return plan;
}

void waifu2x_shape_network(KsRun *run, const Model *model) {
    const Plan plan = plan_for(model, waifu2x_tile(run, 0));
    const uint32_t patch_stride = plan_for(model, waifu2x_patch(run)).tile.stride;
    const uint32_t stride = plan.tile.stride > patch_stride ? plan.tile.stride : patch_stride;
    uint32_t max_outputs = 0;
    for (uint32_t i = 0; i < model->count; i++)
        max_outputs =
            model->layers[i].outputs > max_outputs ? model->layers[i].outputs : max_outputs;
    const uint32_t planes = round_up(max_outputs, CHUNK_PLANES);
    const uint32_t kept = waifu2x_first_plane(model, model->count + 1);
    ks_shape(run, &waifu2x_weights, KS_SHAPE(plan.weights));
    ks_shape(run, &waifu2x_biases, KS_SHAPE(plan.biases));
    ks_shape(run, &waifu2x_given, KS_SHAPE(planes, stride));
    ks_shape(run, &waifu2x_made, KS_SHAPE(planes, stride));
    ks_shape(run, &waifu2x_arranged, KS_SHAPE(planes, planes, TAPS));
    ks_shape(run, &waifu2x_features, KS_SHAPE(kept, PATCH_SIDE, PATCH_SIDE));
    ks_shape(run, &waifu2x_ranges, KS_SHAPE(kept, 2));
}

void waifu2x_load_weights(KsRun *run) {
    const Model model = waifu2x_model(run);
    const Plan plan = plan_for(&model, waifu2x_patch(run));
    float *weights = ks_write(run, &waifu2x_weights);
    float *biases = ks_write(run, &waifu2x_biases);
    model_check_finite(run, &model);
    for (uint32_t i = 0; i < model.count; i++) {
        const Layer layer = model.layers[i];
        const Pass pass = plan.passes[i + 1];
        for (uint32_t output = 0, index = 0; output < layer.outputs; output++) {
            biases[pass.first_bias + output] = layer_bias(layer, output);
            for (uint32_t j = 0; j < layer.inputs * TAPS; j++)
                weights[weight_at(pass, output, j / TAPS, j % TAPS)] = layer_weight(layer, index++);
        }
    }
}

// The weights are rearranged for each tile. That takes microseconds, and leaves nothing to update
// when the rung changes.
static void convolve_halves(KsRun *run, Pass pass, uint32_t timer) {
    enum { GROUP_PIXELS = 4 * PLANE_ALIGNMENT };
    const uint32_t chunks = ks_divide_up(pass.outputs, CHUNK_PLANES);
    const KsGrid quads = {{TAP_QUADS, ks_divide_up(pass.inputs, CHUNK_PLANES) * TAPS, chunks},
                          {TAP_QUADS},
                          .timer = timer};
    KS_LAUNCH(run, KERNEL(half, arrange_weights), quads, &waifu2x_arranged, &waifu2x_weights, pass);
    const KsGrid grid = {{chunks * LAYER_THREADS, ks_divide_up(pass.length, GROUP_PIXELS)},
                         {LAYER_THREADS},
                         pass.inputs,
                         .timer = timer};
    KS_LAUNCH(run, KERNEL(half, convolve_half), grid, &waifu2x_made, &waifu2x_given,
              &waifu2x_arranged, &waifu2x_biases, pass);
}

static void convolve_floats(KsRun *run, Pass pass, uint32_t timer) {
    const KsKernel *kernels[] = {[PLAIN] = KERNEL(plain, convolve_plain),
                                 [STRIPS] = KERNEL(strips, convolve_strips),
                                 [REGISTERS] = KERNEL(registers, convolve_registers)};
    const KsGrid grids[] = {
        [PLAIN] = {{pass.length, pass.outputs}, {64, 4}},
        [STRIPS] = {{ks_divide_up(pass.outputs, STRIP_PLANES), pass.length / STRIP_PIXELS},
                    {4, 16}},
        [REGISTERS] = {{ks_divide_up(pass.outputs, GROUP_PLANES) * LAYER_THREADS,
                        ks_divide_up(pass.length, LAYER_THREADS * THREAD_PIXELS)},
                       {LAYER_THREADS}},
    };
    KsGrid grid = grids[ks_rung(run)];
    grid.effort = pass.inputs * TAPS;
    grid.timer = timer;
    KS_LAUNCH(run, kernels[ks_rung(run)], grid, &waifu2x_made, &waifu2x_given, &waifu2x_weights,
              &waifu2x_biases, pass);
}

// Runs one stage, and swaps the buffers so that `waifu2x_given` holds its output. Stage 0 cuts the
// tile out.
static void launch_stage(KsRun *run, const Plan *plan, uint32_t stage) {
    const Pass pass = plan->passes[stage];
    const bool in_halves = ks_rung(run) == HALF;
    const bool is_deep = waifu2x_is_deep(run);
    const KsKernel *cut = is_deep ? KERNEL(deep, cut_deep_tile) : KERNEL(tiles, cut_tile);
    if (stage == 0)
        KS_LAUNCH(run, cut, ((KsGrid){{pass.length}, {256}}),
                  in_halves ? &waifu2x_given : &waifu2x_made,
                  is_deep ? &waifu2x_deep_source : &waifu2x_source, waifu2x_picture(run),
                  plan->tile, pass.length);
    if (stage == 0 && in_halves)
        KS_LAUNCH(run, KERNEL(half, to_halves), ((KsGrid){{4 * pass.length}, {256}}), &waifu2x_made,
                  &waifu2x_given, pass);
    if (stage > 0)
        (in_halves ? convolve_halves : convolve_floats)(run, pass, stage);
    ks_swap(run, &waifu2x_given, &waifu2x_made);
}

// Returns the buffer that holds the last stage's planes as floats, converting them from FP16 if
// necessary.
static const KsBuffer *output_as_floats(KsRun *run, Pass pass) {
    if (ks_rung(run) != HALF)
        return &waifu2x_given;
    KS_LAUNCH(run, KERNEL(half, to_floats), ((KsGrid){{pass.length, pass.outputs}, {256}}),
              &waifu2x_made, &waifu2x_given, pass);
    return &waifu2x_made;
}

void waifu2x_process_tile(KsRun *run, KsBox box) {
    const Model model = waifu2x_model(run);
    const Plan plan = plan_for(&model, box);
    for (uint32_t stage = 0; stage <= plan.layers; stage++)
        launch_stage(run, &plan, stage);
    const Pass last = plan.passes[plan.layers];
    const KsBuffer *planes = output_as_floats(run, last);
    const KsGrid grid = {{(uint32_t)box.width, (uint32_t)box.height, last.outputs}, {32, 8}};
    KS_LAUNCH(run, KERNEL(tiles, paste_tile), grid, &waifu2x_result, planes, waifu2x_picture(run),
              plan.tile);
}

void waifu2x_compute_features(KsRun *run, KsBox patch) {
    const Model model = waifu2x_model(run);
    const Plan plan = plan_for(&model, patch);
    Tile tile = plan.tile;
    for (uint32_t stage = 0; stage <= plan.layers; stage++, tile.margin--) {
        launch_stage(run, &plan, stage);
        const KsBuffer *planes = output_as_floats(run, plan.passes[stage]);
        const KsGrid grid = {{PATCH_SIDE, PATCH_SIDE, plan.passes[stage].outputs}, {32, 8}};
        KS_LAUNCH(run, KERNEL(tiles, keep_features), grid, &waifu2x_features, planes, tile,
                  waifu2x_first_plane(&model, stage));
    }
    const uint32_t kept = waifu2x_first_plane(&model, model.count + 1);
    KS_LAUNCH(run, KERNEL(views, find_ranges), ((KsGrid){{kept}, {32}, PATCH_SIDE * PATCH_SIDE}),
              &waifu2x_ranges, &waifu2x_features, kept);
}
