#include "debug/trace_moves.h"
#include "debug/trace_causes.h"

#include <stdlib.h>

const char *const move_unit_names[MOVE_UNITS] = {"statement", "access", "barrier", "warp",
                                                 "thread",    "group",  "launch",  "fault"};

// Returns `at` plus `count`, kept below `end`.
static uint64_t stepped(uint64_t at, int count, uint64_t end) {
    return count < 0 ? at - MIN(at, (uint64_t)-count) : MIN(at + (uint64_t)count, end - 1);
}

// Returns false if there is no such place in that direction.
static bool move_to_next(Tracer *tracer, MoveUnit unit, bool is_backwards) {
    const TraceCursor at = tracer->report.cursor;
    const int access = at.access + (is_backwards ? -1 : 1);
    if (unit == BY_ACCESS && access >= 0 &&
        access < trace_report_statement(&tracer->report)->access_count) {
        tracer_move(tracer, (TraceCursor){at.tick, at.warp, access});
        return true;
    }
    if (is_backwards && at.tick == 0)
        return false;
    const TraceMatch match =
        tracer_find(tracer, (TraceFilter){.first_tick = is_backwards ? 0 : at.tick + 1,
                                          .end_tick = is_backwards ? at.tick : 0,
                                          .takes_last = is_backwards,
                                          .has_warp = true,
                                          .warp = at.warp,
                                          .needs_barrier = unit == BY_BARRIER,
                                          .needs_access = unit == BY_ACCESS});
    if (match.is_found)
        tracer_move(tracer, (TraceCursor){match.tick, at.warp, match.access});
    return match.is_found;
}

static bool move_by_group(Tracer *tracer, int count, GError **error) {
    const Grid *grid = &tracer->launch->dry.plan.grid;
    uint32_t group[3];
    group_coordinates(grid->group_count,
                      stepped(group_index(grid->group_count, tracer->report.trace->group), count,
                              group_total(grid)),
                      group);
    return tracer_choose_group(tracer, group, error);
}

// In a recording, each launch is a step.
static bool move_by_step(Tracer *tracer, Engine *engine, int count, GError **error) {
    const int64_t step = (int64_t)tracer->record->step + count;
    g_autoptr(StepRecord) record =
        engine_go_to(engine, MAX(step, 1), error) && engine_reach_step_end(engine, error)
            ? step_record_new(engine, error)
            : NULL;
    return record && tracer_open(tracer, engine, record, (TraceChoice){0}, error);
}

// The launches go round, if it is known how many there are.
static bool move_by_launch(Tracer *tracer, Engine *engine, int count, GError **error) {
    if (engine_sim(engine)->independent_steps > 0)
        return move_by_step(tracer, engine, count, error);
    const int64_t total = step_record_launch_count(tracer->record);
    const int64_t index = (int64_t)tracer->launch->index + count;
    const int64_t wanted = total > 0 ? (index % total + total) % total : MAX(index, 0);
    return tracer_open(tracer, engine, tracer->record,
                       (TraceChoice){.has_launch = true, .launch = (unsigned)wanted}, error);
}

bool trace_move_by(Tracer *tracer, Engine *engine, MoveUnit unit, int count, GError **error) {
    const Trace *trace = tracer->report.trace;
    const TraceCursor at = tracer->report.cursor;
    const int thread = trace->thread;
    switch (unit) {
    case BY_STATEMENT:
        tracer_move(tracer, (TraceCursor){stepped(at.tick, count, UINT64_MAX), at.warp, -1});
        return true;
    case BY_WARP: {
        const unsigned warp = (unsigned)stepped(at.warp, count, trace->warp_count);
        if (thread != NO_THREAD)
            tracer_choose_thread(
                tracer, (int)MIN(warp * WARP_SIZE + thread % WARP_SIZE, trace->thread_count - 1));
        tracer_move(tracer, (TraceCursor){at.tick, warp, at.access});
        return true;
    }
    case BY_THREAD:
        tracer_choose_thread(tracer, thread == NO_THREAD ? (int)(at.warp * WARP_SIZE)
                                                         : (int)stepped((uint64_t)thread, count,
                                                                        trace->thread_count));
        return true;
    case BY_GROUP:
        return move_by_group(tracer, count, error);
    case BY_LAUNCH:
        return move_by_launch(tracer, engine, count, error);
    case BY_FAULT:
        return trace_next_fault(tracer, error);
    default:
        for (int i = 0; i < abs(count); i++)
            if (!move_to_next(tracer, unit, count < 0))
                return i > 0 || refusal(error, "warp %u has no %s %s", at.warp,
                                        count < 0 ? "earlier" : "further", move_unit_names[unit]);
        return true;
    }
}

bool trace_move_to_line(Tracer *tracer, unsigned line, bool is_from_start, GError **error) {
    const TraceReport *report = &tracer->report;
    const Trace *trace = report->trace;
    const char *shown = trace_line(trace, trace_report_statement(report)->place)->place.file;
    const char *preferred = shown && !is_from_start ? shown : report->text.file;
    SourceLine place = {0};
    for (unsigned i = 0; i < trace->lines->len; i++) {
        const TraceLine *known = trace_line(trace, i);
        if (known->place.line == line && known->is_run && g_strcmp0(place.file, preferred) != 0)
            place = known->place;
    }
    if (!place.file && trace->is_unfinished)
        place = (SourceLine){preferred, line};
    const TraceFilter filters[] = {{is_from_start ? 0 : report->cursor.tick + 1, .has_warp = true,
                                    .warp = report->cursor.warp, .place = place},
                                   {.has_warp = true, .warp = report->cursor.warp, .place = place},
                                   {.place = place}};
    for (size_t i = 0; place.file && i < G_N_ELEMENTS(filters); i++) {
        const TraceMatch match = tracer_find(tracer, filters[i]);
        if (match.is_found) {
            tracer_move(tracer, (TraceCursor){match.tick, match.warp, -1});
            return true;
        }
    }
    return refusal(error, "no thread of group %s runs line %u",
                   coordinates_text(trace->group, trace->group_count).text, line);
}

void trace_move_to_stray_access(Tracer *tracer) {
    const int lane = trace_report_lane(&tracer->report);
    if (lane < 0)
        return;
    const TraceMatch match = tracer_find(tracer, (TraceFilter){.has_warp = true,
                                                               .warp = tracer->report.cursor.warp,
                                                               .lanes = 1U << lane,
                                                               .needs_stray = true});
    if (match.is_found)
        tracer_show_match(tracer, match);
}
