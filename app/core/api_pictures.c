// The functions of sim.h that add layers, labels and plots.
#include "core/run.h"

// A texel is a whole number of cells wide, so that the picture does not shimmer as it is panned.
// This limit keeps a texel between 2/3 and 4/3 of a pixel, where linear filtering is neither
// blurred nor noisy.
static const double max_texels_per_pixel = 1.5;

#define LAST(array, type) (&g_array_index((array), type, (array)->len - 1))

void ks_world(KsRun *run, double width, double height) {
    if (run_allows(run, run->frame, __func__))
        run->frame->world = (World){width, height};
}

KsRect ks_view(const KsRun *run) {
    return run->frame ? viewport_rect(run->frame->viewport, run->frame->world) : (KsRect){0};
}

// Reserves `count` elements of `size` bytes in the canvas, and returns the index of the first.
static uint32_t reserve_canvas(Frame *frame, size_t count, size_t size) {
    const size_t first = (frame->canvas_used + size - 1) / size;
    frame->canvas_used = (first + count) * size;
    return (uint32_t)first;
}

// Returns how many texels cover the cells from `low` to `high` along one axis, with one more on
// each side. `first` gets the first cell that they cover.
static uint32_t covering_texels(double low, double high, uint32_t cells, uint32_t stride,
                                uint32_t *first) {
    const double texels = ceil((double)cells / stride);
    const double begin = CLAMP(floor(low / stride) - 1, 0, texels);
    const double end = CLAMP(ceil(high / stride) + 1, 0, texels);
    *first = (uint32_t)begin * stride;
    return (uint32_t)(end - begin);
}

double ks_step_fraction(KsRun *run) {
    if (!run_allows(run, run->frame, __func__))
        return NAN;
    run->frame->is_animated = true;
    return run->frame->step_fraction;
}

KsTexels ks_image(KsRun *run, KsImage image) {
    if (!run_allows(run, run->frame, __func__))
        return (KsTexels){0};
    Frame *frame = run->frame;
    const KsRect view = viewport_rect(frame->viewport, frame->world);
    const double across = image.columns / image.place.width; // Cells per unit of the world.
    const double down = image.rows / image.place.height;
    const double cells_per_pixel = fmax(across, down) * view.width / frame->viewport.width;
    const double left = (view.x - image.place.x) * across;
    const double top = (view.y - image.place.y) * down;

    KsTexels texels = {.stride = (uint32_t)ceil(cells_per_pixel / max_texels_per_pixel)};
    texels.width = covering_texels(left, left + view.width * across, image.columns, texels.stride,
                                   &texels.left);
    texels.height =
        covering_texels(top, top + view.height * down, image.rows, texels.stride, &texels.top);
    if (texels.width == 0 || texels.height == 0)
        return (KsTexels){0};
    texels.first = reserve_canvas(frame, (size_t)texels.width * texels.height,
                                  image.in_colour ? sizeof(KsColour) : 1);
    const Layer layer = {image, texels};
    g_array_append_val(frame->layers, layer);
    return texels;
}

void ks_label(KsRun *run, double x, double y, const char *format, ...) {
    Label label = {{x, y}};
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(label.text, sizeof label.text, format, arguments);
    va_end(arguments);
    if (run_allows(run, run->frame, __func__))
        g_array_append_val(run->frame->labels, label);
}

void ks_text(KsRun *run, KsPoint at, double anchor, KsTone tone, const char *format, ...) {
    Label label = {{at.x, at.y}, .is_anchored = true, .anchor = anchor, .tone = tone};
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(label.text, sizeof label.text, format, arguments);
    va_end(arguments);
    if (run_allows(run, run->frame, __func__))
        g_array_append_val(run->frame->labels, label);
}

uint32_t ks_marks(KsRun *run, uint32_t count) {
    if (!run_allows(run, run->frame, __func__) || count == 0)
        return 0;
    const MarkLayer layer = {reserve_canvas(run->frame, count, sizeof(KsMark)), count};
    g_array_append_val(run->frame->mark_layers, layer);
    return layer.first;
}

void ks_line(KsRun *run, KsPoint from, KsPoint to, double thickness, KsColour colour) {
    const KsMark mark = {(float)from.x, (float)from.y,    (float)to.x,
                         (float)to.y,   (float)thickness, colour};
    if (run_allows(run, run->frame, "ks_line, ks_fill or ks_outline"))
        g_array_append_val(run->frame->marks, mark);
}

void ks_fill(KsRun *run, KsRect rect, KsColour colour) {
    ks_line(run, (KsPoint){rect.x, rect.y}, (KsPoint){rect.x + rect.width, rect.y + rect.height}, 0,
            colour);
}

