#include "debug/trace_causes.h"

#include <string.h>

#include "base/system.h"

// After this long, the search for a writer passes over the launches that left the value as it was.
static const double patience_seconds = 1.5;

// A launch that may have written the element. Swaps can have given its buffer another name since.
typedef struct {
    unsigned index;
    const KsBuffer *buffer;
    const Memory *memory;
    bool has_changed_it;
} Candidate;

static uint64_t read_element(const Buffer *buffer, size_t offset) {
    uint64_t bits = 0;
    memory_transfer_at(OPERATION_READ, buffer->memory, offset, &bits,
                       type_size(buffer->declared->type), NULL);
    return bits;
}

static bool run_and_note(StepReplay *replay, Element element, GArray *candidates, GError **error) {
    const size_t offset = element_offset(element);
    const size_t size = buffer_set_find(replay->buffer_set, element.buffer)->size;
    const unsigned first = candidates->len;
    uint64_t before[MAX_ARGUMENTS] = {0};
    Buffer buffers[MAX_ARGUMENTS];
    for (size_t i = 0; i < replay->launch->argument_count; i++) {
        const Buffer *buffer = buffer_set_find(replay->buffer_set, job_buffer(replay->launch, i));
        if (!(replay->launch->writes >> i & 1) || !buffer || buffer->size != size ||
            buffer->declared->type != element.buffer->type)
            continue;
        buffers[candidates->len - first] = *buffer;
        before[candidates->len - first] = read_element(buffer, offset);
        g_array_append_vals(candidates,
                            &(Candidate){replay->index, buffer->declared, buffer->memory}, 1);
    }
    if (!step_replay_advance(replay, error))
        return false;
    for (unsigned i = first; i < candidates->len; i++)
        g_array_index(candidates, Candidate, i).has_changed_it =
            read_element(&buffers[i - first], offset) != before[i - first];
    return true;
}

// Returns the launches before `end` that may write to the memory which then holds the element.
// If the host clears or fills that memory, it sets `is_filled`, and only later launches count.
static GArray *find_candidates(const Tracer *tracer, Device *device, const StepRecord *record,
                               Element element, unsigned end, bool *is_filled, GError **error) {
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    g_auto(StepReplay) replay = {0};
    bool ok = step_replay_begin(&replay, record, device, tracer->modules, error);
    while (ok && replay.launch && replay.index < end)
        ok = run_and_note(&replay, element, candidates, error);
    if (!ok)
        return NULL;
    const Memory *memory = buffer_set_find(replay.buffer_set, element.buffer)->memory;
    const unsigned after_fill = GPOINTER_TO_UINT(g_hash_table_lookup(replay.fills, memory));
    *is_filled = after_fill > 0;
    for (unsigned i = candidates->len; i-- > 0;) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        if (candidate->memory != memory || candidate->index + 1 < after_fill)
            g_array_remove_index(candidates, i);
    }
    return g_steal_pointer(&candidates);
}

static void remark_on_writer(Tracer *tracer, const char *element, const char *verb) {
    const Trace *trace = tracer->report.trace;
    const SourceLine place =
        trace_line(trace, trace_report_statement(&tracer->report)->place)->place;
    tracer_set_remark(tracer,
                      g_strdup_printf("Thread %s of group %s %s %s in line %u.",
                                      trace_thread_text(trace, (unsigned)trace->thread).text,
                                      coordinates_text(trace->group, trace->group_count).text, verb,
                                      element, place.line));
}

