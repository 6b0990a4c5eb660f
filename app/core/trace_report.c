#include "core/trace_report.h"

#include <string.h>

KernelText kernel_text_of(const Kernel *kernel) {
    g_autofree char *name = g_strdup(kernel->signature->place);
    char *colon = strrchr(name, ':');
    KernelText text = {g_hash_table_ref(kernel->source->files)};
    if (colon) {
        text.line = (unsigned)g_ascii_strtoull(colon + 1, NULL, 10);
        *colon = '\0';
    }
    void *key = NULL;
    text.file = g_hash_table_lookup_extended(text.files, name, &key, NULL) ? key : "";
    return text;
}

void kernel_text_clear(KernelText *text) {
    g_clear_pointer(&text->files, g_hash_table_unref);
}

static void kernel_text_ref(const KernelText *text) {
    if (text->files)
        g_hash_table_ref(text->files);
}

TraceReport trace_report_copy(const TraceReport *report) {
    TraceReport copy = *report;
    copy.trace = report->trace ? trace_ref(report->trace) : NULL;
    copy.map.pixels = report->map.pixels ? g_bytes_ref(report->map.pixels) : NULL;
    copy.remark = g_strdup(report->remark);
    kernel_text_ref(&copy.text);
    return copy;
}

void trace_report_clear(TraceReport *report) {
    g_clear_pointer(&report->trace, trace_unref);
    g_clear_pointer(&report->map.pixels, g_bytes_unref);
    g_clear_pointer(&report->remark, g_free);
    kernel_text_clear(&report->text);
}

SourceReport source_report_copy(const SourceReport *report) {
    kernel_text_ref(&report->rung.text);
    kernel_text_ref(&report->previous.text);
    return *report;
}

void source_report_clear(SourceReport *report) {
    kernel_text_clear(&report->rung.text);
    kernel_text_clear(&report->previous.text);
}

const TraceStatement *trace_report_statement(const TraceReport *report) {
    return trace_statement(report->trace, report->cursor.tick, report->cursor.warp);
}

int trace_report_lane(const TraceReport *report) {
    const int thread = report->trace->thread;
    return thread != NO_THREAD && (unsigned)thread / WARP_SIZE == report->cursor.warp
               ? thread % WARP_SIZE
               : -1;
}

TraceFeeds trace_report_inputs(const TraceReport *report) {
    const Trace *trace = report->trace;
    const TraceStatement *statement = trace_report_statement(report);
    const int lane = trace_report_lane(report);
    const unsigned end =
        report->cursor.access < 0 ? statement->access_count : report->cursor.access + 1U;
    TraceFeeds own = {0};
    for (unsigned i = 0; lane >= 0 && i < end; i++) {
        const TraceAccess *access = trace_access(trace, statement, i);
        const TraceFeeds *feeds = trace_feeds(trace, access);
        if (!(access->lanes >> lane & 1))
            continue;
        if (feeds && i + 1 == end && (access->kind != TRACE_SHUFFLE || report->cursor.access >= 0))
            return *feeds;
        if (access->kind != TRACE_STORE && own.count < MAX_FEEDS)
            own.loads[own.count++] =
                trace_load_of(trace, statement, i, (unsigned)lane, report->cursor.tick);
    }
    return own;
}
