// Defines the buffers that the snake's files share, and describes the image that they hold: its
// source, its size, its region of interest, and the Rules by which the kernels judge it.
#include <math.h>

#include "snake/snake.h"

const KsBuffer snake_polygon = {"polygon", "Each node's x and y, clockwise.", KS_I32, KS_STATE};
const KsBuffer snake_progress = {"progress", "The nodes in use, the stride and the phase.", KS_I64,
                                 KS_HOST_STATE};
const KsBuffer snake_greys = {"greys", "The image.", KS_U16, KS_INPUT};
const KsBuffer snake_sums = {"sums", "Each row's prefix sums of greys and their squares.", KS_U32,
                             KS_INPUT};
const KsBuffer snake_regions = {"regions", "The polygon's tallies and misfit, and the prior.",
                                KS_I64, KS_INPUT};
const KsBuffer snake_stretch = {"stretch", "The greys drawn black and white, and the median.",
                                KS_U32, KS_INPUT};
const KsBuffer snake_shelves = {"shelves", "The cache of nodes' tallies, for `lazy`.", KS_I64,
                                KS_INPUT};
const KsBuffer snake_outcome = {"outcome", "The regions, and the moves of a pass.", KS_I64,
                                KS_RESULT};
const KsBuffer snake_edits = {"edits", "The edit that each slot of a turn proposes.", KS_I64,
                              KS_SCRATCH};
const KsBuffer snake_fresh = {"fresh", "This turn's pending cache entries.", KS_I64, KS_SCRATCH};
const KsBuffer snake_stands = {"stands", "Which edits survive their conflicts.", KS_U8, KS_SCRATCH};
const KsBuffer snake_spare = {"spare", "The polygon, while it is rewritten.", KS_I32, KS_SCRATCH};
const KsBuffer snake_crossings = {"crossings", "Tallies at the coarse grid.", KS_I64, KS_SCRATCH};
const KsBuffer snake_guesses = {"guesses", "The coarse search's rectangles.", KS_I64, KS_SCRATCH};
const KsBuffer snake_shares = {"shares", "Each lane's partial sums in a recount.", KS_I64,
                               KS_SCRATCH};
const KsBuffer snake_outline = {"outline", "A generated shape's.", KS_I32, KS_SCRATCH};
const KsBuffer snake_levels = {"levels", "How many samples have each grey.", KS_U32, KS_SCRATCH};
const KsBuffer snake_counts = {"counts", "Both regions' histograms.", KS_U32, KS_SCRATCH};
const KsBuffer snake_candidates = {"candidates", "Those of nodes that might be shown.", KS_I64,
                                   KS_SCRATCH};
const KsBuffer snake_device_phase = {
    "device_phase", "The phase that `ahead` has moved on to, or 0.", KS_I32, KS_INPUT};
const KsBuffer snake_part_sums = {"part_sums", "The tallies of parts of long edges.", KS_I64,
                                  KS_SCRATCH};

bool snake_is_generated(const void *params) {
    const int image = ((const Settings *)params)->image;
    return image != IMAGE_CELL && image != IMAGE_FILE;
}

KsGreys snake_stored_greys(const KsRun *run) {
    const Settings *settings = ks_params(run);
    return settings->image == IMAGE_FILE ? ks_input_greys(run) : ks_sample_greys(run);
}

KsBox snake_whole_image(const KsRun *run) {
    const Settings *settings = ks_params(run);
    if (snake_is_generated(settings))
        return (KsBox){0, 0, settings->size, settings->size};
    return (KsBox){0, 0, (int32_t)snake_stored_greys(run).width,
                   (int32_t)snake_stored_greys(run).height};
}

bool snake_is_local(const void *params) {
    const Settings *settings = params;
    return settings->box.width > 0 && settings->background == BACKGROUND_LOCAL;
}

bool snake_allows_prior(const void *params) {
    return snake_is_local(params) && ((const Settings *)params)->margin <= MAX_PRIOR_MARGIN;
}

bool snake_has_prior(const void *params) {
    return snake_allows_prior(params) && ((const Settings *)params)->prior > 0;
}

KsBox snake_bounds(const KsRun *run) {
    const KsBox roi = ((const Settings *)ks_params(run))->roi;
    return roi.width > 0 ? ks_box_within(roi, snake_whole_image(run)) : snake_whole_image(run);
}

KsBox snake_enlarged_box(const KsRun *run, double margin) {
    const KsBox bounds = snake_bounds(run);
    const KsBox box = ks_box_within(((const Settings *)ks_params(run))->box, bounds);
    const int32_t across = (int32_t)fmin(ceil(margin * box.width), bounds.width);
    const int32_t down = (int32_t)fmin(ceil(margin * box.height), bounds.height);
    return ks_box_within(
        (KsBox){box.x - across, box.y - down, box.width + 2 * across, box.height + 2 * down},
        bounds);
}

KsBox snake_roi(const KsRun *run) {
    const Settings *settings = ks_params(run);
    return snake_is_local(settings) ? snake_enlarged_box(run, settings->margin) : snake_bounds(run);
}

Rules snake_rules(const KsRun *run) {
    const Settings *settings = ks_params(run);
    const KsBox image = snake_whole_image(run);
    return (Rules){settings->model, settings->looks, llround(settings->node_cost * ONE_NAT),
                   snake_roi(run),  image.width,     image.height};
}
