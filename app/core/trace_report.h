// What the trace view and the source panel show. app/debug/ fills these in, and app/ui/ draws them.
#ifndef CORE_TRACE_REPORT_H
#define CORE_TRACE_REPORT_H

#include "device/device.h"
#include "host/cells.h"
#include "simt/trace.h"

// Where a kernel is written.
typedef struct {
    GHashTable *files; // As in Source. This holds a reference. NULL if there is no kernel.
    const char *file;  // One of its keys.
    unsigned line;
} KernelText;

// A small picture of one of a launch's buffers, to pick a group from.
typedef struct {
    ShortString name;
    KsShape shape;
    Cells cells;
    uint32_t width, height; // In pixels, each of which covers `stride` cells each way.
    uint32_t stride;
    GBytes *pixels; // A byte for each: MAP_ flags, and a level from 0 to MAP_LEVELS. Or NULL.
} BufferMap;
enum { MAP_LEVELS = 63, MAP_IS_OUTSIDE = 64, MAP_IS_USED = 128 };

typedef enum { LAYOUT_AUTOMATIC, LAYOUT_SHAPE, LAYOUT_BANKS } SharedLayout;

// The place in a trace that is on show.
typedef struct {
    uint64_t tick;
    unsigned warp;
    int access; // One of the statement's, or -1 for all of them.
} TraceCursor;

typedef struct {
    Trace *trace; // This holds a reference. NULL unless the trace view is open.
    KernelText text;
    char origin[96]; // Such as "launch 2 of 3 in step 7".
    Occupancy occupancy;
    BufferMap map;
    TraceCursor cursor;
    double progress; // How far the animation of this tick has got, from 0 to 1.
    bool is_playing;
    SharedLayout layout;
    char *remark; // The fault that is traced, or who wrote an element. Or NULL.
    bool is_fault;
    SourceLine fault_places[2];
    TraceMatch marks[2];   // The faulty statement, and the other access of a race.
    uint64_t version;      // Changes with all of the above but `progress`.
    uint64_t trace_number; // The version at which `trace` was recorded.
} TraceReport;

// One rung in the source panel.
typedef struct {
    KernelText text;
    ShortString rung;
    char kernel[64];
    double seconds;   // What the kernels of a step take. 0 until measured.
    bool is_emulated; // They run on simt.
    bool has_counts;
    bool are_counts_scaled; // They are scaled up from a sample of the groups.
    Counts counts;          // Of the kernel's first launch in a step.
} RungSource;

typedef struct {
    bool is_open;
    RungSource rung, previous; // The one that runs, and the one that ran before it.
    uint64_t version;          // Changes with all of the above but the seconds.
} SourceReport;

// Returns the statement at the cursor.
const TraceStatement *trace_report_statement(const TraceReport *report);

// Returns the followed thread's lane, or -1 if the cursor is in another warp or there is none.
int trace_report_lane(const TraceReport *report);

// Returns the loads that the followed thread's statement leads back to: those that fed the value
// which it passes on, or else those that it makes.
TraceFeeds trace_report_inputs(const TraceReport *report);

// Each copy takes references of its own, and must be cleared.
TraceReport trace_report_copy(const TraceReport *report);
void trace_report_clear(TraceReport *report);
SourceReport source_report_copy(const SourceReport *report);
void source_report_clear(SourceReport *report);

// Returns the text of a kernel that has been built, for the caller to clear.
KernelText kernel_text_of(const Kernel *kernel);
void kernel_text_clear(KernelText *text);

#endif
