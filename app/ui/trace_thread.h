// The trace view's pane for the followed thread: its indices, its variables, what it loads and
// stores, and the loads that fed the value.
#ifndef UI_TRACE_THREAD_H
#define UI_TRACE_THREAD_H

#include "ui/trace_pane.h"

void trace_thread_draw(const Pane *pane);

#endif
