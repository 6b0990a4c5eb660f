// The timing drawer: a frame as one bar on the left, and a bar for each rate tried on the right.
#ifndef UI_TIMING_PANEL_H
#define UI_TIMING_PANEL_H

#include "ui/view.h"

void timings_draw(const Painter *painter, KsRect box, const Report *report);

#endif
