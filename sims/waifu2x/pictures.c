// Draws waifu2x's two views, the comparison and the layers, and handles a drag in each.
#include <math.h>

#include "waifu2x/waifu2x.h"

static const KsKernel picture_kernel = {&waifu2x_views_program, "draw_picture"};
static const KsKernel planes_kernel = {&waifu2x_views_program, "draw_planes"};

#define SHADOW KS_RGBA(0, 0, 0, 170)
#define WHITE KS_RGBA(255, 255, 255, 255)
#define GOLD KS_RGBA(255, 199, 97, 255)

// The layout of the layer view.
static const KsPoint page = {100, 80};
static const KsRect stages_area = {2, 2, 96, 19};
static const KsRect picture_area = {2, 29, 20, 30};
static const KsRect planes_area = {24.5, 29, 73.5, 49};

// Returns the largest rectangle of these proportions that fits in `area`, centred at its top.
static KsRect fit_into(KsRect area, double width, double height) {
    const double scale = fmin(area.width / width, area.height / height);
    return (KsRect){area.x + (area.width - scale * width) / 2, area.y, scale * width,
                    scale * height};
}

static void draw_picture(KsRun *run, KsRect rect, int32_t divider) {
    const KsBox whole = waifu2x_result_box(run);
    const KsTexels texels = ks_image(
        run, (KsImage){rect, (uint32_t)whole.width, (uint32_t)whole.height, .in_colour = true});
    KS_LAUNCH(run, &picture_kernel, ((KsGrid){{texels.width, texels.height}, {32, 8}}), &ks_canvas,
              texels, &waifu2x_source, &waifu2x_result, waifu2x_picture(run),
              waifu2x_last_tile(run), divider);
}

static void draw_divider(KsRun *run, double x) {
    const KsRect view = ks_view(run);
    const double top = fmax(view.y, 0);
    const double bottom = fmin(view.y + view.height, waifu2x_result_box(run).height);
    const KsPoint middle = {x, bottom - 0.12 * (bottom - top)};
    for (int layer = 0; layer < 2; layer++) {
        ks_line(run, (KsPoint){x, top}, (KsPoint){x, bottom}, layer ? 3 : 6,
                layer ? WHITE : SHADOW);
        ks_line(run, middle, middle, layer ? 28 : 33, layer ? WHITE : SHADOW);
    }
    const double label_offset = 0.025 * view.height;
    const double y = top + 0.04 * view.height;
    const bool doubles = ((const Waifu2x *)ks_params(run))->scale == 2;
    ks_text(run, (KsPoint){x - label_offset, y}, 1, KS_TAG, "%s", doubles ? "bicubic" : "as given");
    ks_text(run, (KsPoint){x + label_offset, y}, 0, KS_TAG, "network");
}

static void draw_comparison(KsRun *run) {
    const KsBox whole = waifu2x_result_box(run);
    const double divider = round(((const Waifu2x *)ks_params(run))->divider * whole.width);
    ks_world(run, whole.width, whole.height);
    draw_picture(run, (KsRect){0, 0, whole.width, whole.height}, (int32_t)divider);
    if (ks_step(run) < waifu2x_tile_count(run)) {
        const KsBox next = waifu2x_tile(run, (uint32_t)ks_step(run));
        const KsRect rect = {next.x, next.y, next.width, next.height};
        ks_outline(run, rect, 6, SHADOW);
        ks_outline(run, rect, 3, GOLD);
    }
    draw_divider(run, divider);
}

// Draws planes in the grid that makes them largest, and returns the rectangle that they cover.
static KsRect draw_planes(KsRun *run, KsRect area, uint32_t first, uint32_t count) {
    uint32_t planes_per_row = 1;
    while (planes_per_row < count &&
           area.width / (2 * planes_per_row) >= area.height / ks_divide_up(count, planes_per_row))
        planes_per_row *= 2;
    const uint32_t width = planes_per_row * (PATCH_SIDE + PATCH_GAP) - PATCH_GAP;
    const uint32_t height =
        ks_divide_up(count, planes_per_row) * (PATCH_SIDE + PATCH_GAP) - PATCH_GAP;
    const KsRect rect = fit_into(area, width, height);
    const KsTexels texels = ks_image(run, (KsImage){rect, width, height});
    KS_LAUNCH(run, &planes_kernel, ((KsGrid){{texels.width, texels.height}, {32, 8}}), &ks_canvas,
              texels, &waifu2x_features, &waifu2x_ranges, first, count, planes_per_row);
    return rect;
}

static uint32_t planes_of(const Model *model, uint32_t stage) {
    return stage == 0 ? model->layers[0].inputs : model->layers[stage - 1].outputs;
}

