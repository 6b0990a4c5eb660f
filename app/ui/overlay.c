#include "ui/overlay.h"

#include "render/lens.h"

static bool overlaps_any(KsRect a, const GArray *others) {
    for (unsigned i = 0; i < others->len; i++) {
        const KsRect b = g_array_index(others, KsRect, i);
        if (a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height &&
            b.y < a.y + a.height)
            return true;
    }
    return false;
}

// In a space, a name goes on the side away from the middle. Names close to the middle would keep
// running into one another as they go round, so they wait for a zoom.
static bool place_in_space(const View *view, const Label *label, double em, KsRect *box) {
    const Lens lens = lens_of(view_viewport(view), view->world);
    const double reach = hypot(hypot(label->place[0], label->place[1]), label->place[2]) *
                         lens.zoom * MIN(lens.width, lens.height) / view->world.width;
    Point middle;
    Point at;
    lens_project(&lens, (double[3]){0}, &middle);
    if (!lens_project(&lens, label->place, &at) || (reach > 0 && reach < 3.8 * em))
        return false;
    const double angle = reach > 0 ? atan2(at.y - middle.y, at.x - middle.x) : G_PI / 2;
    box->x = at.x + (cos(angle) - 1) * box->width / 2 + cos(angle) * 0.6 * em;
    box->y = at.y + (sin(angle) - 1) * box->height / 2 + sin(angle) * 0.6 * em;
    return true;
}

static bool place_in_plane(const View *view, const Label *label, double em, KsRect *box) {
    const Viewport viewport = view_viewport(view);
    const KsRect visible = viewport_rect(viewport, view->world);
    const double scale = viewport.width / visible.width;
    box->x = (label->place[0] - visible.x) * scale;
    box->y = (label->place[1] - visible.y) * scale;
    if (!label->is_anchored) {
        box->x += 0.3 * em;
        box->y += 0.3 * em;
        return true;
    }
    // Text that belongs to a point in view is nudged into the picture.
    if (box->x < 0 || box->y < 0 || box->x > viewport.width || box->y > viewport.height)
        return false;
    box->x = CLAMP(box->x - label->anchor * box->width, 0, viewport.width - box->width);
    box->y = CLAMP(box->y - box->height / 2, 0, viewport.height - box->height);
    return true;
}

static Type type_of(const Label *label, const Theme *theme, double widest) {
    if (label->is_anchored && label->tone == KS_ALERT)
        return (Type){theme->warning, 1.25, .bold = true, .width = widest, .lines = 2};
    const bool is_note = label->is_anchored && label->tone == KS_NOTE;
    return (Type){is_note ? theme->faint : theme->text, 0.85};
}

// A label needs some clear picture around it. Where they crowd, the later ones wait for a zoom.
void overlay_labels(Sheet *sheet, Pen pen, const View *view, const GArray *labels) {
    sheet->place = (KsRect){0};
    if (labels->len == 0)
        return;
    const Viewport viewport = view_viewport(view);
    const bool in_space = view->world.is_space;
    const double pad = 0.3 * pen.em;
    g_autoptr(GArray) taken = g_array_new(FALSE, FALSE, sizeof(KsRect));
    pen.cairo = sheet_begin(sheet, (KsRect){0, 0, viewport.width, viewport.height});
    for (unsigned i = 0; i < labels->len; i++) {
        const Label *label = &g_array_index(labels, Label, i);
        const Type type = type_of(label, pen.theme, viewport.width - 4 * pad);
        const Extent text = pen_measure(&pen, type, label->text);
        KsRect box = {0, 0, text.width + 2 * pad, text.height + pad};
        if (!(in_space ? place_in_space : place_in_plane)(view, label, pen.em, &box))
            continue;
        const KsRect roomy = {box.x, box.y, box.width + 2 * pad, (in_space ? 1 : 3) * box.height};
        const KsRect tight = {box.x, box.y + pad, box.width, box.height - 2 * pad};
        const KsRect clearing = label->is_anchored ? tight : roomy;
        if (box.x < 0 || box.y < 0 || box.x + box.width > viewport.width ||
            box.y + box.height > viewport.height || overlaps_any(clearing, taken))
            continue;
        g_array_append_val(taken, clearing);
        if (!in_space && !(label->is_anchored && label->tone == KS_NOTE))
            pen_box(&pen, box, pad, pen.theme->panel, 0.88);
        pen_text(&pen, box.x + pad, box.y + pad / 2, type, label->text);
    }
    sheet_end(sheet, pen.cairo);
}

