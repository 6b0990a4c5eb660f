// Appends a sample to each trail. Samples are relative to the centre of the view, so the trails
// around a followed planet show the loops that its astronomers would see.
//
// The centre of mass comes from the device's own sums. If it came from the host, the host would
// have to wait for each step before it could queue the next.
#include "real.h"

#include "nbody/layout.h"

enum { SAMPLE_FLOATS = 6 }; // A position and a velocity.

static inline real total_of(global const Wide *totals, size_t total, uint parts) {
    real sum = 0;
#pragma unroll 16
    for (uint part = 0; part < parts; part++)
        sum += narrow(totals[total * TOTAL_PARTS + part]);
    return sum;
}

// A thread for each number of each sample. Only the first `parts` of each total's parts are not 0.
kernel void sample_trails(global float *samples, Trails trails, uint followed,
                          global const Wide *totals, uint parts, global const Wide *position,
                          global const Wide *velocity) {
    const size_t trail = get_global_id(0) / SAMPLE_FLOATS;
    const size_t number = get_global_id(0) % SAMPLE_FLOATS;
    if (trail >= trails.count)
        return;
    global const Wide *coordinates = (number < 3 ? position : velocity) + number % 3;
    // The momentum's totals follow those of the moment.
    const real mean =
        total_of(totals, TOTAL_MOMENT + number, parts) / total_of(totals, TOTAL_MASS, parts);
    const real centre = followed         ? narrow(coordinates[3 * (size_t)(followed - 1)])
                        : isfinite(mean) ? mean
                                         : 0;
    samples[(trail * trails.length + trails.newest) * SAMPLE_FLOATS + number] =
        (float)(narrow(coordinates[3 * trail * trails.spacing]) - centre);
}
