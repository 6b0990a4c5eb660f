// Draws one of a report's plots, with labelled axes.
#ifndef UI_PLOT_H
#define UI_PLOT_H

#include "core/frame.h"
#include "ui/painter.h"

void plot_draw(const Painter *painter, KsRect box, const Report *report, const Plot *plot);

// Of the plot's series at that place.
Colour plot_colour(const Theme *theme, const Report *report, const Plot *plot, size_t place);

#endif
