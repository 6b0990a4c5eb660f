// Draws any buffer, by kernels on the device that holds it. The inspector and sketches share this.
#ifndef CORE_HEAT_MAP_H
#define CORE_HEAT_MAP_H

#include "core/run.h"
#include "host/cells.h"

typedef struct {
    const KsBuffer *data, *second; // On the device. `cells.use` says what the second is for.
    Cells cells;
} HeatMap;

// The last dimension is taken as vectors if it has `components` elements. A long, thin buffer is
// folded into a block.
HeatMap heat_map_of(const KsBuffer *data, KsType type, KsShape shape, uint32_t components);

// A cell's top left corner.
KsPoint heat_map_place(const Cells *cells, size_t cell);

// These two download, so they come before any layer.
BufferStatistics heat_map_statistics(KsRun *run, const HeatMap *map);
void heat_map_count_bars(KsRun *run, const HeatMap *map, uint64_t bars[BARS]);

// A log scale goes by the size of each value.
void heat_map_set_range(HeatMap *map, double low, double high, bool is_log);

// With its top left corner there, and a unit of the world to a cell.
void heat_map_paint(KsRun *run, const HeatMap *map, KsPoint corner);
void heat_map_paint_colours(KsRun *run, const HeatMap *map);

// Within a unit square.
void heat_map_place_dots(KsRun *run, const HeatMap *map);

bool heat_map_has_queued(const Job *job);

// Queues a copy within the device.
void heat_map_copy(KsRun *run, const KsBuffer *to, const KsBuffer *from, size_t size);

#endif
