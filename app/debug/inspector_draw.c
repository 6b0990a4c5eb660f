#include "debug/inspector_draw.h"

#include <float.h>
#include <string.h>

#include "core/buffer_view.h"
#include "core/drawing.h"
#include "debug/element.h"
#include "debug/group_outlines.h"
#include "debug/inspector_launch.h"

enum { MAX_PANES = 3, MAX_VECTOR_LENGTH = 4, FEW_ELEMENTS = 64 };

// Cells show numbers with at most this many rows in view.
static const double max_rows_with_numbers = 12;
static const double rows_after_jump = 9;
static const double max_log_decades = 9; // The most decades in an automatic log range.

static const KsBuffer staging = {"staging", "", KS_U8, KS_SCRATCH};

typedef struct {
    Inspector *inspector;
    const ReferenceRun *reference; // NULL unless the reference run has this buffer to show.
    const Buffer *buffers[2];      // The engine's copy of the buffer, and the reference run's.
    KsType type;
    KsShape shape;
    size_t pane_count;
    HeatMap maps[MAX_PANES];
    KsPoint corners[MAX_PANES];
    World world;
} Drawing;

// Chooses the type and shape to show. A video's pixel is one word to the kernels, but is shown as a
// vector of four bytes.
static void choose_type_and_shape(Drawing *drawing) {
    const Buffer *buffer = drawing->buffers[0];
    drawing->type = buffer->declared->type;
    drawing->shape = buffer->shape;
    if (buffer->declared == &ks_pixels) {
        drawing->type = KS_U8;
        drawing->shape.size[drawing->shape.rank++] = sizeof(KsColour);
    }
    const KsShape shape = drawing->shape;
    const size_t last = shape.size[shape.rank - 1];
    InspectorSettings *settings = inspector_settings(drawing->inspector);
    const bool has_vectors = shape.rank > 1 && last <= MAX_VECTOR_LENGTH &&
                             drawing->type != KS_BITS && shape_count(shape) > FEW_ELEMENTS;
    settings->components = has_vectors ? (int)last : 1;
    settings->component = MIN(settings->component, settings->components - 1);
}

// Copies a buffer from the host, or from another device, into the staging buffer on this device.
static const KsBuffer *upload_to_staging(KsRun *run, const Buffer *buffer) {
    g_autoptr(GBytes) contents = buffer_read(buffer, &run->error);
    const Buffer *place = contents ? buffer_set_auxiliary(run->buffer_set, &staging,
                                                          KS_SHAPE(buffer->size), &run->error)
                                   : NULL;
    if (place)
        memory_transfer(OPERATION_WRITE, place->memory, (void *)g_bytes_get_data(contents, NULL),
                        buffer->size, &run->error);
    return &staging;
}

static HeatMap make_main_map(KsRun *run, const Drawing *drawing) {
    const Inspector *inspector = drawing->inspector;
    const InspectorSettings *settings = inspector_settings(inspector);
    const Buffer *buffer = drawing->buffers[0];
    HeatMap map = heat_map_of(buffer->memory ? buffer->declared : upload_to_staging(run, buffer),
                              drawing->type, drawing->shape, (uint32_t)settings->components);
    map.cells.component = (uint32_t)settings->component;
    const Buffer *copy = buffer_set_find(run->buffer_set, &inspector_copy);
    if (settings->changes && inspector->copied == buffer->declared && copy &&
        copy->size == buffer->size) {
        map.second = &inspector_copy;
        map.cells.use = SECOND_IS_PREVIOUS;
    }
    return map;
}

static void choose_range(Inspector *inspector, HeatMap *map) {
    const InspectorSettings *settings = inspector_settings(inspector);
    const BufferStatistics *statistics = &inspector->statistics;
    Inspection *shown = &inspector->inspection;
    const bool is_fixed = settings->range == RANGE_FIXED;
    shown->is_log = settings->scale != 0;
    shown->low = is_fixed ? settings->low : statistics->minimum;
    shown->high = is_fixed ? settings->high : statistics->maximum;
    if (shown->is_log) {
        shown->high = fmax(fmax(fabs(shown->low), fabs(shown->high)), FLT_MIN);
        if (!is_fixed || shown->low <= 0)
            shown->low = CLAMP(statistics->min_positive, shown->high * pow(10, -max_log_decades),
                               shown->high);
    }
    heat_map_set_range(map, shown->low, shown->high, shown->is_log);
}

