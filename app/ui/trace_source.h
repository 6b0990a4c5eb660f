// The trace view's source pane: the user's lines, a marker for each warp, and each line's cost.
#ifndef UI_TRACE_SOURCE_H
#define UI_TRACE_SOURCE_H

#include "ui/listing.h"
#include "ui/trace_pane.h"

// `listing` is kept from call to call. `scroll` is the rows that the user has scrolled by.
void trace_source_draw(const Pane *pane, Listing *listing, int scroll);

#endif
