// The side panel's list of a puzzle's tests, with the score and the keys.
#ifndef UI_GRADE_LIST_H
#define UI_GRADE_LIST_H

#include "core/frame.h"
#include "ui/painter.h"

// Draws from `y` down to the foot of `box`, and returns where the rows are.
KsRect grade_list_draw(const Painter *painter, KsRect box, double y, const Report *report);

#endif
