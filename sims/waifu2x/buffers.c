// Defines the buffers that the waifu2x sim's files share, and chooses the model, whose layers
// decide their shapes.
#include "waifu2x/waifu2x.h"

const KsBuffer waifu2x_result = {
    "result", "What the network makes, from 0 to 1: luma, or R, G and B.", KS_F32, KS_STATE};
const KsBuffer waifu2x_source = {"source", "The picture, as RGBA.", KS_U32, KS_INPUT};
const KsBuffer waifu2x_deep_source = {"deep_source", "The same in 16 bits, if it has over 8.",
                                      KS_U64, KS_INPUT};
const KsBuffer waifu2x_weights = {"weights", "See weight_at().", KS_F32, KS_INPUT};
const KsBuffer waifu2x_biases = {"biases", "Layer after layer.", KS_F32, KS_INPUT};
const KsBuffer waifu2x_given = {"given", "The planes that a layer reads.", KS_F32, KS_SCRATCH,
                                .is_raw = true};
const KsBuffer waifu2x_made = {"made", "And those that it writes.", KS_F32, KS_SCRATCH,
                               .is_raw = true};
const KsBuffer waifu2x_arranged = {"arranged", "A layer's weights, as halves.", KS_U16, KS_SCRATCH,
                                   .is_raw = true};
const KsBuffer waifu2x_features = {"features", "Every plane of the patch.", KS_F32, KS_INPUT};
const KsBuffer waifu2x_ranges = {"ranges", "What the colour map spans in each.", KS_F32, KS_INPUT};

Model waifu2x_model(KsRun *run) {
    const Waifu2x *settings = ks_params(run);
    const char *built_in = settings->scale == 2 ? "waifu2x/double.bin" : "waifu2x/denoise.bin";
    return model_parse(run,
                       settings->model == MODEL_FILE ? ks_param_file(run) : ks_asset(built_in));
}
