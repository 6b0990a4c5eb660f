#include "ui/launch_list.h"

static const double row_height = 1.3, text_size = 0.9;

static void draw_row(const Painter *painter, KsRect row, const Report *report, unsigned index) {
    const Theme *theme = painter->theme;
    const double em = painter->em;
    const uint64_t number = report->launches.first + index;
    const bool is_present = number == report->step;
    if (is_present)
        painter_box(painter, (KsRect){row.x - 0.45 * em, row.y, row.width + 0.6 * em, row.height},
                    0.3 * em, theme->raised, 1);
    TextStyle style = {is_present ? theme->accent : theme->faint, text_size, .align = ALIGN_RIGHT};
    const double indent =
        painter_measure(painter, style, format_count(report->scene->sim->independent_steps).text)
            .width;
    painter_text(painter, row.x + indent, row.y + 0.12 * em, style, format_count(number).text);
    style = (TextStyle){is_present ? theme->text : theme->faint, text_size,
                        .width = row.width - indent - 0.6 * em};
    painter_text(painter, row.x + indent + 0.6 * em, row.y + 0.12 * em, style,
                 report->launches.rows[index]);
}

double launch_list_draw(const Painter *painter, KsRect box, double y, const Report *report,
                        KsRect *rows) {
    const double height = row_height * painter->em;
    *rows = (KsRect){box.x, y, box.width, height * report->launches.count};
    for (unsigned i = 0; i < report->launches.count; i++)
        draw_row(painter, (KsRect){box.x, y + i * height, box.width, height}, report, i);
    y += rows->height + 0.3 * painter->em;
    const TextStyle style = {painter->theme->text, text_size, .width = box.width, .lines = 3};
    painter_text(painter, box.x, y, style, report->launches.details);
    return y + 3 * 1.25 * text_size * painter->em;
}
