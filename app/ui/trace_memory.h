// The trace view's memory pane: for each access of the statement, arcs from the lanes to the cells
// that they read or write.
#ifndef UI_TRACE_MEMORY_H
#define UI_TRACE_MEMORY_H

#include "ui/trace_pane.h"

void trace_memory_draw(const Pane *pane);

#endif
