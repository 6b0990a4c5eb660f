// Draws the memory that an access goes to, for the trace view: global memory as sectors, and a
// shared array as a grid.
#ifndef UI_TRACE_CELLS_H
#define UI_TRACE_CELLS_H

#include "ui/trace_pane.h"

// Where an access's lanes lead.
typedef struct {
    KsPoint at[WARP_SIZE];
    Lanes poor; // Those that are part of a bank conflict, or go astray.
} ArcEnds;

// Draws the sectors that an access touches, in order, with the bytes that it uses filled in.
ArcEnds trace_draw_sectors(const Pane *pane, KsRect box, const TraceAccess *access);

// Draws a shared array as it is after a tick. `access` may be NULL.
ArcEnds trace_draw_shared(const Pane *pane, KsRect box, const TraceArray *array,
                          const TraceAccess *access, uint64_t tick);

// Draws the lanes that a shuffle reads.
ArcEnds trace_draw_source_lanes(const Pane *pane, KsRect box, const TraceAccess *access);

// Returns how many rows a shared array has, in the layout that it would be drawn in.
uint64_t trace_shared_rows(const Pane *pane, const TraceArray *array, const TraceAccess *access);

#endif
