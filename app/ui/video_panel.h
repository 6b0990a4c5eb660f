// The side panel's section for a video: its name, its timeline, and where a frame's time goes.
#ifndef UI_VIDEO_PANEL_H
#define UI_VIDEO_PANEL_H

#include "core/frame.h"
#include "ui/painter.h"

// Draws across `box` from `y` down, and returns the bottom edge. If the video can seek, `*timeline`
// gets the area in which a click does that.
double video_panel_draw(const Painter *painter, KsRect box, double y, const Report *report,
                        KsRect *timeline);

#endif
