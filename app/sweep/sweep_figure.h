// A sweep's curves as a figure, with theory and Amdahl's law. What can be plotted is numbered: the
// rate, then the times, then the observables.
#ifndef SWEEP_SWEEP_FIGURE_H
#define SWEEP_SWEEP_FIGURE_H

#include "sweep/sweep.h"

bool sweep_plots_observables(const Sweep *sweep, GStrv given); // Or else only speeds.
GArray *sweep_read_plotted(const Sweep *sweep, GStrv given, GError **error);
bool sweep_draw(const Sweep *sweep, const GArray *plotted, bool is_log, const char *path,
                GError **error);

#endif
