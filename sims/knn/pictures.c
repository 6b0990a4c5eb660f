// Draws knn's picture: the decision regions, links and points, a legend, and a caption for the
// point under the pointer.
#include <math.h>
#include <stdio.h>

#include "knn/knn.h"

enum { MAX_LEGEND_ENTRIES = 12 };

typedef struct {
    char text[128];
} ClassName;

static ClassName class_name(const KsRun *run, int32_t number) {
    const KsExamples examples = knn_examples(run);
    ClassName name;
    if (examples.rows > 0)
        snprintf(name.text, sizeof name.text, "%s", examples.class_names[number]);
    else
        snprintf(name.text, sizeof name.text, "class %d", number);
    return name;
}

static uint32_t drawing_stride(KsRun *run, uint32_t count, uint32_t max_on_cpu) {
    const Progress *progress = ks_host(run, &knn_progress);
    return knn_sampling_stride(progress->dataset,
                               count / (max_on_cpu * (ks_lanes(run) > 0 ? 8 : 1)));
}

static void draw_regions(KsRun *run, Search search) {
    const KsRect view = ks_view(run);
    const double cell =
        fmax(view.width, view.height) / (REGION_CELLS * (ks_lanes(run) > 0 ? 1 : 0.5));
    const uint32_t columns = (uint32_t)ceil(view.width / cell);
    const uint32_t rows = (uint32_t)ceil(view.height / cell);
    const Regions regions = {(float)view.x, (float)view.y, (float)cell,
                             drawing_stride(run, search.points, 2048)};
    const KsRect rect = {view.x, view.y, columns * cell, rows * cell};
    const KsTexels texels = ks_image(run, (KsImage){rect, columns, rows, .in_colour = true});
    const KsGrid blocks = {
        {ks_divide_up(texels.width, REGION_BLOCK), ks_divide_up(texels.height, REGION_BLOCK)},
        {8, 4},
        search.points / regions.stride};
    KS_LAUNCH(run, KERNEL(views, find_shortlists), blocks, &knn_shortlists, texels, &knn_places,
              &knn_classes, &knn_turns, regions, search);
    KS_LAUNCH(run, KERNEL(views, draw_regions),
              ((KsGrid){{texels.width, texels.height}, {REGION_BLOCK, 8}}), &ks_canvas, texels,
              &knn_shortlists, &knn_places, &knn_classes, regions, search.k);
}

// In many dimensions links are long, and a few thousand of them would cover the picture.
static void draw_links(KsRun *run, Search search) {
    const Progress *progress = ks_host(run, &knn_progress);
    const uint32_t all = search.count * search.k;
    const uint32_t stride = search.dimensions > 4
                                ? knn_sampling_stride(progress->dataset, all / 2048)
                                : drawing_stride(run, all, 1 << 14);
    const uint32_t links = ks_divide_up(search.count, stride) * search.k;
    KS_LAUNCH(run, KERNEL(views, draw_links), ((KsGrid){{links}, {128}}), &ks_canvas,
              ks_marks(run, links), &knn_places, &knn_classes, &knn_neighbours, &knn_queries,
              search, stride, (uint32_t)(links < 1000 ? 170 : 110));
}

static void draw_points(KsRun *run, Search search) {
    const Progress *progress = ks_host(run, &knn_progress);
    const uint32_t stride = drawing_stride(run, search.points, 1 << 13);
    const uint32_t count = ks_divide_up(search.points, stride);
    const uint32_t labelled =
        ks_divide_up(progress->dataset.points - progress->dataset.queries, stride);
    const double zoom = ((const Axes *)ks_host(run, &knn_frame))->height / ks_view(run).height;
    const double size = fmin(330 * sqrt(fmax(zoom, 1) / count), 15);
    // Once the data set is classified, only points added by clicks are still enlarged.
    const bool is_finished = ks_observables(run)[WAITING] <= progress->added;
    KS_LAUNCH(run, KERNEL(views, draw_points), ((KsGrid){{count}, {128}}), &ks_canvas,
              ks_marks(run, 2 * count), &knn_places, &knn_classes, &knn_rounds, count, stride,
              (int32_t)progress->rounds, is_finished ? progress->dataset.points : 0U, (float)size,
              (float)(labelled <= 60 ? fmax(size, 11) : size));
}