static char *prompt_text(const View *view) {
    if (view->prompt == PROMPT_COMMAND)
        return g_strdup_printf("Command: %s|", view->typed->str);
    const KsSim *sim = view->report->knobs->sim;
    g_autofree char *range = setting_range(sim, view->selected);
    return g_strdup_printf("%s (%s) = %s|", setting_name(sim, view->selected), range,
                           view->typed->str);
}

// A blow-up stays on screen, above any other news, while the user mends its cause.
static char *notice_text(const View *view) {
    const char *halt = view->report->halt;
    const bool has_news = view->notice && g_strcmp0(view->notice, halt) != 0;
    if (!halt)
        return g_strdup(view->notice);
    return g_strconcat(halt, " R restarts.", has_news ? "\n" : NULL, view->notice, NULL);
}

void overlay_notice(Sheet *sheet, Pen pen, const View *view) {
    sheet->place = (KsRect){0};
    const bool prompting = view->prompt != PROMPT_NONE;
    g_autofree char *text = prompting ? prompt_text(view) : notice_text(view);
    if (!text)
        return;
    const Viewport viewport = view_viewport(view);
    const Theme *theme = pen.theme;
    const double pad = 0.7 * pen.em;
    const Colour plain =
        view->notice_is_warning || view->report->halt ? theme->warning : theme->text;
    const Type type = {prompting ? theme->accent : plain, 1.15,
                       .width = fmax(pen.em, viewport.width - 6 * pad), .lines = 10};
    const Extent extent = pen_measure(&pen, type, text);
    const KsRect box = {(viewport.width - extent.width) / 2 - 1.4 * pad,
                        viewport.height - extent.height - 4 * pad, extent.width + 2.8 * pad,
                        extent.height + 2 * pad};
    pen.cairo = sheet_begin(sheet, box);
    pen_box(&pen, box, pad, theme->panel, 0.95);
    pen_text(&pen, box.x + 1.4 * pad, box.y + pad, type, text);
    sheet_end(sheet, pen.cairo);
}

// Its first line is a heading. The rest may be a compiler's, which lines things up by spaces.
void overlay_problem(Sheet *sheet, Pen pen, const View *view) {
    sheet->place = (KsRect){0};
    if (!view_problem(view))
        return;
    const Viewport viewport = view_viewport(view);
    const double em = pen.em;
    const double width = fmax(em, viewport.width - 4 * em);
    g_auto(GStrv) parts = g_strsplit(view_problem(view), "\n", 2);
    const Type heading = {pen.theme->warning, 1.15, true, .width = width, .lines = 2};
    const Type body = {pen.theme->text, 1, .width = width, .is_code = true,
                       .height = 0.6 * viewport.height - 4 * em};
    const Extent head = pen_measure(&pen, heading, parts[0]);
    const Extent rest = pen_measure(&pen, body, parts[1] ? parts[1] : "");
    const double height = head.height + rest.height + 1.8 * em;
    // The inspector's first bad value tends to be at the top.
    const double top =
        view->report->inspection.is_open ? fmax(0, viewport.height - height - em) : em;
    const KsRect box = {em, top, fmax(head.width, rest.width) + 2 * em, height};
    pen.cairo = sheet_begin(sheet, box);
    pen_box(&pen, box, 0.6 * em, pen.theme->panel, 0.95);
    pen_text(&pen, 2 * em, top + 0.7 * em, heading, parts[0]);
    pen_text(&pen, 2 * em, top + 1.1 * em + head.height, body, parts[1] ? parts[1] : "");
    sheet_end(sheet, pen.cairo);
}