// Returns GROUP_FOUND once the tracer shows the write.
static GroupSearchResult try_candidate(Tracer *tracer, Engine *engine, StepRecord *record,
                                       Candidate candidate, Element element, GError **error) {
    g_auto(StepReplay) replay = {0};
    g_autoptr(TracedLaunch) launch =
        step_replay_begin(&replay, record, engine_buffer_set(engine)->device, tracer->modules,
                          error) &&
                step_replay_seek(&replay, candidate.index, NULL, error)
            ? traced_launch_new(&replay, error)
            : NULL;
    if (!launch)
        return GROUP_NOT_FOUND_IN_TIME;
    element.buffer = candidate.buffer;
    TraceChoice choice = {0};
    GroupSearchResult result = traced_launch_find_group(launch, element, true, 0, choice.group);
    const TraceFilter filter = {
        .takes_last = true, .needs_write = true, .address = traced_launch_address(launch, element)};
    const char *kernel = launch->dry.plan.grid.program->name;
    if (result == GROUP_FOUND &&
        !tracer_open_launch(tracer, engine, record, g_steal_pointer(&launch), choice, error))
        return GROUP_NOT_FOUND_IN_TIME;
    const TraceMatch match = result == GROUP_FOUND ? tracer_find(tracer, filter) : (TraceMatch){0};
    if (match.is_found) {
        tracer_show_match(tracer, match);
    } else if (result != GROUP_IS_NONE) {
        (void)refusal(
            error, "kernel %s runs too long on simt to find the write; try a smaller size", kernel);
        result = GROUP_NOT_FOUND_IN_TIME;
    }
    return result;
}

static bool trace_writer_before(Tracer *tracer, Engine *engine, StepRecord *record, Element element,
                                unsigned end, const char *verb, GError **error) {
    g_autofree char *name = element_name(element);
    G_GNUC_UNUSED g_autoptr(StepRecord) kept = step_record_ref(record);
    bool is_filled = false;
    g_autoptr(GArray) candidates = find_candidates(tracer, engine_buffer_set(engine)->device,
                                                   record, element, end, &is_filled, error);
    if (!candidates)
        return false;
    const double deadline = now() + patience_seconds;
    for (unsigned i = candidates->len; i-- > 0;) {
        const Candidate candidate = g_array_index(candidates, Candidate, i);
        const GroupSearchResult result =
            candidate.has_changed_it || now() < deadline
                ? try_candidate(tracer, engine, record, candidate, element, error)
                : GROUP_IS_NONE;
        if (result == GROUP_FOUND)
            remark_on_writer(tracer, name, verb);
        if (result != GROUP_IS_NONE)
            return result == GROUP_FOUND;
    }
    if (is_filled)
        return refusal(error,
                       "the host has cleared or filled '%s', and no launch has written %s since",
                       element.buffer->name, name);
    if (record->step == 0)
        return refusal(error, "no kernel has written %s", name);
    return refusal(error, "no %slaunch of %s %s writes %s, so its value is from before",
                   end == UINT_MAX ? "" : "earlier ", record->sim->step_name,
                   count_text(record->step).text, name);
}

bool trace_writer(Tracer *tracer, Engine *engine, StepRecord *record, Element element, bool is_past,
                  GError **error) {
    const unsigned count = step_record_launch_count(record);
    unsigned left = 0; // The launches of the step under way that have not run yet.
    for (size_t i = 0; is_past && queue_job(engine_step_queue(engine), i); i++)
        left += queue_job(engine_step_queue(engine), i)->kind == OPERATION_LAUNCH;
    return trace_writer_before(
        tracer, engine, record, element, left > 0 && left <= count ? count - left : UINT_MAX,
        is_past || record->sim->independent_steps > 0 ? "wrote" : "is the next to write", error);
}

bool trace_element(Tracer *tracer, Element element, GError **error) {
    const TracedLaunch *launch = tracer->launch;
    g_autofree char *name = element_name(element);
    TraceFilter filter = {.address = traced_launch_address(launch, element)};
    for (unsigned i = 0; i < launch->buffer_count; i++)
        filter.needs_write |=
            launch->buffers[i].first.buffer == element.buffer && launch->buffers[i].may_change;
    uint32_t group[3];
    GroupSearchResult result =
        traced_launch_find_group(launch, element, filter.needs_write, 0, group);
    if (result == GROUP_IS_NONE && filter.needs_write) {
        filter.needs_write = false;
        result = traced_launch_find_group(launch, element, false, 0, group);
    }
    if (result != GROUP_FOUND)
        return refusal(error,
                       result == GROUP_IS_NONE
                           ? "no thread of this launch uses %s"
                           : "this launch runs too long on simt to find who uses %s",
                       name);
    if (!tracer_choose_group(tracer, group, error))
        return false;
    const TraceMatch match = tracer_find(tracer, filter);
    if (match.is_found) {
        tracer_show_match(tracer, match);
        remark_on_writer(tracer, name, filter.needs_write ? "writes" : "reads");
    }
    return true;
}

