// The side panel's section for a recording: the launches round the present one.
#ifndef UI_LAUNCH_LIST_H
#define UI_LAUNCH_LIST_H

#include "core/frame.h"
#include "ui/painter.h"

// Draws across `box` from `y` down, and returns the bottom edge. `*rows` gets the area of the list,
// whose rows are all as high.
double launch_list_draw(const Painter *painter, KsRect box, double y, const Report *report,
                        KsRect *rows);

#endif
