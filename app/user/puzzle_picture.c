#include "user/puzzle_picture.h"

#include <string.h>

enum { MAX_INPUTS = 2, MAX_PANES = MAX_INPUTS + 2 };
enum { MAX_COLUMNS = 64, MAX_ROWS = 64, MAX_NUMBERS = 1500 };
static const double min_number_ems = 1.15; // The side of a cell that gets its number.

// One array, or the part of a large one round its first wrong element.
typedef struct {
    char title[80];
    Values values;
    const ElementWriter *writers; // Only the student's result has these.
    size_t width;                 // Of the whole array, as it is folded.
    size_t left, top, columns, rows;
    KsPoint corner;
    double cell; // The side of a cell. Those of a short list are larger than 1.
} Pane;

typedef struct {
    Pane panes[MAX_PANES]; // The inputs, the student's result and the wanted one.
    size_t count;
    size_t first_wrong;
    double tolerance;
} Picture;

static void add_pane(Picture *picture, const char *what, const SketchBuffer *buffer,
                     Values values) {
    const size_t count = shape_count(values.shape);
    const size_t last = values.shape.size[values.shape.rank - 1];
    const size_t width = values.shape.rank > 1 ? last
                                               : MIN(count, count <= 64    ? 16
                                                            : count <= 320 ? 32
                                                                           : 64);
    const size_t height = (count + width - 1) / width;
    const size_t focus = picture->first_wrong < count ? picture->first_wrong : 0;
    Pane *pane = &picture->panes[picture->count++];
    *pane = (Pane){.values = values,
                   .width = width,
                   .left = focus % width / MAX_COLUMNS * MAX_COLUMNS,
                   .top = focus / width / MAX_ROWS * MAX_ROWS};
    pane->columns = MIN(width - pane->left, MAX_COLUMNS);
    pane->rows = MIN(height - pane->top, MAX_ROWS);
    g_autoptr(GString) title = g_string_new(what);
    g_string_append(title, buffer->declared.name);
    for (size_t axis = 0; buffer->rank > 0 && axis < values.shape.rank; axis++)
        g_string_append_printf(title, "[%zu]", values.shape.size[axis]);
    if (pane->columns < width || pane->rows < height)
        g_string_append_printf(title, ", from %s",
                               shape_index_text(values.shape, pane->top * width + pane->left).text);
    g_strlcpy(pane->title, title->str, sizeof pane->title);
}

// An input is a buffer that starts with something in it.
static void choose_panes(Picture *picture, const Sketch *sketch, const TestResult *result) {
    const CaseRun *run = result->run;
    for (size_t i = 0; i < sketch->sim.buffers_count && picture->count < MAX_INPUTS; i++) {
        const Values values = case_run_values(run, run->inputs, i);
        size_t zeros = 0;
        while (zeros < shape_count(values.shape) && values_at(values, zeros) == 0)
            zeros++;
        if (zeros < shape_count(values.shape))
            add_pane(picture, "Input: ", &sketch->buffers[i], values);
    }
    const SketchBuffer *answer = &sketch->buffers[result->buffer];
    add_pane(picture, "Yours: ", answer, case_run_values(run, run->results, result->buffer));
    picture->panes[picture->count - 1].writers = run->logs[result->buffer].writers;
    add_pane(picture, "Wanted: ", answer, case_run_values(run, run->wanted, result->buffer));
    size_t widest = 1;
    for (size_t i = 0; i < picture->count; i++)
        widest = MAX(widest, picture->panes[i].columns);
    for (Pane *pane = picture->panes; pane < picture->panes + picture->count; pane++)
        pane->cell =
            pane->rows == 1 && 2 * pane->columns <= widest ? fmax((double)widest / 16, 1) : 1;
}

// Puts the panes in rows of `across`, with the two results beginning a row unless all share one.
// `gap` is the room for a title.
static World place_panes(Picture *picture, size_t across, double gap) {
    World world = {0};
    KsPoint at = {0.6 * gap, 1.3 * gap};
    for (size_t i = 0, in_row = 0; i < picture->count; i++, in_row++) {
        Pane *pane = &picture->panes[i];
        if (in_row == across || (i > 0 && pane->writers && across < MAX_PANES)) {
            at = (KsPoint){0.6 * gap, world.height + 0.7 * gap};
            in_row = 0;
        }
        pane->corner = at;
        at.x += fmax(pane->cell * (double)pane->columns, 0.26 * gap * (double)strlen(pane->title)) +
                0.6 * gap;
        world.width = fmax(world.width, at.x);
        world.height = fmax(world.height, at.y + pane->cell * (double)pane->rows + 0.6 * gap);
    }
    return world;
}

