// A figure is a set of plots in a file of its own, for a slide or a paper: PNG, SVG or PDF.
#ifndef UI_FIGURE_H
#define UI_FIGURE_H

#include "core/frame.h"
#include "ui/painter.h"

// Refuses a name that does not end with .png, .svg or .pdf, or a path that could not be written.
bool figure_check_path(const char *path, GError **error);

// Writes whatever a function draws, on a page of that size.
typedef void Drawing(cairo_t *cairo, Extent size, const void *data);
bool figure_write_drawing(const char *path, Extent size, Drawing *drawing, const void *data,
                          GError **error);

// Writes all of the report's plots under one legend, and its timings if they are open.
bool figure_write(const char *path, const char *title, const char *caption, const Report *report,
                  GError **error);

// Writes a running sim's plots, with its settings as the caption. `number` chooses one plot, from
// 1, or is 0 for all of them and any timings that are open. Refuses if there is no such plot.
bool figure_export(const char *path, const Report *report, unsigned number, GError **error);

#endif
