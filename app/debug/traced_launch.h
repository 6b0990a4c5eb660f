// One launch of a recorded step, with its inputs copied to simt, ready to be traced or counted.
#ifndef DEBUG_TRACED_LAUNCH_H
#define DEBUG_TRACED_LAUNCH_H

#include "core/trace_report.h"
#include "debug/element.h"
#include "debug/step_replay.h"
#include "simt/trace_run.h"

// Other modules may read the fields. It must be freed before its kernel's source is replaced.
typedef struct {
    unsigned index; // Among the step's launches.
    Queue *job;     // Holds the launch, whose arguments `dry` points to.
    SimtReplay dry;
    KernelText text;
    Occupancy occupancy;
    unsigned buffer_count;
    struct {
        Element first;
        GBytes *contents;
        bool may_change;
    } buffers[MAX_ARGUMENTS]; // In the order of `dry.addresses`.
} TracedLaunch;

// Takes the launch that is next in a replay. Refuses one that simt cannot run.
TracedLaunch *traced_launch_new(const StepReplay *replay, GError **error);
void traced_launch_free(TracedLaunch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TracedLaunch, traced_launch_free)

// As trace_run(). The request's buffers are filled in.
Trace *traced_launch_run(const TracedLaunch *launch, TraceRequest request, TraceMatch *match,
                         GError **error);

// Returns an element's address on simt, or 0 if the launch is not given that buffer.
uint64_t traced_launch_address(const TracedLaunch *launch, Element element);

// Finds a group that accesses an element, as find_group() does. `end_group` is as in GroupSearch.
GroupSearchResult traced_launch_find_group(const TracedLaunch *launch, Element element,
                                           bool needs_write, uint64_t end_group, uint32_t group[3]);

// Returns a picture of the launch's main buffer, with the cells that a trace's window uses. The
// caller unrefs its pixels.
BufferMap traced_launch_map(const TracedLaunch *launch, const Trace *trace);

#endif
