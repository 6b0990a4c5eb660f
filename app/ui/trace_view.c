#include "ui/trace_view.h"

#include <math.h>

#include "ui/figure.h"
#include "ui/trace_header.h"
#include "ui/trace_memory.h"
#include "ui/trace_source.h"
#include "ui/trace_thread.h"
#include "ui/trace_warps.h"

// In ems.
static const double min_width = 66;
static const double min_height = 38;
static const double keys_height = 1.4;
static const double thread_height = 9.3;
static const double source_share = 0.47; // Of the width.

typedef struct {
    KsRect boxes[PANE_COUNT];
    double em;
} Layout;

// The boxes lie on whole pixels, and leave no gaps. Text shrinks if the window is too small for it.
static Layout layout_for(const TraceReport *report, KsRect area, double em, bool has_keys) {
    em = fmin(em, fmin(area.width / min_width, area.height / min_height));
    const double header = round((trace_header_ems(report) + 0.25) * em);
    const double keys = has_keys ? round(keys_height * em) : 0;
    const double warps = round(trace_warps_ems(report->trace) * em);
    const double middle = area.height - header - warps - keys;
    const double thread =
        report->trace->thread == NO_THREAD ? 0 : round(fmin(thread_height * em, 0.42 * middle));
    const double left = round(source_share * area.width);
    return (Layout){{[PANE_HEADER] = {0, 0, area.width, header},
                     [PANE_SOURCE] = {0, header, left, middle - thread},
                     [PANE_THREAD] = {0, header + middle - thread, left, thread},
                     [PANE_MEMORY] = {left, header, area.width - left, middle},
                     [PANE_WARPS] = {0, header + middle, area.width, warps},
                     [PANE_KEYS] = {0, area.height - keys, area.width, keys}},
                    em};
}

static void draw_keys(const Pane *pane) {
    static const char *const keys[][2] = {
        {"← →", "statement"}, {"Shift", "access"},   {"Ctrl", "barrier"}, {"↑ ↓", "warp"},
        {"Space", "play"},    {"G", "group"},        {"Tab", "launch"},   {"K", "kernel"},
        {"V", "banks"},       {"W", "who wrote it"}, {"H", "help"},       {"Esc", "close"}};
    const Painter *painter = pane->painter;
    const double y = pane->box.y + 0.1 * painter->em;
    double x = pane->box.x + 0.9 * painter->em;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        x += painter_text(painter, x, y, (TextStyle){painter->theme->accent, 0.8}, keys[i][0])
                 .width +
             0.35 * painter->em;
        x +=
            painter_text(painter, x, y, (TextStyle){painter->theme->faint, 0.8}, keys[i][1]).width +
            1.1 * painter->em;
    }
}

static void draw_pane(PaneName name, Pane pane, const View *view, Listing *listing) {
    painter_box(pane.painter, pane.box, 0, pane.painter->theme->background, 1);
    if (name == PANE_HEADER) {
        pane.box.y += 0.25 * pane.painter->em;
        pane.box.height -= 0.25 * pane.painter->em;
        trace_header_draw(&pane, view->report);
    } else if (name == PANE_SOURCE) {
        trace_source_draw(&pane, listing, view->source_scroll);
    } else if (name == PANE_THREAD) {
        trace_thread_draw(&pane);
    } else if (name == PANE_MEMORY) {
        trace_memory_draw(&pane);
    } else {
        (name == PANE_WARPS ? trace_warps_draw : draw_keys)(&pane);
    }
}

// Returns a text that changes whenever the pane would look different.
static char *cache_key(PaneName name, const View *view, const Layout *layout) {
    const TraceReport *report = &view->report->trace;
    const KsRect box = layout->boxes[name];
    const bool is_animated = name == PANE_MEMORY || name == PANE_WARPS;
    g_autofree char *heading = g_strdup_printf("%" G_GUINT64_FORMAT " %s", report->trace_number,
                                               report->remark ? report->remark : "");
    return g_strdup_printf(
        "%a %a %a %a %a %d %s %" G_GUINT64_FORMAT " %a %d", box.x, box.y, box.width, box.height,
        layout->em, view->light, name == PANE_HEADER ? heading : "",
        name == PANE_HEADER || name == PANE_KEYS ? 0 : report->version,
        is_animated ? report->progress : 0, name == PANE_SOURCE ? view->source_scroll : 0);
}

