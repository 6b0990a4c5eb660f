#include "ui/trace_warps.h"

#include <math.h>

enum { MAX_TICKS_SHOWN = 96 };
// In ems.
static const double title_height = 1.5;
static const double scrubber_height = 0.9;
static const double label_width = 1.5;

double trace_warps_ems(const Trace *trace) {
    return CLAMP(0.85 * trace->warp_count, 4.2, 8) + title_height + scrubber_height + 1.4;
}

static Lanes present_lanes(const Trace *trace, unsigned warp) {
    return ALL_LANES >> (WARP_SIZE - MIN(trace->thread_count - warp * WARP_SIZE, WARP_SIZE));
}

// Returns the x after the title.
static double draw_title(const Painter *painter, KsRect box, const char *title) {
    return box.x + 0.8 * painter->em +
           painter_text(painter, box.x, box.y,
                        (TextStyle){painter->theme->text, 0.92, true, .width = box.width}, title)
               .width;
}

static void draw_legend(const Painter *painter, KsRect box, double x) {
    static const char *const names[LANE_STATES] = {"active", "masked", "at a barrier", "done"};
    const double em = painter->em;
    const TextStyle style = {painter->theme->faint, 0.75};
    for (LaneState state = 0; state < LANE_STATES; state++) {
        const double width = em + painter_measure(painter, style, names[state]).width;
        if (x + width > box.x + box.width)
            return;
        painter_box(painter, (KsRect){x, box.y + 0.28 * em, 0.7 * em, 0.7 * em}, 0,
                    lane_colour(painter->theme, state), 1);
        if (state == LANE_DONE)
            painter_frame(painter, (KsRect){x, box.y + 0.28 * em, 0.7 * em, 0.7 * em}, 1,
                          painter->theme->line);
        painter_text(painter, x + em, box.y + 0.15 * em, style, names[state]);
        x += width + 0.7 * em;
    }
}

static void draw_lanes(const Pane *pane, KsRect grid) {
    const Painter *painter = pane->painter;
    const Trace *trace = pane->trace;
    const double em = painter->em;
    const Size cells = {WARP_SIZE, (int)trace->warp_count};
    const double pitch = grid.height / cells.height;
    const unsigned shown = pane->report->cursor.warp;
    const unsigned label_step = (unsigned)ceil(0.7 * em / pitch);
    for (unsigned warp = 0; warp < trace->warp_count; warp++) {
        const TraceStatement *statement = trace_statement(trace, pane->report->cursor.tick, warp);
        EACH_LANE (lane, present_lanes(trace, warp)) {
            const LaneState state = lane_state(statement, lane);
            const bool arrives = state == LANE_ACTIVE && statement->reaches_barrier;
            painter_box(painter, cell_of(painter, grid, cells, lane, warp), 0,
                        lane_colour(painter->theme, arrives ? LANE_WAITING : state), 1);
        }
        if (warp % label_step == shown % label_step)
            painter_code(painter, grid.x - 0.45 * em, grid.y + (warp + 0.5) * pitch,
                         (TextStyle){warp == shown ? painter->theme->text : painter->theme->faint,
                                     0.68, warp == shown, ALIGN_RIGHT},
                         format_count(warp).text);
    }
    const double edge = round(em / 8);
    painter_frame(painter,
                  (KsRect){grid.x - edge, grid.y + shown * pitch - edge, grid.width + 1.5 * edge,
                           pitch + 1.5 * edge},
                  edge, painter->theme->text);
    if (trace_report_lane(pane->report) >= 0)
        painter_frame(
            painter,
            rect_inset(cell_of(painter, grid, cells, trace_report_lane(pane->report), shown), -edge,
                       -edge),
            1.5 * edge, painter->theme->accent);
    painter_text(
        painter, grid.x + grid.width / 2, grid.y + grid.height + 0.2 * em,
        (TextStyle){painter->theme->faint, 0.68, .align = ALIGN_CENTRE, .width = grid.width},
        "A row is a warp of 32 lanes. Click one to follow its thread.");
    pane_add_click(pane, (ClickArea){grid, CLICK_THREADS, 0, WARP_SIZE, trace->warp_count});
}

