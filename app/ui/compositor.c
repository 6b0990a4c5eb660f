#include "ui/compositor.h"

#include "ui/bottom_panel.h"
#include "ui/gallery.h"
#include "ui/help.h"
#include "ui/overlay.h"
#include "ui/source_view.h"

Compositor *compositor_new(View *view, bool may_share, GError **error) {
    Compositor *compositor = g_new0(Compositor, 1);
    compositor->view = view;
    compositor->layout = painter_layout_new();
    compositor->panel_is_stale = true;
    if (picture_init(&compositor->picture, may_share, error))
        compositor->overlay_program = gl_program_new("quad.vert", NULL, "overlay.frag", error);
    if (!compositor->overlay_program)
        g_clear_pointer(&compositor, compositor_free);
    return compositor;
}

void compositor_free(Compositor *compositor) {
    picture_clear(&compositor->picture);
    glDeleteProgram(compositor->overlay_program);
    g_object_unref(compositor->layout);
    overlay_texture_clear(&compositor->panel);
    overlay_texture_clear(&compositor->bottom_panels);
    for (size_t i = 0; i < OVERLAY_COUNT; i++) {
        overlay_texture_clear(&compositor->overlays[i]);
        g_free(compositor->cache_keys[i]);
    }
    trace_view_clear(&compositor->trace_view);
    listing_clear(&compositor->listings[0]);
    listing_clear(&compositor->listings[1]);
    g_clear_pointer(&compositor->thumbnails, g_hash_table_unref);
    g_free(compositor);
}

// Makes an overlay's cache key from `format` and from what every overlay depends on. Returns
// whether the key has changed, so that the overlay must be drawn again.
G_GNUC_PRINTF(3, 4)
static bool update_cache_key(Compositor *compositor, Overlay overlay, const char *format, ...) {
    const View *view = compositor->view;
    g_autoptr(GString) key = g_string_new(NULL);
    va_list arguments;
    va_start(arguments, format);
    g_string_vprintf(key, format, arguments);
    va_end(arguments);
    g_autofree char *old = compositor->cache_keys[overlay];
    compositor->cache_keys[overlay] =
        g_strdup_printf("%s %d %d %d %d %d %d %s", key->str, view->size.width, view->size.height,
                        view_viewport(view).height, view->light, view->text_steps,
                        view_panel_width(view), view->report->scene->sim->name);
    return g_strcmp0(old, compositor->cache_keys[overlay]) != 0;
}

static const char *or_empty(const char *text) {
    return text ? text : "";
}

static void refresh_axes(Compositor *compositor, Painter painter) {
    const View *view = compositor->view;
    const Picture *picture = &compositor->picture;
    const BufferAxes *axes = &picture->axes;
    const Cells *cells = &axes->cells;
    g_autofree char *key = g_strdup_printf(
        "%s %d%d%d%d%d %u %u %u %u %a %a %a", axes->title, axes->is_shown, axes->is_folded,
        axes->has_key, axes->has_bars, cells->is_log, cells->columns, cells->rows,
        cells->plane_columns, cells->plane_rows, view->camera.x, view->camera.y, view->camera.zoom);
    if (update_cache_key(compositor, OVERLAY_CELLS, "%s %" G_GUINT64_FORMAT, key,
                         picture->cell_values->len > 0 ? picture->uploads : 0))
        buffer_cells_draw(&compositor->overlays[OVERLAY_CELLS], painter, view, picture);
    for (Margin margin = 0; margin < MARGINS; margin++) {
        const bool shows_range = margin == (axes->has_bars ? MARGIN_LEFT : MARGIN_RIGHT);
        if (update_cache_key(compositor, OVERLAY_MARGINS + margin, "%s %a %a", key,
                             shows_range ? axes->low : 0, shows_range ? axes->high : 0))
            buffer_margin_draw(&compositor->overlays[OVERLAY_MARGINS + margin], painter, view,
                               picture, margin);
    }
}

