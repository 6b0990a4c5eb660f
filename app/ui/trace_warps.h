// The bottom of the trace view: the group's lanes, a timeline with a row for each warp, and a map
// of the launch's largest buffer.
#ifndef UI_TRACE_WARPS_H
#define UI_TRACE_WARPS_H

#include "ui/trace_pane.h"

// Returns the height that it would like, in ems.
double trace_warps_ems(const Trace *trace);

void trace_warps_draw(const Pane *pane);

#endif
