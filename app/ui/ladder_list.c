#include "ui/ladder_list.h"

// Lengths in ems.
static const double text_size = 0.9;
static const double row_height = 1.35;
static const double help_height = 3.9;
static const double heading_height = 2.5;
static const double name_width = 6.4;
static const double time_width = 4.6;

static size_t rung_count(const Report *report) {
    return MIN(report->scene->sim->rungs_count, MAX_RECORDED_RUNGS);
}

double ladder_list_ems(const Report *report) {
    return help_height + heading_height + row_height * (double)rung_count(report);
}

// A bar shows the speed, so the longest is the best.
void ladder_list_draw(const Painter *painter, KsRect box, const Report *report) {
    const Theme *theme = painter->theme;
    const RecordedTimes *times = &report->recorded_times;
    const double em = painter->em;
    painter_text(painter, box.x, box.y,
                 (TextStyle){theme->text, 0.95, .width = box.width, .lines = 3},
                 report->rung->help);
    g_autofree char *heading =
        g_strdup_printf("Recorded on an %s, at %s:", times->gpu.text, times->settings.text);
    painter_text(painter, box.x, box.y + help_height * em,
                 (TextStyle){theme->faint, text_size, .width = box.width, .lines = 2}, heading);
    double fastest = INFINITY;
    for (size_t i = 0; i < rung_count(report); i++)
        fastest = fmin(fastest, times->seconds[i]);
    for (size_t i = 0; i < rung_count(report); i++) {
        const KsRung *rung = &report->scene->sim->rungs[i];
        const bool is_running = rung == report->rung;
        const double y = box.y + (help_height + heading_height + row_height * (double)i) * em;
        TextStyle style = {is_running ? theme->accent : theme->faint, text_size, is_running};
        painter_text(painter, box.x, y, style, rung->name);
        const double length =
            (box.width - (name_width + time_width) * em) * fastest / times->seconds[i];
        painter_box(painter,
                    (KsRect){box.x + name_width * em, y + 0.2 * em, fmax(length, 1), 0.75 * em}, 0,
                    is_running ? theme->accent : theme->theory, is_running ? 1 : 0.6);
        g_autofree char *time =
            g_strconcat(format_brief(1e3 * times->seconds[i]).text, " ms", NULL);
        style.align = ALIGN_RIGHT;
        painter_text(painter, box.x + box.width, y, style, time);
    }
}
