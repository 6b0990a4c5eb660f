// The interpreter: runs one warp, an instruction at a time for all the lanes that are at it.
//
// A branch that only some lanes take splits their path in two. The path that is furthest behind
// runs first, and paths merge when they reach the same instruction. control_flow.h says why that is
// all it takes for lanes to converge again.
#ifndef SIMT_WARP_H
#define SIMT_WARP_H

#include "simt/execution.h"

typedef enum {
    WARP_EXITED,
    WARP_AT_BARRIER, // Every lane that has not exited is at one.
    WARP_PAUSED,     // It has run for a while, and it is another warp's turn.
    WARP_WAITING,    // It is in a loop that waits for memory to change.
    WARP_STOPPED     // There is a fault, or the launch has been cancelled.
} WarpStatus;

// Runs a warp until it can go no further, or pauses.
WarpStatus warp_run(Warp *warp);

#endif
