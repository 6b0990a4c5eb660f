// Formats a sweep's rows as CSV, or for a terminal. docs/sweeps.md lists the columns.
#ifndef SWEEP_SWEEP_TABLE_H
#define SWEEP_SWEEP_TABLE_H

#include "sweep/sweep.h"

// Returns the line of column names, with its line end, for the caller to free.
char *sweep_header(const Sweep *sweep);

// Returns the line for one row, with its line end, for the caller to free.
char *sweep_line(const Sweep *sweep, const SweepRow *row);

// Returns a line of aligned columns, with only the axes and the quantities in `plotted`, for the
// caller to free. If `row` is NULL, it has their names.
char *sweep_aligned_line(const Sweep *sweep, const GArray *plotted, const SweepRow *row);

#endif
