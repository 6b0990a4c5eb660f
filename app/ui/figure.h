// Plots as a file of their own, for a slide or a paper: PNG, SVG or PDF.
#ifndef UI_FIGURE_H
#define UI_FIGURE_H

#include "core/frame.h"

// Refuses another format, or a path that could not be written.
bool figure_check_path(const char *path, GError **error);

// Draws all of the report's plots, under one legend.
bool figure_write(const char *path, const char *title, const char *caption, const Report *report,
                  GError **error);

// The same for a running sim's: the plot of that number from 1, or with 0 all of them and any
// timings that are on show.
bool figure_export(const char *path, const Report *report, unsigned number, GError **error);

#endif
