// A step may need more rows of partial sums than there is memory for. It then takes several
// launches, of which the first fills the rows and the others add to them.
#ifndef NBODY_PARTIAL_SUMS_H
#define NBODY_PARTIAL_SUMS_H

#include "real.h"

static inline void add_partial_sum(global Real4 *partial, Real4 sum, bool is_first) {
    const Real4 zero = {0, 0, 0, 0};
    const Real4 old = is_first ? zero : *partial;
    const Real4 total = {old.x + sum.x, old.y + sum.y, old.z + sum.z, old.w + sum.w};
    *partial = total;
}

#endif
