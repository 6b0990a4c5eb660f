// The side panel's list of a lesson's rungs, with the time that each took on a real GPU.
#ifndef UI_LADDER_LIST_H
#define UI_LADDER_LIST_H

#include "core/frame.h"
#include "ui/painter.h"

// Returns the height that it needs, in ems.
double ladder_list_ems(const Report *report);

void ladder_list_draw(const Painter *painter, KsRect box, const Report *report);

#endif
