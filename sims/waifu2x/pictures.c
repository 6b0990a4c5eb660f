// The two views of waifu2x, and what a drag does in each.
#include <math.h>

#include "waifu2x/waifu2x.h"

static const KsKernel picture_kernel = {&waifu2x_views_program, "draw_picture"};
static const KsKernel planes_kernel = {&waifu2x_views_program, "draw_planes"};

#define SHADOW KS_RGBA(0, 0, 0, 170)
#define WHITE KS_RGBA(255, 255, 255, 255)
#define GOLD KS_RGBA(255, 199, 97, 255)

// The parts of the view of the layers.
static const KsPoint page = {100, 80};
static const KsRect row_of_stages = {2, 2, 96, 19};
static const KsRect room_for_picture = {2, 29, 20, 30};
static const KsRect room_for_planes = {24.5, 29, 73.5, 49};

// As large as it fits, at the top and in the middle.
static KsRect fitted(KsRect room, double width, double height) {
    const double scale = fmin(room.width / width, room.height / height);
    return (KsRect){room.x + (room.width - scale * width) / 2, room.y, scale * width,
                    scale * height};
}

static void draw_picture(KsRun *run, KsRect place, int32_t divider) {
    const KsBox whole = waifu2x_whole(run);
    const KsTexels texels = ks_image(
        run, (KsImage){place, (uint32_t)whole.width, (uint32_t)whole.height, .in_colour = true});
    KS_LAUNCH(run, &picture_kernel, ((KsGrid){{texels.width, texels.height}, {32, 8}}), &ks_canvas,
              texels, &waifu2x_source, &waifu2x_result, waifu2x_picture(run),
              waifu2x_last_tile(run), divider);
}

static void draw_divider(KsRun *run, double x) {
    const KsRect view = ks_view(run);
    const double top = fmax(view.y, 0);
    const double bottom = fmin(view.y + view.height, waifu2x_whole(run).height);
    const KsPoint middle = {x, bottom - 0.12 * (bottom - top)};
    for (int layer = 0; layer < 2; layer++) {
        ks_line(run, (KsPoint){x, top}, (KsPoint){x, bottom}, layer ? 3 : 6,
                layer ? WHITE : SHADOW);
        ks_line(run, middle, middle, layer ? 28 : 33, layer ? WHITE : SHADOW);
    }
    const double aside = 0.025 * view.height;
    const double y = top + 0.04 * view.height;
    const bool doubles = ((const Waifu2x *)ks_params(run))->scale == 2;
    ks_text(run, (KsPoint){x - aside, y}, 1, KS_TAG, "%s", doubles ? "bicubic" : "as given");
    ks_text(run, (KsPoint){x + aside, y}, 0, KS_TAG, "network");
}

