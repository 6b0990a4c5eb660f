#include "debug/tracer.h"

#include <math.h>
#include <string.h>

static const double default_ticks_per_second = 1.5;

void tracer_init(Tracer *tracer) {
    *tracer = (Tracer){simt_modules_new(PTX_TO_COUNT), simt_modules_new(PTX_TO_TRACE_FAULT),
                       .ticks_per_second = default_ticks_per_second};
}

void tracer_close(Tracer *tracer) {
    trace_report_clear(&tracer->report);
    tracer->report =
        (TraceReport){.layout = tracer->report.layout, .version = tracer->report.version + 1};
    g_clear_pointer(&tracer->launch, traced_launch_free);
    g_clear_pointer(&tracer->record, step_record_unref);
    run_version_clear(&tracer->version);
}

void tracer_clear(Tracer *tracer) {
    tracer_close(tracer);
    simt_modules_free(tracer->modules);
    simt_modules_free(tracer->fault_modules);
}

static TraceRequest request_for(const uint32_t group[3], int thread, uint64_t tick) {
    return (TraceRequest){{group[0], group[1], group[2]}, thread, tick};
}

// Returns a trace whose window has that tick, or else the last one.
static Trace *record_window(const TracedLaunch *launch, TraceRequest request, GError **error) {
    const Grid *grid = &launch->dry.plan.grid;
    const uint32_t *count = grid->group_count;
    for (int axis = 0; axis < 3; axis++) {
        if (request.group[axis] >= count[axis]) {
            const uint32_t last[3] = {count[0] - 1, count[1] - 1, count[2] - 1};
            (void)refusal(error, "the last group of kernel %s is %s", grid->program->name,
                          coordinates_text(last, count).text);
            return NULL;
        }
    }
    TraceMatch unused;
    g_autoptr(Trace) trace = traced_launch_run(launch, request, &unused, error);
    if (!trace || trace->tick_count > 0)
        return g_steal_pointer(&trace);
    request.tick = trace->total_ticks - 1;
    if (trace->total_ticks > 0)
        return traced_launch_run(launch, request, &unused, error);
    (void)refusal(error, "kernel %s has no statement to trace", grid->program->name);
    return NULL;
}

// Takes ownership of the trace.
static void show_trace(Tracer *tracer, Trace *trace) {
    TraceReport *report = &tracer->report;
    g_autoptr(Trace) old = report->trace;
    report->trace = trace;
    report->trace_number = ++report->version;
    g_clear_pointer(&report->map.pixels, g_bytes_unref);
    report->map = traced_launch_map(tracer->launch, trace);
    for (size_t i = 0; old && i < G_N_ELEMENTS(report->fault_places); i++)
        if (report->fault_places[i].file)
            report->fault_places[i].file =
                g_string_chunk_insert_const(trace->strings, report->fault_places[i].file);
}

void tracer_move(Tracer *tracer, TraceCursor cursor) {
    TraceReport *report = &tracer->report;
    const Trace *trace = report->trace;
    if (!trace->is_unfinished)
        cursor.tick = MIN(cursor.tick, trace->total_ticks - 1);
    Trace *other = trace_has_tick(trace, cursor.tick)
                       ? NULL
                       : record_window(tracer->launch,
                                       request_for(trace->group, trace->thread, cursor.tick), NULL);
    if (other)
        show_trace(tracer, other);
    trace = report->trace;
    cursor.tick = CLAMP(cursor.tick, trace->first_tick, trace->first_tick + trace->tick_count - 1);
    cursor.warp = MIN(cursor.warp, trace->warp_count - 1);
    if (cursor.access >= trace_statement(trace, cursor.tick, cursor.warp)->access_count)
        cursor.access = -1;
    report->cursor = cursor;
    report->progress = 1;
    report->version++;
}

// Returns the statement of warp 0 that wastes the most sectors or wavefronts, if the group as a
// whole wastes many. Failing that, it is the first in which the most accesses go to shared memory,
// and then to any.
static TraceCursor most_telling_statement(const Trace *trace) {
    TraceCursor best = {trace->first_tick, 0, -1};
    uint64_t best_score = 0;
    for (uint64_t tick = trace->first_tick; trace_has_tick(trace, tick); tick++) {
        const TraceStatement *statement = trace_statement(trace, tick, 0);
        uint64_t score = 0;
        for (unsigned i = 0; i < statement->access_count; i++) {
            const TraceAccess *access = trace_access(trace, statement, i);
            const Space space = trace_array(trace, access->array)->space;
            if (is_wasteful(counts_of_space(&trace->total, space, COST),
                            counts_of_space(&trace->total, space, IDEAL_COST)))
                score += 1000 * (uint64_t)(access->cost - access->ideal);
            score += 1 + (space == SPACE_SHARED ? 10 + (access->kind == TRACE_LOAD) : 0);
        }
        best.tick = score > best_score ? tick : best.tick;
        best_score = MAX(score, best_score);
    }
    return best;
}

