// The waifu2x sim: a convolutional network that enlarges or denoises a picture. This header
// declares what the sim's files share. Start reading at waifu2x.c.
#ifndef WAIFU2X_WAIFU2X_H
#define WAIFU2X_WAIFU2X_H

#include "waifu2x/model.h"

enum { IMAGE_SAMPLE, IMAGE_WALL, IMAGE_FILE };
enum { MODEL_OWN, MODEL_FILE };
enum { VIEW_PICTURE, VIEW_LAYERS };
enum { PLAIN, STRIPS, REGISTERS, HALF };

typedef struct {
    int image, model, scale;
    double noise;
    int tile;
    int view;
    double divider;
    int layer;
    double patch_x, patch_y;
    int page;
} Waifu2x;

extern const KsProgram waifu2x_tiles_program, waifu2x_deep_program, waifu2x_views_program,
    waifu2x_plain_program, waifu2x_strips_program, waifu2x_registers_program, waifu2x_half_program;

// The sim's files follow from the bottom up: each uses only those before it. waifu2x.c, which
// defines the KsSim, comes last, and no other file uses it.

// buffers.c: the buffers, and the chosen model. It builds on the files of model.h.
extern const KsBuffer waifu2x_source, waifu2x_deep_source, waifu2x_result, waifu2x_weights,
    waifu2x_biases, waifu2x_given, waifu2x_made, waifu2x_arranged, waifu2x_features, waifu2x_ranges;
Model waifu2x_model(KsRun *run);

// source.c: the source picture, and the tiles and the patch of the result.
KsBox waifu2x_result_box(const KsRun *run);
bool waifu2x_is_deep(const KsRun *run); // Whether the picture has 16 bits in each channel.
Picture waifu2x_picture(KsRun *run);
void waifu2x_load_source(KsRun *run);
uint32_t waifu2x_tile_count(const KsRun *run);
KsBox waifu2x_tile(const KsRun *run, uint32_t index);
KsBox waifu2x_last_tile(const KsRun *run); // The box is empty before the first step.
KsBox waifu2x_patch(const KsRun *run);

// network.c: the layout of the weights and planes, and the launches of the layers.
// Returns the index of a stage's first plane, among all that are kept of the patch. Stage 0 is the
// input, and stage i is the output of layer i.
uint32_t waifu2x_first_plane(const Model *model, uint32_t stage);
void waifu2x_shape_network(KsRun *run, const Model *model);
void waifu2x_load_weights(KsRun *run);
void waifu2x_process_tile(KsRun *run, KsBox box);
void waifu2x_compute_features(KsRun *run, KsBox patch);

// pictures.c: the views, the plot and the mouse.
void waifu2x_draw(KsRun *run);
void waifu2x_plot(KsRun *run);
void waifu2x_drag(KsRun *run, const KsStroke *stroke);

#endif