// Adds the panes for the reference run and for the difference. Returns the first element that
// differs beyond the tolerance, or all ones.
static uint64_t add_reference(KsRun *run, Drawing *drawing) {
    Inspector *inspector = drawing->inspector;
    const ReferenceRun *reference = drawing->reference;
    HeatMap *other = &drawing->maps[1];
    HeatMap *difference = &drawing->maps[2];
    *other = *difference = drawing->maps[0];
    other->cells.use = SECOND_UNUSED;
    if (drawing->buffers[1] != drawing->buffers[0])
        other->data = upload_to_staging(run, drawing->buffers[1]);
    difference->second = other->data;
    difference->cells.use = SECOND_IS_REFERENCE;
    difference->cells.tolerance = (float)reference->tolerance;
    if (drawing->buffers[1] != drawing->buffers[0])
        difference->cells.min_size =
            (float)reference->min_sizes[drawing->buffers[1] - reference->buffer_set->buffers];
    const BufferStatistics statistics = heat_map_statistics(run, difference);
    heat_map_set_range(difference, 0, statistics.maximum, false);
    drawing->pane_count = MAX_PANES;

    g_autoptr(GString) text = g_string_new(NULL);
    if (statistics.nans > 0)
        g_string_printf(text, "Values that differ: %s, in cyan. J jumps to the first.",
                        format_rounded((double)statistics.nans).text);
    else
        g_string_printf(text, "%s and %s have agreed for %s step%s.", reference->names[0].text,
                        reference->names[1].text,
                        format_rounded((double)reference->steps_agreed).text,
                        reference->steps_agreed == 1 ? "" : "s");
    if (statistics.maximum > 0)
        g_string_append_printf(text, " Differences within the tolerance reach %s, in gold.",
                               format_four_digits(statistics.maximum).text);
    g_strlcpy(inspector->inspection.launch, text->str, sizeof inspector->inspection.launch);
    return statistics.first_bad;
}

// Places the panes side by side or one above the other, whichever leaves them larger, with space
// for their titles.
static void arrange_panes(KsRun *run, Drawing *drawing) {
    const Cells *cells = &drawing->maps[0].cells;
    const Viewport viewport = run->frame->viewport;
    const double width = cells->columns;
    const double height = cells->rows;
    const double gap = 0.04 * fmax(width, height);
    const double title = 3 * gap;
    const World across = {3 * width + 4 * gap, height + 2 * title};
    const World down = {width + 2 * gap, 3 * (height + title) + gap};
    const bool is_across = viewport_scale(viewport, across) >= viewport_scale(viewport, down);
    drawing->world = is_across ? across : down;
    for (size_t i = 0; i < drawing->pane_count; i++)
        drawing->corners[i] = (KsPoint){gap + (is_across ? (double)i * (width + gap) : 0),
                                        title + (is_across ? 0 : (double)i * (height + title))};
    ks_world(run, drawing->world.width, drawing->world.height);
    const char *names[] = {drawing->reference ? drawing->reference->names[0].text : "",
                           drawing->reference ? drawing->reference->names[1].text : "",
                           "difference"};
    for (size_t i = 0; drawing->reference && i < MAX_PANES; i++)
        ks_text(run,
                (KsPoint){drawing->corners[i].x + width / 2, drawing->corners[i].y - title / 2},
                0.5, KS_TAG, "%s", names[i]);
}

