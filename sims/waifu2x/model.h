// A network's weights, as files hold them. docs/waifu2x.md describes both forms.
#ifndef WAIFU2X_MODEL_H
#define WAIFU2X_MODEL_H

#include "kernelscope/sim.h"
#include "waifu2x/layout.h"

enum { MOST_LAYERS = KS_TIMERS, MOST_PLANES = 256 };

typedef struct {
    uint32_t inputs, outputs;
    const uint8_t *weights; // Floats as [output][input][tap], which may not be aligned.
    const uint8_t *biases;  // Doubles.
} Layer;

typedef struct {
    uint32_t count; // 0 after a refusal.
    Layer layers[MOST_LAYERS];
} Model;

// Points into a file in the binary form. It is quick, as it looks at no weight.
Model model_of(KsRun *run, KsFile file);
void model_check_numbers(KsRun *run, const Model *model);

float layer_weight(Layer layer, size_t index);
float layer_bias(Layer layer, size_t output);

// For `read_file`. Takes either form, and keeps the binary one.
void model_read(KsRun *run);

// For model_json.c. `index` counts from 0, and `given` is the planes that the layer before makes.
bool layer_check(KsRun *run, size_t index, int64_t given, int64_t inputs, int64_t outputs,
                 int64_t side);
size_t layer_size(size_t inputs, size_t outputs); // In the binary form, with its three counts.
KsFile model_from_json(KsRun *run, const char *text, size_t size); // It is kept.

#endif
