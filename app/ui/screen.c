#include "ui/screen.h"

#include "ui/drawer.h"
#include "ui/gallery.h"
#include "ui/help.h"
#include "ui/overlay.h"

Screen *screen_new(View *view, bool may_share, GError **error) {
    Screen *screen = g_new0(Screen, 1);
    screen->view = view;
    screen->layout = pen_layout_new();
    screen->panel_is_stale = true;
    if (picture_init(&screen->picture, may_share, error))
        screen->sheet_program = gl_program_new("quad.vert", NULL, "sheet.frag", error);
    if (!screen->sheet_program)
        g_clear_pointer(&screen, screen_free);
    return screen;
}

void screen_free(Screen *screen) {
    picture_clear(&screen->picture);
    glDeleteProgram(screen->sheet_program);
    g_object_unref(screen->layout);
    sheet_clear(&screen->panel);
    sheet_clear(&screen->drawers);
    for (size_t i = 0; i < OVERLAY_COUNT; i++) {
        sheet_clear(&screen->overlays[i]);
        g_free(screen->showing[i]);
    }
    g_clear_pointer(&screen->thumbnails, g_hash_table_unref);
    g_free(screen);
}

// Takes a note of what an overlay should show, adds what all of them depend on, and says if that is
// new.
G_GNUC_PRINTF(3, 4) static bool is_news(Screen *screen, Overlay overlay, const char *format, ...) {
    const View *view = screen->view;
    g_autoptr(GString) note = g_string_new(NULL);
    va_list arguments;
    va_start(arguments, format);
    g_string_vprintf(note, format, arguments);
    va_end(arguments);
    g_autofree char *old = screen->showing[overlay];
    screen->showing[overlay] =
        g_strdup_printf("%s %d %d %d %d %d %d %s", note->str, view->size.width, view->size.height,
                        view_viewport(view).height, view->light, view->text_steps,
                        view->panel_hidden, view->report->scene->sim->name);
    return g_strcmp0(old, screen->showing[overlay]) != 0;
}

static const char *or_nothing(const char *text) {
    return text ? text : "";
}

static void refresh_overlays(Screen *screen, Pen pen) {
    const View *view = screen->view;
    const Report *report = view->report;
    const GArray *labels = screen->picture.labels;
    const Camera camera = view->camera;
    Sheet *sheets = screen->overlays;
    g_autoptr(GString) note = g_string_new(NULL);
    for (unsigned i = 0; i < labels->len; i++) {
        const Label *label = &g_array_index(labels, Label, i);
        g_string_append_printf(note, "%a %a %a %s ", label->place[0], label->place[1],
                               label->place[2], label->text);
    }
    if (is_news(screen, OVERLAY_LABELS, "%s %a %a %a %a %a", note->str, camera.x, camera.y,
                camera.zoom, camera.yaw, camera.pitch))
        overlay_labels(&sheets[OVERLAY_LABELS], pen, view, labels);
    if (is_news(screen, OVERLAY_CAPTION, "%u %u %s", report->stop, report->stops,
                or_nothing(report->caption)))
        overlay_caption(&sheets[OVERLAY_CAPTION], pen, view);
    if (is_news(screen, OVERLAY_CARD, "%d", view->card))
        help_draw_card(&sheets[OVERLAY_CARD], pen, view);
    if (is_news(screen, OVERLAY_PROBLEM, "%s", or_nothing(view_problem(view))))
        overlay_problem(&sheets[OVERLAY_PROBLEM], pen, view);
    if (is_news(screen, OVERLAY_HELP, "%d", view->cover))
        help_draw_keys(&sheets[OVERLAY_HELP], pen, view);
    if (is_news(screen, OVERLAY_GALLERY, "%d %zu", view->cover, view->tile))
        gallery_draw(&sheets[OVERLAY_GALLERY], pen, view, &screen->thumbnails);
    if (is_news(screen, OVERLAY_NOTICE, "%s %d %zu %s %s", or_nothing(view->notice), view->prompt,
                view->selected, view->typed->str, or_nothing(report->halt)))
        overlay_notice(&sheets[OVERLAY_NOTICE], pen, view);
    if (is_news(screen, OVERLAY_RECORDING, "%.0f", floor(view->film_seconds)))
        overlay_recording(&sheets[OVERLAY_RECORDING], pen, view);
}

static void draw_up_to(Screen *screen, Overlay end) {
    View *view = screen->view;
    const Viewport viewport = view_viewport(view);
    Pen pen = {NULL, screen->layout, view_theme(view), view_em(view)};
    refresh_overlays(screen, pen);
    if (screen->panel_is_stale && !view->panel_hidden) {
        const KsRect box = {viewport.width, 0, view_panel_width(view), view->size.height};
        pen.cairo = sheet_begin(&screen->panel, box);
        panel_draw(&pen, box, view, &screen->rows);
        sheet_end(&screen->panel, pen.cairo);
    }
    const KsRect below = {0, viewport.height, viewport.width,
                          view->size.height - viewport.height - view_caption_height(view)};
    const KsRect drawn = screen->drawers.place;
    const bool has_drawers = below.height > 0 && view_drawer_ems(view) > 0;
    if (has_drawers &&
        (screen->panel_is_stale || drawn.y != below.y || drawn.width != below.width)) {
        pen.cairo = sheet_begin(&screen->drawers, below);
        drawers_draw(&pen, below, view);
        sheet_end(&screen->drawers, pen.cairo);
    }
    screen->panel_is_stale = false;

    glViewport(0, 0, view->size.width, view->size.height);
    picture_draw(&screen->picture, view->size, viewport, pen.theme->background);
    if (!view->panel_hidden)
        sheet_draw(&screen->panel, screen->sheet_program, view->size);
    if (has_drawers)
        sheet_draw(&screen->drawers, screen->sheet_program, view->size);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA); // Cairo's colours are multiplied by alpha already.
    for (size_t i = 0; i < end; i++)
        sheet_draw(&screen->overlays[i], screen->sheet_program, view->size);
    glDisable(GL_BLEND);
}

void screen_draw(Screen *screen) {
    draw_up_to(screen, OVERLAY_COUNT);
}

static void draw_for_screenshot(void *screen) {
    draw_up_to(screen, OVERLAY_RECORDING);
}

bool screen_save(Screen *screen, const char *path, GError **error) {
    screen->panel_is_stale = true;
    return gl_save_png(path, screen->view->size, draw_for_screenshot, screen, error);
}

static void draw_for_recording(void *screen) {
    draw_up_to(screen, OVERLAY_NOTICE);
}

uint8_t *screen_capture(Screen *screen, GError **error) {
    return gl_capture(screen->view->size, draw_for_recording, screen, error);
}