// Downloads one element and returns it. `exact` gets it as text, with all its digits.
static double read_element(KsRun *run, const Drawing *drawing, size_t side, size_t index,
                           ShortString *exact) {
    const Buffer *buffer = drawing->buffers[side];
    const size_t bit = values_bit((Values){drawing->type, drawing->shape}, index);
    const size_t size = type_size(drawing->type);
    uint64_t element = 0;
    if (!buffer->memory)
        memcpy(&element, (const char *)buffer->host + bit / 8, size);
    else if (!run->error)
        memory_transfer_at(OPERATION_READ, buffer->memory, bit / 8, &element, size, &run->error);
    element >>= bit % 8;
    const Values values = {drawing->type, KS_SHAPE(1), &element};
    *exact = values_text(values, 0);
    return values_at(values, 0);
}

static size_t index_at(const Cells *cells, double column, double row) {
    const bool is_inside = column >= 0 && column < cells->columns && row >= 0 && row < cells->rows;
    const size_t cell = is_inside ? cell_at(cells, (uint32_t)column, (uint32_t)row) : SIZE_MAX;
    return cell < cells->count ? cell * cells->components + cells->component : SIZE_MAX;
}

// Writes each visible cell's value on it. A cell that is cut by the window's side gets no number,
// as that would be pushed over its neighbour's.
static void write_numbers(KsRun *run, const Drawing *drawing, size_t side) {
    const KsRect view = ks_view(run);
    const KsPoint corner = drawing->corners[side];
    const Cells *cells = &drawing->maps[side].cells;
    const uint32_t left = (uint32_t)CLAMP(ceil(view.x - corner.x), 0, cells->columns);
    const uint32_t top = (uint32_t)CLAMP(view.y - corner.y, 0, cells->rows);
    for (uint32_t row = top; row < cells->rows && corner.y + row < view.y + view.height; row++) {
        for (uint32_t column = left; corner.x + column + 1 <= view.x + view.width; column++) {
            const size_t index = index_at(cells, column, row);
            if (index == SIZE_MAX)
                break;
            ShortString exact;
            const double value = read_element(run, drawing, side, index, &exact);
            Label label = {{corner.x + column + 0.5, corner.y + row + 0.5},
                           .is_anchored = true,
                           .anchor = 0.5,
                           .tone = KS_TAG,
                           .max_width = 0.96};
            g_strlcpy(label.text,
                      strlen(exact.text) <= 5 ? exact.text : format_four_digits(value).text,
                      sizeof label.text);
            g_array_append_val(run->frame->labels, label);
        }
    }
}

// A video's pixel is one element, though it is shown as four.
static void name_element(const Drawing *drawing, size_t index) {
    Inspection *shown = &drawing->inspector->inspection;
    const Buffer *buffer = drawing->buffers[0];
    const size_t parts = shape_count(drawing->shape) / MAX(shape_count(buffer->shape), 1);
    g_autofree char *name =
        index == SIZE_MAX
            ? g_strdup("")
            : element_name((Element){buffer->declared, buffer->shape, index / MAX(parts, 1)});
    g_strlcpy(shown->element, name, sizeof shown->element);
}

static void describe_pointer(KsRun *run, const Drawing *drawing) {
    Inspection *shown = &drawing->inspector->inspection;
    const KsPoint pointer = ks_pointer(run);
    shown->is_pointed_at = false;
    g_strlcpy(shown->probe, "Point at a value, or zoom in for numbers.", sizeof shown->probe);
    for (size_t pane = 0; pane < drawing->pane_count; pane++) {
        const size_t index =
            index_at(&drawing->maps[0].cells, pointer.x - drawing->corners[pane].x,
                     run->frame->axes.has_bars ? pointer.y / drawing->world.height
                                               : pointer.y - drawing->corners[pane].y);
        if (index == SIZE_MAX)
            continue;
        g_autoptr(GString) text = g_string_new(drawing->buffers[0]->declared->name);
        g_string_append_printf(text, "%s =", shape_index_text(drawing->shape, index).text);
        for (size_t side = 0; side < (drawing->reference ? 2 : 1); side++) {
            ShortString value;
            read_element(run, drawing, side, index, &value);
            g_string_append_printf(text, "%s %s%s%s", side > 0 ? "," : "", value.text,
                                   drawing->reference ? " on " : "",
                                   drawing->reference ? drawing->reference->names[side].text : "");
        }
        g_strlcpy(shown->probe, text->str, sizeof shown->probe);
        name_element(drawing, index);
        shown->is_pointed_at = true;
    }
}

