// The top of the trace view: what is traced, the group's totals, and any remark.
#ifndef UI_TRACE_HEADER_H
#define UI_TRACE_HEADER_H

#include "ui/trace_pane.h"

// Returns the height that it needs, in ems.
double trace_header_ems(const TraceReport *report);

void trace_header_draw(const Pane *pane, const Report *run);

#endif
