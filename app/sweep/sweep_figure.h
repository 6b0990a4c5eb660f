// Draws a sweep's curves as a figure, with the sim's theory and Amdahl's law where they apply. The
// quantities that can be plotted are numbered: the rate, then the times, then the observables.
#ifndef SWEEP_SWEEP_FIGURE_H
#define SWEEP_SWEEP_FIGURE_H

#include "sweep/sweep.h"

// Whether the figure would plot any observable, and not only speeds. `given` is the values of --y,
// or NULL for the default.
bool sweep_plots_observables(const Sweep *sweep, GStrv given);
bool sweep_plots_speed(const Sweep *sweep, GStrv given); // Whether it would plot a time or a rate.

// Returns the numbers of the quantities that `given` names, as an array of int for the caller to
// free. Refuses an unknown name, and more plots or curves than a figure can hold.
GArray *sweep_read_plotted(const Sweep *sweep, GStrv given, GError **error);

const char *sweep_quantity_name(const Sweep *sweep, int quantity);

// Returns a quantity's value in a row. The error of a speed is NaN.
MeanWithError sweep_estimate(const SweepRow *row, int quantity);

// Writes a figure with a plot for each quantity in `plotted`. With `is_log`, each axis whose values
// are all positive is logarithmic. The sweep must have at least one row.
bool sweep_draw(const Sweep *sweep, const GArray *plotted, bool is_log, const char *path,
                GError **error);

#endif