void trace_view_draw(TraceView *trace_view, Painter painter, const View *view, GLuint program) {
    const TraceReport *report = &view->report->trace;
    const Viewport viewport = view_viewport(view);
    const Layout layout = layout_for(report, (KsRect){0, 0, viewport.width, viewport.height},
                                     painter.em, !view->report->caption);
    painter.em = layout.em;
    for (PaneName name = 0; name < PANE_COUNT; name++) {
        OverlayTexture *texture = &trace_view->textures[name];
        g_autofree char *old_key = trace_view->cache_keys[name];
        trace_view->cache_keys[name] = cache_key(name, view, &layout);
        if (g_strcmp0(old_key, trace_view->cache_keys[name]) != 0) {
            g_clear_pointer(&trace_view->clicks[name], g_array_unref);
            trace_view->clicks[name] = g_array_new(FALSE, FALSE, sizeof(ClickArea));
            texture->place = layout.boxes[name];
            if (texture->place.height >= 1 && texture->place.width >= 1) {
                painter.cairo = overlay_texture_begin(texture, layout.boxes[name]);
                draw_pane(name,
                          (Pane){&painter, report, report->trace, layout.boxes[name],
                                 trace_view->clicks[name]},
                          view, &trace_view->listing);
                overlay_texture_end(texture, painter.cairo);
            }
        }
        overlay_texture_draw(texture, program, view->size);
    }
}

void trace_view_clear(TraceView *trace_view) {
    for (PaneName name = 0; name < PANE_COUNT; name++) {
        overlay_texture_clear(&trace_view->textures[name]);
        g_clear_pointer(&trace_view->clicks[name], g_array_unref);
        g_clear_pointer(&trace_view->cache_keys[name], g_free);
    }
    listing_clear(&trace_view->listing);
}

// Clicks.

static const ClickArea *area_at(const TraceView *trace_view, Point at, bool wants_scrubber) {
    for (PaneName name = 0; name < PANE_COUNT; name++) {
        for (unsigned i = 0; trace_view->clicks[name] && i < trace_view->clicks[name]->len; i++) {
            const ClickArea *area = &g_array_index(trace_view->clicks[name], ClickArea, i);
            const KsRect box = area->box;
            if (wants_scrubber ? area->kind == CLICK_SCRUBBER
                               : at.x >= box.x && at.x < box.x + box.width && at.y >= box.y &&
                                     at.y < box.y + box.height)
                return area;
        }
    }
    return NULL;
}

bool trace_view_scrubs_at(const TraceView *trace_view, Point at) {
    const ClickArea *area = area_at(trace_view, at, false);
    return area && area->kind == CLICK_SCRUBBER;
}

static uint64_t cell_along(double distance, double length, uint64_t cells) {
    return (uint64_t)CLAMP(distance / length * (double)cells, 0, (double)cells - 1);
}

static char *command_text(const TraceReport *report, const ClickArea *area, uint64_t column,
                          uint64_t row) {
    const uint64_t thread = area->first + row * WARP_SIZE + column;
    const Cells *cells = &report->map.cells;
    switch (area->kind) {
    case CLICK_LINE:
        return g_strdup_printf("trace line=%s", format_count(area->first).text);
    case CLICK_THREADS:
        return thread >= report->trace->thread_count
                   ? NULL
                   : g_strdup_printf("trace thread=%s", (int)thread == report->trace->thread
                                                            ? "none"
                                                            : format_count(thread).text);
    case CLICK_TIMELINE:
        return g_strdup_printf("trace tick=%s warp=%s", format_count(area->first + column + 1).text,
                               format_count(row).text);
    case CLICK_SCRUBBER:
        return g_strdup_printf("trace tick=%s", format_count(column + 1).text);
    case CLICK_MAP:
        return g_strdup_printf(
            "trace element=%s%s", report->map.name.text,
            shape_index_text(report->map.shape, MIN(cell_at(cells, (uint32_t)column, (uint32_t)row),
                                                    cells->count - 1) *
                                                    cells->components)
                .text);
    default:
        return g_strdup_printf("writer %s", format_count(area->first).text);
    }
}

Command *trace_view_click(const TraceView *trace_view, const View *view, Point at, bool is_drag) {
    const ClickArea *area = area_at(trace_view, at, is_drag);
    g_autofree char *text =
        area ? command_text(&view->report->trace, area,
                            cell_along(at.x - area->box.x, area->box.width, area->columns),
                            cell_along(at.y - area->box.y, area->box.height, area->rows))
             : NULL;
    return text ? command_parse(view->commands, text, NULL) : NULL;
}

// Export.

static void draw_figure(cairo_t *cairo, Extent size, const void *data) {
    const View *view = data;
    const TraceReport *report = &view->report->trace;
    const double em = view_em(view) * size.width / view->size.width;
    const Layout layout = layout_for(report, (KsRect){0, 0, size.width, size.height}, em, false);
    const Painter painter = {cairo, painter_layout_new(), view_theme(view), layout.em};
    g_auto(Listing) listing = {0};
    g_autoptr(GArray) unused = g_array_new(FALSE, FALSE, sizeof(ClickArea));
    for (PaneName name = 0; name < PANE_COUNT; name++)
        if (layout.boxes[name].height >= 1)
            draw_pane(name, (Pane){&painter, report, report->trace, layout.boxes[name], unused},
                      view, &listing);
    g_object_unref(painter.layout);
}

bool trace_view_export(const View *view, const char *path, GError **error) {
    enum { WIDTH = 1280 };
    return figure_write_drawing(
        path, (Extent){WIDTH, round((double)WIDTH * view->size.height / view->size.width)},
        draw_figure, view, error);
}