// A title has a size in pixels, so its room in cells depends on the scale. A few rounds settle
// both.
static World fit_panes(Picture *picture, size_t across, Viewport viewport, double *gap) {
    World world = {0};
    *gap = 0;
    for (int round = 0; round < 8; round++) {
        world = place_panes(picture, across, *gap);
        *gap = fmax(2.2 * viewport.em / viewport_scale(viewport, world), 0.5);
    }
    return world;
}

static bool is_wrong(const Picture *picture, size_t index, double min_size) {
    const Pane *wanted = &picture->panes[picture->count - 1];
    return !values_agree_at(wanted[-1].values, wanted->values.data, index, picture->tolerance,
                            min_size, true);
}

static void write_label(KsRun *run, KsPoint at, double max_width, const char *text) {
    Label label = {{at.x, at.y},
                   .is_anchored = true,
                   .anchor = max_width > 0 ? 0.5 : 0,
                   .is_plain = true,
                   .max_width = max_width};
    g_strlcpy(label.text, text, sizeof label.text);
    g_array_append_val(run->frame->labels, label);
}

static void write_number(KsRun *run, Values values, size_t index, KsRect cell) {
    const KsRect view = ks_view(run);
    const Viewport viewport = run->frame->viewport;
    if (cell.width * viewport.width / view.width < min_number_ems * viewport.em ||
        run->frame->labels->len > MAX_NUMBERS || cell.x < view.x ||
        cell.x + cell.width > view.x + view.width || cell.y < view.y ||
        cell.y + cell.height > view.y + view.height)
        return;
    const ShortString exact = values_text(values, index);
    write_label(run, (KsPoint){cell.x + cell.width / 2, cell.y + cell.height / 2}, cell.width,
                strlen(exact.text) <= 5 ? exact.text : format_brief(values_at(values, index)).text);
}

// A cell is the brighter, the larger its value. One that no thread wrote is left hollow.
static void draw_pane(KsRun *run, const Picture *picture, const Pane *pane, double min_size) {
    const Values scale = pane->writers ? pane[1].values : pane->values;
    const size_t count = shape_count(pane->values.shape);
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        low = fmin(low, values_at(scale, i));
        high = fmax(high, values_at(scale, i));
    }
    for (size_t cell = 0; cell < pane->rows * pane->columns; cell++) {
        const size_t column = cell % pane->columns;
        const size_t row = cell / pane->columns;
        const size_t index = (pane->top + row) * pane->width + pane->left + column;
        if (index >= count)
            break;
        const KsRect whole = {pane->corner.x + pane->cell * (double)column,
                              pane->corner.y + pane->cell * (double)row, pane->cell, pane->cell};
        const KsRect box = {whole.x + 0.04, whole.y + 0.04, whole.width - 0.08,
                            whole.height - 0.08};
        const double share =
            fmin(fmax((values_at(pane->values, index) - low) / (high - low), 0), 1);
        const bool is_marked = pane->writers && is_wrong(picture, index, min_size);
        if (is_marked && pane->writers[index].launch == 0)
            ks_outline(run, box, 1.5, KS_RGBA(235, 70, 70, 255));
        else
            ks_fill(run, box,
                    is_marked ? KS_RGBA(235, 60, 60, 190)
                              : KS_RGBA(70, 140, 255, (unsigned)(45 + 140 * share)));
        if (index == picture->first_wrong && pane >= &picture->panes[picture->count - 2])
            ks_outline(run, whole, 4, KS_RGBA(255, 180, 40, 255));
        write_number(run, pane->values, index, whole);
    }
}

void puzzle_draw(KsRun *run, const Sketch *sketch, const TestResult *result) {
    Viewport viewport = run->frame->viewport;
    viewport.camera = CAMERA_HOME; // The layout must not change with the zoom.
    Picture picture = {.first_wrong = result->first_wrong, .tolerance = sketch->sim.tolerance};
    choose_panes(&picture, sketch, result);
    size_t best = 1;
    double best_scale = 0;
    double gap = 0;
    for (size_t across = 1; across <= MAX_PANES; across *= 2) {
        const double scale = viewport_scale(viewport, fit_panes(&picture, across, viewport, &gap));
        best = scale > best_scale ? across : best;
        best_scale = fmax(scale, best_scale);
    }
    const World world = fit_panes(&picture, best, viewport, &gap);
    ks_world(run, world.width, world.height);
    const Pane *wanted = &picture.panes[picture.count - 1];
    const double min_size =
        values_compare(wanted[-1].values, wanted->values.data, picture.tolerance, true).min_size;
    for (const Pane *pane = picture.panes; pane <= wanted; pane++)
        write_label(run, (KsPoint){pane->corner.x, pane->corner.y - 0.42 * gap}, 0, pane->title);
    for (const Pane *pane = picture.panes; pane <= wanted; pane++)
        draw_pane(run, &picture, pane, min_size);
}
