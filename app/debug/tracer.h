// The tracer is the engine's side of the trace view. It holds a recorded step, one launch of that,
// the trace of one group of that, and a cursor in the trace.
//
// A call that is refused leaves the view as it was.
#ifndef DEBUG_TRACER_H
#define DEBUG_TRACER_H

#include "debug/diagnostic.h"
#include "debug/run_version.h"
#include "debug/traced_launch.h"

// Other modules may read the fields, and may set `report.layout` and `ticks_per_second`.
typedef struct {
    SimtModules *modules, *fault_modules;
    RunVersion version; // Of the run, when the record was taken.
    StepRecord *record;
    TracedLaunch *launch;
    TraceReport report;
    double ticks_per_second;
    FaultKind fault_kind; // These two are valid while `report.is_fault` is set.
    FaultSite fault_site;
} Tracer;

void tracer_init(Tracer *tracer);
void tracer_clear(Tracer *tracer);

static inline bool tracer_is_open(const Tracer *tracer) {
    return tracer->report.trace != NULL;
}

void tracer_close(Tracer *tracer);

// What to trace.
typedef struct {
    const char *kernel; // Or NULL for any.
    bool has_launch;    // Without this or a kernel, it takes the step's main launch.
    unsigned launch;    // The first that may be taken.
    uint32_t group[3];
    bool keeps_cursor; // Otherwise the cursor goes to the access that wastes the most.
    bool is_for_fault;
} TraceChoice;

// Traces a launch of a recorded step.
bool tracer_open(Tracer *tracer, Engine *engine, StepRecord *record, TraceChoice choice,
                 GError **error);

// Traces a group of a launch that is ready. It takes ownership of the launch.
bool tracer_open_launch(Tracer *tracer, Engine *engine, StepRecord *record, TracedLaunch *launch,
                        TraceChoice choice, GError **error);

// Traces the same kernel again from the live state, if any of the RunChange flags in `changes`
// applies. If that fails, the view closes.
bool tracer_refresh(Tracer *tracer, Engine *engine, unsigned changes, GError **error);

// The functions below need an open tracer.

bool tracer_choose_group(Tracer *tracer, const uint32_t group[3], GError **error);

// Follows a thread, and shows its warp. `thread` may be NO_THREAD.
void tracer_choose_thread(Tracer *tracer, int thread);

// Moves the cursor, as far as there are ticks.
void tracer_move(Tracer *tracer, TraceCursor cursor);

// Searches all of the group's ticks.
TraceMatch tracer_find(const Tracer *tracer, TraceFilter filter);

// Moves the cursor to a match, and follows its thread.
void tracer_show_match(Tracer *tracer, TraceMatch match);

// Sets the remark, of which it takes ownership. That ends any display of a fault.
void tracer_set_remark(Tracer *tracer, char *remark);

void tracer_set_playing(Tracer *tracer, bool is_playing);

// Lets that much time pass for the animation, if it is playing.
void tracer_animate(Tracer *tracer, double seconds);

#endif
