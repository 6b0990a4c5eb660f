#include "ui/timing_panel.h"

#include <string.h>

enum { ROWS = 6, COLOURS = 6 };
static const double small = 0.85; // The size of text, in ems.
static const double row_height = 1.2;

// Okabe and Ito's palette, whose colours colour-blind viewers can tell apart.
static const Colour colours[COLOURS] = {{0.90, 0.62, 0.00}, {0.34, 0.71, 0.91}, {0.00, 0.62, 0.45},
                                        {0.80, 0.47, 0.65}, {0.94, 0.89, 0.26}, {0.84, 0.37, 0.00}};

static int longest_first(const void *a, const void *b) {
    const double first = ((const TimeSpent *)a)->seconds;
    const double second = ((const TimeSpent *)b)->seconds;
    return (first < second) - (first > second);
}

// Fills `parts` with the longest parts of a frame, sums any others as "the rest", and returns the
// count. They stay in the order of their calls, so that rows and colours do not jump about.
static size_t choose_parts(const Timings *timings, size_t max_parts, TimeSpent parts[MAX_SPENT]) {
    TimeSpent ranked[MAX_SPENT];
    const size_t count = timings->spent_count;
    memcpy(ranked, timings->spent, sizeof ranked);
    qsort(ranked, count, sizeof *ranked, longest_first);
    TimeSpent rest = {"the rest", SPENT_ON_HOST};
    size_t chosen = 0;
    for (const TimeSpent *spent = timings->spent; spent < timings->spent + count; spent++) {
        if (count <= max_parts ||
            (chosen + 1 < max_parts && spent->seconds >= ranked[max_parts - 2].seconds))
            parts[chosen++] = *spent;
        else
            rest.seconds += spent->seconds;
    }
    if (count > max_parts)
        parts[chosen++] = rest;
    return chosen;
}

static void draw_part(const Painter *painter, KsRect row, const TimeSpent *part, Colour colour,
                      double opacity) {
    const Theme *theme = painter->theme;
    const double em = painter->em;
    g_autofree char *time = format_duration(part->seconds);
    g_autofree char *name = part->calls >= 1.5
                                ? g_strdup_printf("%s ×%.0f", part->name, part->calls)
                                : g_strdup(part->name);
    painter_box(painter, (KsRect){row.x, row.y + 0.18 * em, 0.7 * em, 0.7 * em}, 0, colour,
                opacity);
    const double taken = painter_text(painter, row.x + row.width, row.y,
                                      (TextStyle){theme->text, small, .align = ALIGN_RIGHT}, time)
                             .width;
    painter_text(painter, row.x + em, row.y,
                 (TextStyle){part->kind == SPENT_IN_KERNEL ? theme->text : theme->faint, small,
                             .width = fmax(em, row.width - taken - 1.3 * em)},
                 name);
}

static void draw_frame(const Painter *painter, KsRect box, const Report *report) {
    const Timings *timings = &report->timings;
    const double em = painter->em;
    const size_t columns = box.width > 28 * em ? 2 : 1;
    const size_t rows = ROWS - 1;
    TimeSpent parts[MAX_SPENT];
    const size_t count = choose_parts(timings, rows * columns, parts);
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += parts[i].seconds;
    g_autofree char *time = format_duration(total);
    const double steps =
        timings->steps < 9.5 ? round(10 * timings->steps) / 10 : round(timings->steps);
    g_autofree char *title =
        count == 0 ? g_strdup("No frame has been timed yet")
                   : g_strdup_printf("A frame of %g %s%s: %s", steps, report->scene->sim->step_name,
                                     plural_ending(report->scene->sim->step_name, steps), time);
    painter_text(painter, box.x, box.y,
                 (TextStyle){painter->theme->text, 1, true, .width = box.width}, title);

    const double gap = 1.2 * em;
    const double pitch = (box.width + gap) / (double)columns;
    double x = box.x;
    for (size_t i = 0; i < count; i++) {
        const bool is_host = parts[i].kind == SPENT_ON_HOST;
        const Colour colour = is_host ? painter->theme->faint : colours[i % COLOURS];
        const double opacity = is_host ? (i + 1 == count ? 0.4 : 0.7) : i < COLOURS ? 1 : 0.55;
        const double width = box.width * parts[i].seconds / fmax(total, 1e-12);
        const size_t column = i / rows;
        painter_box(painter, (KsRect){x, box.y + 1.5 * em, fmax(0, width - 1), 0.95 * em}, 0,
                    colour, opacity);
        x += width;
        draw_part(painter,
                  (KsRect){box.x + pitch * (double)column,
                           box.y + (2.75 + row_height * (double)(i % rows)) * em, pitch - gap},
                  &parts[i], colour, opacity);
    }
}

static void draw_rates(const Painter *painter, KsRect box, const Report *report) {
    const Timings *timings = &report->timings;
    const Theme *theme = painter->theme;
    const double em = painter->em;
    const double pitch =
        fmin(1.45 * em, (box.height - 1.5 * em) / (double)MAX(timings->tried_count, 1));
    const double size = fmin(0.92, 0.8 * pitch / em);
    g_autofree char *title = g_strconcat(report->scene->sim->rate_unit, ", kernels alone", NULL);
    painter_text(painter, box.x, box.y, (TextStyle){theme->text, 1, true, .width = box.width},
                 title);
    double fastest = 0;
    double names = 0;
    for (const Tried *tried = timings->tried; tried < timings->tried + timings->tried_count;
         tried++) {
        fastest = fmax(fastest, tried->rate);
        names = fmax(names, painter_measure(painter, (TextStyle){.size = size}, tried->name).width +
                                0.5 * em);
    }
    const double longest = fmax(em, box.width - names - 4.2 * size * em);
    for (size_t i = 0; i < timings->tried_count; i++) {
        const Tried *tried = &timings->tried[i];
        const double y = box.y + 1.5 * em + pitch * (double)i;
        const double length = fmax(2, longest * tried->rate / fmax(fastest, 1e-300));
        const TextStyle style = {tried->is_current ? theme->accent : theme->text, size};
        painter_text(painter, box.x, y, style, tried->name);
        painter_box(painter, (KsRect){box.x + names, y + 0.1 * size * em, length, size * em}, 0,
                    tried->is_current ? theme->accent : theme->faint, 1);
        painter_text(painter, box.x + names + length + 0.4 * em, y, style,
                     format_rate(tried->rate).text);
    }
    if (timings->tried_count <= 1)
        painter_text(painter, box.x, box.y + 3.2 * em,
                     (TextStyle){theme->faint, small, .width = box.width, .lines = 2},
                     "Press B or K, and the next rate joins the chart.");
}

void timing_panel_draw(const Painter *painter, KsRect box, const Report *report) {
    const double left = 0.58 * box.width;
    const double gap = 1.8 * painter->em;
    draw_frame(painter, (KsRect){box.x, box.y, left, box.height}, report);
    draw_rates(painter, (KsRect){box.x + left + gap, box.y, box.width - left - gap, box.height},
               report);
}
