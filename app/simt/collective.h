// Shuffles, votes, matches and __syncwarp. Each names a mask of lanes, and waits until all of those
// have arrived or exited. They may arrive at different instructions of the same kind.
#ifndef SIMT_COLLECTIVE_H
#define SIMT_COLLECTIVE_H

#include "simt/execution.h"

typedef enum { COLLECTIVE_DONE, COLLECTIVE_WAITS, COLLECTIVE_STOPPED } CollectiveResult;

// Executes the path's collective and moves the path past it, if its masks name no lane elsewhere.
CollectiveResult collective_try(Warp *warp, Path *path);

// Executes one collective for paths that are waiting, if the lanes of its masks have all arrived.
// With `insists`, which is for when they never can, it goes ahead with those that are there.
CollectiveResult collective_release(Warp *warp, bool insists);

#endif