// The help is two columns of lines, in ems of its own, so that it fits any window.
enum { HELP_WIDTH = 62, KEY_WIDTH = 10, COLUMN_WIDTH = 28 };
static const double help_line = 1.5;

static void help_row(const Pen *pen, Point *at, const char *keys, const char *what) {
    const double em = pen->em;
    pen_text(pen, at->x + (KEY_WIDTH - 1) * em, at->y,
             (Type){pen->theme->accent, 1, .align = ALIGN_RIGHT}, keys);
    pen_text(pen, at->x + KEY_WIDTH * em, at->y,
             (Type){pen->theme->text, 1, .width = (COLUMN_WIDTH + 2 - KEY_WIDTH) * em}, what);
    at->y += help_line * em;
}

static bool is_in_help(const KsSim *sim, CommandId id) {
    return command_table[id].bindings[0].key && id != COMMAND_PRESET &&
           (sim->plays_video || !command_table[id].needs_video);
}

// Either column may be the longer, depending on the sim.
static double help_height(const KsSim *sim) {
    const double heading_and_margins = 7.5;
    size_t rows[2] = {MIN(sim->presets_count, MOST_BINDINGS),
                      2 + (sim->tool_help != NULL) + takes_input(sim)};
    for (CommandId id = 0; id < COMMAND_COUNT; id++)
        rows[id >= FIRST_DEBUG_COMMAND] += is_in_help(sim, id);
    return heading_and_margins + help_line * (double)MAX(rows[0], rows[1]);
}

static void help_commands(const Pen *pen, Point *at, const KsSim *sim, CommandId first,
                          CommandId end) {
    for (CommandId id = first; id < end; id++) {
        g_autofree char *keys = command_keys(&command_table[id], true);
        if (is_in_help(sim, id))
            help_row(pen, at, keys, command_table[id].help);
    }
    at->y += 0.6 * pen->em;
}

void overlay_help(Sheet *sheet, Pen pen, const View *view) {
    sheet->place = (KsRect){0};
    if (!view->help)
        return;
    const KsSim *sim = view->report->scene->sim;
    const KsRect window = {0, 0, view->size.width, view->size.height};
    const double height = help_height(sim);
    const double em = fmin(window.width / (HELP_WIDTH + 2), window.height / (height + 3));
    const KsRect card = {(window.width - HELP_WIDTH * em) / 2, (window.height - height * em) / 2,
                         HELP_WIDTH * em, height * em};
    pen.em = em;
    pen.cairo = sheet_begin(sheet, window);
    pen_box(&pen, window, 0, pen.theme->background, 0.75);
    pen_box(&pen, card, em, pen.theme->panel, 1);
    pen_text(&pen, window.width / 2, card.y + 1.2 * em,
             (Type){pen.theme->text, 1.5, true, ALIGN_CENTRE}, sim->title);
    pen_text(&pen, window.width / 2, card.y + 3.3 * em,
             (Type){pen.theme->faint, 1, .align = ALIGN_CENTRE, .width = card.width}, sim->help);

    Point left = {card.x + em, card.y + 6 * em};
    Point right = {left.x + (COLUMN_WIDTH + 2) * em, left.y};
    help_commands(&pen, &left, sim, 0, FIRST_DEBUG_COMMAND);
    for (size_t i = 0; i < MIN(sim->presets_count, MOST_BINDINGS); i++)
        help_row(&pen, &left, command_table[COMMAND_PRESET].bindings[i].key, sim->presets[i].name);
    help_commands(&pen, &right, sim, FIRST_DEBUG_COMMAND, COMMAND_COUNT);
    help_row(&pen, &right, "Wheel", "zoom; on a value, change it");
    const bool in_space = view->world.is_space;
    help_row(&pen, &right, in_space ? "Drag" : "Right drag",
             in_space ? "orbit; with Shift, move the view" : "move the view");
    if (sim->tool_help)
        help_row(&pen, &right, in_space ? "Double click" : "Left drag", sim->tool_help);
    if (takes_input(sim))
        help_row(&pen, &right, "Drop a file", "open it");
    sheet_end(sheet, pen.cairo);
}