void ks_outline(KsRun *run, KsRect rect, double thickness, KsColour colour) {
    const double right = rect.x + rect.width;
    const double bottom = rect.y + rect.height;
    const KsPoint corners[] = {
        {rect.x, rect.y}, {right, rect.y}, {right, bottom}, {rect.x, bottom}};
    for (size_t i = 0; i < 4; i++)
        ks_line(run, corners[i], corners[(i + 1) % 4], thickness, colour);
}

KsPoint ks_pointer(const KsRun *run) {
    if (!run->frame || !run->frame->viewport.has_pointer)
        return (KsPoint){NAN, NAN};
    const Viewport viewport = run->frame->viewport;
    const KsRect view = viewport_rect(viewport, run->frame->world);
    return (KsPoint){view.x + viewport.pointer.x * view.width,
                     view.y + viewport.pointer.y * view.height};
}

void ks_space(KsRun *run, double radius, double tilt, double turn) {
    if (!(radius > 0) || !isfinite(2 * radius + tilt + turn)) { // A checkpoint may be damaged.
        radius = 1;
        tilt = turn = 0;
    }
    if (run_allows(run, run->frame, __func__))
        run->frame->world =
            (World){2 * radius, 2 * radius, .is_space = true, .tilt = tilt, .turn = turn};
}

static uint32_t add_vertex_layer(KsRun *run, VertexLayer vertex_layer) {
    Frame *frame = run->frame;
    if (!run_allows(run, frame, "ks_points or ks_lines") || vertex_layer.count == 0)
        return 0;
    vertex_layer.first = reserve_canvas(frame, vertex_layer.count, sizeof(KsVertex));
    g_array_append_val(frame->vertex_layers, vertex_layer);
    return vertex_layer.first;
}

uint32_t ks_points(KsRun *run, uint32_t count, const char *picks) {
    return add_vertex_layer(run, (VertexLayer){.count = count, .picks = picks});
}

uint32_t ks_lines(KsRun *run, uint32_t count) {
    return add_vertex_layer(run, (VertexLayer){.count = count, .is_lines = true});
}

void ks_name(KsRun *run, const double place[3], const char *text) {
    Label label = {{place[0], place[1], place[2]}};
    g_strlcpy(label.text, text, sizeof label.text);
    if (run_allows(run, run->frame, __func__))
        g_array_append_val(run->frame->labels, label);
}

void ks_plot(KsRun *run, KsAxis x, KsAxis y) {
    if (!run_allows(run, run->report, __func__))
        return;
    const Plot plot = {x, y, .first = run->report->series->len};
    g_array_append_val(run->report->plots, plot);
}

void ks_advise(KsRun *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (run_allows(run, run->report, __func__))
        g_vsnprintf(run->report->advice, sizeof run->report->advice, format, arguments);
    va_end(arguments);
}

void ks_series(KsRun *run, KsStyle style, const char *name) {
    Report *report = run->report;
    if (!run_allows(run, report && report->plots->len > 0 ? report : NULL, __func__) || !report)
        return;
    const Series series = {style, name, .first = report->points->len, .width = 0.8};
    g_array_append_val(report->series, series);
    LAST(report->plots, Plot)->count++;
}

void ks_point(KsRun *run, double x, double y) {
    Report *report = run->report;
    if (!run_allows(run, report && report->series->len > 0 ? report : NULL, __func__) || !report ||
        !isfinite(x) || !isfinite(y))
        return;
    const Point point = {x, y};
    g_array_append_val(report->points, point);
    LAST(report->series, Series)->count++;
}

void ks_history(KsRun *run, int x, int y, const char *name) {
    ks_series(run, KS_LINE, name);
    if (!run_allows(run, run->history, __func__))
        return;
    const History *history = run->history;
    const size_t width = 1 + run->scene->sim->observables_count;
    for (size_t i = history->taken - MIN(history->taken, HISTORY_LENGTH); i < history->taken; i++) {
        const double *sample = history->samples + i % HISTORY_LENGTH * width;
        ks_point(run, sample[1 + x], sample[1 + y]);
    }
}

void ks_level(KsRun *run, double y, const char *name) {
    const Report *report = run->report;
    if (!run_allows(run, report, __func__) || report->series->len == 0 ||
        LAST(report->series, Series)->count == 0)
        return;
    const double left = g_array_index(report->points, Point, LAST(report->series, Series)->first).x;
    const double right = LAST(report->points, Point)->x;
    ks_series(run, KS_THEORY, name);
    ks_point(run, left, y);
    ks_point(run, right, y);
}