// Draws a thumbnail of up to four of a stage's planes, with its name and time.
static void draw_stage(KsRun *run, const Model *model, uint32_t stage, bool is_chosen) {
    const double width = stages_area.width / (model->count + 1);
    const KsRect area = {stages_area.x + (stage + 0.06) * width, stages_area.y + 4, 0.88 * width,
                         10.5};
    const KsRect rect = draw_planes(run, area, waifu2x_first_plane(model, stage),
                                    ks_least(planes_of(model, stage), 4));
    if (is_chosen)
        ks_outline(run, rect, 5, WHITE);
    const double x = area.x + area.width / 2;
    const double seconds = ks_seconds(run, stage);
    if (stage == 0)
        ks_text(run, (KsPoint){x, area.y - 2.2}, 0.5, KS_NOTE, "input");
    else
        ks_text(run, (KsPoint){x, area.y - 2.2}, 0.5, KS_NOTE, "layer %u", stage);
    if (stage > 0 && seconds > 0)
        ks_text(run, (KsPoint){x, rect.y + rect.height + 2.4}, 0.5, KS_NOTE, "%.3g %s",
                seconds * (seconds < 1e-3 ? 1e6
                           : seconds < 1  ? 1e3
                                          : 1),
                seconds < 1e-3 ? "µs"
                : seconds < 1  ? "ms"
                               : "s");
}

static KsRect thumbnail_rect(const KsRun *run) {
    return fit_into(picture_area, waifu2x_result_box(run).width, waifu2x_result_box(run).height);
}

static void draw_layers(KsRun *run) {
    const Model model = waifu2x_model(run);
    const uint32_t chosen =
        ks_least((uint32_t)((const Waifu2x *)ks_params(run))->layer, model.count);
    const uint32_t planes = planes_of(&model, chosen);
    ks_world(run, page.x, page.y);
    for (uint32_t stage = 0; stage <= model.count; stage++)
        draw_stage(run, &model, stage, stage == chosen);
    draw_planes(run, planes_area, waifu2x_first_plane(&model, chosen), planes);

    const KsPoint title = {planes_area.x + planes_area.width / 2, planes_area.y - 3.2};
    if (chosen == 0)
        ks_text(run, title, 0.5, KS_TAG, "The input: %s",
                planes == 1 ? "luma" : "red, green and blue");
    else
        ks_text(run, title, 0.5, KS_TAG, "Layer %u makes %u plane%s from %u, with %u weights",
                chosen, planes, planes == 1 ? "" : "s", planes_of(&model, chosen - 1),
                planes * planes_of(&model, chosen - 1) * TAPS);

    const KsRect thumbnail = thumbnail_rect(run);
    const KsBox patch = ks_box_within(waifu2x_patch(run), waifu2x_result_box(run));
    const double scale = thumbnail.width / waifu2x_result_box(run).width;
    const KsRect outline = {thumbnail.x + scale * patch.x, thumbnail.y + scale * patch.y,
                            scale * patch.width, scale * patch.height};
    draw_picture(run, thumbnail, 0);
    ks_outline(run, outline, 6, SHADOW);
    ks_outline(run, outline, 3, WHITE);
    ks_text(run, (KsPoint){thumbnail.x + thumbnail.width / 2, thumbnail.y + thumbnail.height + 2.4},
            0.5, KS_NOTE, "drag the patch");
}

void waifu2x_draw(KsRun *run) {
    (((const Waifu2x *)ks_params(run))->view == VIEW_LAYERS ? draw_layers : draw_comparison)(run);
}

void waifu2x_plot(KsRun *run) {
    const Model model = waifu2x_model(run);
    ks_plot(run, (KsAxis){"layer", 0.4, model.count + 0.6}, (KsAxis){"ms a tile"});
    ks_series(run, KS_BARS, NULL);
    for (uint32_t layer = 1; layer <= model.count; layer++)
        ks_point(run, layer, 1e3 * ks_seconds(run, layer));
}

static double clamped_fraction(double at, double first, double length) {
    return fmin(fmax((at - first) / length, 0), 1);
}

void waifu2x_drag(KsRun *run, const KsStroke *stroke) {
    const KsRect thumbnail = thumbnail_rect(run);
    const uint32_t layers = waifu2x_model(run).count;
    const double along_row = clamped_fraction(stroke->to_x, stages_area.x, stages_area.width);
    if (((const Waifu2x *)ks_params(run))->view == VIEW_PICTURE)
        ks_set(run, "divider=%.5f",
               clamped_fraction(stroke->to_x, 0, waifu2x_result_box(run).width));
    else if (stroke->origin.y < stages_area.y + stages_area.height)
        ks_set(run, "layer=%u", ks_least((uint32_t)(along_row * (layers + 1)), layers));
    else if (stroke->origin.x < planes_area.x)
        ks_set(run, "patch_x=%.3f patch_y=%.3f",
               clamped_fraction(stroke->to_x, thumbnail.x, thumbnail.width),
               clamped_fraction(stroke->to_y, thumbnail.y, thumbnail.height));
}
