#include "ui/trace_source.h"

#include <math.h>
#include <string.h>

// In ems.
static const double min_code_size = 0.76;
static const double max_code_size = 1.05;
static const double row_pitch = 1.36; // Of the code's size.
static const double marker_width = 2.4;
static const double number_width = 2;
static const double cost_width = 2.75;
static const double notable_waste = 0.05;

enum { SECTORS, WAVEFRONTS, IDLE_LANES, COSTS };

typedef struct {
    const Pane *pane;
    Listing *listing;
    const char *file;
    KsRect rows; // All of them, across the whole pane.
    double size; // Of the code.
    LineRange kernel;
    unsigned top; // The first row on show.
    unsigned row_count;
} SourceView;

static bool is_at(SourceLine place, const char *file, unsigned line) {
    return place.line == line && g_strcmp0(place.file, file) == 0;
}

static SourceLine place_of_warp(const Pane *pane, unsigned warp) {
    return trace_line(pane->trace,
                      trace_statement(pane->trace, pane->report->cursor.tick, warp)->place)
        ->place;
}

static const TraceLine *line_in(const SourceView *view, unsigned line) {
    for (unsigned i = 1; i < view->pane->trace->lines->len; i++)
        if (is_at(trace_line(view->pane->trace, i)->place, view->file, line))
            return trace_line(view->pane->trace, i);
    return NULL;
}

// Wraps the listing for a size of code, and returns how many rows the kernel then has.
static unsigned set_code_size(SourceView *view, double size) {
    const double em = view->pane->painter->em;
    const double width = view->rows.width - (marker_width + number_width + COSTS * cost_width) * em;
    view->size = size;
    view->row_count = (unsigned)fmax(view->rows.height / (row_pitch * size * em), 1);
    listing_wrap(view->listing, (unsigned)fmax(width / (CODE_ADVANCE * size * em), 0));
    return listing_row_of(view->listing, view->kernel.last + 1) -
           listing_row_of(view->listing, view->kernel.first);
}

// The code is as large as it can be with the whole kernel in view, and no more lines broken.
static void lay_out(SourceView *view, unsigned line, int scroll) {
    const KernelText *text = &view->pane->report->text;
    view->kernel = g_strcmp0(view->file, text->file) == 0
                       ? listing_function(view->listing, text->line)
                       : (LineRange){1, UINT_MAX - 1};
    const unsigned fewest_rows = set_code_size(view, min_code_size);
    for (int step = 0;; step++) {
        const unsigned rows = set_code_size(view, fmax(max_code_size - 0.05 * step, min_code_size));
        if (view->size == min_code_size || (rows <= view->row_count && rows == fewest_rows))
            break;
    }
    const unsigned first = listing_row_of(view->listing, view->kernel.first);

    // Outside the first page the view moves by half pages, so that it stays still through a loop.
    const unsigned row = listing_row_of(view->listing, line);
    const unsigned half = MAX(view->row_count / 2, 1);
    const bool is_on_first_page =
        line == 0 ||
        (row >= first && listing_row_of(view->listing, line + 1) <= first + view->row_count);
    const int top = is_on_first_page ? (int)first : (int)(row / half * half) - (int)half / 2;
    const int last_top =
        MAX((int)view->listing->rows->len - (int)view->row_count, is_on_first_page ? top : 0);
    view->top = (unsigned)CLAMP(top + scroll, 0, last_top);
}

// `waste` is the line's excess cost, as a share of all that the group spends on such things. Only a
// poor line that wastes much gets a badge.
static void draw_cost(const Painter *painter, KsRect row, int column, const char *text,
                      bool is_poor, double waste) {
    const Theme *theme = painter->theme;
    const double em = painter->em;
    const bool has_badge = is_poor && waste > notable_waste;
    const KsRect box = {row.x + row.width - (COSTS - column) * cost_width * em, row.y,
                        cost_width * em, row.height};
    if (has_badge)
        painter_box(painter, rect_inset(box, 0.1 * em, 0.05 * em), 0.25 * em, theme->warning, 1);
    painter_text(painter, box.x + box.width / 2, box.y + box.height / 2 - 0.48 * em,
                 (TextStyle){has_badge ? theme->panel
                             : is_poor ? theme->faint
                                       : theme->number,
                             0.78, has_badge, ALIGN_CENTRE},
                 text);
}

