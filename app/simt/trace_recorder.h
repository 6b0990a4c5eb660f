// The observer that records a trace, or searches through one without keeping it.
#ifndef SIMT_TRACE_RECORDER_H
#define SIMT_TRACE_RECORDER_H

#include "simt/trace_arrays.h"

typedef struct {
    uint32_t group[3];
    int thread;                // The one to follow, or NO_THREAD.
    uint64_t tick;             // The window is to have this tick, or else the last one.
    const TraceFilter *filter; // If it is not NULL, only search.
    const TypedBuffer *buffers;
    size_t buffer_count;
} TraceRequest;

typedef struct TraceRecorder TraceRecorder;

// `request` must outlive the recorder.
TraceRecorder *trace_recorder_new(const TraceRequest *request, const Grid *grid);

// For LaunchPlan.new_observer, with the recorder as its context. Other groups run unobserved.
Observer *trace_recorder_observer(void *recorder, const Grid *grid);

// Frees the recorder, and returns its trace. `match` gets what the filter has found.
Trace *trace_recorder_finish(TraceRecorder *recorder, TraceMatch *match);

#endif
