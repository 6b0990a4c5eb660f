#include "ui/video_panel.h"

static const double small = 0.88; // The size of the text, in ems.

static double draw_position(const Painter *painter, KsRect box, double y, const Report *report) {
    const InputFile *input = report->scene->input;
    const VideoInfo *video = &input->video;
    g_autoptr(GString) position = g_string_new(NULL);
    if (video->is_still)
        g_string_printf(position, "%u×%u", video->width, video->height);
    else
        g_string_printf(position, "frame %s, %s", format_rounded((double)report->place.frame).text,
                        format_clock(report->place.time).text);
    const TextStyle note_style = {painter->theme->faint, small, .align = ALIGN_RIGHT};
    const double taken =
        painter_text(painter, box.x + box.width, y, note_style, position->str).width;
    painter_text(painter, box.x, y,
                 (TextStyle){painter->theme->text, small,
                             .width = fmax(box.width - taken - painter->em / 2, 1)},
                 input->name);
    return y + 1.2 * painter->em;
}

static double draw_timeline(const Painter *painter, KsRect area, double fraction) {
    const double thickness = 0.24 * painter->em;
    const double knob = 0.7 * painter->em;
    const double middle = area.y + area.height / 2;
    const double reached = CLAMP(fraction, 0, 1) * area.width;
    painter_box(painter, (KsRect){area.x, middle - thickness / 2, area.width, thickness}, 0,
                painter->theme->line, 1);
    painter_box(painter, (KsRect){area.x, middle - thickness / 2, reached, thickness}, 0,
                painter->theme->faint, 1);
    painter_box(painter, (KsRect){area.x + reached - knob / 2, middle - knob / 2, knob, knob},
                knob / 2, painter->theme->text, 1);
    return area.y + area.height + 0.15 * painter->em;
}

// Draws a stacked bar of a frame's time, and under it each part's name and time in its colour.
static double draw_parts(const Painter *painter, KsRect box, double y,
                         const double parts[TIME_PARTS]) {
    static const char *const names[TIME_PARTS] = {"decode", "upload", "kernel", "download"};
    const Theme *theme = painter->theme;
    const Colour colours[TIME_PARTS] = {theme->faint, theme->theory, theme->accent, theme->text};
    const double em = painter->em;
    const double min_width = 0.14 * em; // So that every part is visible.
    double total = 0;
    for (int i = 0; i < TIME_PARTS; i++)
        total += parts[i];

    double x = box.x;
    painter_box(painter, (KsRect){x, y, box.width, 0.55 * em}, 0, theme->raised, 1);
    for (int i = 0; i < TIME_PARTS; i++) {
        const double width =
            min_width + (box.width - TIME_PARTS * min_width) * parts[i] / fmax(total, 1e-9);
        if (total > 0)
            painter_box(painter, (KsRect){x, y, width, 0.55 * em}, 0, colours[i], 1);
        x += width;

        const double middle = box.x + box.width * (i + 0.5) / TIME_PARTS;
        g_autofree char *time = total > 0 ? format_duration(parts[i]) : g_strdup("–");
        painter_text(painter, middle, y + 0.7 * em,
                     (TextStyle){colours[i], small, .align = ALIGN_CENTRE}, names[i]);
        painter_text(painter, middle, y + 1.7 * em,
                     (TextStyle){colours[i], 0.95, true, ALIGN_CENTRE}, time);
    }
    return y + 2.85 * em;
}

double video_panel_draw(const Painter *painter, KsRect box, double y, const Report *report,
                        KsRect *timeline) {
    const VideoInfo *video = &report->scene->input->video;
    y = draw_position(painter, box, y, report);
    if (video->duration > 0) {
        const KsRect area = {box.x, y, box.width, painter->em};
        y = draw_timeline(painter, area, report->place.time / video->duration);
        if (video->can_seek)
            *timeline = area;
    }
    return draw_parts(painter, box, y + 0.2 * painter->em, report->parts);
}