static void draw_costs(const Painter *painter, KsRect row, const Counts *counts,
                       const Counts *total) {
    for (int column = SECTORS; column <= WAVEFRONTS; column++) {
        const Space space = column == SECTORS ? SPACE_GLOBAL : SPACE_SHARED;
        const uint64_t cost = counts_of_space(counts, space, COST);
        const uint64_t ideal = counts_of_space(counts, space, IDEAL_COST);
        if (cost > 0)
            draw_cost(painter, row, column, ratio_text(cost, ideal).text, is_wasteful(cost, ideal),
                      (double)(cost - ideal) / (double)counts_of_space(total, space, COST));
        const uint64_t global = counts->of[COUNT_GLOBAL_ATOMICS];
        if (cost == 0 && (column == SECTORS ? global : counts->of[COUNT_ATOMICS] - global) > 0)
            draw_cost(painter, row, column, "atomic", true, 0);
    }
    const double idle = 1 - counts_lane_use(counts);
    g_autofree char *text = g_strdup_printf("%.0f%%", 100 * idle);
    if (idle > 0.005)
        draw_cost(painter, row, IDLE_LANES, text, idle > 1 - GOOD_LANE_USE,
                  idle * (double)counts->of[COUNT_INSTRUCTIONS] /
                      (double)total->of[COUNT_INSTRUCTIONS]);
}

// Each warp has a column of its own in the margin.
static void draw_markers(const SourceView *view, KsRect row, unsigned line) {
    const Pane *pane = view->pane;
    const Painter *painter = pane->painter;
    const KsRect margin = {row.x, row.y + 0.15 * row.height, marker_width * painter->em,
                           0.75 * row.height};
    for (unsigned warp = 0; warp < pane->trace->warp_count; warp++) {
        const TraceStatement *statement =
            trace_statement(pane->trace, pane->report->cursor.tick, warp);
        if (!statement->live || !is_at(place_of_warp(pane, warp), view->file, line))
            continue;
        const KsRect marker =
            cell_of(painter, margin, (Size){(int)MAX(pane->trace->warp_count, 4), 1}, warp, 0);
        const bool is_shown = warp == pane->report->cursor.warp;
        painter_box(
            painter, rect_inset(marker, 0, is_shown ? -0.1 * row.height : 0), 0,
            is_shown ? painter->theme->text
                     : lane_colour(painter->theme, statement->active && !statement->reaches_barrier
                                                       ? LANE_ACTIVE
                                                       : LANE_WAITING),
            1);
    }
}

// Whether the line has the barrier just before a race, or the one just after it.
static bool has_barrier_round_fault(const SourceView *view, unsigned line) {
    const Trace *trace = view->pane->trace;
    const TraceMatch *marks = view->pane->report->marks;
    bool has_one = false;
    for (int is_before = 0; marks[0].is_found && marks[1].is_found && is_before < 2; is_before++) {
        const TraceFilter filter = {.first_tick = is_before ? 0 : marks[0].tick,
                                    .end_tick = is_before ? marks[0].tick + 1 : 0,
                                    .takes_last = is_before,
                                    .has_warp = true,
                                    .warp = marks[0].warp,
                                    .needs_barrier = true};
        const TraceMatch match = trace_find(trace, &filter);
        has_one |=
            match.is_found &&
            is_at(trace_line(trace, trace_statement(trace, match.tick, match.warp)->place)->place,
                  view->file, line);
    }
    return has_one;
}

