// Draws any buffer as a heat map, with the kernels of kernels/host/heat_map.cl, on the device that
// holds the buffer. The inspector, sketches and ks_heat_map() all use this.
#ifndef CORE_HEAT_MAP_H
#define CORE_HEAT_MAP_H

#include "core/run.h"
#include "host/cells.h"

typedef struct {
    // Both buffers are on the device. `cells.use` says what `second` is for.
    const KsBuffer *data, *second;
    Cells cells;
    double low, high; // As heat_map_set_range() was given them.
} HeatMap;

// Lays out a buffer as a grid of cells. If `components` is above 1, the last dimension has that
// size, and each cell is a vector. A long, thin buffer is folded into a block.
HeatMap heat_map_of(const KsBuffer *data, KsType type, KsShape shape, uint32_t components);

// Returns the top left corner of a cell, in columns and rows from the map's own corner.
KsPoint heat_map_place(const Cells *cells, size_t cell);

// Returns the statistics of the whole buffer. It calls ks_read(), so call it before adding a layer.
BufferStatistics heat_map_statistics(KsRun *run, const HeatMap *map);

// Fills in a histogram of the finite values over the map's range. It calls ks_read(), so call it
// before adding a layer.
void heat_map_histogram(KsRun *run, const HeatMap *map, uint64_t bars[INSPECTOR_BINS]);

// Sets the values at the two ends of the colour map. A log scale uses each value's magnitude.
void heat_map_set_range(HeatMap *map, double low, double high, bool is_log);

// Adds the map as an image layer, with its top left corner at `corner` and one unit of the world
// for each cell.
void heat_map_paint(KsRun *run, const HeatMap *map, KsPoint corner);

// Adds an image layer at the origin, in which each cell's first three components are its red, green
// and blue.
void heat_map_paint_colours(KsRun *run, const HeatMap *map);

// Adds a dot for each cell, placed in the unit square by the cell's first two components.
void heat_map_place_dots(KsRun *run, const HeatMap *map);

// Whether this module queued the job, and not the sim.
bool is_heat_map_job(const Job *job);

// Queues a copy of `size` bytes from one buffer to another on the same device.
void heat_map_copy(KsRun *run, const KsBuffer *to, const KsBuffer *from, size_t size);

#endif
