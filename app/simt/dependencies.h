// Follows the flow of data in one thread: each of its registers, and each word of its private
// memory, is tagged with the loads that its value was computed from. A load that only decides an
// address or a branch does not count.
#ifndef SIMT_DEPENDENCIES_H
#define SIMT_DEPENDENCIES_H

#include "simt/trace.h"

typedef struct Dependencies Dependencies;

Dependencies *dependencies_new(void);
void dependencies_free(Dependencies *dependencies);

// Call this before each instruction that the thread takes part in.
void dependencies_follow(Dependencies *dependencies, const Warp *warp, const Path *path);

// Call this for the thread's loads from its private memory, and its stores there.
void dependencies_follow_private(Dependencies *dependencies, const Access *access, unsigned lane);

// Tags the results of the path's instruction with a load, an atomic or a shuffle.
void dependencies_add_load(Dependencies *dependencies, const Warp *warp, const Path *path,
                           const TraceLoad *load);

// Returns what fed the value that the path's store, atomic or shuffle passes on.
TraceFeeds dependencies_feeds(Dependencies *dependencies, const Warp *warp, const Path *path);

#endif