static void draw_row(const SourceView *view, unsigned index, KsRect box) {
    const Pane *pane = view->pane;
    const Painter *painter = pane->painter;
    const Theme *theme = painter->theme;
    const double em = painter->em;
    const ListingRow row = g_array_index(view->listing->rows, ListingRow, index);
    const TraceLine *line = line_in(view, row.line);
    const SourceLine *faults = pane->report->fault_places;
    const bool is_current =
        is_at(place_of_warp(pane, pane->report->cursor.warp), view->file, row.line);
    const bool is_faulty =
        is_at(faults[0], view->file, row.line) || is_at(faults[1], view->file, row.line);
    const bool is_barrier = line && line->has_barrier && has_barrier_round_fault(view, row.line);
    if (is_current || is_faulty || is_barrier)
        painter_box(painter, rect_inset(box, -0.4 * em, 0), 0,
                    is_faulty    ? theme->warning
                    : is_current ? theme->theory
                                 : theme->accent,
                    is_current ? 0.22 : 0.12);
    // The lines that the followed thread has run stand out, and the others fade.
    const bool follows = pane->trace->thread != NO_THREAD;
    const bool is_skipped = line ? (follows ? line->thread_visits == 0 : !line->is_run)
                                 : row.line < view->kernel.first || row.line > view->kernel.last;
    const double middle = box.y + box.height / 2;
    const double left = box.x + (marker_width + number_width) * em;
    listing_draw_row(painter, view->listing, index, (KsPoint){left, middle}, view->size,
                     is_skipped ? 0.55 : 0);
    if (line && follows && !is_skipped)
        painter_box(painter, (KsRect){left - 0.4 * em, box.y, 0.15 * em, box.height}, 0,
                    theme->accent, 1);
    if (line)
        pane_add_click(pane, (ClickArea){box, CLICK_LINE, row.line, 1, 1});
    if (row.is_continued)
        return;
    painter_code(
        painter, left - 0.6 * em, middle,
        (TextStyle){is_current ? theme->text : colour_mix(theme->faint, theme->panel, 0.25), 0.7,
                    .align = ALIGN_RIGHT},
        format_count(row.line).text);
    draw_markers(view, box, row.line);
    if (line && line->is_run && (row.line != view->kernel.last || row.length > 1))
        draw_costs(painter, box, &line->counts, &pane->trace->total);
}

static void draw_headings(const SourceView *view, KsRect box) {
    static const char *const headings[COSTS][2] = {
        {"sectors", "÷ ideal"}, {"wavefr.", "÷ ideal"}, {"idle", "lanes"}};
    const Painter *painter = view->pane->painter;
    const double em = painter->em;
    const TextStyle small = {painter->theme->faint, 0.68, .align = ALIGN_CENTRE};
    g_autofree char *name = g_path_get_basename(view->file ? view->file : "");
    painter_text(painter, box.x + marker_width * em / 2, box.y + 0.4 * em, small, "warps");
    painter_text(
        painter, box.x + (marker_width + number_width) * em, box.y + 0.15 * em,
        (TextStyle){
            painter->theme->text, 0.92, true,
            .width = fmax(box.width - (marker_width + number_width + COSTS * cost_width) * em, 1)},
        name);
    for (int column = 0; column < COSTS; column++)
        for (int i = 0; i < 2; i++)
            painter_text(painter, box.x + box.width - (COSTS - column - 0.5) * cost_width * em,
                         box.y + (0.75 * i - 0.1) * em, small, headings[column][i]);
}

void trace_source_draw(const Pane *pane, Listing *listing, int scroll) {
    const Painter *painter = pane->painter;
    const KsRect box = pane_begin_card(painter, pane->box);
    const double heading = 1.8 * painter->em;
    const SourceLine place = place_of_warp(pane, pane->report->cursor.warp);
    SourceView view = {
        pane,
        listing,
        place.file ? place.file : pane->report->text.file,
        {box.x, box.y + heading, box.width + 0.3 * painter->em, box.height - heading}};
    listing_load(listing, pane->report->text.files, view.file);
    lay_out(&view, place.line, scroll);
    draw_headings(&view, (KsRect){box.x, box.y, view.rows.width});
    const double pitch = row_pitch * view.size * painter->em;
    for (unsigned i = 0; i < view.row_count && view.top + i < listing->rows->len; i++)
        draw_row(&view, view.top + i,
                 (KsRect){view.rows.x, view.rows.y + i * pitch, view.rows.width, pitch});
}