static Picked pick(KsRun *run, Search search) {
    const KsPoint pointer = ks_pointer(run);
    if (isnan(pointer.x))
        return (Picked){0};
    ks_clear(run, &knn_picked);
    KS_LAUNCH(run, KERNEL(views, pick), ((KsGrid){{search.points}, {128}}), &knn_picked,
              &knn_places, search.points, (float)pointer.x, (float)pointer.y,
              (float)(ks_view(run).height / 50));
    KS_LAUNCH(run, KERNEL(views, describe), (KsGrid){{1}}, &knn_picked, &knn_classes, &knn_rounds,
              &knn_neighbours, &knn_turns, search);
    const Picked *picked = ks_read(run, &knn_picked);
    return picked ? *picked : (Picked){0};
}

static void draw_picked(KsRun *run, Search search, Picked picked) {
    const uint32_t point = picked.closeness % (1U << PICKED_BITS);
    const KsRect view = ks_view(run);
    const KsPoint at = {view.x + view.width / 2, view.y + 0.035 * view.height};
    KS_LAUNCH(run, KERNEL(views, draw_neighbours), ((KsGrid){{search.k + 1}, {32}}), &ks_canvas,
              ks_marks(run, search.k + 1), &knn_places, &knn_classes, &knn_neighbours, &knn_turns,
              search, point);
    if (picked.class_id == UNKNOWN && picked.waits_on == 0)
        ks_text(run, at, 0.5, KS_TAG, "Point %u waits for the next round", point + 1);
    else if (picked.class_id == UNKNOWN)
        ks_text(run, at, 0.5, KS_TAG, "Point %u waits for %u of its %u neighbours", point + 1,
                picked.waits_on, search.k);
    else if (picked.round == 0)
        ks_text(run, at, 0.5, KS_TAG, "Point %u came labelled: %s", point + 1,
                class_name(run, picked.class_id).text);
    else
        ks_text(run, at, 0.5, KS_TAG, "Point %u, settled in round %d: %s", point + 1, picked.round,
                class_name(run, picked.class_id).text);
}

static void draw_legend(KsRun *run, DatasetSize dataset) {
    const KsRect view = ks_view(run);
    const double line = 0.042 * view.height;
    if (dataset.dimensions > 2)
        ks_text(run, (KsPoint){view.x + view.width / 2, view.y + 0.035 * view.height}, 0.5, KS_TAG,
                "%u dimensions, along their two principal axes", dataset.dimensions);
    if (knn_is_generated(ks_params(run)) || dataset.classes > MAX_LEGEND_ENTRIES)
        return;
    for (int32_t i = 0; i < (int32_t)dataset.classes; i++) {
        const KsPoint dot = {view.x + 0.7 * line, view.y + (i + 2.2) * line};
        ks_fill(run, (KsRect){dot.x - 0.25 * line, dot.y - 0.25 * line, 0.5 * line, 0.5 * line},
                colour_of_class(i));
        ks_text(run, (KsPoint){dot.x + 0.5 * line, dot.y}, 0, KS_TAG, "%s",
                class_name(run, i).text);
    }
}

// Draws nothing until the first observables have arrived.
void knn_draw(KsRun *run) {
    const int view = ((const Knn *)ks_params(run))->view;
    const Progress *progress = ks_host(run, &knn_progress);
    const Axes *frame = ks_host(run, &knn_frame);
    ks_world(run, frame->width, frame->height);
    if (isnan(ks_observables(run)[WAITING]))
        return;
    Search search = knn_search(run);
    search.count = progress->searched;
    const Picked picked = pick(run, search);
    if (view != VIEW_POINTS)
        draw_regions(run, search);
    if (view == VIEW_ALL && ks_observables(run)[WAITING] > 0)
        draw_links(run, search);
    draw_points(run, search);
    if (picked.closeness > 0) // Where texts collide, the earlier one shows.
        draw_picked(run, search, picked);
    draw_legend(run, progress->dataset);
}

void knn_plot(KsRun *run) {
    ks_plot(run, (KsAxis){"round"}, (KsAxis){"waiting"});
    ks_history(run, KS_STEP_NUMBER, WAITING, NULL);
}