static void draw_comparison(KsRun *run) {
    const KsBox whole = waifu2x_whole(run);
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

// In as many rows as let them be largest. Returns where they are.
static KsRect draw_planes(KsRun *run, KsRect room, uint32_t first, uint32_t count) {
    uint32_t across = 1;
    while (across < count && room.width / (2 * across) >= room.height / ks_divide_up(count, across))
        across *= 2;
    const uint32_t width = across * (PATCH + GAP) - GAP;
    const uint32_t height = ks_divide_up(count, across) * (PATCH + GAP) - GAP;
    const KsRect place = fitted(room, width, height);
    const KsTexels texels = ks_image(run, (KsImage){place, width, height});
    KS_LAUNCH(run, &planes_kernel, ((KsGrid){{texels.width, texels.height}, {32, 8}}), &ks_canvas,
              texels, &waifu2x_features, &waifu2x_ranges, first, count, across);
    return place;
}

static uint32_t planes_of(const Model *model, uint32_t stage) {
    return stage == 0 ? model->layers[0].inputs : model->layers[stage - 1].outputs;
}

// Each shows four of its planes, if it has them.
static void draw_stage(KsRun *run, const Model *model, uint32_t stage, bool is_chosen) {
    const double width = row_of_stages.width / (model->count + 1);
    const KsRect room = {row_of_stages.x + (stage + 0.06) * width, row_of_stages.y + 4,
                         0.88 * width, 10.5};
    const KsRect place = draw_planes(run, room, waifu2x_first_plane(model, stage),
                                     ks_least(planes_of(model, stage), 4));
    if (is_chosen)
        ks_outline(run, place, 5, WHITE);
    const double x = room.x + room.width / 2;
    const double seconds = ks_seconds(run, stage);
    if (stage == 0)
        ks_text(run, (KsPoint){x, room.y - 2.2}, 0.5, KS_NOTE, "input");
    else
        ks_text(run, (KsPoint){x, room.y - 2.2}, 0.5, KS_NOTE, "layer %u", stage);
    if (stage > 0 && seconds > 0)
        ks_text(run, (KsPoint){x, place.y + place.height + 2.4}, 0.5, KS_NOTE, "%.3g %s",
                seconds * (seconds < 1e-3 ? 1e6
                           : seconds < 1  ? 1e3
                                          : 1),
                seconds < 1e-3 ? "µs"
                : seconds < 1  ? "ms"
                               : "s");
}

static KsRect small_picture(const KsRun *run) {
    return fitted(room_for_picture, waifu2x_whole(run).width, waifu2x_whole(run).height);
}

static void draw_layers(KsRun *run) {
    const Model model = waifu2x_model(run);
    const uint32_t chosen =
        ks_least((uint32_t)((const Waifu2x *)ks_params(run))->layer, model.count);
    const uint32_t planes = planes_of(&model, chosen);
    ks_world(run, page.x, page.y);
    for (uint32_t stage = 0; stage <= model.count; stage++)
        draw_stage(run, &model, stage, stage == chosen);
    draw_planes(run, room_for_planes, waifu2x_first_plane(&model, chosen), planes);

    const KsPoint title = {room_for_planes.x + room_for_planes.width / 2, room_for_planes.y - 3.2};
    if (chosen == 0)
        ks_text(run, title, 0.5, KS_TAG, "The input: %s",
                planes == 1 ? "luma" : "red, green and blue");
    else
        ks_text(run, title, 0.5, KS_TAG, "Layer %u makes %u plane%s from %u, with %u weights",
                chosen, planes, planes == 1 ? "" : "s", planes_of(&model, chosen - 1),
                planes * planes_of(&model, chosen - 1) * TAPS);

    const KsRect small = small_picture(run);
    const KsBox patch = ks_box_within(waifu2x_patch(run), waifu2x_whole(run));
    const double scale = small.width / waifu2x_whole(run).width;
    const KsRect outline = {small.x + scale * patch.x, small.y + scale * patch.y,
                            scale * patch.width, scale * patch.height};
    draw_picture(run, small, 0);
    ks_outline(run, outline, 6, SHADOW);
    ks_outline(run, outline, 3, WHITE);
    ks_text(run, (KsPoint){small.x + small.width / 2, small.y + small.height + 2.4}, 0.5, KS_NOTE,
            "drag the patch");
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

static double share_of(double at, double first, double length) {
    return fmin(fmax((at - first) / length, 0), 1);
}

void waifu2x_drag(KsRun *run, const KsStroke *stroke) {
    const KsRect small = small_picture(run);
    const uint32_t layers = waifu2x_model(run).count;
    const double along_row = share_of(stroke->to_x, row_of_stages.x, row_of_stages.width);
    if (((const Waifu2x *)ks_params(run))->view == VIEW_PICTURE)
        ks_set(run, "divider=%.5f", share_of(stroke->to_x, 0, waifu2x_whole(run).width));
    else if (stroke->origin.y < row_of_stages.y + row_of_stages.height)
        ks_set(run, "layer=%u", ks_least((uint32_t)(along_row * (layers + 1)), layers));
    else if (stroke->origin.x < room_for_planes.x)
        ks_set(run, "patch_x=%.3f patch_y=%.3f", share_of(stroke->to_x, small.x, small.width),
               share_of(stroke->to_y, small.y, small.height));
}
