#include "ui/overlay.h"

#include "core/settings.h"
#include "render/camera3d.h"

static bool overlaps_any(KsRect a, const GArray *others) {
    for (unsigned i = 0; i < others->len; i++) {
        const KsRect b = g_array_index(others, KsRect, i);
        if (a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height &&
            b.y < a.y + a.height)
            return true;
    }
    return false;
}

// Places a label in a 3D view, on the side of its point away from the origin. Returns false to hide
// it. Labels close to the origin would keep colliding as they orbit, so they stay hidden until the
// user zooms in.
static bool place_in_space(const View *view, const Label *label, double em, KsRect *box) {
    const Camera3d camera3d = camera3d_of(view_viewport(view), view->world);
    const double radius = hypot(hypot(label->place[0], label->place[1]), label->place[2]) *
                          camera3d.zoom * MIN(camera3d.width, camera3d.height) / view->world.width;
    Point middle;
    Point at;
    camera3d_project(&camera3d, (double[3]){0}, &middle);
    if (!camera3d_project(&camera3d, label->place, &at) || (radius > 0 && radius < 3.8 * em))
        return false;
    const double angle = radius > 0 ? atan2(at.y - middle.y, at.x - middle.x) : G_PI / 2;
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

static TextStyle style_of(const Label *label, const Theme *theme, double max_width) {
    if (label->is_anchored && label->tone == KS_ALERT)
        return (TextStyle){theme->warning, 1.25, .bold = true, .width = max_width, .lines = 2};
    if (label->is_plain)
        return (TextStyle){theme->text, 1.1};
    const bool is_note = label->is_anchored && label->tone == KS_NOTE;
    return (TextStyle){is_note ? theme->faint : theme->text, 0.9};
}

// Returns one factor for the size of all labels that have a max_width, so that each of them fits.
static double shrink_to_fit(Painter *painter, const View *view, const GArray *labels, double pad) {
    const Viewport viewport = view_viewport(view);
    const double scale = viewport.width / viewport_rect(viewport, view->world).width;
    double factor = 1;
    for (unsigned i = 0; i < labels->len; i++) {
        const Label *label = &g_array_index(labels, Label, i);
        if (label->max_width == 0)
            continue;
        const Extent text =
            painter_measure(painter, style_of(label, painter->theme, 0), label->text);
        factor = fmin(factor, label->max_width * scale / (text.width + 2 * pad));
    }
    return fmax(factor, 0.5);
}

// A label needs some clear space around it. Where labels are crowded, the later ones stay hidden
// until the user zooms in.
void overlay_labels(OverlayTexture *overlay, Painter painter, const View *view,
                    const GArray *labels) {
    overlay->place = (KsRect){0};
    if (labels->len == 0)
        return;
    const Viewport viewport = view_viewport(view);
    const bool in_space = view->world.is_space;
    const double em = painter.em;
    g_autoptr(GArray) occupied = g_array_new(FALSE, FALSE, sizeof(KsRect));
    painter.cairo = overlay_texture_begin(overlay, (KsRect){0, 0, viewport.width, viewport.height});
    const double shrink = shrink_to_fit(&painter, view, labels, 0.3 * em);
    for (unsigned i = 0; i < labels->len; i++) {
        const Label *label = &g_array_index(labels, Label, i);
        painter.em = label->max_width > 0 ? shrink * em : em;
        const double pad = 0.3 * painter.em;
        const TextStyle style = style_of(label, painter.theme, viewport.width - 4 * pad);
        const Extent text = painter_measure(&painter, style, label->text);
        KsRect box = {0, 0, text.width + 2 * pad, text.height + pad};
        if (!(in_space ? place_in_space : place_in_plane)(view, label, painter.em, &box))
            continue;
        const KsRect padded = {box.x, box.y, box.width + 2 * pad, (in_space ? 1 : 3) * box.height};
        const KsRect tight = {box.x, box.y + pad, box.width, box.height - 2 * pad};
        const KsRect reserved = label->is_anchored ? tight : padded;
        if (box.x < 0 || box.y < 0 || box.x + box.width > viewport.width ||
            box.y + box.height > viewport.height || overlaps_any(reserved, occupied))
            continue;
        g_array_append_val(occupied, reserved);
        if (!in_space && !label->is_plain && !(label->is_anchored && label->tone == KS_NOTE))
            painter_box(&painter, box, pad, painter.theme->panel, 0.88);
        painter_text(&painter, box.x + pad, box.y + pad / 2, style, label->text);
    }
    overlay_texture_end(overlay, painter.cairo);
}

static char *prompt_text(const View *view) {
    if (view->prompt == PROMPT_COMMAND)
        return g_strdup_printf("Command: %s|", view->typed->str);
    const KsSim *sim = view->report->panel_scene->sim;
    g_autofree char *range = setting_range(sim, view->selected);
    return g_strdup_printf("%s (%s) = %s|", setting_name(sim, view->selected), range,
                           view->typed->str);
}

// The reason for a halt stays on screen, above any other notice, while the user fixes its cause.
static char *notice_text(const View *view) {
    const char *halt = view->report->halt;
    const bool has_notice = view->notice && g_strcmp0(view->notice, halt) != 0;
    if (!halt)
        return g_strdup(view->notice);
    return g_strconcat(halt, " R restarts.", has_notice ? "\n" : NULL, view->notice, NULL);
}

// A notice lies over the foot of the side panel, so the picture stays clear. Without a panel it is
// a strip along the window's lower edge, or above the caption.
void overlay_notice(OverlayTexture *overlay, Painter painter, const View *view) {
    overlay->place = (KsRect){0};
    const bool prompting = view->prompt != PROMPT_NONE;
    g_autofree char *text = prompting ? prompt_text(view) : notice_text(view);
    if (!text)
        return;
    const Theme *theme = painter.theme;
    const int panel_width = view_panel_width(view);
    const double width = panel_width > 0 ? panel_width : view->size.width;
    const double bottom = view->size.height - (panel_width > 0 ? 0 : view_caption_height(view));
    const double pad = (panel_width > 0 ? 0.6 : 0.25) * painter.em;
    const Colour plain =
        view->notice_is_warning || view->report->halt ? theme->warning : theme->text;
    const TextStyle style = {prompting ? theme->accent : plain, 1.05,
                             .width = fmax(painter.em, width - 2 * painter.em),
                             .height = 0.8 * bottom};
    const double height = round(painter_measure(&painter, style, text).height + 2 * pad);
    const KsRect box = {view->size.width - width, bottom - height, width, height};
    painter.cairo = overlay_texture_begin(overlay, box);
    painter_box(&painter, box, 0, theme->raised, 1);
    painter_box(&painter, (KsRect){box.x, box.y, 0.25 * painter.em, height}, 0,
                prompting || !view->notice_is_warning ? theme->accent : theme->warning, 1);
    painter_text(&painter, box.x + painter.em, box.y + pad, style, text);
    overlay_texture_end(overlay, painter.cairo);
}

// A problem's first line is a heading. The rest may be a compiler's output, which needs a
// monospaced font to line up.
void overlay_problem(OverlayTexture *overlay, Painter painter, const View *view) {
    overlay->place = (KsRect){0};
    const double height = view_problem_height(view);
    if (height <= 0)
        return;
    const double em = painter.em;
    const KsRect box = {0, view->size.height - view_caption_height(view) - height,
                        view_viewport(view).width, height};
    const double width = fmax(em, box.width - 2 * em);
    g_auto(GStrv) parts = g_strsplit(view_problem(view), "\n", 2);
    const TextStyle heading = {painter.theme->warning, PROBLEM_HEADING_SIZE, true, .width = width,
                               .lines = 2};
    painter.cairo = overlay_texture_begin(overlay, box);
    painter_box(&painter, box, 0, painter.theme->raised, 1);
    painter_box(&painter, (KsRect){0, box.y, 0.25 * em, height}, 0, painter.theme->warning, 1);
    const double top =
        box.y + 0.8 * em + painter_text(&painter, em, box.y + 0.5 * em, heading, parts[0]).height;
    const TextStyle body = {painter.theme->text, 1, .width = width, .is_code = true,
                            .height = fmax(box.y + height - top, 1)};
    painter_text(&painter, em, top, body, parts[1] ? parts[1] : "");
    overlay_texture_end(overlay, painter.cairo);
}

void overlay_caption(OverlayTexture *overlay, Painter painter, const View *view) {
    const Report *report = view->report;
    const double height = view_caption_height(view);
    const KsRect box = {0, view->size.height - height, view_viewport(view).width, height};
    const double em = painter.em;
    overlay->place = (KsRect){0};
    if (height <= 0)
        return;
    TextStyle style = {painter.theme->text, view_caption_size(view),
                       .width = fmax(em, box.width - 3 * em), .height = 1e4};
    while (painter_measure(&painter, style, report->caption).height > height - em &&
           style.size > 0.5)
        style.size *= 0.94;
    style.height = fmax(height - 0.6 * em, 1);
    const Extent text = painter_measure(&painter, style, report->caption);
    painter.cairo = overlay_texture_begin(overlay, box);
    painter_box(&painter, box, 0, painter.theme->raised, 1);
    painter_text(&painter, 1.5 * em, box.y + (height - text.height) / 2, style, report->caption);
    for (unsigned i = 0; i < report->stops; i++) {
        const double pitch = box.width / report->stops;
        painter_box(&painter,
                    (KsRect){i * pitch, box.y, fmax(pitch - 0.2 * em, 0.7 * pitch), 0.2 * em}, 0,
                    i < report->stop ? painter.theme->accent : painter.theme->faint,
                    i < report->stop ? 1 : 0.35);
    }
    overlay_texture_end(overlay, painter.cairo);
}

void overlay_recording(OverlayTexture *overlay, Painter painter, const View *view) {
    const double em = painter.em;
    overlay->place = (KsRect){0};
    if (isnan(view->recording_seconds))
        return;
    const int seconds = (int)view->recording_seconds;
    g_autofree char *text = g_strdup_printf("%d:%02d", seconds / 60, seconds % 60);
    const TextStyle style = {painter.theme->text, 0.95, true};
    const double width = painter_measure(&painter, style, text).width + 2.5 * em;
    const KsRect box = {view_viewport(view).width - width - 0.7 * em, 0.7 * em, width, 1.8 * em};
    painter.cairo = overlay_texture_begin(overlay, box);
    painter_box(&painter, box, 0.85 * em, painter.theme->panel, 0.95);
    painter_box(&painter, (KsRect){box.x + 0.6 * em, box.y + 0.5 * em, 0.8 * em, 0.8 * em},
                0.38 * em, (Colour){0.95, 0.2, 0.2}, 1);
    painter_text(&painter, box.x + 1.75 * em, box.y + 0.3 * em, style, text);
    overlay_texture_end(overlay, painter.cairo);
}