static void refresh_overlays(Compositor *compositor, Painter painter) {
    const View *view = compositor->view;
    const Report *report = view->report;
    const GArray *labels = compositor->picture.labels;
    const Camera camera = view->camera;
    OverlayTexture *textures = compositor->overlays;
    g_autoptr(GString) key = g_string_new(NULL);
    for (unsigned i = 0; i < labels->len; i++) {
        const Label *label = &g_array_index(labels, Label, i);
        g_string_append_printf(key, "%a %a %a %s ", label->place[0], label->place[1],
                               label->place[2], label->text);
    }
    if (update_cache_key(compositor, OVERLAY_LABELS, "%s %a %a %a %a %a", key->str, camera.x,
                         camera.y, camera.zoom, camera.yaw, camera.pitch))
        overlay_labels(&textures[OVERLAY_LABELS], painter, view, labels);
    if (update_cache_key(compositor, OVERLAY_CAPTION, "%u %u %s", report->stop, report->stops,
                         or_empty(report->caption)))
        overlay_caption(&textures[OVERLAY_CAPTION], painter, view);
    if (update_cache_key(compositor, OVERLAY_ABOUT, "%d %s %s", view->shows_about,
                         report->rung->name, or_empty(view->why_copied)))
        help_draw_about(&textures[OVERLAY_ABOUT], painter, view);
    if (update_cache_key(compositor, OVERLAY_PROBLEM, "%d %s", view_caption_height(view),
                         or_empty(view_problem(view))))
        overlay_problem(&textures[OVERLAY_PROBLEM], painter, view);
    if (update_cache_key(compositor, OVERLAY_HELP, "%d %d", view->modal, view_is_tracing(view)))
        help_draw_keys(&textures[OVERLAY_HELP], painter, view);
    if (update_cache_key(compositor, OVERLAY_GALLERY, "%d %zu", view->modal, view->tile))
        gallery_draw(&textures[OVERLAY_GALLERY], painter, view, &compositor->thumbnails);
    if (update_cache_key(compositor, OVERLAY_NOTICE, "%s %d %zu %s %s", or_empty(view->notice),
                         view->prompt, view->selected, view->typed->str, or_empty(report->halt)))
        overlay_notice(&textures[OVERLAY_NOTICE], painter, view);
    if (update_cache_key(compositor, OVERLAY_RECORDING, "%.0f", floor(view->recording_seconds)))
        overlay_recording(&textures[OVERLAY_RECORDING], painter, view);
}

static void draw_picture_and_panels(Compositor *compositor, Painter painter) {
    View *view = compositor->view;
    const Viewport viewport = view_viewport(view);
    const bool has_panel = view_panel_width(view) > 0;
    if (has_panel && (compositor->panel_is_stale || compositor->panel.place.x != viewport.width)) {
        const KsRect box = {viewport.width, 0, view_panel_width(view), view->size.height};
        painter.cairo = overlay_texture_begin(&compositor->panel, box);
        if (view_shows_source(view))
            source_view_draw(&painter, box, view, compositor->listings);
        else
            panel_draw(&painter, box, view, &compositor->rows);
        overlay_texture_end(&compositor->panel, painter.cairo);
    }
    const KsRect below = {0, viewport.height, viewport.width,
                          view->size.height - viewport.height - view_problem_height(view) -
                              view_caption_height(view)};
    const KsRect drawn = compositor->bottom_panels.place;
    const bool has_bottom_panels = below.height > 0 && view_bottom_panel_ems(view) > 0;
    if (has_bottom_panels &&
        (compositor->panel_is_stale || drawn.y != below.y || drawn.width != below.width)) {
        painter.cairo = overlay_texture_begin(&compositor->bottom_panels, below);
        bottom_panels_draw(&painter, below, view);
        overlay_texture_end(&compositor->bottom_panels, painter.cairo);
    }
    compositor->panel_is_stale = false;

    picture_draw(&compositor->picture, view->size, viewport, painter.theme->background);
    if (has_panel)
        overlay_texture_draw(&compositor->panel, compositor->overlay_program, view->size);
    if (has_bottom_panels)
        overlay_texture_draw(&compositor->bottom_panels, compositor->overlay_program, view->size);
}

static void draw_up_to(Compositor *compositor, Overlay end) {
    const View *view = compositor->view;
    const Painter painter = {NULL, compositor->layout, view_theme(view), view_em(view)};
    refresh_axes(compositor, painter);
    refresh_overlays(compositor, painter);
    glViewport(0, 0, view->size.width, view->size.height);
    if (view_is_tracing(view))
        trace_view_draw(&compositor->trace_view, painter, view, compositor->overlay_program);
    else
        draw_picture_and_panels(compositor, painter);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA); // Cairo's colours have premultiplied alpha.
    for (size_t i = view_is_tracing(view) ? OVERLAY_CAPTION : 0; i < end; i++)
        overlay_texture_draw(&compositor->overlays[i], compositor->overlay_program, view->size);
    glDisable(GL_BLEND);
}

void compositor_draw(Compositor *compositor) {
    draw_up_to(compositor, OVERLAY_COUNT);
}

static void draw_for_screenshot(void *compositor) {
    draw_up_to(compositor, OVERLAY_RECORDING);
}

bool compositor_save(Compositor *compositor, const char *path, GError **error) {
    compositor->panel_is_stale = true;
    return gl_save_png(path, compositor->view->size, draw_for_screenshot, compositor, error);
}

static void draw_for_recording(void *compositor) {
    draw_up_to(compositor, OVERLAY_NOTICE);
}

uint8_t *compositor_capture(Compositor *compositor, GError **error) {
    return gl_capture(compositor->view->size, draw_for_recording, compositor, error);
}