static KsPoint middle_of(const Drawing *drawing, size_t pane, size_t index) {
    const Cells *cells = &drawing->maps[0].cells;
    const KsPoint place = heat_map_place(cells, index / cells->components);
    return (KsPoint){drawing->corners[pane].x + place.x + 0.5,
                     drawing->corners[pane].y + place.y + 0.5};
}

static void draw_highlight(KsRun *run, KsPoint middle) {
    const double side = fmax(1, ks_view(run).height / 36);
    const KsRect box = run->frame->axes.has_bars
                           ? (KsRect){middle.x - 0.5, 0, 1, run->frame->world.height}
                           : (KsRect){middle.x - side / 2, middle.y - side / 2, side, side};
    ks_outline(run, box, 8, KS_RGBA(0, 0, 0, 255));
    ks_outline(run, box, 4, KS_RGBA(255, 255, 255, 255));
}

static void jump(KsRun *run, const Drawing *drawing, size_t index) {
    Inspector *inspector = drawing->inspector;
    const char *name = drawing->buffers[0]->declared->name;
    g_free(inspector->news);
    if (index == SIZE_MAX) {
        inspector->news = g_strdup_printf("There is no bad value in '%s'", name);
        return;
    }
    ShortString value;
    read_element(run, drawing, 0, index, &value);
    inspector->news = g_strdup_printf("%s%s is %s", name,
                                      shape_index_text(drawing->shape, index).text, value.text);
    if (run->frame->axes.has_bars)
        return;
    const KsPoint middle = middle_of(drawing, 0, index);
    Viewport home = run->frame->viewport;
    home.camera = CAMERA_HOME;
    run->frame->look_at =
        (Camera){middle.x / drawing->world.width, middle.y / drawing->world.height,
                 viewport_rect(home, drawing->world).height / rows_after_jump};
}

static void draw_panes(KsRun *run, const Drawing *drawing, size_t marked) {
    const Inspector *inspector = drawing->inspector;
    for (size_t pane = 0; pane < drawing->pane_count; pane++) {
        if (drawing->pane_count > 1)
            heat_map_paint(run, &drawing->maps[pane], drawing->corners[pane]);
        if (drawing->pane_count > 1 && pane < 2 && ks_view(run).height <= max_rows_with_numbers)
            write_numbers(run, drawing, pane);
        if (marked != SIZE_MAX)
            draw_highlight(run, middle_of(drawing, pane, marked));
    }
    if (inspector_settings(inspector)->groups && drawing->pane_count == 1 &&
        inspector->coverage.buffer == drawing->buffers[0]->declared)
        inspector_outline_groups(run, &drawing->maps[0].cells, drawing->shape,
                                 inspector->coverage.grid);
    name_element(drawing, marked);
    describe_pointer(run, drawing);
}

static void set_titles(const Drawing *drawing, Inspection *shown) {
    const KsBuffer *declared = drawing->buffers[0]->declared;
    g_autoptr(GString) title = g_string_new(NULL);
    g_string_printf(title, "%s %s", type_name(drawing->type), declared->name);
    for (size_t axis = 0; axis < drawing->shape.rank; axis++)
        g_string_append_printf(title, "[%zu]", drawing->shape.size[axis]);
    g_snprintf(shown->title, sizeof shown->title, "%s, %s", title->str, role_name(declared->role));
    const char *launch = drawing->inspector->launch;
    g_snprintf(shown->launch, sizeof shown->launch, "%s%s", launch ? launch : declared->help,
               launch ? ""
                      : "\nShift+N takes one launch. J jumps to the first bad value. W or a click "
                        "shows who wrote one.");
    shown->has_floats = type_is_float(drawing->type);
    shown->is_compared = drawing->reference != NULL;
    shown->is_open = true;
}

