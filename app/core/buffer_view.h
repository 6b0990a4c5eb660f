// Draws one buffer as the whole picture: a heat map with axes, or bars if it is a short list. Where
// the cells are large enough, it also gives the window their values.
#ifndef CORE_BUFFER_VIEW_H
#define CORE_BUFFER_VIEW_H

#include "core/heat_map.h"

enum { MAX_BARS = 256 };

typedef struct {
    const char *name;
    KsType type;
    KsShape shape; // With the components of a cell, if there are several, as its last dimension.
    bool in_colour;
    bool has_no_key, has_no_bars;
} BufferView;

// Sets the world too. With bars, that is one unit wide for each, and `map` gets that layout.
void buffer_view_draw(KsRun *run, HeatMap *map, BufferView view);

#endif
