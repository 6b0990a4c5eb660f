// The timing panel. On the left, a stacked bar shows where a frame's time goes. On the right, a bar
// chart compares the rates of the devices and rungs that have been tried.
#ifndef UI_TIMING_PANEL_H
#define UI_TIMING_PANEL_H

#include "ui/view.h"

void timing_panel_draw(const Painter *painter, KsRect box, const Report *report);

#endif
