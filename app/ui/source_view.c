#include "ui/source_view.h"

#include <math.h>

// In ems.
static const double min_code_size = 0.8;
static const double max_code_size = 1.35;
static const double row_pitch = 1.36; // Of the code's size.
static const double table_pitch = 1.5;
enum { TIME, SECTORS, WAVEFRONTS, INSTRUCTIONS, LANES, ATOMICS, FIGURES };

static double figure_of(const RungSource *rung, int figure) {
    if (figure == TIME)
        return rung->seconds > 0 ? rung->seconds : NAN;
    if (!rung->has_counts)
        return NAN;
    if (figure == ATOMICS)
        return (double)rung->counts.of[COUNT_GLOBAL_ATOMICS];
    if (figure == INSTRUCTIONS || figure == LANES)
        return figure == LANES ? 100 * counts_lane_use(&rung->counts)
                               : (double)rung->counts.of[COUNT_INSTRUCTIONS];
    return (double)counts_of_space(&rung->counts, figure == SECTORS ? SPACE_GLOBAL : SPACE_SHARED,
                                   COST);
}

static char *figure_text(double value, int figure) {
    if (isnan(value))
        return g_strdup("–");
    if (figure == TIME || figure == LANES)
        return figure == TIME ? format_duration(value) : g_strdup_printf("%.0f%%", value);
    const int thousands = value < 1e4 ? 0 : MIN((int)log10(value) / 3, 4);
    return g_strconcat(format_rounded(value / pow(1000, thousands)).text,
                       (const char *[]){"", " k", " M", " G", " T"}[thousands], NULL);
}

// A figure is coloured where it is clearly better or worse than that of the rung before. The time
// of an emulation says nothing about a GPU's, so it is neither.
static void draw_table_row(const Painter *painter, KsRect row, const RungSource *rung,
                           const RungSource *before, bool is_current, int columns) {
    const Theme *theme = painter->theme;
    const double pitch = row.width / (columns + 1.1);
    painter_text(painter, row.x, row.y,
                 (TextStyle){is_current ? theme->accent : theme->faint, 1.05, is_current,
                             .width = 1.4 * pitch},
                 rung->rung.text);
    for (int figure = 0; figure < columns; figure++) {
        const double value = figure_of(rung, figure);
        const double ratio = before && !(figure == TIME && rung->is_emulated)
                                 ? pow(value / figure_of(before, figure), figure == LANES ? -1 : 1)
                                 : 1;
        const Colour colour = !is_current   ? theme->faint
                              : ratio < 0.9 ? theme->number
                              : ratio > 1.1 ? theme->warning
                                            : theme->text;
        g_autofree char *text = figure_text(value, figure);
        painter_text(painter, row.x + row.width - (columns - 1 - figure) * pitch, row.y,
                     (TextStyle){colour, 1.05, is_current, ALIGN_RIGHT}, text);
    }
}

// Returns the top of the table, which lies at the bottom of the box.
static double draw_table(const Painter *painter, KsRect box, const SourceReport *report) {
    static const char *const headings[FIGURES] = {"step's time",  "sectors",      "wavefronts",
                                                  "instructions", "active lanes", "global atom."};
    const double em = painter->em;
    const bool has_previous = report->previous.text.files != NULL;
    const bool has_atomics = report->rung.counts.of[COUNT_ATOMICS] > 0 ||
                             (has_previous && report->previous.counts.of[COUNT_ATOMICS] > 0);
    const int columns = FIGURES - !has_atomics;
    const double top = box.y + box.height - (2.5 + table_pitch * (1 + has_previous)) * em;
    painter_box(painter, (KsRect){box.x, top, box.width, fmax(1, em / 16)}, 0, painter->theme->line,
                1);
    for (int figure = 0; figure < columns; figure++)
        painter_text(painter,
                     box.x + box.width - (columns - 1 - figure) * box.width / (columns + 1.1),
                     top + 0.45 * em, (TextStyle){painter->theme->faint, 0.8, .align = ALIGN_RIGHT},
                     figure == TIME && report->rung.is_emulated ? "on simt" : headings[figure]);
    KsRect row = {box.x, top + 1.6 * em, box.width};
    if (has_previous)
        draw_table_row(painter, row, &report->previous, NULL, false, columns);
    row.y += has_previous * table_pitch * em;
    draw_table_row(painter, row, &report->rung, has_previous ? &report->previous : NULL, true,
                   columns);
    g_autofree char *note = g_strdup_printf(
        report->rung.has_counts ? "The counts are for one launch of %s%s. X shows why."
                                : "simt cannot count %s%s.",
        report->rung.kernel, report->rung.are_counts_scaled ? ", scaled up from a sample" : "");
    painter_text(painter, box.x, row.y + table_pitch * em,
                 (TextStyle){painter->theme->faint, 0.8, .width = box.width}, note);
    return top;
}