// Returns the group's last write to an address before a load of the cursor's warp.
static TraceMatch write_before(const Tracer *tracer, const TraceLoad *load, uint64_t address) {
    const TraceMatch limit = {true, load->tick, tracer->report.cursor.warp, .access = load->access};
    return tracer_find(tracer, (TraceFilter){.end_tick = load->tick + 1,
                                             .takes_last = true,
                                             .needs_write = true,
                                             .address = address,
                                             .before = limit});
}

// Only groups that meet through atomics or volatile accesses can rely on each other's writes.
static bool trace_earlier_group(Tracer *tracer, Element element, const char *name) {
    const TracedLaunch *launch = tracer->launch;
    const Grid *grid = &launch->dry.plan.grid;
    const uint64_t own = group_index(grid->group_count, tracer->report.trace->group);
    uint32_t group[3];
    if (!grid->program->is_ordered || own == 0 ||
        traced_launch_find_group(launch, element, true, own, group) != GROUP_FOUND ||
        !tracer_choose_group(tracer, group, NULL))
        return false;
    const TraceMatch match =
        tracer_find(tracer, (TraceFilter){.takes_last = true,
                                          .needs_write = true,
                                          .address = traced_launch_address(launch, element)});
    if (match.is_found) {
        tracer_show_match(tracer, match);
        remark_on_writer(tracer, name, "wrote");
    }
    return match.is_found;
}

static void trace_shuffled_lane(Tracer *tracer, const TraceLoad *load) {
    const unsigned warp = tracer->report.cursor.warp;
    tracer_show_match(tracer, (TraceMatch){true, load->tick, warp,
                                           (unsigned)load->offset / WORD_SIZE, load->access});
    remark_on_writer(tracer, "that value", "passed on");
}

bool trace_input_writer(Tracer *tracer, Engine *engine, unsigned number, GError **error) {
    const TraceFeeds inputs = trace_report_inputs(&tracer->report);
    if (trace_report_lane(&tracer->report) < 0)
        return refusal(error, "choose a thread first, by a click on its lane");
    if (inputs.count == 0 || number > inputs.count)
        return refusal(error, "this statement has %s load%s to go back through",
                       inputs.count > 0 ? format_count(inputs.count).text : "no",
                       inputs.count == 1 ? "" : "s");
    const TraceLoad *load = &inputs.loads[(number > 0 ? number : inputs.count) - 1];
    if (load->kind == TRACE_SHUFFLE) {
        trace_shuffled_lane(tracer, load);
        return true;
    }
    const TraceArray *array = trace_array(tracer->report.trace, load->array);
    const Phrase name = trace_part_text(array, load->offset, load->size);
    const TraceMatch match = write_before(tracer, load, array->address + (uint64_t)load->offset);
    if (match.is_found) {
        tracer_show_match(tracer, match);
        remark_on_writer(tracer, name.text, "wrote");
        return true;
    }
    const TracedLaunch *launch = tracer->launch;
    for (unsigned i = 0; i < launch->buffer_count && (uint64_t)load->offset < array->size; i++) {
        Element element = launch->buffers[i].first;
        if (launch->dry.addresses[i] != array->address || element.buffer->type == KS_BITS)
            continue;
        element.index = (size_t)load->offset / type_size(element.buffer->type);
        return trace_earlier_group(tracer, element, name.text) ||
               trace_writer_before(tracer, engine, tracer->record, element, launch->index, "wrote",
                                   error);
    }
    return refusal(error, "no thread of this group had written %s before it was read%s", name.text,
                   array->space == SPACE_GLOBAL ? "; outside buffers, the search goes no further"
                                                : "");
}

// Faults.

static TraceFilter filter_for(const Tracer *tracer, int which) {
    const Trace *trace = tracer->report.trace;
    const FaultSite *site = &tracer->fault_site;
    const FaultKind kind = tracer->fault_kind;
    const uint32_t thread = site->threads[which].thread;
    TraceFilter filter = {.has_warp = true,
                          .warp = thread / WARP_SIZE,
                          .lanes = 1U << thread % WARP_SIZE,
                          .place = tracer->report.fault_places[which],
                          .takes_last = kind == FAULT_NAN || kind == FAULT_CRASH,
                          .needs_stray = kind == FAULT_OUT_OF_BOUNDS || kind == FAULT_MISALIGNED};
    for (unsigned i = 0; i < trace->arrays->len; i++)
        if (g_strcmp0(trace_array(trace, i)->info.name, site->array) == 0)
            filter.address = trace_array(trace, i)->address + site->offset;
    return filter;
}

