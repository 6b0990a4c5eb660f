// Draws the outlines of a launch's work groups on a buffer. Only the kernel knows which elements a
// work item touches, so this assumes the common case: the items cover the buffer evenly, in order.
#ifndef DEBUG_GROUP_OUTLINES_H
#define DEBUG_GROUP_OUTLINES_H

#include "core/heat_map.h"

// Adds the lines over a heat map with the layout `cells`, of a buffer with that shape. It adds none
// if the groups would be too small to see.
void inspector_outline_groups(KsRun *run, const Cells *cells, KsShape shape, KsGrid grid);

#endif