static void describe_origin(Tracer *tracer) {
    const StepRecord *record = tracer->record;
    const unsigned count = step_record_launch_count(record);
    g_autoptr(GString) text = g_string_new(NULL);
    if (record->is_whole && count != 1)
        g_string_printf(text, "launch %u%s%s ", tracer->launch->index + 1, count > 0 ? " of " : "",
                        count > 0 ? format_count(count).text : "");
    if (record->step == 0)
        g_string_append(text, "at the start");
    else
        g_string_append_printf(text, "in %s %s", record->sim->step_name,
                               count_text(record->step).text);
    g_strlcpy(tracer->report.origin, text->str, sizeof tracer->report.origin);
}

bool tracer_open_launch(Tracer *tracer, Engine *engine, StepRecord *record, TracedLaunch *launch,
                        TraceChoice choice, GError **error) {
    g_autoptr(TracedLaunch) owned = launch;
    const TraceReport old = tracer->report;
    const uint32_t *size = launch->dry.plan.grid.group_size;
    const bool keeps_thread =
        choice.keeps_cursor && old.trace->thread < (int)(size[0] * size[1] * size[2]);
    Trace *trace =
        record_window(launch,
                      request_for(choice.group, keeps_thread ? old.trace->thread : NO_THREAD,
                                  choice.keeps_cursor ? old.cursor.tick : 0),
                      error);
    if (!trace)
        return false;
    step_record_ref(record);
    tracer_close(tracer);
    tracer->record = record;
    tracer->launch = g_steal_pointer(&owned);
    run_version_update(&tracer->version, engine);
    tracer->report.text = launch->text;
    g_hash_table_ref(launch->text.files);
    tracer->report.occupancy = launch->occupancy;
    describe_origin(tracer);
    show_trace(tracer, trace);
    tracer_move(tracer, choice.keeps_cursor ? old.cursor : most_telling_statement(trace));
    return true;
}

// What a loop launches may be known only as the step runs. This looks a little way ahead, and
// returns the first launch of the kernel that has the most threads in all.
static unsigned find_main_launch(const Tracer *tracer, Engine *engine, const StepRecord *record) {
    enum { LOOKAHEAD = 8 };
    if (step_record_launch_count(record) > 0)
        return record->main_launch;
    g_auto(StepReplay) replay = {0};
    const char *kernels[LOOKAHEAD];
    double threads[LOOKAHEAD] = {0}; // Each kernel's are added up at its first launch.
    unsigned best = 0;
    bool ok = step_replay_begin(&replay, record, engine_buffer_set(engine)->device, tracer->modules,
                                NULL) &&
              step_replay_seek(&replay, record->main_launch, NULL, NULL);
    for (unsigned i = 0; ok && replay.launch && i < LOOKAHEAD; i++) {
        const uint32_t *size = replay.launch->grid.size;
        unsigned first = 0;
        kernels[i] = replay.launch->kernel.name;
        while (!g_str_equal(kernels[first], kernels[i]))
            first++;
        threads[first] +=
            replay.launch->grid.timer == CHECK_TIMER ? 0 : (double)size[0] * size[1] * size[2];
        best = threads[first] > threads[best] ? first : best;
        ok = step_replay_advance(&replay, NULL);
    }
    return record->main_launch + best;
}

static TracedLaunch *prepare_launch(const Tracer *tracer, Engine *engine, const StepRecord *record,
                                    TraceChoice choice, GError **error) {
    g_auto(StepReplay) replay = {0};
    const unsigned first = choice.has_launch || choice.kernel
                               ? choice.launch
                               : find_main_launch(tracer, engine, record);
    SimtModules *modules = choice.is_for_fault ? tracer->fault_modules : tracer->modules;
    return step_replay_begin(&replay, record, engine_buffer_set(engine)->device, modules, error) &&
                   step_replay_seek(&replay, first, choice.kernel, error)
               ? traced_launch_new(&replay, error)
               : NULL;
}

bool tracer_open(Tracer *tracer, Engine *engine, StepRecord *record, TraceChoice choice,
                 GError **error) {
    TracedLaunch *launch = prepare_launch(tracer, engine, record, choice, error);
    return launch && tracer_open_launch(tracer, engine, record, launch, choice, error);
}

