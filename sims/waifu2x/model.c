// Parses the binary form of a model, and validates a model's layers in either form.
#include "waifu2x/model.h"

#include <math.h>
#include <string.h>

static int32_t int32_at(const uint8_t *bytes, size_t index) {
    int32_t number = 0;
    memcpy(&number, bytes + index * sizeof number, sizeof number);
    return number;
}

float layer_weight(Layer layer, size_t index) {
    float weight = 0;
    memcpy(&weight, layer.weights + index * sizeof weight, sizeof weight);
    return weight;
}

float layer_bias(Layer layer, size_t output) {
    double bias = 0;
    memcpy(&bias, layer.biases + output * sizeof bias, sizeof bias);
    return (float)bias;
}

size_t layer_size(size_t inputs, size_t outputs) {
    return 3 * sizeof(int32_t) + outputs * (inputs * TAPS * sizeof(float) + sizeof(double));
}

bool layer_check(KsRun *run, size_t index, int64_t previous_outputs, int64_t inputs,
                 int64_t outputs, int64_t side) {
    const size_t number = index + 1;
    if (index >= MAX_LAYERS)
        ks_refuse(run, "it has a layer %zu, and a model may have up to %d", number, MAX_LAYERS);
    else if (index == 0 && inputs != 1 && inputs != 3)
        ks_refuse(run, "layer 1 takes %lld planes; it should take 1 for luma, or 3 for RGB",
                  (long long)inputs);
    else if (index > 0 && inputs != previous_outputs)
        ks_refuse(run, "layer %zu takes %lld planes, but layer %zu makes %lld", number,
                  (long long)inputs, index, (long long)previous_outputs);
    else if (outputs < 1 || outputs > MAX_PLANES)
        ks_refuse(run, "layer %zu makes %lld planes; it may make from 1 to %d", number,
                  (long long)outputs, MAX_PLANES);
    else if (side != FILTER_SIDE)
        ks_refuse(run,
                  "layer %zu has a filter of %lld pixels; only 3 by 3 is supported, as in vgg_7",
                  number, (long long)side);
    else
        return true;
    return false;
}

Model model_parse(KsRun *run, KsFile file) {
    const int32_t count = file.size >= sizeof(int32_t) ? int32_at(file.bytes, 0) : 0;
    if (count < 1 || count > MAX_LAYERS) {
        ks_refuse(run, "it is neither a JSON array of layers, nor a binary model of 1 to %d layers",
                  MAX_LAYERS);
        return (Model){0};
    }
    Model model = {(uint32_t)count};
    size_t used = sizeof(int32_t);
    for (size_t i = 0; i < model.count; i++) {
        const uint8_t *header = file.bytes + used;
        const bool has_header = file.size - used >= layer_size(0, 0);
        if (has_header &&
            !layer_check(run, i, i > 0 ? model.layers[i - 1].outputs : 0, int32_at(header, 0),
                         int32_at(header, 1), int32_at(header, 2)))
            return (Model){0};
        const uint32_t inputs = has_header ? (uint32_t)int32_at(header, 0) : 0;
        const uint32_t outputs = has_header ? (uint32_t)int32_at(header, 1) : 0;
        used += layer_size(inputs, outputs);
        if (used > file.size) {
            ks_refuse(run, "it is cut short in layer %zu of %d", i + 1, count);
            return (Model){0};
        }
        model.layers[i] = (Layer){inputs, outputs, header + layer_size(0, 0),
                                  file.bytes + used - outputs * sizeof(double)};
    }
    if (model.layers[count - 1].outputs != model.layers[0].inputs)
        ks_refuse(run, "layer %d, the last, makes %u planes, but layer 1 takes %u%s", count,
                  model.layers[count - 1].outputs, model.layers[0].inputs,
                  model.layers[count - 1].outputs > 3 ? "; are layers missing?" : "");
    else if (used < file.size)
        ks_refuse(run, "it has %zu bytes too many after layer %d, the last", file.size - used,
                  count);
    else
        return model;
    return (Model){0};
}

void model_check_finite(KsRun *run, const Model *model) {
    for (uint32_t i = 0; i < model->count; i++) {
        const Layer layer = model->layers[i];
        bool is_finite = true;
        for (size_t j = 0; j < (size_t)layer.outputs * layer.inputs * TAPS; j++)
            is_finite &= isfinite(layer_weight(layer, j)) != 0;
        for (size_t j = 0; j < layer.outputs; j++)
            is_finite &= isfinite(layer_bias(layer, j)) != 0;
        if (!is_finite)
            ks_refuse(run, "layer %u has a weight or a bias that is not a finite float", i + 1);
    }
}
