// Reads and validates a network's weights. A model file is either JSON or binary, and
// docs/waifu2x.md describes both forms.
#ifndef WAIFU2X_MODEL_H
#define WAIFU2X_MODEL_H

#include "kernelscope/sim.h"
#include "waifu2x/layout.h"

enum { MAX_LAYERS = KS_TIMERS, MAX_PLANES = 256 };

typedef struct {
    uint32_t inputs, outputs;
    const uint8_t *weights; // Floats as [output][input][tap], which may not be aligned.
    const uint8_t *biases;  // Doubles, which may not be aligned either.
} Layer;

typedef struct {
    uint32_t count; // 0 after a refusal.
    Layer layers[MAX_LAYERS];
} Model;

// model.c: the binary form, and the checks on a model.

// Parses a file in the binary form, and returns pointers into it. This is quick, as it reads no
// weights.
Model model_parse(KsRun *run, KsFile file);
void model_check_finite(KsRun *run, const Model *model);

float layer_weight(Layer layer, size_t index);
float layer_bias(Layer layer, size_t output);

// Refuses a layer with an unsupported shape, and returns whether it is valid. `index` counts from
// 0.
bool layer_check(KsRun *run, size_t index, int64_t previous_outputs, int64_t inputs,
                 int64_t outputs, int64_t side);
// Returns a layer's bytes in the binary form, including its header of three counts.
size_t layer_size(size_t inputs, size_t outputs);

// model_file.c: the `read_file` callback. It accepts either form, and has the host keep the binary
// one.
void model_read(KsRun *run);

#endif