// A cell of the timeline is a stack of its warp's lanes, by their states.
static void draw_tick(const Pane *pane, KsRect cell, const TraceStatement *statement) {
    const Painter *painter = pane->painter;
    const Lanes waiting =
        statement->reaches_barrier ? statement->waiting | statement->active : statement->waiting;
    const Lanes by_state[] = {statement->active & ~waiting,
                              statement->live & ~statement->active & ~waiting,
                              waiting & statement->live};
    double bottom = cell.y + cell.height;
    painter_box(painter, cell, 0, lane_colour(painter->theme, LANE_DONE), 1);
    for (LaneState state = 0; state < LANE_DONE; state++) {
        if (!by_state[state])
            continue;
        const double height =
            fmin(fmax(cell.height * lane_count(by_state[state]) / WARP_SIZE, 1), bottom - cell.y);
        bottom -= height;
        painter_box(painter, (KsRect){cell.x, bottom, cell.width, height}, 0,
                    lane_colour(painter->theme, state), 1);
    }
}

static void draw_scrubber(const Pane *pane, KsRect bar, uint64_t first, uint64_t count) {
    const Painter *painter = pane->painter;
    const double total = (double)pane->trace->total_ticks;
    const double scale = bar.width / total;
    const double radius = 0.3 * painter->em;
    const KsRect track = rect_inset(bar, 0, 0.38 * bar.height);
    painter_box(painter, track, 0, painter->theme->line, 1);
    if ((double)count < total)
        painter_box(
            painter,
            (KsRect){bar.x + (double)first * scale, track.y, (double)count * scale, track.height},
            0, painter->theme->faint, 1);
    const double at = (double)pane->report->cursor.tick +
                      (pane->report->is_playing ? pane->report->progress : 0.5);
    cairo_arc(painter->cairo, bar.x + at * scale, bar.y + bar.height / 2, radius, 0, 2 * G_PI);
    painter_colour(painter, painter->theme->text, 1);
    cairo_fill(painter->cairo);
    pane_add_click(pane, (ClickArea){bar, CLICK_SCRUBBER, 0, pane->trace->total_ticks, 1});
}

// A long trace shows a page of ticks, which moves on by half its length.
static void draw_timeline(const Pane *pane, KsRect grid) {
    const Painter *painter = pane->painter;
    const Trace *trace = pane->trace;
    const TraceReport *report = pane->report;
    const uint64_t count = MIN(trace->tick_count, MAX_TICKS_SHOWN);
    const uint64_t quarter = MAX_TICKS_SHOWN / 4;
    const uint64_t position = report->cursor.tick - trace->first_tick;
    const uint64_t first =
        trace->first_tick + MIN((position - MIN(position, quarter)) / (2 * quarter) * 2 * quarter,
                                trace->tick_count - count);
    const Size cells = {(int)count, (int)trace->warp_count};
    for (unsigned column = 0; column < count; column++)
        for (unsigned warp = 0; warp < trace->warp_count; warp++)
            draw_tick(pane, cell_of(painter, grid, cells, column, warp),
                      trace_statement(trace, first + column, warp));
    const double edge = round(painter->em / 8);
    const double pitch = grid.width / (double)count;
    painter_frame(painter,
                  (KsRect){grid.x + (double)(report->cursor.tick - first) * pitch - edge,
                           grid.y - edge, pitch + 1.5 * edge, grid.height + 1.5 * edge},
                  edge, painter->theme->text);
    for (size_t i = 0; i < G_N_ELEMENTS(report->marks); i++)
        if (report->marks[i].is_found && report->marks[i].tick - first < count)
            painter_box(painter,
                        cell_of(painter, grid, cells, (double)(report->marks[i].tick - first),
                                report->marks[i].warp),
                        0, painter->theme->warning, 1);
    pane_add_click(pane, (ClickArea){grid, CLICK_TIMELINE, first, count, trace->warp_count});
    draw_scrubber(pane,
                  (KsRect){grid.x, grid.y + grid.height + 0.2 * painter->em, grid.width,
                           scrubber_height * painter->em},
                  first, count);
}

static uint32_t map_pixel(const Theme *theme, uint8_t value) {
    const Colour colour =
        value & MAP_IS_OUTSIDE
            ? theme->panel
            : colour_mix(theme->raised, theme->faint, 0.7 * (value & MAP_LEVELS) / MAP_LEVELS);
    return (uint32_t)(255 * colour.red) << 16 | (uint32_t)(255 * colour.green) << 8 |
           (uint32_t)(255 * colour.blue);
}

