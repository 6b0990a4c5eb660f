// The drawers below the picture: the inspector's readout, and the timings.
#ifndef UI_DRAWER_H
#define UI_DRAWER_H

#include "ui/view.h"

// Those that the view's report has open, one above the other.
void drawers_draw(const Pen *pen, KsRect box, const View *view);

// From drawer_timing.c.
void timings_draw(const Pen *pen, KsRect box, const Report *report);

#endif
