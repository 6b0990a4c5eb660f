// The trace view as --json prints it: where it is, and what it shows there.
#ifndef CLI_JSON_TRACE_H
#define CLI_JSON_TRACE_H

#include "cli/json.h"
#include "core/trace_report.h"

// Returns a new reference. The view must be open.
json_t *json_trace(const TraceReport *report);

#endif
