// A cache of CUDA graphs. The host takes about 3.5 µs to launch a kernel, but only a tenth of that
// to give new arguments to the same launch in a graph, which the GPU then runs by itself. Making a
// graph costs more than launching its kernels once, so only a list that comes again gets one.
#ifndef DEVICE_CUDA_GRAPH_H
#define DEVICE_CUDA_GRAPH_H

#include "device/backend.h"
#include "device/cuda_driver.h"

typedef struct GraphCache GraphCache;

// The context must be current for all of these.
GraphCache *graph_cache_new(const Driver *api, CUcontext context);
void graph_cache_free(GraphCache *cache);

// Destroys the graphs. Call it before a module is unloaded.
void graph_cache_clear(GraphCache *cache);

// Returns a graph that does these launches, clears and writes in order, and records the next of
// `events` before each that starts a span. Returns NULL if they are to be submitted one by one.
// Each `slot` of a batch has graphs of its own, so none is changed while it runs.
CUgraphExec graph_cache_find(GraphCache *cache, size_t slot, const Operation *operations,
                             size_t count, const CUevent *events);

#endif
