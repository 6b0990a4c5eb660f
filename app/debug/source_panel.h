// Keeps what the source panel shows: the running rung's main kernel with its time and its counts,
// and the same for the rung that ran before it.
#ifndef DEBUG_SOURCE_PANEL_H
#define DEBUG_SOURCE_PANEL_H

#include "core/trace_report.h"
#include "debug/run_version.h"
#include "debug/simt_replay.h"

// All zeros is a valid, closed panel. Other modules may read the report, and set its `is_open`.
typedef struct {
    SourceReport report;
    RunVersion version;
} SourcePanel;

void source_panel_clear(SourcePanel *panel);

// Catches up with a change of rung, source or problem. The engine must be between steps.
void source_panel_refresh(SourcePanel *panel, Engine *engine, SimtModules *modules);

// Notes how long the kernels of a step now take.
void source_panel_set_time(SourcePanel *panel, const Engine *engine, double seconds);

#endif
