// The side panel. From the top it shows the device and rate, the parameters, the observables and
// the plots.
#ifndef UI_PANEL_H
#define UI_PANEL_H

#include "ui/view.h"

// Where the parameter rows and the video's timeline were last drawn, for hit testing.
typedef struct {
    KsRect box;
    double row_height;
    size_t shown, total;  // How many of the rows that scroll fit, and how many there are.
    size_t pinned;        // The rows below those, which do not scroll.
    size_t last_selected; // The selection that was last scrolled into view.
    KsRect launches;      // The rows of a recording's launches, or empty.
    KsRect tests;         // The rows of a puzzle's tests, or empty.
    KsRect timeline;      // Empty if there is no timeline to click on.
} PanelRows;

// Draws the panel into `box`, and records its layout in `rows`. It scrolls the view's rows if the
// selection has moved out of sight.
void panel_draw(const Painter *painter, KsRect box, View *view, PanelRows *rows);

typedef enum {
    PART_NONE,
    PART_NAME,
    PART_DECREASE,
    PART_VALUE,
    PART_INCREASE,
    PART_SCROLLBAR,
    PART_TIMELINE,
    PART_LAUNCH,
    PART_TEST
} PanelPart;

// Returns the part of the panel at a point of the window. For a part of a row, `*index` gets the
// row's setting. For the scrollbar, it gets the first row to show, for a launch its number, and for
// a test its index.
PanelPart panel_part_at(const View *view, const PanelRows *rows, double x, double y, size_t *index);

#endif
