// The bottom panels, which lie below the picture: the inspector's readout, and the timings.
#ifndef UI_BOTTOM_PANEL_H
#define UI_BOTTOM_PANEL_H

#include "ui/view.h"

// Draws the panels that the view's report has open into `box`, one above the other.
void bottom_panels_draw(const Painter *painter, KsRect box, const View *view);

#endif