// Returns the largest size at which the function fits without much wrapping.
static double fit_code(Listing *listing, LineRange range, KsRect box, double em) {
    for (int step = 0;; step++) {
        const double size = fmax(max_code_size - 0.07 * step, min_code_size);
        listing_wrap(listing, (unsigned)fmax(box.width / (CODE_ADVANCE * size * em), 0));
        const unsigned rows =
            listing_row_of(listing, range.last + 1) - listing_row_of(listing, range.first);
        if (size == min_code_size || (rows * row_pitch * size * em <= box.height &&
                                      3 * rows <= 4 * (range.last + 1 - range.first)))
            return size;
    }
}

static void draw_code(const Painter *painter, KsRect box, const View *view, Listing listings[2]) {
    const SourceReport *report = &view->report->source;
    const double em = painter->em;
    listing_load(&listings[0], report->rung.text.files, report->rung.text.file);
    const LineRange range = listing_function(&listings[0], report->rung.text.line);
    if (report->previous.text.files)
        listing_load(&listings[1], report->previous.text.files, report->previous.text.file);
    g_autofree bool *differs =
        report->previous.text.files
            ? listing_differences(&listings[0], range, &listings[1],
                                  listing_function(&listings[1], report->previous.text.line))
            : NULL;
    const double size =
        fit_code(&listings[0], range, (KsRect){0, 0, box.width - 2.2 * em, box.height}, em);
    const double pitch = row_pitch * size * em;
    const GArray *rows = listings[0].rows;
    const int top = CLAMP((int)listing_row_of(&listings[0], range.first) + view->source_scroll, 0,
                          MAX((int)rows->len - 1, 0));
    for (unsigned i = 0; (i + 1) * pitch <= box.height && top + i < rows->len; i++) {
        const ListingRow row = g_array_index(rows, ListingRow, top + i);
        const double y = box.y + i * pitch;
        const bool is_inside = row.line >= range.first && row.line <= range.last;
        if (!is_inside && view->source_scroll == 0)
            break;
        if (is_inside && differs && differs[row.line - range.first] && row.line > range.first) {
            painter_box(painter, (KsRect){box.x - 0.5 * em, y, box.width + em, pitch}, 0,
                        painter->theme->accent, 0.15);
            painter_box(painter, (KsRect){box.x - 0.5 * em, y, 0.22 * em, pitch}, 0,
                        painter->theme->accent, 1);
        }
        if (!row.is_continued)
            painter_code(painter, box.x + 1.5 * em, y + pitch / 2,
                         (TextStyle){painter->theme->faint, 0.7, .align = ALIGN_RIGHT},
                         format_count(row.line).text);
        listing_draw_row(painter, &listings[0], top + i, (KsPoint){box.x + 2.2 * em, y + pitch / 2},
                         size, is_inside ? 0 : 0.3);
    }
}

void source_view_draw(const Painter *painter, KsRect box, const View *view, Listing listings[2]) {
    const SourceReport *report = &view->report->source;
    const Theme *theme = painter->theme;
    const double em = painter->em;
    painter_box(painter, box, 0, theme->panel, 1);
    box = rect_inset(box, 1.1 * em, 0.7 * em);
    if (!report->rung.text.files) {
        painter_text(painter, box.x, box.y,
                     (TextStyle){theme->faint, 1, .width = box.width, .lines = 3},
                     "The source appears between two steps that launch a kernel.");
        return;
    }
    const bool has_ladder = view->report->scene->sim->rungs_count > 1;
    const double width = painter_text(painter, box.x, box.y,
                                      (TextStyle){theme->text, 1.35, true, .width = box.width / 2},
                                      has_ladder ? report->rung.rung.text : report->rung.kernel)
                             .width +
                         0.7 * em;
    g_autofree char *file = g_path_get_basename(report->rung.text.file);
    const bool has_previous = report->previous.text.files != NULL;
    g_autofree char *note = g_strconcat(file, " on ", view->report->device.id,
                                        has_previous ? "; marked lines are not in "
                                        : has_ladder ? "; K changes the kernel"
                                                     : "",
                                        has_previous ? report->previous.rung.text : "", NULL);
    painter_text(painter, box.x + width, box.y + 0.48 * em,
                 (TextStyle){theme->faint, 0.88, .width = box.width - width}, note);
    const double top = box.y + 2.3 * em;
    draw_code(painter,
              (KsRect){box.x, top, box.width, draw_table(painter, box, report) - top - 0.3 * em},
              view, listings);
}