static void draw(KsRun *run, void *data) {
    Drawing *drawing = data;
    Inspector *inspector = drawing->inspector;
    const bool is_marked = inspector->marked == drawing->buffers[0]->declared &&
                           inspector->marked_index < shape_count(drawing->buffers[0]->shape);
    choose_type_and_shape(drawing);
    InspectorSettings *settings = inspector_settings(inspector);
    set_titles(drawing, &inspector->inspection);
    HeatMap *map = &drawing->maps[0];
    *map = make_main_map(run, drawing);
    inspector->statistics = heat_map_statistics(run, map);
    choose_range(inspector, map);
    heat_map_histogram(run, map, inspector->bars);
    inspector->counts_changes = map->cells.use == SECOND_IS_PREVIOUS;
    drawing->pane_count = 1;
    const size_t first_bad =
        drawing->reference ? add_reference(run, drawing) : inspector->statistics.first_bad;
    const size_t marked = is_marked && !drawing->reference ? inspector->marked_index : first_bad;
    if (drawing->pane_count > 1) {
        arrange_panes(run, drawing);
    } else {
        buffer_view_draw(run, map,
                         (BufferView){drawing->buffers[0]->declared->name, drawing->type,
                                      drawing->shape, .has_no_key = true,
                                      .has_no_bars = settings->groups});
        drawing->world = run->frame->world;
    }
    draw_panes(run, drawing, marked);
    if (inspector->wants_jump)
        jump(run, drawing, marked);
    if (inspector->wants_jump && marked != SIZE_MAX)
        settings->component = (int)(marked % map->cells.components);
    inspector->wants_jump = false;
}

bool inspector_draw(Inspector *inspector, Engine *engine, const ReferenceRun *reference,
                    Frame *frame, GError **error) {
    const KsBuffer *declared = inspector_buffer(inspector);
    const Buffer *buffer = buffer_set_find(engine_buffer_set(engine), declared);
    const bool is_compared = declared->role == KS_STATE || declared->role == KS_RESULT;
    Drawing drawing = {
        inspector, is_compared && !inspector->launch ? reference : NULL, {buffer, buffer}};
    if (drawing.reference && reference->is_in_sync)
        drawing.buffers[1] = buffer_set_find(reference->buffer_set, declared);
    return engine_draw_with(engine, frame, draw, &drawing, error);
}

static void plot_bars(const Inspector *inspector, KsRun *run) {
    const Inspection *shown = &inspector->inspection;
    const double low = shown->is_log ? log10(shown->low) : shown->low;
    const double high = shown->is_log ? log10(shown->high) : shown->high;
    const double width = (high > low ? high - low : 1) / INSPECTOR_BINS;
    const double top = ceil(log10((double)inspector->statistics.finite + 2));
    ks_plot(run, (KsAxis){shown->is_log ? "log10 size" : "value"}, (KsAxis){"log10 count", 0, top});
    ks_series(run, KS_AREA, NULL);
    ks_point(run, low, 0);
    for (int bar = 0; bar < INSPECTOR_BINS; bar++)
        for (int side = 0; side < 2; side++)
            ks_point(run, low + (bar + side) * width, log10(1 + (double)inspector->bars[bar]));
    ks_point(run, low + INSPECTOR_BINS * width, 0);
}

void inspector_report(const Inspector *inspector, Report *report) {
    const BufferStatistics *statistics = &inspector->statistics;
    const double figures[FIGURES] = {statistics->minimum,
                                     statistics->mean,
                                     statistics->maximum,
                                     (double)statistics->nans,
                                     (double)statistics->infinities,
                                     inspector->counts_changes ? (double)statistics->changed : NAN};
    scene_replace(&report->panel_scene, inspector->panel_scene);
    g_free(report->observables);
    report->observables = g_memdup2(figures, sizeof figures);
    report->inspection = inspector->inspection;
    g_array_set_size(report->plots, 0);
    plot_bars(inspector, &(KsRun){.scene = report->panel_scene, .report = report});
}
