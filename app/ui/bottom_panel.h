// The drawers below the picture: the inspector's readout, and the timings.
#ifndef UI_BOTTOM_PANEL_H
#define UI_BOTTOM_PANEL_H

#include "ui/view.h"

// Those that the view's report has open, one above the other.
void bottom_panels_draw(const Painter *painter, KsRect box, const View *view);

#endif