bool tracer_refresh(Tracer *tracer, Engine *engine, unsigned changes, GError **error) {
    if (!tracer_is_open(tracer) || !(run_version_changes(&tracer->version, engine) & changes))
        return true;
    const Trace *trace = tracer->report.trace;
    g_autofree char *kernel = g_strdup(trace->kernel);
    TraceChoice choice = {kernel, true, tracer->record->is_whole ? tracer->launch->index : 0};
    const bool has_new_rung = !g_str_equal(tracer->record->rung->name, engine_rung(engine)->name);
    memcpy(choice.group, trace->group, sizeof choice.group);
    g_clear_pointer(&tracer->launch, traced_launch_free); // Its source may be gone.
    g_autoptr(StepRecord) record = step_record_new(engine, error);
    TracedLaunch *launch =
        record && !has_new_rung ? prepare_launch(tracer, engine, record, choice, NULL) : NULL;
    choice.keeps_cursor = launch != NULL;
    if (record && !launch)
        launch = prepare_launch(tracer, engine, record, (TraceChoice){0}, error);
    for (int axis = 0; launch && axis < 3; axis++)
        choice.group[axis] = MIN(choice.group[axis], launch->dry.plan.grid.group_count[axis] - 1);
    if (launch && tracer_open_launch(tracer, engine, record, launch, choice, error))
        return true;
    tracer_close(tracer);
    g_prefix_error(error, "the trace has closed: ");
    return false;
}

bool tracer_choose_group(Tracer *tracer, const uint32_t group[3], GError **error) {
    const TraceReport *report = &tracer->report;
    if (memcmp(group, report->trace->group, sizeof report->trace->group) == 0)
        return true;
    Trace *trace = record_window(
        tracer->launch, request_for(group, report->trace->thread, report->cursor.tick), error);
    if (!trace)
        return false;
    tracer_set_remark(tracer, NULL);
    show_trace(tracer, trace);
    tracer_move(tracer, report->cursor);
    return true;
}

void tracer_choose_thread(Tracer *tracer, int thread) {
    TraceCursor cursor = tracer->report.cursor;
    const Trace *old = tracer->report.trace;
    Trace *trace =
        thread == old->thread
            ? NULL
            : record_window(tracer->launch, request_for(old->group, thread, cursor.tick), NULL);
    if (trace)
        show_trace(tracer, trace);
    cursor.warp = thread == NO_THREAD ? cursor.warp : (unsigned)thread / WARP_SIZE;
    tracer_move(tracer, cursor);
}

// The window settles a search if it reaches from where that begins to the match, or to its end.
TraceMatch tracer_find(const Tracer *tracer, TraceFilter filter) {
    const Trace *trace = tracer->report.trace;
    const uint64_t window_end = trace->first_tick + trace->tick_count;
    const bool has_start = filter.first_tick >= trace->first_tick;
    const bool has_end = (filter.end_tick > 0 && filter.end_tick <= window_end) ||
                         (window_end == trace->total_ticks && !trace->is_unfinished);
    TraceMatch match = trace_find(trace, &filter);
    if ((has_start && has_end) || (match.is_found && (filter.takes_last ? has_end : has_start)))
        return match;
    TraceRequest request = request_for(trace->group, NO_THREAD, 0);
    request.filter = &filter;
    G_GNUC_UNUSED g_autoptr(Trace) searched =
        traced_launch_run(tracer->launch, request, &match, NULL);
    return match;
}

void tracer_show_match(Tracer *tracer, TraceMatch match) {
    tracer->report.cursor.tick = match.tick; // So that only one more run is needed.
    tracer_choose_thread(tracer, (int)(match.warp * WARP_SIZE + match.lane));
    tracer_move(tracer, (TraceCursor){match.tick, match.warp, match.access});
}

void tracer_set_remark(Tracer *tracer, char *remark) {
    TraceReport *report = &tracer->report;
    g_free(report->remark);
    report->remark = remark;
    report->is_fault = false;
    memset(report->fault_places, 0, sizeof report->fault_places);
    memset(report->marks, 0, sizeof report->marks);
    report->version++;
}

static bool is_at_end(const TraceReport *report) {
    return !report->trace->is_unfinished && report->cursor.tick + 1 == report->trace->total_ticks;
}

void tracer_set_playing(Tracer *tracer, bool is_playing) {
    TraceReport *report = &tracer->report;
    const bool starts = is_playing && !report->is_playing;
    if (starts)
        tracer_move(tracer, (TraceCursor){is_at_end(report) ? 0 : report->cursor.tick,
                                          report->cursor.warp, -1});
    report->progress = starts ? 0 : is_playing ? report->progress : 1;
    report->is_playing = is_playing;
    report->version++;
}

void tracer_animate(Tracer *tracer, double seconds) {
    TraceReport *report = &tracer->report;
    if (!report->is_playing)
        return;
    const double progress = report->progress + seconds * tracer->ticks_per_second;
    const uint64_t tick = report->cursor.tick;
    if (progress >= 1)
        tracer_move(tracer, (TraceCursor){tick + (uint64_t)progress, report->cursor.warp, -1});
    report->is_playing = progress < 1 || report->cursor.tick > tick;
    report->progress = report->is_playing ? fmod(progress, 1) : 1;
}
