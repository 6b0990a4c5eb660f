// What the panes of the trace view have in common: where they draw, the places that can be clicked,
// and the colours of a lane's states.
#ifndef UI_TRACE_PANE_H
#define UI_TRACE_PANE_H

#include "core/frame.h"
#include "ui/painter.h"

typedef enum {
    CLICK_LINE,     // `first` is the line.
    CLICK_THREADS,  // The cells are threads, from `first` on.
    CLICK_TIMELINE, // The columns are ticks, from `first` on, and the rows are warps.
    CLICK_SCRUBBER, // The columns are all the ticks.
    CLICK_MAP,      // The cells are the map's.
    CLICK_INPUT     // `first` is the number of a load.
} ClickKind;

// A rectangle that is divided evenly into cells.
typedef struct {
    KsRect box;
    ClickKind kind;
    uint64_t first, columns, rows;
} ClickArea;

typedef struct {
    const Painter *painter;
    const TraceReport *report;
    const Trace *trace;
    KsRect box;
    GArray *clicks; // Of ClickArea, for the pane to add to.
} Pane;

void pane_add_click(const Pane *pane, ClickArea area);

// Fills a pane's rounded background, and returns the area inside its margins.
KsRect pane_begin_card(const Painter *painter, KsRect box);

// Returns one of the cells that a rectangle is divided into, less the gap to its neighbours.
KsRect cell_of(const Painter *painter, KsRect box, Size cells, double column, double row);

typedef enum { LANE_ACTIVE, LANE_MASKED, LANE_WAITING, LANE_DONE, LANE_STATES } LaneState;

LaneState lane_state(const TraceStatement *statement, unsigned lane);
Colour lane_colour(const Theme *theme, LaneState state);

// Returns the ratio of a cost to its ideal, such as "4.5×".
ShortString ratio_text(uint64_t cost, uint64_t ideal);

// The share of active lanes below which that is pointed out.
#define GOOD_LANE_USE 0.85

#endif
