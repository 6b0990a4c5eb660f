// A sweep's rows as lines of CSV, with their line ends. docs/sweeps.md lists the columns.
#ifndef SWEEP_SWEEP_TABLE_H
#define SWEEP_SWEEP_TABLE_H

#include "sweep/sweep.h"

char *sweep_header(const Sweep *sweep);
char *sweep_line(const Sweep *sweep, const Row *row);

#endif
