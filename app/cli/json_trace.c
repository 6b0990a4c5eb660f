#include "cli/json_trace.h"

#include "simt/trace_sentences.h"

static json_t *json_taken_text(char *text) {
    g_autofree char *owned = text;
    return json_text(owned);
}

static json_t *json_access(const Trace *trace, const TraceAccess *access) {
    static const char *const kinds[] = {"load", "store", "atomic", "shuffle"};
    const TraceArray *array = trace_array(trace, access->array);
    json_t *elements = json_array();
    json_t *values = json_array();
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        const bool takes_part = access->lanes >> lane & 1;
        json_array_append_new(
            elements,
            takes_part ? json_text(trace_part_text(array, access->offsets[lane], access->size).text)
                       : json_null());
        json_array_append_new(
            values, takes_part ? json_number(trace_number(
                                     trace_type_at(array, access->offsets[lane], access->size),
                                     trace_value(trace, access, lane), access->size))
                               : json_null());
    }
    return json_pack("{ss si si so so so}", "kind", kinds[access->kind], "cost", access->cost,
                     "ideal", access->ideal, "sentence",
                     json_taken_text(trace_access_sentence(trace, access)), "elements", elements,
                     "values", values);
}

static json_t *json_thread(const TraceReport *report, SourceLine place) {
    const Trace *trace = report->trace;
    if (trace->thread == NO_THREAD)
        return json_null();
    json_t *variables = json_object();
    g_autoptr(GPtrArray) assignments = trace_variables(trace, report->cursor.tick, place);
    for (unsigned i = 0; i < assignments->len; i++) {
        const TraceAssignment *assignment = assignments->pdata[i];
        json_object_set_new(variables, assignment->variable.name,
                            json_text(trace_variable_text(assignment).text));
    }
    json_t *inputs = json_array();
    const TraceFeeds feeds = trace_report_inputs(report);
    for (const TraceLoad *load = feeds.loads; load < feeds.loads + feeds.count; load++)
        json_array_append_new(
            inputs,
            json_text(
                trace_part_text(trace_array(trace, load->array), load->offset, load->size).text));
    return json_pack("{si so so}", "number", trace->thread, "variables", variables, "inputs",
                     inputs);
}

json_t *json_trace(const TraceReport *report) {
    const Trace *trace = report->trace;
    const TraceStatement *statement = trace_report_statement(report);
    const SourceLine place = trace_line(trace, statement->place)->place;
    json_t *accesses = json_array();
    for (unsigned i = 0; i < statement->access_count; i++)
        json_array_append_new(accesses, json_access(trace, trace_access(trace, statement, i)));
    return json_pack(
        "{so s[iii] sI sI si so si so so so so}", "kernel", json_text(trace->kernel), "group",
        trace->group[0], trace->group[1], trace->group[2], "tick",
        (json_int_t)report->cursor.tick + 1, "ticks", (json_int_t)trace->total_ticks, "warp",
        report->cursor.warp, "file", place.file ? json_text(place.file) : json_null(), "line",
        place.line, "sentence",
        json_taken_text(trace_statement_sentence(trace, report->cursor.tick, report->cursor.warp)),
        "accesses", accesses, "thread", json_thread(report, place), "counts",
        json_with_counts(json_object(), &trace->total));
}
