// Statistics of a rectangle of the image, on a coarse grid of cells. The automatic parameters are
// estimated from these on the host, so they are the same whichever device runs the search.
#ifndef SNAKE_CELLS_H
#define SNAKE_CELLS_H

#include "kernelscope/sim.h"

enum { MAX_CELLS_ACROSS = 32, MAX_CELLS = MAX_CELLS_ACROSS * MAX_CELLS_ACROSS };

typedef struct {
    double mean;
    double variance;
    double mean_error; // The variance that `mean` would have if the pixels were independent.
    double noise;      // The part of `variance` that changes from each pixel to the next.
    double radius;     // From the rectangle's centre. It is 1 at the middle of each side.
    bool is_border;    // The cell is in the first or last row or column.
} Cell;

typedef struct {
    Cell cells[MAX_CELLS]; // Row by row.
    int count, columns;
} Cells;

// The mean and the variance of a set of numbers.
typedef struct {
    double mean, variance;
} Moments;

// Divides `box` into up to `across` by `across` cells, or fewer if they would be tiny. The `noise`
// parameter is left out. A generated image exists only on the device, so its shape stands in for
// it, without speckle. An empty box has no cells.
void cells_measure(Cells *cells, const KsRun *run, KsBox box, int across);

// Copies the cells of the border. The copy is a list, without rows and columns.
void cells_copy_border(Cells *border, const Cells *cells);

// Subtracts from the means the plane that best fits those of the border.
void cells_remove_slope(Cells *cells);

Moments cells_moments_of_means(const Cells *cells);
Moments cells_moments_of_pixels(const Cells *cells);

// Returns a grey that divides the cells into a dark class and a bright one, by the method of Ridler
// and Calvard. Cells with a mean above it are bright.
double cells_threshold(const Cells *cells);

// Typical values of a set of cells. They are medians, so a minority of unlike cells, such as those
// on an object's edge, has little effect.
typedef struct {
    int count;
    double mean, mean_error, noise;
    double spread; // The variance of the cells' means, estimated from their median deviation.
} CellSummary;

// Summarises the cells whose mean is above `low` and at most `high`. With no such cell, every field
// is 0.
CellSummary cells_summarise(const Cells *cells, double low, double high);

// Returns whether the summarised cells differ from each other by little more than their noise.
bool cells_are_flat(CellSummary summary);

// Returns whether the dark cells are flat, and the bright ones too.
bool cells_have_two_flat_regions(const Cells *cells);

#endif
