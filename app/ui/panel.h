// The panel beside the picture: device and rate, then parameters, then observables and plots.
#ifndef UI_PANEL_H
#define UI_PANEL_H

#include "ui/view.h"

// Where the parameter rows and the timeline were last drawn, for the mouse.
typedef struct {
    KsRect box;
    double row_height;
    size_t shown, total;
    size_t followed; // The selection that was last scrolled into view.
    KsRect timeline; // Empty if there is none to click on.
} PanelRows;

// Scrolls the view's rows if the selection has moved out of sight.
void panel_draw(const Painter *painter, KsRect box, View *view, PanelRows *rows);

typedef enum {
    PART_NONE,
    PART_NAME,
    PART_LESS,
    PART_VALUE,
    PART_MORE,
    PART_SCROLLBAR,
    PART_TIMELINE
} PanelPart;

// What is at a point of the window. `index` is a setting, or for the scrollbar, the first row to
// show.
PanelPart panel_part_at(const View *view, const PanelRows *rows, double x, double y, size_t *index);

#endif
