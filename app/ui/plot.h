// Draws one of a report's plots, for the side panel or for a figure.
#ifndef UI_PLOT_H
#define UI_PLOT_H

#include "core/frame.h"
#include "ui/painter.h"

// Draws the plot into `box`, with its axes, labels and legend.
void plot_draw(const Painter *painter, KsRect box, const Report *report, const Plot *plot);

// Returns the colour of the plot's series number `index`.
Colour plot_colour(const Theme *theme, const Report *report, const Plot *plot, size_t index);

#endif