static TraceMatch find_faulty_statement(const Tracer *tracer, int which) {
    const TraceFilter filter = filter_for(tracer, which);
    const TraceMatch match = tracer_find(tracer, filter);
    return match.is_found ? match
                          : tracer_find(tracer, (TraceFilter){.has_warp = true,
                                                              .warp = filter.warp,
                                                              .lanes = filter.lanes,
                                                              .place = filter.place});
}

// In a loop, the two threads make their accesses many times. This takes a pair with no barrier
// between.
static void find_unordered_pair(const Trace *trace, TraceFilter filters[2], TraceMatch marks[2]) {
    TraceMatch pair[2] = {trace_find(trace, &filters[0]), trace_find(trace, &filters[1])};
    while (pair[0].is_found && pair[1].is_found) {
        const uint32_t phases[2] = {trace_phase(trace, pair[0].tick),
                                    trace_phase(trace, pair[1].tick)};
        if (phases[0] == phases[1]) {
            memcpy(marks, pair, sizeof pair);
            return;
        }
        const int behind = phases[1] < phases[0];
        filters[behind].first_tick = pair[behind].tick + 1;
        pair[behind] = trace_find(trace, &filters[behind]);
    }
}

// The message's first line says all but the source, which the view shows anyway.
static char *fault_remark(const char *message) {
    char *remark = g_strdup_printf("%.*s.", (int)strcspn(message, "\n"), message);
    remark[0] = g_ascii_toupper(remark[0]);
    return remark;
}

// Marks the fault's accesses that the traced group makes, and goes to one of them. It takes
// ownership of the remark.
static void show_fault(Tracer *tracer, int which, char *remark) {
    TraceReport *report = &tracer->report;
    const FaultSite *site = &tracer->fault_site;
    tracer_set_remark(tracer, remark);
    report->is_fault = true;
    for (int i = 0; i < 2 && site->lines[i] > 0; i++) {
        report->fault_places[i] = (SourceLine){
            g_string_chunk_insert_const(report->trace->strings, site->files[i]), site->lines[i]};
        if (site->threads[i].is_known &&
            memcmp(site->threads[i].group, report->trace->group, sizeof report->trace->group) == 0)
            report->marks[i] = find_faulty_statement(tracer, i);
    }
    if (report->marks[which].is_found)
        tracer_show_match(tracer, report->marks[which]);
    if (tracer->fault_kind == FAULT_RACE && report->marks[0].is_found &&
        report->marks[1].is_found) {
        TraceFilter filters[2] = {filter_for(tracer, 0), filter_for(tracer, 1)};
        find_unordered_pair(report->trace, filters, report->marks);
        tracer_show_match(tracer, report->marks[which]);
    }
}

bool trace_fault(Tracer *tracer, Engine *engine, const Diagnostic *diagnostic, GError **error) {
    TraceChoice choice = {.has_launch = true, .is_for_fault = true};
    memcpy(choice.group, diagnostic->site.threads[0].group, sizeof choice.group);
    if (!tracer_open(tracer, engine, diagnostic->record, choice, error))
        return false;
    tracer->fault_kind = diagnostic->fault.kind;
    tracer->fault_site = diagnostic->site;
    show_fault(tracer, 0, fault_remark(diagnostic->text));
    return true;
}

bool trace_next_fault(Tracer *tracer, GError **error) {
    const TraceReport *report = &tracer->report;
    if (!report->is_fault)
        return refusal(error, "this trace shows no fault; --check finds those");
    const TraceMatch first = report->marks[0];
    const bool is_at_first = first.is_found && report->cursor.tick == first.tick &&
                             report->trace->thread == (int)(first.warp * WARP_SIZE + first.lane);
    const int which = is_at_first && tracer->fault_site.threads[1].is_known;
    g_autofree char *remark = g_strdup(report->remark);
    if (!tracer_choose_group(tracer, tracer->fault_site.threads[which].group, error))
        return false;
    show_fault(tracer, which, g_steal_pointer(&remark));
    return true;
}
