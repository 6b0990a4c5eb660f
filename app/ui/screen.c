#include "ui/screen.h"

#include "io/file.h"
#include "ui/drawer.h"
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
    sheet_clear(&screen->problem);
    sheet_clear(&screen->labels);
    sheet_clear(&screen->notice);
    sheet_clear(&screen->help);
    g_free(screen->labels_showing);
    g_free(screen->problem_showing);
    g_free(screen->notice_showing);
    g_free(screen->help_showing);
    g_free(screen);
}

// Takes a note of what a sheet should show, adds what all sheets depend on, and says if that is
// new.
static bool is_news(char **showing, const View *view, GString *note) {
    g_string_append_printf(note, " %d %d %d %d %d %d", view->size.width, view->size.height,
                           view_viewport(view).height, view->light, view->text_steps,
                           view->panel_hidden);
    g_autofree char *old = *showing;
    *showing = g_string_free(note, FALSE);
    return g_strcmp0(old, *showing) != 0;
}

static void refresh_overlays(Screen *screen, Pen pen) {
    const View *view = screen->view;
    const GArray *labels = screen->picture.labels;
    GString *note = g_string_new(NULL);
    for (unsigned i = 0; i < labels->len; i++) {
        const Label *label = &g_array_index(labels, Label, i);
        g_string_append_printf(note, "%a %a %a %s ", label->place[0], label->place[1],
                               label->place[2], label->text);
    }
    const Camera camera = view->camera;
    g_string_append_printf(note, "%a %a %a %a %a", camera.x, camera.y, camera.zoom, camera.yaw,
                           camera.pitch);
    if (is_news(&screen->labels_showing, view, note))
        overlay_labels(&screen->labels, pen, view, labels);

    note = g_string_new(view->notice);
    g_string_append_printf(note, " %d %zu %s %s", view->prompt, view->selected, view->typed->str,
                           view->report->halt ? view->report->halt : "");
    if (is_news(&screen->notice_showing, view, note))
        overlay_notice(&screen->notice, pen, view);

    if (is_news(&screen->problem_showing, view, g_string_new(view_problem(view))))
        overlay_problem(&screen->problem, pen, view);

    if (is_news(&screen->help_showing, view, g_string_new(view->help ? "open" : "shut")))
        overlay_help(&screen->help, pen, view);
}

void screen_draw(Screen *screen) {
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
    const KsRect below = {0, viewport.height, viewport.width, view->size.height - viewport.height};
    const KsRect drawn = screen->drawers.place;
    if (below.height > 0 &&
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
    if (below.height > 0)
        sheet_draw(&screen->drawers, screen->sheet_program, view->size);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA); // Cairo's colours are multiplied by alpha already.
    sheet_draw(&screen->labels, screen->sheet_program, view->size);
    sheet_draw(&screen->problem, screen->sheet_program, view->size);
    sheet_draw(&screen->help, screen->sheet_program, view->size);
    sheet_draw(&screen->notice, screen->sheet_program, view->size);
    glDisable(GL_BLEND);
}

static void draw(void *screen) {
    screen_draw(screen);
}

bool screen_save(Screen *screen, const char *path, GError **error) {
    screen->panel_is_stale = true;
    return check_output_path(path, ".png", error) &&
           gl_save_png(path, screen->view->size, draw, screen, error);
}
