#include "ui/help.h"

// The keys are in two columns. These lengths are in ems, and the em is scaled to fit the window.
enum { HELP_WIDTH = 64, KEY_WIDTH = 12, COLUMN_WIDTH = 31 };
static const double help_line = 1.42;
static const double heading_and_margins = 6.8;

typedef struct {
    ShortString keys;
    const char *what;
} Row;

static void add_row(GArray *rows, const char *keys, const char *what) {
    const Row row = {short_string(keys), what};
    g_array_append_val(rows, row);
}

// The trace view's own keys, and those of the others that are of use in it.
static GArray *trace_rows(const View *view) {
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(Row));
    g_autoptr(GPtrArray) commands = command_table_rows(view->commands);
    for (unsigned i = 0; i < commands->len; i++)
        for (const KeyBinding *binding = ((CommandInfo *)commands->pdata[i])->trace_bindings;
             binding && binding->key; binding++)
            if (binding->help)
                add_row(rows, binding->key, binding->help);
    add_row(rows, "Click", "a lane, a line, a tick or an element");
    add_row(rows, "Wheel", "scroll the source");
    for (unsigned i = 0; i < commands->len; i++) {
        const CommandInfo *info = commands->pdata[i];
        g_autofree char *keys = command_keys(info, true);
        if (g_strv_contains(KS_NAMES("step", "kernel", "stop", "screenshot", "record", "export",
                                     "theme", "text", "close"),
                            info->name))
            add_row(rows, keys, info->help);
    }
    return rows;
}

static GArray *rows_for(const View *view) {
    const KsSim *sim = view->report->scene->sim;
    const bool in_space = view->world.is_space;
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(Row));
    const InputKind *input_kind = view->report->scene->input_kind;
    g_autoptr(GPtrArray) commands = command_table_rows(view->commands);
    for (size_t i = 0; i < MIN(sim->presets_count, MAX_BINDINGS); i++)
        add_row(rows, format_count(i + 1).text, sim->presets[i].name);
    for (unsigned i = 0; i < commands->len; i++) {
        const CommandInfo *info = commands->pdata[i];
        g_autofree char *keys = command_keys(info, true);
        if (*keys && !g_str_equal(info->name, "preset") &&
            (input_kind->is_streamed || !info->needs_video ||
             (sim->independent_steps > 0 && g_str_equal(info->name, "back"))))
            add_row(rows, keys, info->help);
    }
    add_row(rows, "Wheel", "zoom; on a value, change it");
    add_row(rows, in_space ? "Drag" : "Right drag",
            in_space ? "orbit; with Shift, move the view" : "move the view");
    if (sim->tool_help)
        add_row(rows, in_space ? "Double click" : "Left button", sim->tool_help);
    add_row(rows, "Drop a file",
            input_kind->takes_file ? "open it" : "open a scene, tour or checkpoint");
    return rows;
}

void help_draw_keys(OverlayTexture *overlay, Painter painter, const View *view) {
    overlay->place = (KsRect){0};
    if (view->modal != MODAL_HELP)
        return;
    const KsSim *sim = view->report->scene->sim;
    const KsRect window = {0, 0, view->size.width, view->size.height};
    g_autoptr(GArray) rows = (view_is_tracing(view) ? trace_rows : rows_for)(view);
    const unsigned rows_per_column = (rows->len + 1) / 2;
    const double height = heading_and_margins + help_line * rows_per_column;
    const double em = fmin(window.width / (HELP_WIDTH + 2), window.height / (height + 2));
    const KsRect card = {(window.width - HELP_WIDTH * em) / 2, (window.height - height * em) / 2,
                         HELP_WIDTH * em, height * em};
    painter.em = em;
    painter.cairo = overlay_texture_begin(overlay, window);
    painter_box(&painter, window, 0, painter.theme->background, 0.75);
    painter_box(&painter, card, em, painter.theme->panel, 1);
    painter_text(&painter, window.width / 2, card.y + 1.1 * em,
                 (TextStyle){painter.theme->text, 1.5, true, ALIGN_CENTRE}, sim->title);
    painter_text(&painter, window.width / 2, card.y + 3.2 * em,
                 (TextStyle){painter.theme->faint, 1, .align = ALIGN_CENTRE, .width = card.width},
                 sim->help);
    for (unsigned i = 0; i < rows->len; i++) {
        const Row *row = &g_array_index(rows, Row, i);
        const double x = card.x + (KEY_WIDTH + (i < rows_per_column ? 0 : COLUMN_WIDTH)) * em;
        const double y =
            card.y + (5.6 + help_line * (i < rows_per_column ? i : i - rows_per_column)) * em;
        painter_text(&painter, x - em, y,
                     (TextStyle){painter.theme->accent, 1, .align = ALIGN_RIGHT}, row->keys.text);
        painter_text(
            &painter, x, y,
            (TextStyle){painter.theme->text, 1, .width = (COLUMN_WIDTH + 1 - KEY_WIDTH) * em},
            row->what);
    }
    overlay_texture_end(overlay, painter.cairo);
}

// Returns the bottom edge of the text. If the painter has no Cairo context, it only measures.
static double write_paragraph(const Painter *painter, KsRect box, TextStyle style,
                              const char *text) {
    style.width = box.width;
    style.lines = 30;
    return box.y + (painter->cairo ? painter_text(painter, box.x, box.y, style, text)
                                   : painter_measure(painter, style, text))
                       .height;
}

static double write_about(const Painter *painter, KsRect box, const View *view) {
    const KsSim *sim = view->report->scene->sim;
    const Theme *theme = painter->theme;
    const double em = painter->em;
    const TextStyle plain = {theme->text, 1.05};
    box.y =
        write_paragraph(painter, box, (TextStyle){theme->text, 1.4, true}, sim->title) + 0.5 * em;
    box.y = write_paragraph(painter, box, plain, sim->about ? sim->about : sim->help);
    if (sim->tries) {
        box.y += 0.9 * em;
        box.y = write_paragraph(painter, box, (TextStyle){theme->accent, 1.05, true}, "Try this");
    }
    for (const char *const *try = sim->tries; try && *try; try++) {
        box.y += 0.4 * em;
        write_paragraph(painter, box, (TextStyle){theme->accent, 1.05}, "•");
        box.y = write_paragraph(painter, (KsRect){box.x + em, box.y, box.width - em}, plain, *try);
    }
    g_autofree char *display = view->why_copied
                                   ? g_strconcat("The picture is copied: ", view->why_copied, NULL)
                                   : g_strdup("The picture is shared, and stays on the device");
    box.y += 0.9 * em;
    return write_paragraph(painter, box, (TextStyle){theme->faint, 0.9}, display);
}

// The text takes the place of the side panel, and shrinks until it fits.
void help_draw_about(OverlayTexture *overlay, Painter painter, const View *view) {
    enum { MAX_SHRINK_STEPS = 12 };
    overlay->place = (KsRect){0};
    if (!view->shows_about || view_panel_width(view) == 0)
        return;
    const KsRect box = {view_viewport(view).width, 0, view_panel_width(view), view->size.height};
    const KsRect text = rect_inset(box, painter.em, 0.7 * painter.em);
    painter.cairo = NULL;
    for (int i = 0; write_about(&painter, text, view) > text.height && i < MAX_SHRINK_STEPS; i++)
        painter.em *= 0.92;
    painter.cairo = overlay_texture_begin(overlay, box);
    painter_box(&painter, box, 0, painter.theme->panel, 1);
    write_about(&painter, text, view);
    overlay_texture_end(overlay, painter.cairo);
}
