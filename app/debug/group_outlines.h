// The outlines of a launch's work groups on a buffer. Only the kernel knows which elements an item
// touches, so this takes the usual case: the items cover the buffer evenly, in their own order.
#ifndef DEBUG_GROUP_OUTLINES_H
#define DEBUG_GROUP_OUTLINES_H

#include "core/heat_map.h"

// Adds lines over a heat map with that layout, of a buffer with that shape.
void inspector_outline_groups(KsRun *run, const Cells *cells, KsShape shape, KsGrid grid);

#endif