// A mark is large enough to see, however small a part of the buffer it stands for.
static void mark_used_pixels(const Painter *painter, const BufferMap *map, KsRect place) {
    const uint8_t *values = g_bytes_get_data(map->pixels, NULL);
    const double width = place.width / map->width;
    const double height = place.height / map->height;
    const double least = painter->em / 5;
    for (uint32_t row = 0; row < map->height; row++)
        for (uint32_t column = 0; column < map->width; column++)
            if (values[(size_t)row * map->width + column] & MAP_IS_USED)
                cairo_rectangle(painter->cairo, floor(place.x + column * width),
                                floor(place.y + row * height), ceil(fmax(width, least)),
                                ceil(fmax(height, least)));
    painter_colour(painter, painter->theme->accent, 0.8);
    cairo_fill(painter->cairo);
}

static void draw_map(const Pane *pane, KsRect box) {
    const Painter *painter = pane->painter;
    const BufferMap *map = &pane->report->map;
    const uint8_t *values = g_bytes_get_data(map->pixels, NULL);
    cairo_surface_t *image =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)map->width, (int)map->height);
    uint32_t *pixels = (uint32_t *)cairo_image_surface_get_data(image);
    for (size_t i = 0; i < (size_t)map->width * map->height; i++)
        pixels[i] = map_pixel(painter->theme, values[i]);
    cairo_surface_mark_dirty(image);
    const double scale = fmin(box.width / map->width, box.height / map->height);
    const KsRect place = {round(box.x), round(box.y), scale * map->width,
                          fmax(scale * map->height, 0.6 * painter->em)};
    cairo_save(painter->cairo);
    cairo_translate(painter->cairo, place.x, place.y);
    cairo_scale(painter->cairo, place.width / map->width, place.height / map->height);
    cairo_set_source_surface(painter->cairo, image, 0, 0);
    cairo_pattern_set_filter(cairo_get_source(painter->cairo),
                             scale < 1 ? CAIRO_FILTER_GOOD : CAIRO_FILTER_NEAREST);
    cairo_paint(painter->cairo);
    cairo_restore(painter->cairo);
    cairo_surface_destroy(image);
    mark_used_pixels(painter, map, place);
    painter_text(painter, box.x, box.y + box.height + 0.2 * painter->em,
                 (TextStyle){painter->theme->accent, 0.68, .width = box.width + 0.5 * painter->em},
                 "this group's part");
    pane_add_click(pane, (ClickArea){place, CLICK_MAP, 0, map->cells.columns, map->cells.rows});
}

void trace_warps_draw(const Pane *pane) {
    const Painter *painter = pane->painter;
    const Trace *trace = pane->trace;
    const double em = painter->em;
    const KsRect box = pane_begin_card(painter, pane->box);
    const double top = box.y + title_height * em;
    const double room = box.height - (title_height + scrubber_height) * em;
    const double height = fmin(room, 2.1 * em * trace->warp_count);
    const double map_width = pane->report->map.pixels ? fmax(room, 5.5 * em) : -1.2 * em;
    const KsRect lanes = {box.x + label_width * em, top, fmin(0.36 * box.width, 26 * em), height};
    const double left = lanes.x + lanes.width + 1.2 * em;
    const KsRect timeline = {left, top, box.x + box.width - map_width - 1.2 * em - left, height};
    const KsRect heading = {box.x, box.y, lanes.x + lanes.width - box.x};
    draw_legend(painter, heading, draw_title(painter, heading, "Threads"));
    draw_lanes(pane, lanes);
    const double x = draw_title(painter, (KsRect){left, box.y, timeline.width}, "Timeline");
    g_autofree char *tick =
        g_strdup_printf("tick %s of %s%s, with one statement of each warp in a tick",
                        count_text(pane->report->cursor.tick + 1).text,
                        trace->is_unfinished ? "over " : "", count_text(trace->total_ticks).text);
    painter_text(
        painter, x, box.y + 0.15 * em,
        (TextStyle){painter->theme->faint, 0.75, .width = fmax(left + timeline.width - x, 1)},
        tick);
    draw_timeline(pane, timeline);
    if (!pane->report->map.pixels)
        return;
    const KsRect map = {box.x + box.width - map_width, top, map_width, room};
    draw_title(painter, (KsRect){map.x, box.y, map.width}, pane->report->map.name.text);
    draw_map(pane, map);
}
